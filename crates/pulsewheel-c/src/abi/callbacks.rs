//! The host's functions, and the handle that they are given.

use std::ffi::{c_char, c_int, c_void};

/// The header declares it by hand, so that it needs no `<stdbool.h>`.
pub type pw_bool = bool;

/// A scheduler, with its jobs and sweeps.
pub struct pw_scheduler {
    _opaque: (),
}

/// A timer's work. It returns 0 when it is done, or a number of ticks after which to run again with
/// the same id, links and key. For a repeat, 0 keeps the beat, and a number moves its next run if
/// it has one.
pub type pw_callback =
    Option<unsafe extern "C" fn(scheduler: *mut pw_scheduler, payload: *mut c_void) -> i64>;

/// Frees a payload. It runs exactly once for every timer that was accepted, and never while that
/// timer's callback is running. `cancelled` is false only if the timer ended by running. If that
/// callback frees the timer's own entity, this runs after it, so it should touch only the payload.
pub type pw_destructor = Option<unsafe extern "C" fn(payload: *mut c_void, cancelled: pw_bool)>;

/// A sweep's work. No budget cuts it short or puts it off.
pub type pw_sweep_callback =
    Option<unsafe extern "C" fn(scheduler: *mut pw_scheduler, payload: *mut c_void)>;

/// A roster's work for one member. `entity` is what it joined with.
pub type pw_roster_callback = Option<
    unsafe extern "C" fn(scheduler: *mut pw_scheduler, entity: *mut c_void, payload: *mut c_void),
>;

/// How much a line of the log matters.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum pw_log_level {
    /// Something is broken.
    PW_LOG_ERROR = 1,
    /// A pulse overflowed, a budget ran out, or something was slow or lost.
    PW_LOG_WARNING = 2,
    /// A backlog has cleared, or a capture was written.
    PW_LOG_INFO = 3,
}

/// Takes one line of ASCII, which has no line break and lasts for this call. `level` is a
/// `pw_log_level`.
pub type pw_log_callback =
    Option<unsafe extern "C" fn(payload: *mut c_void, level: c_int, line: *const c_char)>;
