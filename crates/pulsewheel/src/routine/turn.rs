//! One poll of a routine, and what is lent to it meanwhile.
//!
//! A future outlives any borrow of the world, so it cannot hold one. The world and the turn are
//! lent through scoped thread-locals instead, for as long as the poll lasts. Code that is inlined
//! into another crate reaches those through a function pointer, so the hot paths are not generic.

use std::any::Any;
use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;
use std::task::{Context, Waker};

use scoped_tls_hkt::scoped_thread_local;

use super::checkpoint::FreeStep;
use super::sleep::Sleeps;
use super::task::{Body, BoxedFuture, Task};
use crate::panics::{self, Panic};
use crate::scheduler::{Round, Work};
use crate::time::Tempo;
use crate::{Error, EventId};

scoped_thread_local!(static mut WORLD: for<'a> &'a mut dyn Any);
scoped_thread_local!(static TURN: for<'a> &'a Turn<'a>);

thread_local! {
    /// The routine whose code is running. A destructor may run inside another routine's turn.
    static RUNNING: Cell<Option<EventId>> = const { Cell::new(None) };
}

pub(super) struct Turn<'a> {
    pub(super) id: EventId,
    pub(super) task: &'a Task,
    waker: &'a Waker,
    pub(super) sleeps: Sleeps<'a>,
    pub(super) free_step: FreeStep,
    pub(super) link: &'a dyn Link,
}

impl Turn<'_> {
    /// Whether this is the routine's own waker, and not that of a combinator inside it.
    #[inline]
    pub(super) fn is_woken_by(&self, waker: &Waker) -> bool {
        waker.data() == self.waker.data()
    }
}

pub(super) enum Polled {
    /// For a wake in this round, or until its clock reads this.
    Waits(Round, Option<Work>),
    Returned,
    Panicked(Panic),
}

#[inline(always)]
pub(super) fn poll(
    world: &mut dyn Any,
    task: &Arc<Task>,
    Body { future, nested }: &mut Body,
    id: EventId,
    clock: Work,
    link: &dyn Link,
) -> Polled {
    let waker = futures_task::waker_ref(task);
    let mut turn = Turn {
        id,
        task,
        waker: &waker,
        sleeps: Sleeps::begin(clock, nested),
        free_step: task.refusals.begin_turn(),
        link,
    };
    let polled = poll_lending(world, &turn, future);
    let alarm = turn.sleeps.end();
    match polled {
        Ok(Some(round)) => Polled::Waits(round, alarm),
        Ok(None) => Polled::Returned,
        Err(panic) => Polled::Panicked(panic),
    }
}

/// Gives the round of the wakes that are still to come, unless the future has returned.
#[inline(never)]
fn poll_lending(
    world: &mut dyn Any,
    turn: &Turn<'_>,
    future: &mut BoxedFuture,
) -> Result<Option<Round>, Panic> {
    let poll = || {
        turn.sleeps.wake_nested(&turn.task.bell);
        let round = turn.task.bell.answer();
        let polled = future.as_mut().poll(&mut Context::from_waker(turn.waker));
        polled.is_pending().then_some(round)
    };
    lend(world, || TURN.set(turn, || run_as(Some(turn.id), poll)))
}

/// Runs a routine's own code, and stops its panic.
#[inline]
pub(super) fn run_as<R>(id: Option<EventId>, work: impl FnOnce() -> R) -> Result<R, Panic> {
    let outer = RUNNING.replace(id);
    let result = panics::catch(work);
    RUNNING.set(outer);
    result
}

pub(crate) fn running() -> Option<EventId> {
    RUNNING.get()
}

#[inline]
pub(super) fn lend<R>(world: &mut dyn Any, work: impl FnOnce() -> R) -> R {
    WORLD.set(world, work)
}

/// `None` if no world of this type is lent, or it is borrowed already.
#[inline]
pub(super) fn with_world<W: 'static, R>(work: impl FnOnce(&mut W) -> R) -> Option<R> {
    let (mut work, mut result) = (Some(work), None);
    with_any_world(&mut |world| {
        result = (world.downcast_mut().zip(work.take())).map(|(world, work)| work(world));
    });
    result
}

#[inline(never)]
fn with_any_world(work: &mut dyn FnMut(&mut dyn Any)) {
    if WORLD.is_set() {
        WORLD.with(|world| work(world));
    }
}

/// `None` outside a routine.
#[inline]
pub(super) fn with_turn<R>(work: impl FnOnce(&Turn<'_>) -> R) -> Option<R> {
    TURN.is_set().then(|| TURN.with(|turn| work(turn)))
}

/// The running routine's scheduler, without its event type. Each method gives `None` if the world
/// is borrowed.
pub(super) trait Link {
    fn tempo(&self) -> Option<Result<Tempo, Error>>;
    fn extend_turn(&self, turn: &Turn<'_>) -> Option<bool>;
    fn start_child(
        &self,
        turn: &Turn<'_>,
        name: Cow<'static, str>,
        future: BoxedFuture,
    ) -> Option<Arc<Task>>;
    /// It also gives `None` if the routine is another scheduler's.
    fn cancel(&self, task: &Task, timer: EventId) -> Option<()>;
}
