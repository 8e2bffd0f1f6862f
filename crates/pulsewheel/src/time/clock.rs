//! Sources of real time. They measure how long work takes, and never decide what is due.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use std::time::Instant;

// The standard library's panics in a browser. This one reads `performance.now()`.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use quanta::Instant;

/// A monotonic source of real time.
pub trait Clock: Send + Sync {
    /// The time since some fixed origin. It never goes back.
    fn now(&self) -> Duration;
}

impl<C: Clock + ?Sized> Clock for Arc<C> {
    #[inline]
    fn now(&self) -> Duration {
        C::now(self)
    }
}

/// The operating system's monotonic clock, counted from when this was made. Copies agree.
#[derive(Clone, Copy, Debug)]
pub struct SystemClock(Instant);

impl SystemClock {
    /// A clock that reads zero now.
    pub fn new() -> SystemClock {
        SystemClock(Instant::now())
    }
}

impl Default for SystemClock {
    fn default() -> SystemClock {
        SystemClock::new()
    }
}

impl Clock for SystemClock {
    #[inline]
    fn now(&self) -> Duration {
        self.0.elapsed()
    }
}

/// A clock that moves only when told to, for tests and simulations. Clones share one time.
#[derive(Clone, Debug, Default)]
pub struct ManualClock(Arc<AtomicU64>);

impl ManualClock {
    /// A clock that reads zero.
    pub fn new() -> ManualClock {
        ManualClock::default()
    }

    /// Moves the clock on. It stops at 2^64 − 1 nanoseconds, some 584 years.
    #[inline]
    pub fn advance(&self, by: Duration) {
        let by = nanos(by);
        self.0.update(Ordering::AcqRel, Ordering::Acquire, |now| {
            now.saturating_add(by)
        });
    }
}

impl Clock for ManualClock {
    #[inline]
    fn now(&self) -> Duration {
        Duration::from_nanos(self.0.load(Ordering::Acquire))
    }
}

/// `duration` in nanoseconds, saturating.
#[inline]
pub(crate) fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}
