//! The event that a routine's timer carries.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Cx;
use super::access::Access;
use super::disposal::end_cancelled;
use super::task::Task;
use crate::scheduler::Work;
use crate::{Callback, Durability, Error, Event, EventId, Fired, Host, Scheduler, Timer};

/// The event of a routine's timer. Give your event type a variant for it, and
/// [`resume`](Self::resume) it when it fires. Its kind is the routine's name.
///
/// The one in the scheduler owns the routine, and dropping that one runs the routine's destructors.
/// Clones, such as those that are handed out, keep nothing alive. Only the timer that it was spawned
/// with can run it, so do not schedule one yourself.
pub struct Routine<W> {
    task: Arc<Task>,
    is_owner: bool,
    world: PhantomData<fn(&mut W)>,
}

impl<E: Event> Scheduler<E> {
    /// Arms a [routine](crate::routine), which starts when `timer` is due. It has this one timer for
    /// life, so the id that is returned cancels or pauses it, and it ends with the timer's owner,
    /// target or tie.
    ///
    /// `body` is called at once, but its future is not polled until then.
    pub fn spawn<W, F>(
        &mut self,
        timer: impl Into<Timer>,
        name: impl Into<Cow<'static, str>>,
        body: impl FnOnce(Cx<W>) -> F,
    ) -> Result<EventId, Error>
    where
        E: From<Routine<W>> + Clone,
        F: Future<Output = ()> + Send + 'static,
    {
        let timer = timer.into();
        let future = Box::pin(body(Cx::new()));
        let task = Task::new(name.into(), self.inbox(timer.urgent), future);
        Routine::arm(task, self, timer, Work::ZERO)
    }
}

impl<W> Routine<W> {
    pub(super) fn arm<E>(
        task: Arc<Task>,
        scheduler: &mut Scheduler<E>,
        timer: Timer,
        clock: Work,
    ) -> Result<EventId, Error>
    where
        E: Event + From<Self> + Clone,
    {
        let owner = Routine {
            task: Arc::clone(&task),
            is_owner: true,
            world: PhantomData,
        };
        let id = scheduler.arm_routine(timer, clock, task.footprint(), owner.into())?;
        task.set_timer(id);
        Ok(id)
    }
}

impl<W: 'static> Routine<W> {
    /// Runs the routine until it next waits. This is the host's one match arm; a routine that fires
    /// and has not been resumed when the next pass opens is cancelled, with a warning.
    ///
    /// A panic does not pass through. It ends the routine, and is logged.
    #[inline]
    pub fn resume(&self, world: &mut W, fired: &Fired<W::Event>)
    where
        W: Host<Event: From<Self> + Clone>,
    {
        self.resume_in(world, W::scheduler, fired);
    }

    /// [`resume`](Self::resume), for a world that cannot be a [`Host`], because it is another
    /// crate's type or has several schedulers. `scheduler` finds the one that `fired` came from.
    #[inline]
    pub fn resume_in<E>(
        &self,
        world: &mut W,
        scheduler: impl Fn(&mut W) -> &mut Scheduler<E>,
        fired: &Fired<E>,
    ) where
        E: Event + From<Self> + Clone,
    {
        if self.is_owner {
            let routine = self.kind();
            tracing::warn!(target: "pulsewheel::routine", ?routine, "a cancelled routine was scheduled again, and cannot run");
        }
        Access::new(scheduler).run_turn(world, &self.task, fired.id);
    }
}

impl<W> Event for Routine<W> {
    fn kind(&self) -> &str {
        self.task.name()
    }

    fn durability(&self) -> Durability {
        Durability::Ephemeral
    }
}

impl<W> Clone for Routine<W> {
    #[inline]
    fn clone(&self) -> Self {
        Routine {
            task: Arc::clone(&self.task),
            is_owner: false,
            world: PhantomData,
        }
    }
}

impl<W> Drop for Routine<W> {
    #[inline]
    fn drop(&mut self) {
        if self.is_owner {
            end_cancelled(&self.task);
        }
    }
}

/// Two are equal if they stand for the same routine.
impl<W> PartialEq for Routine<W> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.task, &other.task)
    }
}

impl<W> Eq for Routine<W> {}

impl<W> fmt::Debug for Routine<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Routine").field(&self.kind()).finish()
    }
}

/// [`Callback::run`] resumes it. Unlike a routine's own clones, those of the callback share in
/// owning it.
impl<H: Host<Event = Callback<H>> + 'static> From<Routine<H>> for Callback<H> {
    fn from(routine: Routine<H>) -> Callback<H> {
        Callback::new(routine.kind().to_owned(), move |host, fired| {
            // The whole event moves in, since it is the owner.
            let Routine { task, .. } = &routine;
            Access::new(H::scheduler).run_turn(host, task, fired.id);
        })
    }
}

/// These let an event type that has a routine's variant derive serde's traits. Saves leave routines
/// out, and so never call them.
#[cfg(feature = "serde")]
mod never_stored {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    use super::Routine;

    const REASON: &str = "a routine cannot be stored";

    /// It always fails.
    impl<W> Serialize for Routine<W> {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(ser::Error::custom(REASON))
        }
    }

    /// It always fails.
    impl<'de, W> Deserialize<'de> for Routine<W> {
        fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            Err(de::Error::custom(REASON))
        }
    }
}
