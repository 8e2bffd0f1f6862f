//! Starting the web console.

use std::ffi::c_char;

use super::barrier::enter;
use crate::abi::pw_status::{self, *};
use crate::abi::{Out, c_text, pw_scheduler};

/// The settings of the console. Zero it, and then set what you need.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_console_config {
    /// Optional. Where to listen; "127.0.0.1:7878" by default. Port 0 takes any free one. On any
    /// address but loopback, reading needs the token too.
    pub address: *const c_char,
    /// Optional. A token that outlasts a copyover, in place of a random one: 16 to 256 letters,
    /// digits or any of `-_.~`.
    pub token: *const c_char,
    /// Optional. A folder for captures of overflows and hangs.
    pub captures: *const c_char,
    /// For later releases. It must be zero.
    pub reserved: [u64; 4],
}

/// Serves a live page and Prometheus's `/metrics` until `pw_free` or an `exec`, from threads that
/// take no signals. `settings` and `url` are optional. The page's address holds the token, and lasts
/// as long as the scheduler. If it fails, `PW_LAST_PROBLEM` says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_start_console(
    scheduler: *mut pw_scheduler,
    settings: *const pw_console_config,
    url: *mut *const c_char,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let settings = settings.as_ref().copied().unwrap_or_default();
            if settings.reserved != [0; 4] {
                return Err(PW_OUT_OF_RANGE);
            }
            let [address, token, captures] =
                [settings.address, settings.token, settings.captures].map(|it| c_text(it).ok());
            let started = scheduler.console.start(address, token, captures);
            Out::new(url).set(started.map_err(|problem| scheduler.note(problem))?);
            Ok(())
        })
    }
}
