//! What C is told of a pending timer.

use std::ffi::{c_char, c_void};

use super::callbacks::{pw_bool, pw_callback};
use super::ids::{pw_id, pw_owner};

/// A pending timer.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_timer_info {
    /// The timer.
    pub id: pw_id,
    /// It lasts as long as the scheduler.
    pub kind: *const c_char,
    /// What it runs.
    pub callback: pw_callback,
    /// What it is run with.
    pub payload: *mut c_void,
    /// Zeroed if it has none.
    pub owner: pw_owner,
    /// Zeroed if it has none.
    pub target: pw_owner,
    /// Zeroed if it has none.
    pub tie: pw_owner,
    /// Your number for its owner, or 0 if it has none.
    pub owner_key: u64,
    /// Your number for its target, or 0 if it has none.
    pub target_key: u64,
    /// Your number for its tie, or 0 if it has none.
    pub tie_key: u64,
    /// 0 if it has none.
    pub key: u64,
    /// As `pw_remaining`: ticks of its owner's time.
    pub remaining: i64,
    /// The tick on which it falls due at its owner's present speed, or -1 while it is paused.
    pub runs_at: i64,
    /// Ticks between the runs of a repeat, or 0.
    pub every: i64,
    /// The runs or beats that a repeat has left, or 0 if they are not counted.
    pub times: u32,
    /// Whether it has `PW_URGENT`.
    pub urgent: pw_bool,
    /// Whether it is paused, or its owner is.
    pub paused: pw_bool,
    /// Whether its owner is held.
    pub held: pw_bool,
    /// For later releases.
    pub reserved: [u64; 4],
}
