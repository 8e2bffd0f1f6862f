//! What keeps a timer from running, and what a pause remembers of it.

use super::relations::Pace;
use crate::time::Ticks;

/// What a pause has frozen.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pause {
    pub(super) remaining: Ticks,
    pub(super) late: Ticks,
}

/// What keeps a timer from running. Each is a stronger restraint than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Running,
    /// Its time runs, but no pass sees it.
    Held,
    /// Its time stands still.
    Frozen,
}

impl Standing {
    /// `paused` is whether the timer itself is.
    #[inline(always)]
    pub(crate) fn of(paused: bool, owner: Pace) -> Standing {
        if paused || owner.is_paused() {
            Standing::Frozen
        } else if owner.is_held() {
            Standing::Held
        } else {
            Standing::Running
        }
    }
}
