//! Why a request came back.

use std::fmt;

use crate::Error;

/// Why a request was not carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The mailbox is at its [capacity](super::Limits::capacity). A later try may succeed.
    #[error("the mailbox is full")]
    Full,
    /// The mailbox was closed before the request was sent, or dropped before it was applied.
    #[error("the mailbox is closed")]
    Closed,
    /// No pending timer has that owner and key: it finished, or was never armed.
    #[error("no pending timer has that key")]
    NoSuchKey,
    /// No live owner is at that [path](super::OwnerPath): it was removed, or never added.
    #[error("no live owner has that key or name")]
    NoSuchOwner,
    /// The scheduler refused it.
    #[error(transparent)]
    Refused(#[from] Error),
    /// The mailbox was [cleared](super::Mailbox::clear) before it was applied. It may be sent
    /// again, but its ids and owners may now name something else.
    #[error("the mailbox was cleared")]
    Cleared,
}

/// A request that changed nothing, with its event handed back.
#[non_exhaustive]
pub struct Returned<E = ()> {
    /// Why it came back.
    pub reason: Reason,
    /// The event, untouched. Only a request to arm a timer has one.
    pub event: E,
}

impl Returned {
    pub(super) fn bare(reason: Reason) -> Self {
        Returned { reason, event: () }
    }
}

// By hand, so that `unwrap` and `?` work for events that are not `Debug`.
impl<E> fmt::Debug for Returned<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Returned")
            .field("reason", &self.reason)
            .finish_non_exhaustive()
    }
}

impl<E> fmt::Display for Returned<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "request returned: {}", self.reason)
    }
}

impl<E> std::error::Error for Returned<E> {}

impl<E> From<Returned<E>> for Reason {
    fn from(returned: Returned<E>) -> Reason {
        returned.reason
    }
}
