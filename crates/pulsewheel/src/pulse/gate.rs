//! Wait and daze: pulses for which an entity may not act.

use crate::time::{Tick, Ticks};

/// An entity's wait after an action: it is shut for a number of pulses, and then open. A daze that must
/// also stop what is under way is better as a [timer that pauses](crate::Timer::pausing).
///
/// It holds only the tick on which it opens. Nothing counts it down and no timer has to fire, so it
/// is the same for players, mobs and the link-dead, and cannot stick. That tick belongs to one
/// scheduler: to carry a gate elsewhere, save what [remains](Self::remaining).
///
/// ```
/// use pulsewheel::pulse::Gate;
/// use pulsewheel::{Tick, Ticks};
///
/// let mut wait = Gate::default();
/// wait.set(Tick(10), Ticks(2)); // a bash on pulse 10
/// assert!(!wait.is_open(Tick(12)));
/// assert!(wait.is_open(Tick(13)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Gate(Tick);

impl Gate {
    /// Whether the entity may act.
    #[inline]
    pub fn is_open(self, now: Tick) -> bool {
        now >= self.0
    }

    /// For how many pulses after this one it stays shut, or `None` if it is open.
    pub fn remaining(self, now: Tick) -> Option<Ticks> {
        (!self.is_open(now)).then(|| self.0 - now - Ticks(1))
    }

    /// Shuts it for the rest of this pulse and `pulses` more, even if that shortens the wait.
    pub fn set(&mut self, now: Tick, pulses: Ticks) {
        self.0 = now + pulses + Ticks(1);
    }

    /// [`set`](Self::set), unless that would shorten the wait.
    pub fn set_at_least(&mut self, now: Tick, pulses: Ticks) {
        self.set(now, pulses.max(self.remaining(now).unwrap_or_default()));
    }

    /// Adds to the wait.
    pub fn extend(&mut self, now: Tick, pulses: Ticks) {
        self.set(now, self.remaining(now).unwrap_or_default() + pulses);
    }

    /// Opens it at once.
    pub fn clear(&mut self) {
        *self = Gate::default();
    }
}
