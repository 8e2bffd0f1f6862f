//! What each script has cost, and the rate limit on its lines in the log.

use std::fmt;
use std::time::{Duration, Instant};

/// What a script has cost, over all its versions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptStats {
    /// The name that it was loaded under.
    pub name: String,
    /// Loads, triggers and wakes.
    pub calls: u64,
    /// Their total time, with that of the host's functions, of nested calls and of clean-ups.
    pub time: Duration,
    /// The longest of them.
    pub worst: Duration,
    /// Failed calls and loads, and failures to encode `saved`.
    pub errors: u64,
    /// The latest of them.
    pub last_error: Option<String>,
    /// Pending timers, sleepers included.
    pub timers: usize,
    /// Those of them that are due, and wait for it to have [time](crate::Limits::tick_time).
    pub deferred: usize,
    /// Bytes in its Lua state, garbage included.
    pub memory: usize,
    /// Whether it is [suspended](crate::Error::Suspended).
    pub suspended: bool,
}

impl fmt::Display for ScriptStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: calls {}, time {:.1?}, worst {:.1?}, timers {}, memory {} KiB, errors {}",
            self.name,
            self.calls,
            self.time,
            self.worst,
            self.timers,
            self.memory.div_ceil(1024),
            self.errors
        )?;
        if self.deferred > 0 {
            write!(f, "; {} timers wait for time", self.deferred)?;
        }
        if self.suspended {
            f.write_str("; SUSPENDED")?;
        }
        match &self.last_error {
            Some(error) => write!(f, "; last: {error}"),
            None => Ok(()),
        }
    }
}

const WINDOW: Duration = Duration::from_secs(10);

/// Lets `LINES` lines through in ten seconds.
#[derive(Debug, Default)]
pub(crate) struct Throttle<const LINES: u32> {
    opened: Option<Instant>,
    written: u32,
    suppressed: u64,
}

impl<const LINES: u32> Throttle<LINES> {
    /// If a line may be written now, how many were suppressed before it.
    pub(crate) fn admit(&mut self, now: Instant) -> Option<u64> {
        if self.opened.is_none_or(|opened| now - opened >= WINDOW) {
            (self.opened, self.written) = (Some(now), 0);
        }
        if self.written == LINES {
            self.suppressed += 1;
            return None;
        }
        self.written += 1;
        Some(std::mem::take(&mut self.suppressed))
    }
}

#[test]
fn a_throttle_reports_what_it_held_back() {
    let (mut throttle, start) = (Throttle::<2>::default(), Instant::now());
    let lines = [0, 1, 2, 9, 10, 11].map(|s| throttle.admit(start + Duration::from_secs(s)));
    assert_eq!(lines, [Some(0), Some(0), None, None, Some(2), Some(0)]);
}
