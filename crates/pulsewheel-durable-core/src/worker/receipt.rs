//! The answer to a request, on its way back to the game.

use std::fmt;
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll};

use oneshot::{AsyncReceiver, Receiver, Sender, TryRecvError};

use super::shared::Shared;
use crate::Error;

pub(super) fn channel<T>(shared: Shared) -> (Answer<T>, Receipt<T>) {
    let (sender, receiver) = oneshot::channel();
    (
        Answer { sender, shared },
        Receipt(Mutex::new(Some(receiver))),
    )
}

pub(super) struct Answer<T> {
    sender: Sender<Result<T, Error>>,
    shared: Shared,
}

impl<T> Answer<T> {
    /// A failure is counted and logged here, so that it shows even if nobody reads the answer.
    pub(super) fn give(self, result: Result<T, Error>) {
        if let Err(error) = &result {
            let failures = self.shared.edit(|state| {
                state.status.failed_requests += 1;
                state.status.failed_requests
            });
            if failures < 10 || failures.is_power_of_two() {
                tracing::warn!(%error, failures, "a deadline request failed");
            }
        }
        _ = self.sender.send(result);
    }
}

/// The answer to a request that a [`Worker`](super::Worker) has been given. Dropping it does not
/// withdraw the request; a failure is counted in [`Status`](super::Status) either way.
///
/// [Poll](Self::poll) it, [block](Self::wait) on it, or `.await` it in a routine or on any executor.
///
/// ```compile_fail
/// #![deny(unused_must_use)]
/// fn unban(worker: &pulsewheel_durable_core::Worker) {
///     worker.cancel("ban:17");
/// }
/// ```
#[must_use = "a write is durable only once its answer says so"]
pub struct Receipt<T>(
    // It is never locked. It makes a receipt `Sync`, as a world that keeps one may need to be.
    Mutex<Option<Receiver<Result<T, Error>>>>,
);

impl<T> Receipt<T> {
    /// The answer, once: `None` both before it has come and after it has been taken.
    pub fn poll(&mut self) -> Option<Result<T, Error>> {
        let receiver = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let answer = match receiver.as_ref()?.try_recv() {
            Ok(answer) => answer,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(Error::Panicked),
        };
        *receiver = None;
        Some(answer)
    }

    /// Blocks until the answer comes. It is not for the game thread.
    ///
    /// # Panics
    /// If [`poll`](Self::poll) has already returned the answer.
    pub fn wait(self) -> Result<T, Error> {
        self.into_receiver().recv().unwrap_or(Err(Error::Panicked))
    }

    fn into_receiver(self) -> Receiver<Result<T, Error>> {
        let receiver = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        receiver.expect("the answer has been taken")
    }
}

/// Like [`wait`](Receipt::wait), it panics if `poll` has already returned the answer.
impl<T> IntoFuture for Receipt<T> {
    type Output = Result<T, Error>;
    type IntoFuture = ReceiptFuture<T>;

    fn into_future(self) -> ReceiptFuture<T> {
        ReceiptFuture(self.into_receiver().into_future())
    }
}

/// A [`Receipt`] that is being awaited.
#[must_use = "futures do nothing unless awaited"]
pub struct ReceiptFuture<T>(AsyncReceiver<Result<T, Error>>);

impl<T> Future for ReceiptFuture<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let answer = Pin::new(&mut self.0).poll(context);
        answer.map(|answer| answer.unwrap_or(Err(Error::Panicked)))
    }
}

impl<T> fmt::Debug for ReceiptFuture<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReceiptFuture").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for Receipt<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receipt").finish_non_exhaustive()
    }
}
