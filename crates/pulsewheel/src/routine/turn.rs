//! One poll of a routine, and what is lent to it meanwhile.
//!
//! A future outlives any borrow of the world, so it cannot hold one. The world and the turn are
//! lent through scoped thread-locals instead, for as long as the poll lasts.

use std::any::Any;
use std::borrow::Cow;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use scoped_tls_hkt::scoped_thread_local;

use super::Routine;
use super::disposal::dispose;
use super::sleep::Sleeps;
use super::task::{Body, BoxedFuture, Task};
use crate::panics::{self, Source};
use crate::scheduler::Work;
use crate::storage::Handle;
use crate::{Error, Event, EventId, Rate, Scheduler, Ticks, Timer};

scoped_thread_local!(static mut WORLD: dyn Any);
scoped_thread_local!(static TURN: for<'a> &'a Turn<'a>);

pub(super) struct Turn<'a> {
    pub(super) id: EventId,
    pub(super) task: &'a Task,
    waker: &'a Waker,
    pub(super) sleeps: RefCell<Sleeps>,
    pub(super) link: &'a dyn Link,
}

impl Turn<'_> {
    /// Whether this is the routine's own waker, and not that of a combinator inside it.
    #[inline]
    pub(super) fn is_woken_by(&self, waker: &Waker) -> bool {
        waker.data() == self.waker.data()
    }
}

#[inline]
pub(super) fn lend<R>(world: &mut dyn Any, work: impl FnOnce() -> R) -> R {
    WORLD.set(world, work)
}

/// `None` if no world of this type is lent, or it is borrowed already.
#[inline]
pub(super) fn with_world<W: 'static, R>(work: impl FnOnce(&mut W) -> R) -> Option<R> {
    let borrow = || WORLD.with(|world| world.downcast_mut().map(work));
    WORLD.is_set().then(borrow).flatten()
}

/// `None` outside a routine.
#[inline]
pub(super) fn with_turn<R>(work: impl FnOnce(&Turn<'_>) -> R) -> Option<R> {
    TURN.is_set().then(|| TURN.with(|turn| work(turn)))
}

/// The running routine's scheduler, without its event type. Each method gives `None` if the world
/// is borrowed.
pub(super) trait Link {
    fn rate(&self) -> Option<Result<Rate, Error>>;
    fn extend_turn(&self, turn: &Turn<'_>) -> Option<bool>;
    fn start_child(
        &self,
        turn: &Turn<'_>,
        name: Cow<'static, str>,
        future: BoxedFuture,
    ) -> Option<Arc<Task>>;
    /// It also gives `None` if the routine is another scheduler's.
    fn cancel(&self, task: &Task, timer: Handle) -> Option<()>;
}

/// The way from a world to its scheduler.
pub(super) struct Access<W, E, F> {
    find: F,
    types: PhantomData<fn(&mut W) -> E>,
}

impl<W: 'static, E, F> Access<W, E, F>
where
    E: Event + From<Routine<W>> + Clone,
    F: Fn(&mut W) -> &mut Scheduler<E>,
{
    #[inline]
    pub(super) fn new(find: F) -> Self {
        let types = PhantomData;
        Access { find, types }
    }

    /// The host may have swapped its scheduler for one in which the task's id is another timer's.
    #[inline]
    fn scheduler_of<'a>(&self, task: &Task, world: &'a mut W) -> Option<&'a mut Scheduler<E>> {
        Some((self.find)(world)).filter(|scheduler| scheduler.has_inbox(&task.inbox))
    }

    #[inline]
    pub(super) fn run_turn(&self, world: &mut W, task: &Arc<Task>, id: EventId) {
        let scheduler =
            (self.scheduler_of(task, world)).filter(|_| task.timer() == Some(id.handle));
        let Some(clock) = scheduler.and_then(|it| it.begin_turn(id)) else {
            return;
        };
        let Some(mut body) = task.take() else {
            return;
        };
        if !self.poll(world, task, (id, clock), &mut body) {
            return self.finish(world, task, id, body);
        }
        if let Err(body) = task.put_back(body) {
            self.finish(world, task, id, body);
        }
    }

    /// Returns whether the routine goes on.
    #[inline]
    fn poll(
        &self,
        world: &mut W,
        task: &Arc<Task>,
        (id, clock): (EventId, Work),
        body: &mut Body,
    ) -> bool {
        let waker = Waker::from(Arc::clone(task));
        let turn = Turn {
            id,
            task,
            waker: &waker,
            sleeps: RefCell::new(Sleeps::begin(clock, &mut body.nested)),
            link: self,
        };
        let mut round = None;
        let poll = || {
            Sleeps::wake_nested(&turn.sleeps, &task.bell);
            round = Some(task.bell.answer());
            (body.future.as_mut()).poll(&mut Context::from_waker(&waker))
        };
        let polled = lend(world, || TURN.set(&turn, || panics::catch(poll)));
        let alarm = turn.sleeps.into_inner().end(&mut body.nested);
        match (polled, round) {
            (Ok(Poll::Pending), Some(round)) => {
                (self.scheduler_of(task, world)).is_some_and(|it| it.end_turn(id, round, alarm))
            }
            (Ok(_), _) => false,
            (Err(panic), _) => {
                (self.find)(world).report_panic(Source::Routine, task.name(), panic);
                false
            }
        }
    }

    #[inline(never)]
    fn finish(&self, world: &mut W, task: &Arc<Task>, id: EventId, body: Body) {
        task.end();
        lend(world, || dispose(task, body));
        drop(self.scheduler_of(task, world).map(|it| it.cancel(id)));
    }
}

impl<W: 'static, E, F> Link for Access<W, E, F>
where
    E: Event + From<Routine<W>> + Clone,
    F: Fn(&mut W) -> &mut Scheduler<E>,
{
    fn rate(&self) -> Option<Result<Rate, Error>> {
        with_world(|world| (self.find)(world).rate().ok_or(Error::NoRate))
    }

    fn extend_turn(&self, turn: &Turn<'_>) -> Option<bool> {
        with_world(|world| {
            let scheduler = self.scheduler_of(turn.task, world);
            !turn.task.has_ended() && scheduler.is_some_and(|it| it.extend_turn(turn.id))
        })
    }

    fn start_child(
        &self,
        turn: &Turn<'_>,
        name: Cow<'static, str>,
        future: BoxedFuture,
    ) -> Option<Arc<Task>> {
        let clock = turn.sleeps.borrow().now;
        let (child, is_armed) = with_world(|world| {
            let child = Task::new(name, Arc::clone(&turn.task.inbox), future);
            let armed = self.scheduler_of(turn.task, world).and_then(|scheduler| {
                let parent = scheduler.info(turn.id)?;
                let mut timer = Timer::after(Ticks(0));
                timer.links.owner = parent.owner;
                timer.links.target = parent.target;
                timer.links.tie = parent.tie;
                timer.urgent = parent.urgent;
                Routine::arm(Arc::clone(&child), scheduler, timer, clock).ok()
            });
            (child, armed.is_some())
        })?;
        if !is_armed {
            child.end();
        }
        Some(child)
    }

    fn cancel(&self, task: &Task, timer: Handle) -> Option<()> {
        with_world(|world| {
            self.scheduler_of(task, world)
                .map(|it| drop(it.cancel(it.id(timer))))
        })?
    }
}
