//! Why a call was refused.

use std::fmt;

use super::EventId;

/// Why the scheduler refused a call. A refusal changes nothing. Where several reasons apply, the
/// first one listed here is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The timer has fired or was cancelled.
    #[error("the timer has already fired or been cancelled")]
    Inactive,
    /// The timer has fired or was cancelled, and its storage has been used again since.
    #[error("the timer finished, and its storage has been reused")]
    Stale,
    /// This scheduler did not issue the id or the owner.
    #[error("the id was not issued by this scheduler")]
    Invalid,
    /// The owner, target or tie has been removed.
    #[error("the owner, target or tie has been removed")]
    DeadOwner,
    /// A timer with a target or a tie needs an owner too.
    #[error("a timer with a target or a tie needs an owner")]
    TargetWithoutOwner,
    /// Owners would form a cycle or a tree more than 16 deep, or the one to move is a named child.
    #[error("owners cannot form a cycle or a tree over 16 deep, and a named child cannot be moved")]
    BadParent,
    /// A timer would pause or hold its own owner, or one above it, and so could never end.
    #[error("a timer cannot pause or hold its own owner, or one above it")]
    StopsItself,
    /// A duration was given to a scheduler that knows no [rate](crate::Config::rate).
    #[error(
        "the scheduler knows no rate, so it cannot turn a duration into ticks; set `Config::rate`"
    )]
    NoRate,
    /// The deadline is after [`Tick::LAST_DEADLINE`](crate::Tick::LAST_DEADLINE), or more than 2^40
    /// ticks were to [elapse](crate::Scheduler::elapse).
    #[error("the deadline is after tick 2^63 - 1")]
    TooFar,
    /// A repeat has an interval or a count of zero.
    #[error("a repeat needs an interval and a count of at least 1")]
    ZeroInterval,
    /// The timer is a one-shot.
    #[error("the timer does not repeat")]
    NotRepeating,
    /// The owner already has this pending timer under the key.
    #[error("the key is held by a pending timer, {0:?}")]
    Duplicate(EventId),
    /// [`Config::max_pending`](crate::Config::max_pending) timers are pending.
    #[error("the scheduler holds max_pending timers already")]
    Full,
    /// All 134 million places for timers are in use or worn out.
    #[error("the scheduler has run out of ids")]
    Exhausted,
}

impl Error {
    /// Whether the timer has fired or was cancelled. Test this rather than `Inactive` or `Stale`:
    /// which of those you get depends on what else has been armed since.
    pub fn is_finished(self) -> bool {
        matches!(self, Error::Inactive | Error::Stale)
    }
}

/// A timer that was not armed, with its event handed back.
#[non_exhaustive]
pub struct Refused<E> {
    /// Why it was refused.
    pub reason: Error,
    /// The event, untouched.
    pub event: E,
}

// By hand, so that `unwrap` and `?` work for events that are not `Debug`.
impl<E> fmt::Debug for Refused<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Refused")
            .field("reason", &self.reason)
            .finish_non_exhaustive()
    }
}

impl<E> fmt::Display for Refused<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "timer refused: {}", self.reason)
    }
}

impl<E> std::error::Error for Refused<E> {}

impl<E> From<Refused<E>> for Error {
    fn from(refused: Refused<E>) -> Error {
        refused.reason
    }
}

/// An invariant that does not hold, in words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("corrupt scheduler state: {0}")]
pub struct Corruption(pub(crate) String);
