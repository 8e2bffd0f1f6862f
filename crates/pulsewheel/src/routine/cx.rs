//! What a routine can do.

use std::borrow::Cow;
use std::fmt;
use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use super::Child;
use super::sleep::Sleep;
use super::turn::{running, with_turn, with_world};
use crate::scheduler::Work;
use crate::{EventId, Ticks};

/// The least that can be slept. It is over on the next tick, at any speed.
const UNTIL_NEXT_TICK: Work = Work(1);

/// A routine's way to the world `W` and to time. It has no size and is `Copy`: it stands for
/// whichever routine is running, so pass it to any `async fn` that the routine awaits.
pub struct Cx<W>(PhantomData<fn(&mut W)>);

impl<W> Cx<W> {
    pub(super) fn new() -> Self {
        Cx(PhantomData)
    }
}

impl<W: 'static> Cx<W> {
    /// Lends the world. No borrow of it can be kept across an `await`, so look an entity up again
    /// after each.
    ///
    /// # Panics
    /// Inside another `with`, and outside the routine's turn. A destructor may run at either time,
    /// so it must use [`try_with`](Self::try_with).
    #[inline]
    #[track_caller]
    pub fn with<R>(self, work: impl FnOnce(&mut W) -> R) -> R {
        match self.try_with(work) {
            Some(result) => result,
            None => misplaced("with"),
        }
    }

    /// [`with`](Self::with), for destructors. It gives `None` where that would panic.
    ///
    /// A destructor has the world when its routine returns, panics or is cancelled during its own
    /// turn. After any other cancel, it has it if the host calls
    /// [`drop_with_world`](super::drop_with_world).
    #[inline]
    pub fn try_with<R>(self, work: impl FnOnce(&mut W) -> R) -> Option<R> {
        with_world(work)
    }

    /// The id of the routine's timer, as [`spawn`](crate::Scheduler::spawn) returned it.
    ///
    /// # Panics
    /// Outside the routine's turns and destructors.
    #[track_caller]
    pub fn id(self) -> EventId {
        match running() {
            Some(id) => id,
            None => misplaced("id"),
        }
    }

    /// Waits for `ticks` of its owner's time, counted from the first poll. 0 means 1.
    #[inline]
    pub fn sleep(self, ticks: Ticks) -> impl Future<Output = ()> + Send + Unpin + use<W> {
        Sleep::new(Work::of(ticks.max(Ticks(1))))
    }

    /// [`sleep`](Self::sleep), converted at the scheduler's [rate](crate::Config::rate) and never
    /// early. It is game time, not the wall clock's.
    ///
    /// # Panics
    /// If the scheduler knows no rate.
    pub async fn sleep_duration(self, duration: Duration) {
        let tempo = with_turn(|turn| turn.link.tempo()).flatten();
        let tempo = tempo.unwrap_or_else(|| misplaced("sleep_duration"));
        let tempo = tempo.unwrap_or_else(|error| panic!("cannot sleep for {duration:?}: {error}"));
        Sleep::new(Work::at_least(duration, tempo).max(UNTIL_NEXT_TICK)).await;
    }

    /// Awaits `future`, or drops it and gives `None` once `ticks` have passed, as they would for
    /// [`sleep`](Self::sleep). If the routine finds both done, the future wins.
    pub async fn timeout<F: IntoFuture>(self, ticks: Ticks, future: F) -> Option<F::Output> {
        before(pin!(self.sleep(ticks)), pin!(future.into_future())).await
    }

    /// [`timeout`](Self::timeout), timed as [`sleep_duration`](Self::sleep_duration) is.
    pub async fn timeout_duration<F: IntoFuture>(
        self,
        duration: Duration,
        future: F,
    ) -> Option<F::Output> {
        before(
            pin!(self.sleep_duration(duration)),
            pin!(future.into_future()),
        )
        .await
    }

    /// Lets long work keep to the pass's budget: await it after each small step. It goes straight
    /// on, and counts as an event, unless the budget is spent or the routine has been paused, held
    /// or cancelled. Then the routine goes on in a later pass.
    pub async fn checkpoint(self) {
        let mut refusals = 0;
        while !with_turn(|turn| turn.admits(&mut refusals))
            .flatten()
            .unwrap_or_else(|| misplaced("checkpoint"))
        {
            Sleep::new(UNTIL_NEXT_TICK).await;
        }
    }

    /// Starts a routine that runs beside this one, from the next pass. It has a name and a timer of
    /// its own, with this one's owner, target, tie and urgency. Await the [`Child`] for its result,
    /// or drop it to cancel it.
    ///
    /// # Panics
    /// Where [`with`](Self::with) does.
    #[track_caller]
    pub fn child<T, F>(
        self,
        name: impl Into<Cow<'static, str>>,
        body: impl FnOnce(Cx<W>) -> F,
    ) -> Child<T>
    where
        T: Send + 'static,
        F: Future<Output = T> + Send + 'static,
    {
        let (future, (answer, result)) = (body(self), oneshot::async_channel());
        let future = Box::pin(async move { drop(answer.send(future.await)) });
        match with_turn(|turn| turn.link.start_child(turn, name.into(), future)).flatten() {
            Some(task) => Child::new(task, result),
            None => misplaced("child"),
        }
    }
}

fn before<F: Future>(
    mut sleep: Pin<&mut impl Future<Output = ()>>,
    mut future: Pin<&mut F>,
) -> impl Future<Output = Option<F::Output>> {
    poll_fn(move |context| match future.as_mut().poll(context) {
        Poll::Ready(value) => Poll::Ready(Some(value)),
        Poll::Pending => sleep.as_mut().poll(context).map(|()| None),
    })
}

#[cold]
#[track_caller]
fn misplaced(method: &str) -> ! {
    panic!(
        "`Cx::{method}` was called inside `Cx::with`, or outside its routine's turn; a destructor must use `try_with`"
    )
}

impl<W> Copy for Cx<W> {}

impl<W> Clone for Cx<W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W> fmt::Debug for Cx<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Cx")
    }
}
