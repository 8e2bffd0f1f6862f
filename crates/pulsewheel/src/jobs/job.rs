//! What the host asks of a job, and what a job answers.

use std::sync::Arc;

use super::JobError;
use crate::{Error, Every, Rate, Tick, Ticks};

/// The definition of a job. Two are the same if all their settings are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Job {
    pub(super) key: Arc<str>,
    pub(super) every: Every,
    /// `None` stands for an interval that is still a duration.
    pub(super) first: Option<Ticks>,
    pub(super) urgent: bool,
    pub(super) keeps_up: bool,
    pub(super) enabled: bool,
}

impl Job {
    /// A job that repeats as `every` says. [`Every::times`] counts completed runs,
    /// [`Every::beats`] those and missed ones, and the job is disabled after the last.
    pub fn new(key: &str, every: Every) -> Job {
        Job {
            key: key.into(),
            every,
            first: Some(every.interval()).filter(|&interval| interval > Ticks(0)),
            urgent: false,
            keeps_up: false,
            enabled: true,
        }
    }

    /// The wait from registering or enabling to the first run. The default is the interval.
    pub fn first(self, first: Ticks) -> Job {
        Job {
            first: Some(first),
            ..self
        }
    }

    /// Makes its runs [urgent](crate::Timer::urgent).
    pub fn urgent(self) -> Job {
        Job {
            urgent: true,
            ..self
        }
    }

    /// Has its calls go ahead of a backlog, so that a job in 30 slices takes about 30 ticks under
    /// overload, and not 30 times the backlog. Other timers are later by the time that it takes.
    ///
    /// The calls still count against the pass's budget. After a pass that ended on such a call, none
    /// overtakes in the next, so other timers cannot starve. [`Jobs::watch`](super::Jobs::watch)
    /// does the moving.
    pub fn keep_up(self) -> Job {
        Job {
            keeps_up: true,
            ..self
        }
    }

    /// It waits for [`Jobs::set_enabled`](super::Jobs::set_enabled).
    pub fn disabled(self) -> Job {
        Job {
            enabled: false,
            ..self
        }
    }

    /// The job as a scheduler with this rate keeps it, if it is a valid one.
    pub(super) fn admitted(mut self, now: Tick, rate: Option<Rate>) -> Result<Job, JobError> {
        self.every = self
            .every
            .admitted(rate.map(Into::into))
            .map_err(|error| match error {
                Error::NoRate => JobError::NoRate(self.key.to_string()),
                _ => JobError::ZeroInterval(self.key.to_string()),
            })?;
        let first = *self.first.get_or_insert(self.every.interval());
        // A deadline derived from the interval saturates, as a repeat's does.
        if first != self.every.interval() && now + first > Tick::LAST_DEADLINE {
            return Err(JobError::TooFar(self.key.to_string()));
        }
        Ok(self)
    }
}

/// How a call of a job went. Waits count from now; in a pass, 0 means the next tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// The run is complete. The next comes as the job's [`Every`] says.
    Done,
    /// The run is complete. The next comes after this wait, and starts a new phase.
    NextAfter(Ticks),
    /// The call failed, and is made again after this wait. A `rate` job keeps its phase.
    RetryAfter(Ticks),
    /// One slice is done, and the next comes after this wait. A `rate` job keeps its phase.
    ContinueAfter(Ticks),
}
