//! What the host asks for: when a timer fires, and whose it is.

use std::time::Duration;

use super::work::{Speed, Work};
use super::{Error, Owner};
use crate::time::{Tempo, Tick, Ticks};

/// When an event is due, and what it is bound to. A bare [`Ticks`], [`Tick`] or [`Duration`]
/// converts to one.
///
/// A deadline that has passed is raised to the earliest tick whose pass has not begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Timer {
    pub(crate) when: When,
    pub(crate) links: Links,
    pub(crate) urgent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum When {
    After(Ticks),
    At(Tick),
    AfterDuration(Duration),
}

impl When {
    /// At normal speed. It is `None` for a duration, and for a deadline that is too far.
    #[inline(always)]
    pub(super) fn deadline(self, now: Tick) -> Option<Tick> {
        let deadline = match self {
            When::After(delay) => now.0.checked_add(delay.0).map(Tick),
            When::At(tick) => Some(tick),
            When::AfterDuration(_) => None,
        };
        deadline.filter(|&deadline| deadline <= Tick::LAST_DEADLINE)
    }

    pub(super) fn work(self, now: Tick, speed: Speed, tempo: Option<Tempo>) -> Result<Work, Error> {
        let (work, deadline) = match self {
            When::After(delay) => (Work::of(delay), now + delay),
            When::At(tick) => (speed.over(tick - now), tick),
            When::AfterDuration(delay) => {
                let work = Work::at_least(delay, tempo.ok_or(Error::NoRate)?);
                (work, now + work.ticks())
            }
        };
        let in_range = deadline <= Tick::LAST_DEADLINE;
        in_range.then_some(work).ok_or(Error::TooFar)
    }
}

/// What a pending timer does to its tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Restraint {
    Pause,
    Hold,
}

/// What a timer is bound to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Links {
    pub(crate) owner: Option<Owner>,
    pub(crate) target: Option<Owner>,
    pub(crate) tie: Option<Owner>,
    pub(crate) key: Option<u64>,
    /// Only with a tie.
    pub(crate) restraint: Option<Restraint>,
}

impl Links {
    #[inline]
    pub(crate) fn any_but_owner(&self) -> bool {
        self.target.is_some() || self.tie.is_some() || self.key.is_some()
    }
}

impl Timer {
    #[inline]
    fn new(when: When) -> Timer {
        Timer {
            when,
            links: Links::default(),
            urgent: false,
        }
    }

    /// Due `delay` ticks from now, in its owner's time. From inside a handler, 0 means the next tick.
    #[inline]
    pub fn after(delay: Ticks) -> Timer {
        Timer::new(When::After(delay))
    }

    /// [`after`](Self::after), converted at the scheduler's [rate](crate::Config::rate) and never
    /// early. A scheduler that knows no rate refuses it with [`Error::NoRate`].
    #[inline]
    pub fn after_duration(delay: Duration) -> Timer {
        Timer::new(When::AfterDuration(delay))
    }

    /// Due at `tick`, unless its owner's time is paused or changes speed before then.
    #[inline]
    pub fn at(tick: Tick) -> Timer {
        Timer::new(When::At(tick))
    }

    /// Whose timer it is: the caster. It is paused, delayed and cancelled with its owner.
    #[inline]
    pub fn owner(mut self, owner: Owner) -> Timer {
        self.links.owner = Some(owner);
        self
    }

    /// What it is aimed at: the victim. It is cancelled with its target. Needs an owner.
    #[inline]
    pub fn target(mut self, target: Owner) -> Timer {
        self.links.target = Some(target);
        self
    }

    /// One more thing that it cannot outlive: the wand. Needs an owner.
    ///
    /// A timer has one tie, so the last call of this, [`pausing`](Self::pausing) and
    /// [`holding`](Self::holding) wins.
    #[inline]
    pub fn tie(self, tie: Owner) -> Timer {
        self.tied(tie, None)
    }

    /// Makes `paused` its tie, and [pauses](crate::Scheduler::pause_owner) it for as long as this
    /// timer is pending: a stun. However the timer ends, the pause ends with it, and
    /// `resume_owner` does not undo it.
    ///
    /// It needs an owner, which must not be `paused` or below it, or it is refused with
    /// [`Error::StopsItself`]. Give it one that is never stunned itself, as here. If casters owned
    /// their stuns, two who stunned each other would stay so for ever.
    ///
    /// ```
    /// use pulsewheel::{Scheduler, Ticks, Timer};
    ///
    /// const ACTIONS: u64 = 1;
    /// let mut scheduler = Scheduler::new();
    /// let [rogue, orc] = [1, 2].map(|key| scheduler.add_owner(key));
    /// let actions = scheduler.add_child(orc, ACTIONS)?;
    /// let stun = Timer::after(Ticks(8)).owner(orc).target(rogue).pausing(actions);
    /// scheduler.schedule(stun, "the stun ends")?;
    /// assert!(scheduler.owner_is_paused(actions));
    ///
    /// scheduler.remove_owner(rogue)?; // the stun dies with its target
    /// assert!(!scheduler.owner_is_paused(actions));
    /// # Ok::<(), pulsewheel::Error>(())
    /// ```
    #[inline]
    pub fn pausing(self, paused: Owner) -> Timer {
        self.tied(paused, Some(Restraint::Pause))
    }

    /// Like [`pausing`](Self::pausing), but it [holds](crate::Scheduler::hold_owner): a cast, for
    /// whose end the caster's other abilities wait.
    #[inline]
    pub fn holding(self, held: Owner) -> Timer {
        self.tied(held, Some(Restraint::Hold))
    }

    #[inline]
    pub(crate) fn tied(mut self, tie: Owner, restraint: Option<Restraint>) -> Timer {
        (self.links.tie, self.links.restraint) = (Some(tie), restraint);
        self
    }

    /// Marks what a player is waiting for. It goes before other timers of its deadline until it is
    /// 2 ticks late, and can use the [urgent share](crate::Config::urgent_share).
    #[inline]
    pub fn urgent(mut self) -> Timer {
        self.urgent = true;
        self
    }

    /// Names it among its owner's timers, so that it can be [found](crate::Scheduler::find) and
    /// cannot be armed twice. Timers with no owner share one set of keys.
    #[inline]
    pub fn key(mut self, key: u64) -> Timer {
        self.links.key = Some(key);
        self
    }
}

impl From<Ticks> for Timer {
    #[inline]
    fn from(delay: Ticks) -> Timer {
        Timer::after(delay)
    }
}

impl From<Tick> for Timer {
    #[inline]
    fn from(tick: Tick) -> Timer {
        Timer::at(tick)
    }
}

impl From<Duration> for Timer {
    #[inline]
    fn from(delay: Duration) -> Timer {
        Timer::after_duration(delay)
    }
}
