//! The answer to a request, on its way back to the game.

use std::fmt;

use crossbeam_channel::{Receiver, Sender, TryRecvError};

use super::shared::Shared;
use crate::Error;

pub(super) fn channel<T>(shared: Shared) -> (Answer<T>, Receipt<T>) {
    let (sender, receiver) = crossbeam_channel::bounded(1);
    (Answer { sender, shared }, Receipt(Some(receiver)))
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
/// ```compile_fail
/// #![deny(unused_must_use)]
/// fn unban(worker: &pulsewheel_durable::Worker) {
///     worker.cancel("ban:17");
/// }
/// ```
#[must_use = "a write is durable only once its answer says so"]
pub struct Receipt<T>(Option<Receiver<Result<T, Error>>>);

impl<T> Receipt<T> {
    /// The answer, once: `None` both before it has come and after it has been taken.
    pub fn poll(&mut self) -> Option<Result<T, Error>> {
        let answer = match self.0.as_ref()?.try_recv() {
            Ok(answer) => answer,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(Error::Panicked),
        };
        self.0 = None;
        Some(answer)
    }

    /// Blocks until the answer comes. It is not for the game thread.
    ///
    /// # Panics
    /// If [`poll`](Self::poll) has already returned the answer.
    pub fn wait(self) -> Result<T, Error> {
        self.0
            .expect("the answer has been taken")
            .recv()
            .unwrap_or(Err(Error::Panicked))
    }
}

impl<T> fmt::Debug for Receipt<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receipt").finish_non_exhaustive()
    }
}
