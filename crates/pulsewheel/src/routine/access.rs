//! A routine's turn as its scheduler sees it: the part that knows the host's types.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Routine;
use super::disposal::dispose;
use super::task::{Body, BoxedFuture, Task};
use super::turn::{self, Link, Polled, Turn, lend, with_world};
use crate::panics::Source;
use crate::scheduler::Note;
use crate::time::Tempo;
use crate::{Error, Event, EventId, Scheduler, Ticks, Timer};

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
        let scheduler = (self.scheduler_of(task, world)).filter(|_| task.timer() == Some(id));
        let Some(clock) = scheduler.and_then(|it| it.begin_turn(id)) else {
            return;
        };
        let Some(mut body) = task.take() else {
            return;
        };
        let polled = turn::poll(world, task, &mut body, id, clock, self);
        if task.refusals.any() {
            (self.find)(world).time_rest_of_turn();
        }
        let goes_on = match polled {
            Polled::Waits(round, alarm) => {
                (self.scheduler_of(task, world)).is_some_and(|it| it.end_turn(id, round, alarm))
            }
            Polled::Returned => false,
            Polled::Panicked(panic) => {
                (self.find)(world).report_panic(Source::Routine, task.name(), panic);
                false
            }
        };
        if !goes_on {
            return self.finish(world, task, id, body);
        }
        if let Err(body) = task.put_back(body) {
            self.finish(world, task, id, body);
        }
    }

    #[inline(never)]
    fn finish(&self, world: &mut W, task: &Arc<Task>, id: EventId, body: Body) {
        task.end();
        lend(world, || dispose(task, body));
        match self.scheduler_of(task, world) {
            Some(scheduler) => drop(scheduler.cancel(id)),
            None => task.send(Note::End(id.handle)),
        }
    }
}

impl<W: 'static, E, F> Link for Access<W, E, F>
where
    E: Event + From<Routine<W>> + Clone,
    F: Fn(&mut W) -> &mut Scheduler<E>,
{
    fn tempo(&self) -> Option<Result<Tempo, Error>> {
        with_world(|world| (self.find)(world).tempo().ok_or(Error::NoRate))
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
        let clock = turn.sleeps.now;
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

    fn cancel(&self, task: &Task, timer: EventId) -> Option<()> {
        with_world(|world| {
            self.scheduler_of(task, world)
                .map(|it| drop(it.cancel(timer)))
        })?
    }
}
