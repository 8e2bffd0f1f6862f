//! The times at which pulses are due. Each is worked out from one origin, so rounding cannot add up.

use std::time::Duration;

use super::Speed;
use crate::time::Rate;

/// Nanoseconds in a second, times the thousandths in a speed.
const SCALE: u128 = 1_000_000_000 * 1_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub(super) origin: Duration,
    /// Pulses in 1,000 seconds.
    frequency: u128,
}

impl Grid {
    pub(super) fn new(origin: Duration, rate: Rate, speed: Speed) -> Grid {
        Grid {
            origin,
            frequency: u128::from(rate.per_second()) * u128::from(speed.thousandths()),
        }
    }

    pub(super) fn period(self) -> Duration {
        self.span(1)
    }

    pub(super) fn span(self, pulses: u64) -> Duration {
        let nanos = (u128::from(pulses) * SCALE).div_ceil(self.frequency);
        Duration::from_nanos_u128(nanos.min(Duration::MAX.as_nanos()))
    }

    pub(super) fn time_of(self, pulse: u64) -> Duration {
        self.origin.saturating_add(self.span(pulse))
    }

    /// How many pulses, counting that at the origin, are due by `now`.
    pub(super) fn due_by(self, now: Duration) -> u64 {
        let count = |since: Duration| since.as_nanos() * self.frequency / SCALE + 1;
        now.checked_sub(self.origin)
            .map_or(0, |since| u64::try_from(count(since)).unwrap_or(u64::MAX))
    }
}
