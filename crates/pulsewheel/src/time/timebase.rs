//! The clock in use. It is read after every event, so a reading is a bare count, with no virtual
//! call for the system's clock and no trip through `Duration`.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::{Clock, nanos};

/// The scale is in 2^-32 of a nanosecond.
const SCALE_BITS: u32 = 32;

#[derive(Clone)]
enum Source {
    System(quanta::Clock),
    Supplied(Arc<dyn Clock>),
}

/// The system's clock, or one that the host has supplied.
#[derive(Clone)]
pub struct Timebase {
    source: Source,
    origin: u64,
    /// The length of one count.
    scale: u64,
}

impl Timebase {
    /// On the processor's counter, where that is sound.
    pub fn system() -> Timebase {
        // Making one asks the processor what it can do, which is slow in a virtual machine.
        static SYSTEM: LazyLock<quanta::Clock> = LazyLock::new(quanta::Clock::new);
        let clock = SYSTEM.clone();
        Timebase {
            origin: clock.raw(),
            scale: clock.delta_as_nanos(0, 1 << SCALE_BITS).max(1),
            source: Source::System(clock),
        }
    }

    /// On the host's clock.
    pub fn supplied(clock: impl Clock + 'static) -> Timebase {
        Timebase {
            source: Source::Supplied(Arc::new(clock)),
            origin: 0,
            scale: 1 << SCALE_BITS,
        }
    }

    #[inline(always)]
    pub(crate) fn counts(&self) -> u64 {
        match &self.source {
            Source::System(clock) => clock.raw(),
            Source::Supplied(clock) => nanos(clock.now()),
        }
    }

    /// The time now.
    #[inline]
    pub fn nanos(&self) -> u64 {
        self.nanos_at(self.counts())
    }

    #[inline]
    pub(crate) fn nanos_at(&self, reading: u64) -> u64 {
        self.nanos_in(reading.saturating_sub(self.origin))
    }

    #[inline]
    pub(crate) fn nanos_in(&self, counts: u64) -> u64 {
        ((u128::from(counts) * u128::from(self.scale)) >> SCALE_BITS) as u64
    }

    /// [`nanos_in`](Self::nanos_in) for under a second, which needs no wide arithmetic.
    #[inline(always)]
    pub(crate) fn nanos_in_few(&self, counts: u64) -> u64 {
        (counts * self.scale) >> SCALE_BITS
    }

    /// Rounded down.
    pub(crate) fn counts_in(&self, nanos: u64) -> u64 {
        let counts = (u128::from(nanos) << SCALE_BITS) / u128::from(self.scale);
        counts.try_into().unwrap_or(u64::MAX)
    }
}

impl fmt::Debug for Timebase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.source {
            Source::Supplied(_) => "Supplied",
            Source::System(_) => "System",
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    /// The bounds hold however long the thread is kept waiting.
    #[test]
    fn the_system_timebase_keeps_real_time() {
        let (timebase, nap) = (Timebase::system(), Duration::from_millis(20));
        let (outside, start) = (Instant::now(), timebase.nanos());
        std::thread::sleep(nap);
        let measured = Duration::from_nanos(timebase.nanos() - start);
        assert!((nap / 2..outside.elapsed() * 2).contains(&measured));
    }
}
