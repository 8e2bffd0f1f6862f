//! Why a call on the registry was refused.

/// Why [`Jobs`](super::Jobs) refused a call. A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// The job with this key has an interval or a count of zero.
    #[error("job {0:?} needs an interval and a count of at least 1")]
    ZeroInterval(String),
    /// The job with this key has a duration for its interval, but the scheduler knows no
    /// [rate](crate::Config::rate).
    #[error("job {0:?} is given in real time, but the scheduler knows no rate; set `Config::rate`")]
    NoRate(String),
    /// The first run of the job with this key is after [`Tick::LAST_DEADLINE`](crate::Tick::LAST_DEADLINE).
    #[error("the first run of job {0:?} is after tick 2^63 - 1")]
    TooFar(String),
    /// This key is registered with another definition.
    #[error("job {0:?} is already registered with another definition")]
    Conflict(String),
    /// The callback is a plain function, or a closure that captures nothing, and another job has it.
    #[error("job {key:?} would run the same function as job {holder:?}")]
    #[non_exhaustive]
    SharedCallback {
        /// The key that was refused.
        key: String,
        /// The key that has the callback.
        holder: String,
    },
    /// No job has this key.
    #[error("no job is registered as {0:?}")]
    Unknown(String),
}
