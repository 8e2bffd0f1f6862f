//! A parent's hold on its child.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::{fmt, mem};

use super::task::Task;
use super::turn::with_turn;
use crate::scheduler::Note;

/// A routine that [`Cx::child`](super::Cx::child) has started. Awaiting it gives its result, or
/// `None` if it panicked, was cancelled, or found the scheduler full. Dropping it cancels the child.
#[must_use = "dropping it cancels the child"]
pub struct Child<T> {
    task: Arc<Task>,
    result: oneshot::AsyncReceiver<T>,
    /// A child that was refused takes a turn to say so, or a loop that awaits one would never end.
    must_yield: bool,
}

impl<T> Child<T> {
    pub(super) fn new(task: Arc<Task>, result: oneshot::AsyncReceiver<T>) -> Child<T> {
        let must_yield = task.timer().is_none();
        Child {
            task,
            result,
            must_yield,
        }
    }
}

impl<T> Future for Child<T> {
    type Output = Option<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        if mem::take(&mut self.must_yield) {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        Pin::new(&mut self.result).poll(context).map(Result::ok)
    }
}

impl<T> Drop for Child<T> {
    fn drop(&mut self) {
        if self.task.end()
            && let Some(timer) = self.task.timer()
            && with_turn(|turn| turn.link.cancel(&self.task, timer))
                .flatten()
                .is_none()
        {
            self.task.send(Note::End(timer.handle));
        }
    }
}

impl<T> fmt::Debug for Child<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Child").field(&self.task.name()).finish()
    }
}
