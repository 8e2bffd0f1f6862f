//! What maintenance tells its host.

use std::fmt;

use super::TaskId;

/// Why a request was not met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The task has been removed, or belongs to another [`Maintenance`](super::Maintenance).
    #[error("there is no such task")]
    NoSuchTask,
    /// The [FIFO](super::Policy::Fifo) queue is at its capacity.
    #[error("the maintenance queue is full")]
    Full,
    /// Under the [immediate](super::Policy::Immediate) policy: the task ran, but its follow-ups
    /// [stalled](Ended::Stalled) and wait for a drain.
    #[error("{0:?} scheduled a follow-up without taking any budget")]
    Stalled(TaskId),
}

/// What one drain did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "derived state is current only if the drain ended idle"]
#[non_exhaustive]
pub struct Drain {
    /// Why it ended.
    pub ended: Ended,
    /// Tasks run.
    pub runs: u64,
    /// Units that they took.
    pub units: u64,
    /// The first task that asked at once for more units than the whole budget. It stays queued, and
    /// gets nowhere until a larger drain or a flush.
    pub too_big: Option<TaskId>,
}

/// Why a drain ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ended {
    /// Nothing is left to do, but for marks made since the drain last looked.
    Idle,
    /// The units or the time ran out with work left, a task was refused units, or a flush was kept
    /// busy by new marks.
    OutOfBudget,
    /// This task queued a follow-up without taking any budget, which could go on for ever. The
    /// follow-up stays queued, behind the rest.
    Stalled(TaskId),
}

/// Totals for one [`Maintenance`](super::Maintenance).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Counters {
    /// Tasks that exist now.
    pub tasks: u64,
    /// Runs that are waiting now.
    pub pending: u64,
    /// Requests for live tasks. All of a marker's marks between two drains are one request.
    pub requests: u64,
    /// Requests that merged with one that was waiting.
    pub collapsed: u64,
    /// Runs, those that panicked too.
    pub runs: u64,
    /// Requests refused because the queue was full.
    pub capacity_failures: u64,
}

impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counters {
            tasks,
            pending,
            requests,
            collapsed,
            runs,
            capacity_failures,
        } = self;
        write!(
            f,
            "{tasks} tasks, {pending} pending; {requests} requests: {runs} run, {collapsed} collapsed, {capacity_failures} refused"
        )
    }
}
