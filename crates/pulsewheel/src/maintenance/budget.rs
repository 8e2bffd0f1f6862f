//! How much one drain may do, and how much of that is left.

use std::time::Duration;

use crate::deck::{self, Question};
use crate::time::{Timebase, nanos};

/// The limits of one drain. What a unit is, is up to the tasks: a chunk, a row, a path node.
/// They are never interrupted, and one that [takes](super::Context::take) no units is free,
/// though none starts once the units are gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Budget {
    units: Option<u64>,
    time: Option<Duration>,
}

impl Budget {
    /// No limits.
    pub fn unlimited() -> Budget {
        Budget {
            units: None,
            time: None,
        }
    }

    /// At most this many units. With none, nothing runs.
    pub fn units(units: u64) -> Budget {
        Budget {
            units: Some(units),
            time: None,
        }
    }

    /// Ends the drain once it has taken this long. However short it is, the first task runs and its
    /// first request for units is not refused for time.
    pub fn time(time: Duration) -> Budget {
        Budget::unlimited().and_time(time)
    }

    /// Adds a [time](Self::time) limit to one of units.
    pub fn and_time(self, time: Duration) -> Budget {
        Budget {
            time: Some(time),
            ..self
        }
    }
}

/// A budget that is being spent.
#[derive(Debug)]
pub(super) struct Meter {
    limit: Option<u64>,
    deadline: Option<u64>,
    pub(super) spent: u64,
    clock: Timebase,
}

impl Meter {
    pub(super) fn new(clock: Timebase) -> Meter {
        Meter {
            limit: None,
            deadline: None,
            spent: 0,
            clock,
        }
    }

    pub(super) fn start(&mut self, budget: Budget) {
        (self.limit, self.spent) = (budget.units, 0);
        self.deadline = budget
            .time
            .map(|time| self.clock.nanos().saturating_add(nanos(time)));
    }

    pub(super) fn is_timed(&self) -> bool {
        self.deadline.is_some()
    }

    #[inline]
    pub(super) fn units_left(&self) -> u64 {
        self.limit.map_or(u64::MAX, |limit| limit - self.spent)
    }

    pub(super) fn is_above_limit(&self, units: u64) -> bool {
        self.limit.is_some_and(|limit| units > limit)
    }

    #[inline]
    pub(super) fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| {
            !deck::decide(Question::MaintenanceHasTime, || {
                self.clock.nanos() < deadline
            })
        })
    }

    /// `is_first` excuses the request from the time limit, so that every drain can make progress.
    #[inline]
    pub(super) fn take(&mut self, units: u64, is_first: bool) -> bool {
        let granted = units <= self.units_left() && (is_first || !self.is_out_of_time());
        if granted {
            self.spent = self.spent.saturating_add(units);
        }
        granted
    }
}
