//! A timer's time in full: the whole ticks that the agenda files it by, and what lies between them.
//!
//! No tick ever touches a timer. Its work is derived when it is needed, as the ticks that it has
//! left at its speed, less what the last of them will overshoot by.

use super::timing::Timing;
use super::work::{MILLION, Speed, Work};
use crate::time::{Tick, Ticks};

/// What whole ticks cannot say about a timer. Most timers have the [`WHOLE`](Self::WHOLE) one,
/// which is not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Fine {
    /// How far below zero its work will be when it may run. Until then it is less than one tick's.
    pub(crate) overshoot: Work,
    /// The part of its lateness that holds caused, or overtaking lent it, and not load.
    pub(crate) time_held: Ticks,
    /// That of its owner.
    pub(crate) speed: Speed,
}

impl Fine {
    pub(crate) const WHOLE: Fine = Fine::at(Speed::NORMAL);

    pub(crate) const fn at(speed: Speed) -> Fine {
        Fine {
            overshoot: Work::ZERO,
            time_held: Ticks(0),
            speed,
        }
    }
}

impl Default for Fine {
    fn default() -> Fine {
        Fine::WHOLE
    }
}

/// Far more than can be counted as missed beats.
const MOST_OVERSHOOT: Work = Work(u64::MAX as i128 * MILLION as i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Countdown {
    pub(crate) timing: Timing,
    pub(crate) fine: Fine,
}

impl Countdown {
    /// For a timer that is not late, at normal speed, with whole ticks to go.
    #[inline(always)]
    pub(super) fn whole(deadline: Tick) -> Countdown {
        let (timing, fine) = (Timing::on_time(deadline), Fine::WHOLE);
        Countdown { timing, fine }
    }

    /// For a timer that is not late.
    #[inline]
    pub(crate) fn start(work: Work, speed: Speed, now: Tick) -> Countdown {
        let (timing, fine) = (Timing::on_time(now), Fine::at(speed));
        Countdown { timing, fine }.with_work(work, now)
    }

    #[inline]
    pub(crate) fn work(&self, now: Tick) -> Work {
        self.fine.speed.over(self.timing.runs_at - now) - self.fine.overshoot
    }

    /// In its owner's ticks.
    #[inline(always)]
    pub(crate) fn remaining(&self, now: Tick) -> Ticks {
        match self.fine.speed {
            Speed::NORMAL => self.timing.runs_at - now,
            _ => self.work(now).ticks(),
        }
    }

    /// It keeps its lateness, and stops at [`Tick::LAST_DEADLINE`].
    #[inline]
    pub(crate) fn with_work(mut self, work: Work, now: Tick) -> Countdown {
        let speed = self.fine.speed;
        self.timing = self.timing.moved_to(now + speed.ticks_for(work));
        let overshoot = speed.over(self.timing.runs_at - now) - work;
        self.fine.overshoot = overshoot.max(Work::ZERO).min(MOST_OVERSHOOT);
        self
    }

    #[inline]
    pub(super) fn plus(self, work: Work, now: Tick) -> Countdown {
        self.with_work(self.work(now) + work, now)
    }

    /// The same work, at another speed.
    #[inline]
    pub(super) fn with_speed(mut self, speed: Speed, now: Tick) -> Countdown {
        let work = self.work(now);
        self.fine.speed = speed;
        self.with_work(work, now)
    }

    /// The same, unless a long pause has carried it past [`Tick::LAST_DEADLINE`].
    #[inline]
    pub(super) fn within_range(self, now: Tick) -> Countdown {
        match self.timing.runs_at > Tick::LAST_DEADLINE {
            true => self.with_work(self.work(now), now),
            false => self,
        }
    }

    /// Whether it is one that the other methods could have made.
    pub(super) fn is_sound(&self, now: Tick) -> bool {
        (Work::ZERO..=MOST_OVERSHOOT).contains(&self.fine.overshoot)
            && self.fine.speed.ticks_for(self.work(now)) == self.timing.runs_at - now
            && self.fine.time_held <= self.timing.late
    }

    /// The work done since it fell due, which until then is negative. It runs with its owner's time.
    #[inline]
    pub(super) fn since_due(&self, now: Tick) -> Work {
        self.fine.speed.over(self.timing.late) - self.work(now)
    }

    /// The work done since its beat, by the time that it runs.
    pub(super) fn past_beat(&self) -> Work {
        self.fine.overshoot + self.fine.speed.over(self.timing.late)
    }
}
