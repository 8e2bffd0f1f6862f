//! What the host asks for: when a timer fires, whose it is, and how it repeats.

use super::{Error, Owner};
use crate::time::{Tick, Ticks};

/// When an event is due, and what it is bound to. A bare [`Ticks`] or [`Tick`] converts to one.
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
pub(crate) enum When {
    After(Ticks),
    At(Tick),
}

impl When {
    #[inline]
    pub(crate) fn deadline(self, now: Tick) -> Result<Tick, Error> {
        let deadline = match self {
            When::After(delay) => now.0.checked_add(delay.0).map(Tick),
            When::At(tick) => Some(tick),
        };
        let in_range = deadline.filter(|&deadline| deadline <= Tick::LAST_DEADLINE);
        in_range.ok_or(Error::TooFar)
    }
}

/// What a timer is bound to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Links {
    pub(crate) owner: Option<Owner>,
    pub(crate) target: Option<Owner>,
    pub(crate) tie: Option<Owner>,
    pub(crate) key: Option<u64>,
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

    /// Due `delay` ticks from now. From inside a handler, 0 means the next tick.
    #[inline]
    pub fn after(delay: Ticks) -> Timer {
        Timer::new(When::After(delay))
    }

    /// Due at `tick`.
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
    #[inline]
    pub fn tie(mut self, tie: Owner) -> Timer {
        self.links.tie = Some(tie);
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

/// How a timer repeats after its first run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Every {
    pub(crate) interval: Ticks,
    pub(crate) jitter: Ticks,
    /// With `counted`, an `Option` that keeps a repeat's state within 32 bytes.
    pub(crate) times: u32,
    pub(crate) counted: bool,
    pub(crate) keeps_phase: bool,
    pub(crate) spread: bool,
}

impl Every {
    /// Keeps its beat: each deadline is `interval` after the last deadline. Beats that pass while
    /// a run is late are skipped, and counted in [`Fired::missed`](crate::Fired::missed).
    #[inline]
    pub fn rate(interval: Ticks) -> Every {
        Every {
            keeps_phase: true,
            ..Every::delay(interval)
        }
    }

    /// Keeps its gap: each deadline is `interval` after the tick on which the last run happened.
    #[inline]
    pub fn delay(interval: Ticks) -> Every {
        Every {
            interval,
            jitter: Ticks(0),
            times: 0,
            counted: false,
            keeps_phase: false,
            spread: false,
        }
    }

    /// Ends after this many runs, the first included.
    #[inline]
    pub fn times(self, runs: u32) -> Every {
        Every {
            times: runs,
            counted: true,
            ..self
        }
    }

    /// Shifts each deadline, the first too, by a seeded amount of up to `most` ticks either way.
    /// A `rate` does not drift. At most `interval − 1` is used.
    #[inline]
    pub fn jitter(self, most: Ticks) -> Every {
        Every {
            jitter: most,
            ..self
        }
    }

    /// Puts the first run off by less than one interval, so that repeats of this interval take its
    /// ticks in turn, and 50,000 mobs made at once do not think at once. Implies `rate`.
    #[inline]
    pub fn spread(self) -> Every {
        Every {
            spread: true,
            keeps_phase: true,
            ..self
        }
    }

    /// The ticks between runs.
    pub fn interval(self) -> Ticks {
        self.interval
    }

    /// How many runs there are to come, if they are counted.
    #[inline]
    pub fn runs_left(self) -> Option<u32> {
        self.counted.then_some(self.times)
    }

    #[inline]
    pub(crate) fn validate(self) -> Result<(), Error> {
        if self.interval == Ticks(0) || self.runs_left() == Some(0) {
            return Err(Error::ZeroInterval);
        }
        Ok(())
    }
}
