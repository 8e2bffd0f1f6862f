//! All that is behind a `pw_scheduler`.
//!
//! C calls back in from its callbacks and destructors, so this is only ever shared, and no borrow of
//! a part lasts across a call into C.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::ffi::CString;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use pulsewheel::diagnostics::Health;
use pulsewheel::jobs::Jobs;
use pulsewheel::{ConfigError, EventId, Host, Scheduler, SystemClock, Tick};

use super::beats::Beats;
use super::console::Console;
use super::dying::Dying;
use super::kinds::Kinds;
use super::log::Log;
use super::postbox::Postbox;
use super::problem::Problem;
use super::pulses::Pulses;
use super::running::Running;
use super::settings::Settings;
use super::sweeps::Sweeps;
use super::work::{Call, Work};
use crate::abi::pw_status::{self, PW_IN_CALLBACK, PW_OK};
use crate::abi::{Outcome, pw_scheduler};

/// Never reused, as the system's own ids are, and quicker to get than Rust's.
#[inline(always)]
pub(crate) fn this_thread() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    thread_local!(static NUMBER: Cell<u64> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        NUMBER.set(LAST.fetch_add(1, Ordering::Relaxed) + 1);
    }
    NUMBER.get()
}

pub(crate) struct State {
    pub(crate) thread: u64,
    /// Anything but `PW_OK` is what every call is refused with.
    pub(crate) admission: Cell<pw_status>,
    /// How many calls into C are under way.
    depth: Cell<u32>,
    pub(super) is_closing: Cell<bool>,
    pub(super) settings: Settings,
    pub(super) clock: SystemClock,
    timers: UnsafeCell<Scheduler<Work>>,
    pub(crate) running: Running,
    pub(super) dying: RefCell<Dying>,
    pub(crate) kinds: Kinds,
    /// Borrowed while a job runs.
    pub(crate) jobs: RefCell<Jobs<JobHost>>,
    pub(crate) job_asked_to_stop: Cell<bool>,
    /// Those that a save had switched off, and that have yet to be added.
    pub(crate) jobs_saved_off: RefCell<Vec<String>>,
    pub(crate) sweeps: Sweeps,
    pub(crate) postbox: Postbox,
    pub(crate) beats: RefCell<Beats>,
    pub(crate) pulses: RefCell<Pulses>,
    pub(crate) log: Log,
    pub(crate) console: Console,
    pub(crate) problems: RefCell<Vec<String>>,
    /// C holds pointers into these two.
    pub(crate) description: RefCell<CString>,
    pub(crate) saved: RefCell<Vec<u8>>,
}

impl State {
    pub(crate) fn new(settings: Settings) -> Result<State, ConfigError> {
        let mut timers = Scheduler::with_config(settings.config)?;
        settings.start_analytics(&mut timers)?;
        settings.linger(&mut timers);
        Ok(State {
            thread: this_thread(),
            admission: Cell::new(PW_OK),
            depth: Cell::new(0),
            is_closing: Cell::new(false),
            clock: SystemClock::new(),
            timers: UnsafeCell::new(timers),
            running: Running::default(),
            dying: RefCell::default(),
            kinds: Kinds::new(),
            jobs: RefCell::new(Jobs::new()),
            job_asked_to_stop: Cell::new(false),
            jobs_saved_off: RefCell::default(),
            sweeps: Sweeps::new(settings.rate),
            postbox: Postbox::default(),
            beats: RefCell::new(Beats::new(settings.rate, settings.overrun)),
            pulses: RefCell::new(Pulses::new()),
            log: Log::default(),
            console: Console::default(),
            problems: RefCell::default(),
            description: RefCell::default(),
            saved: RefCell::default(),
            settings,
        })
    }

    /// `work` must not call this again, nor C while calls are admitted.
    #[inline(always)]
    pub(crate) fn timers<T>(&self, work: impl FnOnce(&mut Scheduler<Work>) -> T) -> T {
        // SAFETY: only the scheduler's thread comes here, and no other borrow is alive, as `work`
        // does not come back in and `JobHost`'s borrows end before a job is called.
        work(unsafe { &mut *self.timers.get() })
    }

    /// For work that needs timers which are not [lingering](Settings::linger).
    pub(crate) fn stepped_forward<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_lingering = self.timers(Scheduler::step_forward);
        let result = work();
        if was_lingering {
            self.timers(Scheduler::step_back);
        }
        result
    }

    /// The tick that is running, or else the next.
    pub(crate) fn now(&self) -> Tick {
        self.stepped_forward(|| self.timers(|timers| timers.now()))
    }

    pub(crate) fn health(&self) -> Health {
        self.stepped_forward(|| self.timers(|timers| timers.health()))
    }

    #[inline(always)]
    pub(super) fn handle(&self) -> *mut pw_scheduler {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    /// All of the host's code is called inside one of these.
    #[inline(always)]
    pub(crate) fn call_c<T>(&self, call: impl FnOnce(*mut pw_scheduler) -> T) -> T {
        /// After a panic too, so that the scheduler can be freed.
        struct Leave<'a>(&'a Cell<u32>);
        impl Drop for Leave<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.update(|depth| depth - 1);
            }
        }
        self.depth.update(|depth| depth + 1);
        let _leave = Leave(&self.depth);
        call(self.handle())
    }

    pub(crate) fn outside_callbacks(&self) -> Outcome {
        (self.depth.get() == 0).then_some(()).ok_or(PW_IN_CALLBACK)
    }

    #[inline(always)]
    pub(super) fn destroy(&self, call: Call, cancelled: bool) {
        if let Some(destructor) = call.kind.get().behaviour.destructor {
            // SAFETY: the host gave it with this payload, and each route comes here once.
            self.call_c(|_| unsafe { destructor(call.payload, cancelled) });
        }
    }

    /// For a timer that has just been removed. The running one's payload lives until it returns.
    pub(crate) fn cancelled(&self, id: EventId, work: Work) {
        let is_running = self
            .running
            .note(id, |it| (it.was_removed, it.was_cancelled) = (true, true));
        if let (false, Work::Call(call)) = (is_running, work) {
            self.destroy(call, true);
        }
    }

    /// Hands what `work` logs to the host afterwards.
    #[inline]
    pub(super) fn logging<T>(&self, work: impl FnOnce() -> T) -> T {
        let (result, lines) = self.log.listen(self.console.is_running(), work);
        self.call_c(|_| lines.into_iter().for_each(|line| self.log.hand_over(line)));
        result
    }

    /// Keeps its text for `PW_LAST_PROBLEM`.
    pub(crate) fn note(&self, Problem { status, text }: Problem) -> pw_status {
        self.problems.replace(vec![text]);
        status
    }
}

/// What `Jobs` takes for the world. It borrows the timers afresh each time that it is asked.
pub(crate) struct JobHost(NonNull<State>);

impl JobHost {
    /// It must not outlast the call that makes it.
    pub(crate) fn of(state: &State) -> JobHost {
        JobHost(state.into())
    }

    pub(crate) fn get(&self) -> &State {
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
