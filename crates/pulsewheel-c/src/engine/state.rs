//! All that is behind a `pw_scheduler`.
//!
//! C calls back in from its callbacks and destructors, so this is only ever shared, and no borrow of
//! the timers lasts across a call into C.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::VecDeque;
use std::ffi::{CString, c_void};
use std::ptr::NonNull;

use pulsewheel::jobs::{JobEvent, JobRun, Jobs};
use pulsewheel::pulse::sweeps::Sweeps;
use pulsewheel::{Cancelled, Event, EventId, Fired, Host, Rate, Scheduler};

use crate::barrier::this_thread;
use crate::kinds::{Kind, Kinds};
use crate::mailbox::Postbox;
use crate::sweeps::SweepCall;

/// A scheduler, with its jobs and sweeps.
pub struct pw_scheduler {
    pub(crate) thread: u64,
    timers: UnsafeCell<Scheduler<Work>>,
    /// Borrowed while a job runs.
    pub(crate) jobs: RefCell<Jobs<JobHost>>,
    pub(crate) sweeps: RefCell<Sweeps<SweepCall>>,
    pub(crate) postbox: Postbox,
    pub(crate) kinds: Kinds,
    pub(crate) running: Running,
    /// Timers that were cancelled together, and whose destructors have yet to run.
    pub(crate) dying: RefCell<VecDeque<Cancelled<Work>>>,
    pub(crate) job_asked_to_stop: Cell<bool>,
    /// How many calls into C are under way.
    pub(crate) depth: Cell<u32>,
    pub(crate) is_closing: Cell<bool>,
    pub(crate) has_panicked: Cell<bool>,
    pub(crate) description: RefCell<CString>,
}

#[derive(Clone)]
pub(crate) enum Work {
    Call(Call),
    Job(JobRun),
}

/// It has no `Drop`: its destructor may call back in, so it is run by hand, outside any borrow.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub(crate) payload: *mut c_void,
    pub(crate) kind: Kind,
}

/// The timer whose callback is running, and what has been done to it meanwhile.
#[derive(Default)]
pub(crate) struct Running {
    /// On the stack of the tick. If it is the last, its timer is only being held.
    pub(crate) fired: Cell<Option<NonNull<Fired<Work>>>>,
    pub(crate) was_moved: Cell<bool>,
    pub(crate) was_paused: Cell<bool>,
    /// Set once it has been removed: whether that was a cancel.
    pub(crate) ended: Cell<Option<bool>>,
}

impl pw_scheduler {
    pub(crate) fn new(timers: Scheduler<Work>, rate: Rate) -> pw_scheduler {
        pw_scheduler {
            thread: this_thread(),
            timers: UnsafeCell::new(timers),
            jobs: RefCell::new(Jobs::new()),
            sweeps: RefCell::new(Sweeps::new(rate)),
            postbox: Postbox::default(),
            kinds: Kinds::default(),
            running: Running::default(),
            dying: RefCell::default(),
            job_asked_to_stop: Cell::new(false),
            depth: Cell::new(0),
            is_closing: Cell::new(false),
            has_panicked: Cell::new(false),
            description: RefCell::default(),
        }
    }

    /// `work` must not call C, or this again.
    #[inline(always)]
    pub(crate) fn timers<T>(&self, work: impl FnOnce(&mut Scheduler<Work>) -> T) -> T {
        // SAFETY: only the scheduler's thread comes here, and no other borrow is alive, as `work`
        // does not come back in and `JobHost`'s borrows end before a job is called.
        work(unsafe { &mut *self.timers.get() })
    }

    #[inline(always)]
    pub(crate) fn call_c<T>(&self, call: impl FnOnce(*mut pw_scheduler) -> T) -> T {
        self.depth.set(self.depth.get() + 1);
        let result = call(std::ptr::from_ref(self).cast_mut());
        self.depth.set(self.depth.get() - 1);
        result
    }

    #[inline(always)]
    pub(crate) fn destroy(&self, call: Call, cancelled: bool) {
        if let Some(destructor) = call.kind.get().behaviour.destructor {
            // SAFETY: the host gave it with this payload, and each route comes here once.
            self.call_c(|_| unsafe { destructor(call.payload, cancelled) });
        }
    }

    /// For a timer that has just been removed. The running one's payload lives until it returns.
    pub(crate) fn cancelled(&self, id: EventId, work: Work) {
        if self.running.is(id) {
            self.running.ended.set(Some(true));
        } else if let Work::Call(call) = work {
            self.destroy(call, true);
        }
    }
}

impl Running {
    pub(crate) fn fired(&self) -> Option<&Fired<Work>> {
        // SAFETY: the tick clears this before its `Fired` goes, and no borrow outlasts a call from C.
        self.fired.get().map(|fired| unsafe { fired.as_ref() })
    }

    pub(crate) fn is(&self, id: EventId) -> bool {
        self.fired().is_some_and(|fired| fired.id == id)
    }

    /// Whether it is this timer, on its last run.
    pub(crate) fn is_holding(&self, id: EventId) -> bool {
        self.fired()
            .is_some_and(|fired| fired.id == id && fired.last)
    }
}

impl Event for Work {
    fn kind(&self) -> &str {
        match self {
            Work::Call(call) => &call.kind.get().name,
            Work::Job(run) => run.kind(),
        }
    }
}

impl From<JobRun> for Work {
    fn from(run: JobRun) -> Work {
        Work::Job(run)
    }
}

impl JobEvent for Work {
    fn as_job(&self) -> Option<&JobRun> {
        match self {
            Work::Job(run) => Some(run),
            Work::Call(_) => None,
        }
    }
}

/// What `Jobs` takes for the world. It borrows the timers afresh each time that it is asked.
pub(crate) struct JobHost(NonNull<pw_scheduler>);

impl JobHost {
    /// It must not outlast the call that makes it.
    pub(crate) fn of(scheduler: &pw_scheduler) -> JobHost {
        JobHost(scheduler.into())
    }

    pub(crate) fn get(&self) -> &pw_scheduler {
        // SAFETY: it lasts for one call, during which the scheduler cannot be freed.
        unsafe { self.0.as_ref() }
    }
}

impl Host for JobHost {
    type Event = Work;

    fn scheduler(&mut self) -> &mut Scheduler<Work> {
        // SAFETY: the borrow holds `self`, which a job needs in order to be called, so none lasts into C.
        unsafe { &mut *self.get().timers.get() }
    }
}
