//! Keeping the beat in a loop that does its own waiting.

use super::barrier::ask;
use crate::abi::{pw_scheduler, pw_status};
use crate::engine::State;

/// What a loop should do next.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_pacing {
    /// How many times to call `pw_tick` now.
    pub owed: u32,
    /// For `poll`: how long until a tick is due, rounded up. It is 0 while any is owed.
    pub wait_ms: i32,
    /// For `select`: the same, in microseconds.
    pub wait_us: i64,
    /// For later releases.
    pub reserved: [u64; 4],
}

/// Says how many ticks are owed, or how long to wait. The first call starts the beat, and no late or
/// early wake-up shifts it. A tick stays owed until `pw_tick` runs it, so ask as often as you like,
/// but not from a callback. Through it, the console can freeze, step and speed up the game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_pace(
    scheduler: *mut pw_scheduler,
    pacing: *mut pw_pacing,
) -> pw_status {
    let look = |scheduler: &State| {
        scheduler.outside_callbacks()?;
        let (owed, wait) = scheduler.pace();
        Ok(pw_pacing {
            owed: owed as u32,
            wait_ms: wait.as_nanos().div_ceil(1_000_000) as i32,
            wait_us: wait.as_nanos().div_ceil(1_000) as i64,
            reserved: [0; 4],
        })
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, pacing, look) }
}
