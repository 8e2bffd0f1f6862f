//! The clock in use. It is read after every event, so a reading is a bare count, with no virtual
//! call for the system's clock and no trip through `Duration`.
//!
//! The processor's counter can step back: a suspend may reset it, and those of two cores may disagree.
//! The first reading that shows this makes up the difference, so time goes on from where it was.
//! A thread that moves between cores which disagree therefore gains that little on each round trip.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use super::{Clock, nanos};

/// The scale is in 2^-32 of a nanosecond.
const SCALE_BITS: u32 = 32;

enum Source {
    System(quanta::Clock),
    Supplied(Arc<dyn Clock>),
}

/// The system's clock, or one that the host has supplied.
pub struct Timebase {
    source: Source,
    origin: u64,
    /// The length of one count.
    scale: u64,
    /// All the counts by which the source has stepped back.
    lost: AtomicU64,
    /// The count behind the last call of `nanos`.
    latest: AtomicU64,
}

impl Timebase {
    /// On the processor's counter, where that is sound.
    pub fn system() -> Timebase {
        // Making one asks the processor what it can do, which is slow in a virtual machine.
        static SYSTEM: LazyLock<quanta::Clock> = LazyLock::new(quanta::Clock::new);
        Timebase::on_counter(SYSTEM.clone())
    }

    fn on_counter(clock: quanta::Clock) -> Timebase {
        let (origin, scale) = (clock.raw(), clock.delta_as_nanos(0, 1 << SCALE_BITS));
        Timebase::new(Source::System(clock), origin, scale.max(1))
    }

    /// On the host's clock.
    pub fn supplied(clock: impl Clock + 'static) -> Timebase {
        Timebase::new(Source::Supplied(Arc::new(clock)), 0, 1 << SCALE_BITS)
    }

    fn new(source: Source, origin: u64, scale: u64) -> Timebase {
        Timebase {
            source,
            origin,
            scale,
            lost: 0.into(),
            latest: origin.into(),
        }
    }

    /// The count at time zero.
    pub(crate) fn origin(&self) -> u64 {
        self.origin
    }

    /// A reading, which must go through [`not_before`](Self::not_before) if it is behind the last.
    #[inline(always)]
    pub(crate) fn counts(&self) -> u64 {
        let raw = match &self.source {
            Source::System(clock) => clock.raw(),
            Source::Supplied(clock) => nanos(clock.now()),
        };
        raw.wrapping_add(self.lost.load(Relaxed))
    }

    /// The later of the two. If `reading` has stepped back, all further ones go on from `earlier`.
    #[inline]
    pub(crate) fn not_before(&self, earlier: u64, reading: u64) -> u64 {
        if reading < earlier {
            self.lost.fetch_add(earlier - reading, Relaxed);
        }
        reading.max(earlier)
    }

    /// The time now. It never goes back.
    #[inline]
    pub fn nanos(&self) -> u64 {
        let now = self.not_before(self.latest.load(Relaxed), self.counts());
        self.latest.store(now, Relaxed);
        self.nanos_at(now)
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

    #[test]
    fn time_goes_on_from_where_it_was_when_the_counter_is_reset() {
        let (clock, counter) = quanta::Clock::mock();
        counter.increment(1_000_000);
        let timebase = Timebase::on_counter(clock);
        counter.increment(70);
        assert_eq!(timebase.nanos(), 70);
        counter.decrement(1_000_070);
        assert_eq!(timebase.nanos(), 70);
        counter.increment(5);
        assert_eq!(timebase.nanos(), 75);
    }
}
