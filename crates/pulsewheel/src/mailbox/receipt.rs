//! The way back from the game thread to a sender.
//!
//! A failure counts itself if it is dropped unread, so it makes no difference whether the receipt
//! goes before the answer or after it.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use oneshot::{RecvError, RecvTimeoutError};

use super::ledger::{Fate, Ledger};
use super::{Reason, Returned};

/// Names a failed request in the log.
pub(super) type Kind<E> = fn(&E) -> &str;

type Answer<T, E> = Result<T, Failure<E>>;

pub(super) fn pair<T, E>(kind: Kind<E>) -> (Reply<T, E>, Receipt<T, E>) {
    let (to, answer) = oneshot::channel();
    (Reply { to: Some(to), kind }, Receipt { answer })
}

/// The outcome of a request, once the game thread has come to it: a `T`, or the reason for failure
/// with the event `E`. [Poll](Self::is_ready) it, [block](Self::wait) on it or `.await` it.
///
/// Dropping it does not withdraw the request. A failure is then logged, and counted in
/// [`Totals::unclaimed`](super::Totals::unclaimed).
pub struct Receipt<T, E = ()> {
    answer: oneshot::Receiver<Answer<T, E>>,
}

impl<T, E> Receipt<T, E> {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_ready(&self) -> bool {
        self.answer.has_message() || self.answer.is_closed()
    }

    /// Blocks until the request is applied or the mailbox is cleared or dropped.
    ///
    /// On the game thread, test [`is_ready`](Self::is_ready) first, or it waits for itself for
    /// ever. In an async task, use `.await`.
    pub fn wait(self) -> Result<T, Returned<E>> {
        read(self.answer.recv())
    }

    /// Like [`wait`](Self::wait), but gives the receipt back if `timeout` passes first.
    pub fn wait_timeout(self, timeout: Duration) -> Result<Result<T, Returned<E>>, Self> {
        match self.answer.recv_timeout(timeout) {
            Ok(answer) => Ok(read(Ok(answer))),
            Err(RecvTimeoutError::Disconnected) => Ok(read(Err(RecvError))),
            Err(RecvTimeoutError::Timeout) => Err(self),
        }
    }
}

impl<T, E> IntoFuture for Receipt<T, E> {
    type Output = Result<T, Returned<E>>;
    type IntoFuture = ReceiptFuture<T, E>;

    fn into_future(self) -> ReceiptFuture<T, E> {
        ReceiptFuture {
            answer: self.answer.into_future(),
        }
    }
}

/// A [`Receipt`] that is being awaited. It works on any executor.
#[must_use = "futures do nothing unless awaited"]
pub struct ReceiptFuture<T, E = ()> {
    answer: oneshot::AsyncReceiver<Answer<T, E>>,
}

impl<T, E> Future for ReceiptFuture<T, E> {
    type Output = Result<T, Returned<E>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.answer).poll(context).map(read)
    }
}

impl<T, E> fmt::Debug for Receipt<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receipt")
            .field("ready", &self.is_ready())
            .finish()
    }
}

impl<T, E> fmt::Debug for ReceiptFuture<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReceiptFuture").finish_non_exhaustive()
    }
}

fn read<T, E>(answer: Result<Answer<T, E>, RecvError>) -> Result<T, Returned<E>> {
    answer
        .expect("the game thread panicked while answering mailbox requests")
        .map_err(|mut failure| failure.unread.take().expect("a failure is read once"))
}

/// The game thread's end of a receipt.
pub(super) struct Reply<T, E> {
    to: Option<oneshot::Sender<Answer<T, E>>>,
    kind: Kind<E>,
}

impl<T, E> Reply<T, E> {
    /// For a request from a tape, whose sender had its answer long ago.
    #[cfg(feature = "serde")]
    pub(super) fn to_nobody() -> Self {
        let kind: Kind<E> = |_| "";
        Reply { to: None, kind }
    }

    pub(super) fn answer(self, outcome: Result<T, Returned<E>>, ledger: &Arc<Ledger>) -> Fate {
        let fate = match &outcome {
            Ok(_) => Fate::Applied,
            Err(returned) => match returned.reason {
                Reason::Closed | Reason::Cleared => Fate::Abandoned,
                _ => Fate::Refused,
            },
        };
        ledger.count(fate);
        let Some(to) = self.to else { return fate };
        let answer = outcome.map_err(|returned| Failure {
            unread: Some(returned),
            kind: self.kind,
            ledger: Arc::clone(ledger),
        });
        // With the receipt gone this drops the answer, and a failure counts itself.
        drop(to.send(answer));
        fate
    }
}

struct Failure<E> {
    unread: Option<Returned<E>>,
    kind: Kind<E>,
    ledger: Arc<Ledger>,
}

impl<E> Drop for Failure<E> {
    fn drop(&mut self) {
        if let Some(Returned { reason, event }) = &self.unread {
            self.ledger.count_unclaimed(*reason, (self.kind)(event));
        }
    }
}
