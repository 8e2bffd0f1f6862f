//! What a repeat does about times that it missed.

use super::{Repeat, Rule};
use crate::time::Micros;

/// Under [`Downtime::Skip`], a time that is no later than this has not been missed.
const GRACE: Micros = 60_000_000;

/// What a repeat does about the times that passed while nothing was claiming it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Downtime {
    /// Nothing. It still runs for the latest, if that was within the last minute.
    Skip,
    /// It runs once. [`Delivery::due`](crate::Delivery::due) is the latest of those times, and
    /// [`Delivery::runs`](crate::Delivery::runs) says how many there were.
    #[default]
    Once,
    /// It runs for each of them, in order.
    Each,
}

/// What to do with a repeat that is due.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum CatchUp {
    Run { due: Micros, runs: u64 },
    SkipTo(Option<Micros>),
}

impl Repeat {
    pub(crate) fn catch_up(&self, due: Micros, now: Micros) -> CatchUp {
        if self.downtime == Downtime::Each {
            return CatchUp::Run { due, runs: 1 };
        }
        let (latest, runs) = self.times_until(due, now);
        match self.downtime {
            Downtime::Skip if now - latest > GRACE => CatchUp::SkipTo(self.next_after(latest)),
            Downtime::Skip => CatchUp::Run {
                due: latest,
                runs: 1,
            },
            _ => CatchUp::Run { due: latest, runs },
        }
    }

    /// The last of its times from `due` to `now`, and how many those are.
    fn times_until(&self, due: Micros, now: Micros) -> (Micros, u64) {
        let (latest, later) = match &self.rule {
            Rule::Interval(interval) => {
                let later = (now - due).max(0) / interval;
                (due + later * interval, later.unsigned_abs())
            }
            Rule::Calendar(calendar) => calendar.last_and_count(due, now).unwrap_or((due, 0)),
        };
        (latest, later + 1)
    }
}
