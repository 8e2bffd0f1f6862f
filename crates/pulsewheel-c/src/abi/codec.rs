//! How the host turns the payloads of one kind into bytes and back.

use std::ffi::{c_char, c_void};

use super::callbacks::{pw_bool, pw_callback, pw_destructor, pw_scheduler};
use super::info::pw_timer_info;

/// Returns how many bytes a payload takes, up to 16 MiB, and writes them if they fit in `room`. If
/// they do not, it is called again with more. A negative result fails the whole save. It cannot call
/// the scheduler.
pub type pw_save_callback = Option<
    unsafe extern "C" fn(
        payload: *mut c_void,
        bytes: *mut c_void,
        room: usize,
        context: *mut c_void,
    ) -> i64,
>;

/// Makes a payload from the bytes that were saved, which may not be aligned. It returns false to
/// leave the timer out, as when its entity has not come back.
pub type pw_load_callback = Option<
    unsafe extern "C" fn(
        scheduler: *mut pw_scheduler,
        timer: *const pw_timer_info,
        bytes: *const c_void,
        length: usize,
        payload: *mut *mut c_void,
        context: *mut c_void,
    ) -> pw_bool,
>;

/// How to save and restore the timers that have one kind and callback. Zero it first.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_codec {
    /// The name under which they are saved.
    pub kind: *const c_char,
    /// What they run, now and after a restore.
    pub callback: pw_callback,
    /// Optional. It frees the payloads that `load` makes.
    pub destructor: pw_destructor,
    /// Optional, if every payload is null.
    pub save: pw_save_callback,
    /// Optional, unless there is a `save`.
    pub load: pw_load_callback,
    /// Optional. It is passed to `save` and `load`, and must outlast the scheduler.
    pub context: *mut c_void,
    /// For later releases. It must be zero.
    pub reserved: [u64; 4],
}
