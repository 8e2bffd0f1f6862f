//! One timer of the model: its two numbers, and what follows from them.

use pulsewheel::EventId;

use crate::spec::{EverySpec, LAST_DEADLINE, TICK, TimerSpec};

/// What the pauses, holds and scales above a timer come to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standing {
    pub(crate) paused: bool,
    pub(crate) held: bool,
    /// The work that one tick does.
    pub(crate) scale: i128,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) id: EventId,
    pub(crate) event: u64,
    pub(crate) spec: TimerSpec,
    pub(crate) every: Option<EverySpec>,
    /// Millionths of a tick of its owner's time until it may run. Below zero, its overshoot.
    pub(crate) work: i128,
    /// How late it will already be when it may run.
    pub(crate) late: u64,
    pub(crate) sequence: u64,
    /// As of the last `settle`, which needs the old one to see what has changed.
    pub(crate) standing: Standing,
    /// It was armed in the open pass, which therefore cannot take it.
    pub(super) missed_pass: bool,
    /// Paused by its id, whatever its owner does.
    pub(super) paused_by_id: bool,
}

/// How many steps of `step` use up `work`.
pub(crate) fn steps(work: i128, step: i128) -> u64 {
    if work <= 0 {
        return 0;
    }
    u64::try_from((work + step - 1) / step).unwrap_or(u64::MAX)
}

impl Entry {
    /// In its owner's time.
    pub(crate) fn remaining(&self) -> u64 {
        steps(self.work, TICK)
    }

    /// In the scheduler's time.
    pub(super) fn wait(&self) -> u64 {
        steps(self.work, self.standing.scale)
    }

    pub(crate) fn runs_at(&self, now: u64) -> Option<u64> {
        (!self.standing.paused).then(|| now + self.wait())
    }

    /// If it is paused, the one that resuming would give.
    pub(crate) fn deadline(&self, now: u64) -> u64 {
        now.saturating_add(self.wait()).min(LAST_DEADLINE) - self.late
    }

    /// Its place among the timers that one call re-arms.
    pub(super) fn rank(&self, now: u64) -> (u64, i128, u64) {
        (self.deadline(now), self.work, self.sequence)
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.standing.paused || self.standing.held
    }

    pub(crate) fn may_run(&self) -> bool {
        !self.is_stopped() && self.work <= 0 && !self.missed_pass
    }

    /// Gives it `work`, or as much of it as ends by the last deadline.
    pub(super) fn set_work(&mut self, work: i128, now: u64) {
        self.work = work.min(i128::from(LAST_DEADLINE - now) * self.standing.scale);
    }

    /// Each tick does work while there is some, and adds to lateness after that.
    pub(super) fn pass_time(&mut self, ticks: u64) {
        self.missed_pass = false;
        if !self.standing.paused {
            let working = self.wait().min(ticks);
            self.work -= i128::from(working) * self.standing.scale;
            self.late += ticks - working;
        }
    }
}
