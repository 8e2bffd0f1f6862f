//! All that is behind a `pw_scheduler`.
//!
//! C calls back in from its callbacks and destructors, so this is only ever shared, and no borrow of
//! the timers lasts across a call into C.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::HashSet;
use std::ffi::{CStr, CString, c_void};
use std::ptr::NonNull;
use std::rc::Rc;

use pulsewheel::jobs::{JobEvent, JobRun, Jobs};
use pulsewheel::pulse::sweeps::Sweeps;
use pulsewheel::{Event, EventId, Host, Rate, Scheduler};

use crate::barrier::{Outcome, this_thread};
use crate::mailbox::Postbox;
use crate::pw_status::{PW_FULL, PW_OUT_OF_RANGE};
use crate::sweeps::SweepCall;
use crate::{pw_destructor, pw_fired};

const MOST_KINDS: usize = 65_536;
pub(crate) const LONGEST_NAME: usize = 255;

/// A scheduler, with its jobs and sweeps.
pub struct pw_scheduler {
    pub(crate) thread: u64,
    timers: UnsafeCell<Scheduler<Work>>,
    /// Borrowed while a job runs.
    pub(crate) jobs: RefCell<Jobs<JobHost>>,
    pub(crate) sweeps: RefCell<Sweeps<SweepCall>>,
    pub(crate) postbox: Postbox,
    /// Never removed, so a `Kind` lasts as long as this does. Moving a `Box` would void its pointers.
    kinds: RefCell<HashSet<Rc<str>>>,
    last_kind: Cell<Kind>,
    pub(crate) running: Cell<Option<Running>>,
    pub(crate) current: Cell<pw_fired>,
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
    pub(crate) callback: unsafe extern "C" fn(*mut pw_scheduler, *mut c_void) -> i64,
    pub(crate) payload: *mut c_void,
    pub(crate) destructor: pw_destructor,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy)]
pub(crate) struct Kind(NonNull<str>);

/// The timer whose callback is running, and what has been done to it meanwhile.
#[derive(Clone, Copy)]
pub(crate) struct Running {
    pub(crate) id: EventId,
    /// It has no further run, and is only being held in case the callback asks for one.
    pub(crate) is_last: bool,
    pub(crate) was_moved: bool,
    pub(crate) was_paused: bool,
    /// Set once it has been removed: whether that was a cancel.
    pub(crate) ended: Option<bool>,
}

impl pw_scheduler {
    pub(crate) fn new(timers: Scheduler<Work>, rate: Rate) -> pw_scheduler {
        pw_scheduler {
            thread: this_thread(),
            timers: UnsafeCell::new(timers),
            jobs: RefCell::new(Jobs::new()),
            sweeps: RefCell::new(Sweeps::new(rate)),
            postbox: Postbox::default(),
            kinds: RefCell::default(),
            last_kind: Cell::new(Kind(NonNull::from(""))),
            running: Cell::new(None),
            current: Cell::default(),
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
        if let Some(destructor) = call.destructor {
            // SAFETY: the host gave it with this payload, and each route comes here once.
            self.call_c(|_| unsafe { destructor(call.payload, cancelled) });
        }
    }

    /// For a timer that has just been removed. The running one's payload lives until it returns.
    pub(crate) fn cancelled(&self, id: EventId, work: Work) {
        let is_running = self.if_running(id, |running| running.ended = Some(true));
        if let (Work::Call(call), false) = (work, is_running) {
            self.destroy(call, true);
        }
    }

    /// Returns whether `id` is the running timer.
    pub(crate) fn if_running(&self, id: EventId, note: impl FnOnce(&mut Running)) -> bool {
        let Some(mut running) = self.running.get().filter(|running| running.id == id) else {
            return false;
        };
        note(&mut running);
        self.running.set(Some(running));
        true
    }

    #[inline(always)]
    pub(crate) fn kind(&self, name: &CStr) -> Outcome<Kind> {
        match self.last_kind.get() {
            last if last.name().as_bytes() == name.to_bytes() => Ok(last),
            _ => self.find_kind(name),
        }
    }

    fn find_kind(&self, name: &CStr) -> Outcome<Kind> {
        let (name, mut kinds) = (name.to_string_lossy(), self.kinds.borrow_mut());
        let kept = match kinds.get(&*name) {
            Some(kept) => kept,
            None if name.len() > LONGEST_NAME => return Err(PW_OUT_OF_RANGE),
            None if kinds.len() == MOST_KINDS => return Err(PW_FULL),
            None => {
                kinds.insert(name.as_ref().into());
                kinds.get(&*name).expect("it has just been put in")
            }
        };
        self.last_kind.set(Kind(NonNull::from(&**kept)));
        Ok(self.last_kind.get())
    }
}

impl Kind {
    #[inline(always)]
    fn name(&self) -> &str {
        // SAFETY: it is in the scheduler's `kinds`, which outlast every timer, or it is a literal.
        unsafe { self.0.as_ref() }
    }
}

impl Event for Work {
    fn kind(&self) -> &str {
        match self {
            Work::Call(call) => call.kind.name(),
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
