//! What an operator sees of a job.

use std::fmt;

use crate::{Tick, Ticks};

/// A job's state, and its counts since it was registered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct JobHealth {
    /// Whether it is meant to run.
    pub enabled: bool,
    /// The deadline of its successor, when the registry last saw it. In the past if it is late.
    pub next: Option<Tick>,
    /// Calls of its callback.
    pub calls: u64,
    /// Calls that ended in `Done` or `NextAfter`.
    pub completed: u64,
    /// Calls that ended in `ContinueAfter`.
    pub slices: u64,
    /// Calls that ended in `RetryAfter` or a panic.
    pub failures: u64,
    /// Beats of a `rate` job that passed while an earlier run was late or unfinished.
    pub missed: u64,
    /// Successors that the scheduler refused, having run out of ids.
    pub schedule_failures: u64,
    /// Times that it was registered again.
    pub duplicates: u64,
    /// Lost successors that [`watch`](super::Jobs::watch) replaced.
    pub rearms: u64,
}

/// A call that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Failure {
    /// When it was made.
    pub at: Tick,
    /// The message, if it panicked. Otherwise it asked for a retry.
    pub panic: Option<String>,
}

/// One row of [`Jobs::list`](super::Jobs::list). It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct JobStatus {
    /// The job's key.
    pub key: String,
    /// The ticks between its runs.
    pub interval: Ticks,
    /// Whether its runs are urgent.
    pub urgent: bool,
    /// Whether a run has begun and is not complete: its call is being made, or its next is a slice or a
    /// retry.
    pub running: bool,
    /// Whether the host had paused its successor, when the registry last saw it.
    pub paused: bool,
    /// Its state and counts.
    pub health: JobHealth,
    /// Its latest failure, however long ago.
    pub last_failure: Option<Failure>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.panic {
            Some(message) => write!(f, "panicked at tick {}: {message:?}", self.at),
            None => write!(f, "asked for a retry at tick {}", self.at),
        }
    }
}

impl fmt::Display for JobStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let health = &self.health;
        write!(f, "{}: every {}, ", self.key.escape_debug(), self.interval)?;
        match health.next {
            _ if !health.enabled => write!(f, "disabled"),
            _ if self.paused => write!(f, "paused"),
            Some(next) if self.running => write!(f, "running, goes on at {next}"),
            Some(next) => write!(f, "next at {next}"),
            None if self.running => write!(f, "running"),
            None => write!(f, "not armed"),
        }?;
        write!(
            f,
            "; calls {}, completed {}",
            health.calls, health.completed
        )?;
        let counts = [
            ("slices", health.slices),
            ("failures", health.failures),
            ("missed", health.missed),
            ("schedule failures", health.schedule_failures),
            ("duplicates", health.duplicates),
            ("rearms", health.rearms),
        ];
        for (name, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            write!(f, ", {name} {count}")?;
        }
        match &self.last_failure {
            Some(failure) => write!(f, "; last {failure}"),
            None => Ok(()),
        }
    }
}
