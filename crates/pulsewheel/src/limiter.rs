//! Which occurrences of some trouble get a log line: the first few after any calm, and then ever
//! fewer while it lasts. Times are in nanoseconds.

use std::mem;

use crate::throttle::Throttle;

const CALM: u64 = 10_000_000_000;
/// The lines that come before the throttle's own first one.
const UNTHROTTLED: u8 = 4;

#[derive(Debug, Default)]
pub(crate) struct Limiter {
    throttle: Throttle,
    latest: u64,
    unthrottled: u8,
    suppressed: u64,
}

impl Limiter {
    /// Notes an occurrence. If it gets a line, returns how many since the last line had none.
    pub(crate) fn admit(&mut self, now: u64) -> Option<u64> {
        if self.is_calm(now) {
            (self.throttle, self.unthrottled) = (Throttle::default(), 0);
        }
        self.latest = now;
        if self.unthrottled < UNTHROTTLED {
            self.unthrottled += 1;
        } else {
            self.throttle.note();
            if self.throttle.release(now).is_none() {
                self.suppressed += 1;
                return None;
            }
        }
        Some(self.take_suppressed())
    }

    #[inline]
    pub(crate) fn is_calm(&self, now: u64) -> bool {
        now.saturating_sub(self.latest) >= CALM
    }

    pub(crate) fn take_suppressed(&mut self) -> u64 {
        mem::take(&mut self.suppressed)
    }
}
