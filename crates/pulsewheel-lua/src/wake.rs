//! The event that a script's timers carry, and what each will run.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use mlua::{Function, Thread};
use parking_lot::Mutex;
use pulsewheel::{Durability, Event, EventId, Owner, Scheduler, Ticks};

use crate::sandbox::Remains;
use crate::signals::{Payload, Subscription};
use crate::version::Version;

/// A script's timer. Give it to [`Scripts::wake`](crate::Scripts::wake) when it comes due.
///
/// Its kind is `lua:<script>`, and it is ephemeral. Dropping its last clone ends its sleeper, which
/// the engine then [cleans up](crate::Scripts::clean_up).
#[derive(Clone)]
pub struct Wake(Arc<Armed>);

/// It keeps no timer alive.
#[derive(Clone, Default)]
pub(crate) struct WeakWake(Weak<Armed>);

struct Armed {
    version: Arc<Version>,
    owner: Option<Owner>,
    /// `None` once a one-shot has run, so that a clone cannot run it again.
    pending: Mutex<Option<Pending>>,
}

struct Pending {
    task: Task,
    timer: EventId,
    /// It has been handed out, and waits in the engine for its script to have time.
    is_deferred: bool,
}

pub(crate) enum Task {
    Start(Function, Option<Arc<Sequence>>),
    Resume(Thread, Option<Arc<Sequence>>, Option<Box<Wait>>),
    /// With its latest call, if no two may overlap.
    Repeat(Function, Option<Weak<Sequence>>),
}

pub(crate) struct Wait {
    pub(crate) _subscription: Subscription<WeakWake>,
    pub(crate) received: Option<Payload>,
}

/// A call that is followed through its sleeps. Only its task holds it, so it ends with that.
#[derive(Default)]
pub(crate) struct Sequence {
    is_cancelled: AtomicBool,
    sleep: Mutex<WeakWake>,
}

impl Wake {
    /// It does nothing until it is [given](Self::give) a task.
    #[inline]
    pub(crate) fn new(version: &Arc<Version>, owner: Option<Owner>) -> Wake {
        Wake(Arc::new(Armed {
            version: Arc::clone(version),
            owner,
            pending: Mutex::new(None),
        }))
    }

    #[inline]
    pub(crate) fn version(&self) -> &Arc<Version> {
        &self.0.version
    }

    #[inline]
    pub(crate) fn owner(&self) -> Option<Owner> {
        self.0.owner
    }

    /// That of its allocation, which begins with the `Arc`'s counts.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr() - size_of::<[usize; 2]>()
    }

    pub(crate) fn downgrade(&self) -> WeakWake {
        WeakWake(Arc::downgrade(&self.0))
    }

    #[inline]
    pub(crate) fn give(&self, timer: EventId, task: Task) {
        if let Task::Start(_, Some(sequence)) | Task::Resume(_, Some(sequence), _) = &task {
            *sequence.sleep.lock() = self.downgrade();
        }
        self.0.version.timers.fetch_add(1, Relaxed);
        *self.0.pending.lock() = Some(Pending {
            task,
            timer,
            is_deferred: false,
        });
    }

    /// Whether its owner and its version of the script are still there.
    pub(crate) fn is_wanted<E: Event>(&self, scheduler: &Scheduler<E>) -> bool {
        !self.0.version.is_retired()
            && (self.0.owner).is_none_or(|owner| scheduler.owner_key(owner).is_some())
    }

    /// What to run. A one-shot stops counting here, so that a script at its cap can sleep again.
    #[inline]
    pub(crate) fn take(&self) -> Option<Task> {
        let mut guard = self.0.pending.lock();
        let pending = guard.as_mut()?;
        pending.is_deferred = false;
        let Task::Repeat(function, latest) = &mut pending.task else {
            self.0.version.timers.fetch_sub(1, Relaxed);
            return guard.take().map(|pending| pending.task);
        };
        let sequence = match latest {
            None => None,
            Some(latest) if latest.strong_count() > 0 => return None,
            Some(latest) => Some(Arc::default()).inspect(|it| *latest = Arc::downgrade(it)),
        };
        Some(Task::Start(function.clone(), sequence))
    }

    /// Says whether it now needs a place in the queue. A repeat has at most one.
    pub(crate) fn defer(&self) -> bool {
        let mut pending = self.0.pending.lock();
        (pending.as_mut()).is_some_and(|it| !std::mem::replace(&mut it.is_deferred, true))
    }

    /// Hands one that was deferred back to the scheduler, and says whether that took it. A repeat
    /// is there still.
    pub(crate) fn put_back(&self, arm: impl FnOnce() -> Option<EventId>) -> bool {
        if let Some(pending) = &mut *self.0.pending.lock() {
            if !matches!(pending.task, Task::Repeat(..)) {
                let Some(timer) = arm() else { return false };
                pending.timer = timer;
            }
            pending.is_deferred = false;
        }
        true
    }

    /// Drops its task, whoever holds a clone.
    pub(crate) fn end(&self) {
        let pending = self.0.pending.lock().take();
        self.0.dispose(pending);
    }

    /// Says whether it was still pending.
    pub(crate) fn cancel<E: Event>(&self, scheduler: &mut Scheduler<E>) -> bool {
        let (timer, is_deferred) = match &*self.0.pending.lock() {
            Some(pending) => (self.timer_in(scheduler, pending), pending.is_deferred),
            None => return false,
        };
        let was_pending = timer.is_some_and(|id| scheduler.cancel(id).is_ok()) || is_deferred;
        if was_pending {
            self.end();
        }
        was_pending
    }

    /// Gives a waiter its value, and makes it due. Says whether there was one.
    pub(crate) fn deliver<E: Event>(&self, scheduler: &mut Scheduler<E>, value: &Payload) -> bool {
        let mut guard = self.0.pending.lock();
        let Some(pending) = guard.as_mut().filter(|_| self.is_wanted(scheduler)) else {
            return false;
        };
        if let Task::Resume(_, _, Some(wait)) = &mut pending.task {
            wait.received = Some(Arc::clone(value));
        }
        // With no timer, its timeout has been handed out, and it is about to run.
        if let Some(id) = self.timer_in(scheduler, pending) {
            _ = scheduler.resume_after(id, Ticks(0));
        }
        true
    }

    /// In a restored scheduler, the id may be that of one of the host's timers.
    fn timer_in<E: Event>(&self, scheduler: &Scheduler<E>, pending: &Pending) -> Option<EventId> {
        let info = scheduler.info(pending.timer)?;
        let is_ours = self.0.version.is(scheduler, info.tie.or(info.owner)?);
        is_ours.then_some(pending.timer)
    }
}

impl WeakWake {
    pub(crate) fn upgrade(&self) -> Option<Wake> {
        self.0.upgrade().map(Wake)
    }

    pub(crate) fn is(&self, wake: &Wake) -> bool {
        std::ptr::eq(self.0.as_ptr(), Arc::as_ptr(&wake.0))
    }
}

impl Sequence {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    /// Ends it now if it sleeps, or else at its next sleep. Says whether this was news.
    pub(crate) fn cancel<E: Event>(&self, scheduler: &mut Scheduler<E>) -> bool {
        if let Some(wake) = self.sleep.lock().upgrade() {
            wake.cancel(scheduler);
            // The host may have pulled it, and not yet have passed it on.
            wake.end();
        }
        !self.is_cancelled.swap(true, Relaxed)
    }
}

impl Armed {
    fn dispose(&self, pending: Option<Pending>) {
        let Some(Pending { task, .. }) = pending else {
            return;
        };
        self.version.timers.fetch_sub(1, Relaxed);
        if let Task::Resume(thread, ..) = task {
            self.version.bury(Remains::Thread(thread), self.owner, 0);
        }
    }
}

impl Drop for Armed {
    fn drop(&mut self) {
        let pending = self.pending.get_mut().take();
        self.dispose(pending);
    }
}

impl Event for Wake {
    fn kind(&self) -> &str {
        &self.0.version.kind
    }

    fn durability(&self) -> Durability {
        Durability::Ephemeral
    }
}

impl fmt::Debug for Wake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wake")
            .field("kind", &self.kind())
            .field("owner", &self.0.owner)
            .finish_non_exhaustive()
    }
}
