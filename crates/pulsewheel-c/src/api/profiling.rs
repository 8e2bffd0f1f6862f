//! The host's spans, the log, and figures as numbers.

use std::ffi::{c_char, c_int, c_void};
use std::time::Duration;

use pulsewheel::pulse::profiler::{Category, Summary};

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, *};
use crate::abi::{Outcome, pw_log_callback, pw_scheduler, text};
use crate::engine::State;

/// A scheduler's figures. Counts run from `pw_new`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_stats {
    /// Pulses that have ended. A pulse is a tick, and your spans since the tick before.
    pub pulses: u64,
    /// Those that took longer than a tick lasts.
    pub overflows: u64,
    /// Ticks that `pw_pace` gave up after a stall.
    pub dropped: u64,
    /// The time of the latest pulse.
    pub last_pulse_ns: u64,
    /// Runs of timers and jobs. A restore starts it again.
    pub ran: u64,
    /// As `pw_len`.
    pub pending: u64,
    /// Timers that are overdue, as a budget has put them off.
    pub debt: u64,
    /// Live owners, with named children.
    pub owners: u64,
    /// For later releases.
    pub reserved: [u64; 8],
}

/// What `pw_get_timing` can tell of.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum pw_timing_subject {
    /// Whole pulses. The name is not used.
    PW_OF_PULSES = 1,
    /// A sweep or a roster.
    PW_OF_SWEEP = 2,
    /// A job.
    PW_OF_JOB = 3,
    /// One of your spans.
    PW_OF_SPAN = 4,
    /// A kind of timer, over `PW_ANALYTICS_WINDOW`, which it needs. It has no percentiles.
    PW_OF_KIND = 5,
}

/// How long something has taken. Percentiles are good to 1%.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_timing {
    /// How many times it has run.
    pub calls: u64,
    /// Their time together.
    pub total_ns: u64,
    /// The median.
    pub p50_ns: u64,
    /// The 99th percentile.
    pub p99_ns: u64,
    /// The longest.
    pub worst_ns: u64,
    /// For later releases.
    pub reserved: [u64; 4],
}

fn nanos(time: Duration) -> u64 {
    time.as_nanos() as u64
}

impl From<Summary> for pw_timing {
    fn from(time: Summary) -> pw_timing {
        pw_timing {
            calls: time.calls,
            total_ns: nanos(time.total),
            p50_ns: nanos(time.p50),
            p99_ns: nanos(time.p99),
            worst_ns: nanos(time.worst),
            reserved: [0; 4],
        }
    }
}

/// Starts timing a stretch of your own code, such as reading input, between ticks or in a callback.
/// Spans nest up to 32 deep. One between ticks counts towards the next pulse, and the time outside
/// spans counts for nothing. If one is open around `pw_tick`, that pulse lasts until it ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_begin_span(
    scheduler: *mut pw_scheduler,
    name: *const c_char,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, |scheduler| scheduler.begin_span(&text(name)?)) }
}

/// Ends the innermost span. One that a callback leaves open is ended for it, within the tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_end_span(scheduler: *mut pw_scheduler) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, State::end_span) }
}

/// Sends overflows and warnings to `callback`, or nowhere if that is null. It is called on the
/// scheduler's thread, as a call such as `pw_tick` ends. Lasting trouble gets few lines. The payload
/// is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_set_log(
    scheduler: *mut pw_scheduler,
    callback: pw_log_callback,
    payload: *mut c_void,
) -> pw_status {
    let set = |scheduler: &State| {
        scheduler.log.set(callback, payload);
        Ok(())
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, set) }
}

/// The figures of now. It is cheap enough for every tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_get_stats(
    scheduler: *mut pw_scheduler,
    stats: *mut pw_stats,
) -> pw_status {
    let look = |scheduler: &State| {
        let (health, pulses) = (scheduler.health(), scheduler.pulses.borrow());
        Ok(pw_stats {
            pulses: pulses.profiler().totals().pulses,
            overflows: pulses.profiler().totals().overflows,
            dropped: scheduler.beats.borrow().dropped(),
            last_pulse_ns: nanos(pulses.last_work()),
            ran: health.totals.ran,
            pending: health.pending as u64,
            debt: health.debt.count,
            owners: health.owners as u64,
            reserved: [0; 8],
        })
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, stats, look) }
}

/// The times of a `pw_timing_subject` that has this name. If it has not run, that is `PW_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_get_timing(
    scheduler: *mut pw_scheduler,
    part: c_int,
    name: *const c_char,
    timing: *mut pw_timing,
) -> pw_status {
    use pw_timing_subject::*;
    let is = |known: pw_timing_subject| part == known as c_int;
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, timing, |scheduler| match () {
            () if is(PW_OF_PULSES) => Ok(scheduler.pulses.borrow().profiler().report().work.into()),
            () if is(PW_OF_SWEEP) => of_label(scheduler, &text(name)?, Category::Sweep),
            () if is(PW_OF_JOB) => of_label(scheduler, &text(name)?, Category::Job),
            () if is(PW_OF_SPAN) => of_label(scheduler, &text(name)?, Category::Block),
            () if is(PW_OF_KIND) => of_kind(scheduler, &text(name)?),
            () => Err(PW_OUT_OF_RANGE),
        })
    }
}

fn of_label(scheduler: &State, name: &str, category: Category) -> Outcome<pw_timing> {
    let report = scheduler.pulses.borrow().profiler().report();
    let row = report
        .label(name, category)
        .filter(|row| row.time.calls > 0);
    Ok(row.ok_or(PW_NOT_FOUND)?.time.into())
}

fn of_kind(scheduler: &State, kind: &str) -> Outcome<pw_timing> {
    let analytics = scheduler.timers(|timers| timers.analytics());
    let calls = analytics
        .as_ref()
        .and_then(|it| it.kind(kind))
        .ok_or(PW_NOT_FOUND)?;
    Ok(pw_timing {
        calls: calls.count,
        total_ns: nanos(calls.total),
        worst_ns: nanos(calls.worst),
        ..pw_timing::default()
    })
}
