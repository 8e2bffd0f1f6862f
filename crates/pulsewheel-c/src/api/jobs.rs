//! Periodic jobs: named, unique, and never lost to a full scheduler.

use std::ffi::{c_char, c_int, c_void};

use pulsewheel::jobs::{Job, JobError, Outcome as JobOutcome};
use pulsewheel::{Every, Ticks};

use super::barrier::enter;
use crate::abi::pw_status::{self, *};
use crate::abi::{pw_bool, pw_flag, pw_scheduler, text, ticks};
use crate::engine::{JobHost, LONGEST_NAME};

/// What a job returns. Any other number counts as `PW_RETRY_AFTER`.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum pw_outcome {
    /// It runs again after its interval.
    PW_DONE = 0,
    /// It is done, and runs next after `*delay` ticks.
    PW_NEXT_AFTER = 1,
    /// It failed, and is tried again after `*delay` ticks.
    PW_RETRY_AFTER = 2,
    /// It did a slice of its work, and goes on after `*delay` ticks.
    PW_CONTINUE_AFTER = 3,
    /// It is done, and is switched off.
    PW_STOP = 4,
}

/// A job's work. It returns a `pw_outcome`, and may change `*delay`, which starts at 1. It cannot add,
/// switch or describe jobs.
pub type pw_job_callback = Option<
    unsafe extern "C" fn(
        scheduler: *mut pw_scheduler,
        payload: *mut c_void,
        delay: *mut i64,
    ) -> c_int,
>;

struct JobCall {
    callback: unsafe extern "C" fn(*mut pw_scheduler, *mut c_void, *mut i64) -> c_int,
    payload: *mut c_void,
}

// SAFETY: `Jobs` asks for it, but a scheduler and its jobs never leave their thread.
unsafe impl Send for JobCall {}

impl JobCall {
    fn run(&self, host: &JobHost) -> JobOutcome {
        let mut delay = 1;
        // SAFETY: the host gave it with this payload, which must outlast the scheduler.
        let outcome = host
            .get()
            .call_c(|scheduler| unsafe { (self.callback)(scheduler, self.payload, &mut delay) });
        let (delay, is) = (ticks(delay).unwrap_or(Ticks(1)), |known: pw_outcome| {
            outcome == known as c_int
        });
        host.get().job_asked_to_stop.set(is(pw_outcome::PW_STOP));
        match () {
            () if is(pw_outcome::PW_DONE) || is(pw_outcome::PW_STOP) => JobOutcome::Done,
            () if is(pw_outcome::PW_NEXT_AFTER) => JobOutcome::NextAfter(delay),
            () if is(pw_outcome::PW_CONTINUE_AFTER) => JobOutcome::ContinueAfter(delay),
            () => JobOutcome::RetryAfter(delay),
        }
    }
}

impl From<JobError> for pw_status {
    fn from(error: JobError) -> pw_status {
        match error {
            JobError::ZeroInterval(_) => PW_ZERO_INTERVAL,
            JobError::TooFar(_) => PW_TOO_FAR,
            JobError::Unknown(_) => PW_NOT_FOUND,
            _ => PW_DUPLICATE,
        }
    }
}

/// Adds a job that runs after `first` ticks, and then `every` so many. `flags` may have `PW_URGENT`
/// and `PW_FIXED_DELAY`. The same name and timing again keeps the schedule and takes the new callback;
/// other timing is `PW_DUPLICATE`. The payload is optional, and must outlast the scheduler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_add_job(
    scheduler: *mut pw_scheduler,
    name: *const c_char,
    first: i64,
    every: i64,
    flags: u32,
    callback: pw_job_callback,
    payload: *mut c_void,
) -> pw_status {
    let (urgent, fixed_delay) = (pw_flag::PW_URGENT as u32, pw_flag::PW_FIXED_DELAY as u32);
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let (name, call) = (
                text(name)?,
                JobCall {
                    callback: callback.ok_or(PW_NULL_ARGUMENT)?,
                    payload,
                },
            );
            if flags & !(urgent | fixed_delay) != 0 || name.len() > LONGEST_NAME {
                return Err(PW_OUT_OF_RANGE);
            }
            let every = if flags & fixed_delay == 0 {
                Every::rate(ticks(every)?)
            } else {
                Every::delay(ticks(every)?)
            };
            let job = Job::new(&name, every).first(ticks(first)?);
            let job = if flags & urgent == 0 {
                job
            } else {
                job.urgent()
            };
            let mut jobs = scheduler
                .jobs
                .try_borrow_mut()
                .map_err(|_| PW_IN_CALLBACK)?;
            jobs.register(&mut JobHost::of(scheduler), job, move |host| call.run(host))?;
            scheduler.switch_off_as_saved(&mut jobs);
            Ok(())
        })
    }
}

/// Switches a job on or off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_set_job_enabled(
    scheduler: *mut pw_scheduler,
    name: *const c_char,
    enabled: pw_bool,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let mut jobs = scheduler
                .jobs
                .try_borrow_mut()
                .map_err(|_| PW_IN_CALLBACK)?;
            Ok(jobs.set_enabled(&mut JobHost::of(scheduler), &text(name)?, enabled)?)
        })
    }
}
