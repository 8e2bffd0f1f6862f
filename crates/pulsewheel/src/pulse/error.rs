//! Why the loop refused something.

use super::sweeps::PlanError;

/// Why a task, a sweep or a request was refused. A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The named task repeats with a cadence of zero.
    #[error("task {0:?} needs a cadence of at least one pulse")]
    ZeroInterval(String),
    /// The named task is [initial](super::Priority::INITIAL), and cannot run in the first pulse.
    #[error("task {0:?} is initial, but would miss the first pulse")]
    MissedFirstPulse(String),
    /// The sweep could not be planned.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// Too many requests from other threads are waiting.
    #[error("the pulse loop has too many requests waiting")]
    Full,
    /// The loop has stopped, or been dropped.
    #[error("the pulse loop has stopped")]
    Closed,
}
