//! Diagnostics, as text for an immortal's screen or a log.

use std::ffi::{c_char, c_int};

use pulsewheel::diagnostics::Query;

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, *};
use crate::abi::{pw_owner, pw_scheduler, text};
use crate::engine::{State, screen};

/// What `pw_describe` can tell of.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum pw_topic {
    /// Pulses, counts, debt and the last pass.
    PW_HEALTH = 1,
    /// Each job's state.
    PW_JOBS = 2,
    /// Each sweep's period, offset and next run.
    PW_SWEEPS = 3,
    /// Cost and lateness by kind. It needs `PW_ANALYTICS_WINDOW`, or the console.
    PW_KINDS = 4,
    /// The slowest pulses of the last 10 to 20 minutes, each with its causes.
    PW_SLOW_PULSES = 5,
    /// The times of pulses, sweeps, jobs and spans since `pw_new`.
    PW_PROFILE = 6,
    /// Why the latest save, restore or start of the console failed, or what it left out.
    PW_LAST_PROBLEM = 7,
}

fn keep(scheduler: &State, lines: Vec<String>) -> *const c_char {
    let mut kept = scheduler.description.borrow_mut();
    *kept = screen(lines);
    kept.as_ptr()
}

/// Lines about a `pw_topic`, for people: ASCII, and at most 80 columns wide. They last until the next
/// description, or `pw_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_describe(
    scheduler: *mut pw_scheduler,
    topic: c_int,
    description: *mut *const c_char,
) -> pw_status {
    use pw_topic::*;
    let is = |known: pw_topic| topic == known as c_int;
    let describe = |scheduler: &State| {
        let lines = match () {
            () if is(PW_HEALTH) => scheduler.describe_health(),
            () if is(PW_JOBS) => scheduler.describe_jobs()?,
            () if is(PW_SWEEPS) => scheduler.describe_sweeps(),
            () if is(PW_KINDS) => scheduler.describe_kinds(),
            () if is(PW_SLOW_PULSES) => scheduler.describe_slow_pulses(),
            () if is(PW_PROFILE) => scheduler.describe_profile(),
            () if is(PW_LAST_PROBLEM) => scheduler.problems.borrow().clone(),
            () => return Err(PW_OUT_OF_RANGE),
        };
        Ok(keep(scheduler, lines))
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, description, describe) }
}

/// `pw_describe`, with a line for each of up to `most` timers and jobs, in no order. A null `kind` is any kind, and a
/// zeroed `owner` any owner. Without an owner, it may look at every timer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_describe_timers(
    scheduler: *mut pw_scheduler,
    kind: *const c_char,
    owner: pw_owner,
    most: usize,
    description: *mut *const c_char,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, description, |scheduler| {
            let query = text(kind).into_iter().fold(Query::all(), Query::kind);
            let query = owner.optional()?.into_iter().fold(query, Query::owner);
            Ok(keep(scheduler, scheduler.describe_timers(query, most)))
        })
    }
}

/// Checks the scheduler against itself, visiting every timer. After `PW_CORRUPT`, `PW_HEALTH` says what
/// is wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_check_invariants(scheduler: *mut pw_scheduler) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let check = || scheduler.timers(|timers| timers.check_invariants());
            scheduler.stepped_forward(check).map_err(|_| PW_CORRUPT)
        })
    }
}
