//! What C asks to have scheduled, and what that means to the library.

use std::ffi::{c_char, c_void};

use pulsewheel::{Every, Ticks, Timer};

use super::callbacks::{pw_callback, pw_destructor};
use super::ids::pw_owner;
use super::pointers::ticks;
use super::status::Outcome;
use super::status::pw_status::*;
use pw_flag::*;

/// The bits of `pw_timer.flags`.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum pw_flag {
    /// It goes before others of its tick, and gets a share of each pass under overload.
    PW_URGENT = 1,
    /// `key` is set.
    PW_KEYED = 2,
    /// A repeat counts from when each run happens, and not from when it was due.
    PW_FIXED_DELAY = 4,
    /// Repeats with the same interval take turns over its ticks, so that they do not all run together.
    PW_SPREAD = 8,
    /// `times` counts beats, run or missed, so that damage over time adds up the same under lag.
    PW_BEATS = 16,
    /// The timer pauses its `tie` until it is over, which is when its last callback returns: a stun.
    PW_PAUSING = 32,
    /// Likewise, but it holds its `tie`: a cast, for whose end other abilities wait.
    PW_HOLDING = 64,
}

/// What to schedule. Zero it, and then set `kind`, `callback` and whatever else you need.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_timer {
    /// Its name in diagnostics, of up to 255 bytes. A scheduler keeps up to 65,536 combinations of
    /// kind, callback and destructor.
    pub kind: *const c_char,
    /// What to run.
    pub callback: pw_callback,
    /// Optional.
    pub payload: *mut c_void,
    /// Optional.
    pub destructor: pw_destructor,
    /// Ticks until it runs, a repeat's first run too. From a callback, 0 is the next tick.
    pub delay: i64,
    /// Optional. It dies with its owner, its target or its tie.
    pub owner: pw_owner,
    /// Optional; it needs an owner.
    pub target: pw_owner,
    /// Optional; it needs an owner.
    pub tie: pw_owner,
    /// An owner has at most one timer with each key. It counts if it is not 0, or with `PW_KEYED`.
    pub key: u64,
    /// Ticks between the runs of a repeat, or 0 to run once. `pw_replace` takes only 0.
    pub every: i64,
    /// How many times a repeat runs, or 0 for ever.
    pub times: u32,
    /// Shifts each run of a repeat by up to this many ticks either way.
    pub jitter: u32,
    /// Any of `pw_flag`.
    pub flags: u32,
    /// For later releases. It must be zero.
    pub reserved: [u64; 4],
}

impl pw_timer {
    fn has(&self, flag: pw_flag) -> bool {
        self.flags & flag as u32 != 0
    }

    /// Whether it asks for no more than a delay and perhaps an owner, as most do.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        // The host has only just written these, and a load that spans two of its stores would stall.
        // SAFETY: each is a reference.
        let word = |field: &u64| unsafe { std::ptr::read_volatile(field) };
        let pair = |owner: &pw_owner| word(&owner.bits[0]) | word(&owner.bits[1]);
        let reserved = self.reserved.iter().fold(0, |all, it| all | word(it));
        let rare = pair(&self.target) | pair(&self.tie) | word(&self.key) | reserved;
        rare | self.every as u64 | u64::from(self.times | self.jitter | self.flags) == 0
    }

    /// Checks it as far as it can be without a scheduler.
    pub(crate) fn read(&self) -> Outcome<(Timer, Option<Every>)> {
        if self.kind.is_null() || self.callback.is_none() {
            return Err(PW_NULL_ARGUMENT);
        }
        if self.flags >= 2 * PW_HOLDING as u32 || self.reserved != [0; 4] {
            return Err(PW_OUT_OF_RANGE);
        }
        let timer = self.linked(Timer::after(ticks(self.delay)?))?;
        Ok((timer, self.repeat()?))
    }

    fn linked(&self, mut timer: Timer) -> Outcome<Timer> {
        if let Some(owner) = self.owner.optional()? {
            timer = timer.owner(owner);
        }
        if let Some(target) = self.target.optional()? {
            timer = timer.target(target);
        }
        timer = match (
            self.tie.optional()?,
            self.has(PW_PAUSING),
            self.has(PW_HOLDING),
        ) {
            (None, false, false) => timer,
            (Some(tie), false, false) => timer.tie(tie),
            (Some(tie), true, false) => timer.pausing(tie),
            (Some(tie), false, true) => timer.holding(tie),
            _ => return Err(PW_OUT_OF_RANGE),
        };
        if self.key != 0 || self.has(PW_KEYED) {
            timer = timer.key(self.key);
        }
        Ok(if self.has(PW_URGENT) {
            timer.urgent()
        } else {
            timer
        })
    }

    fn repeat(&self) -> Outcome<Option<Every>> {
        let interval = ticks(self.every)?;
        if interval == Ticks(0) {
            let has_flag = [PW_FIXED_DELAY, PW_SPREAD, PW_BEATS].map(|flag| self.has(flag));
            return match self.times > 0 || self.jitter > 0 || has_flag.contains(&true) {
                true => Err(PW_ZERO_INTERVAL),
                false => Ok(None),
            };
        }
        let every = match self.has(PW_FIXED_DELAY) {
            true => Every::delay(interval),
            false => Every::rate(interval),
        };
        let every =
            counting(every, self.times, self.has(PW_BEATS)).jitter(Ticks(self.jitter.into()));
        Ok(Some(if self.has(PW_SPREAD) {
            every.spread()
        } else {
            every
        }))
    }
}

/// C's count of 0 is no end.
pub(crate) fn counting(every: Every, times: u32, are_beats: bool) -> Every {
    match (times, are_beats) {
        (0, _) => every,
        (_, true) => every.beats(times),
        (_, false) => every.times(times),
    }
}
