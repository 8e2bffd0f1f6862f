//! How many ticks make a second.

use std::time::Duration;

use super::Ticks;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// The pace of game time: 1 to 1,000 ticks a second. The default is 4, as in most MUDs.
///
/// ```
/// use pulsewheel::{Rate, Ticks};
/// use std::time::Duration;
///
/// let rate = Rate::new(20)?;
/// assert_eq!(rate.ticks(Duration::from_millis(510)), Ticks(11));
/// # Ok::<(), pulsewheel::RateError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "u32", into = "u32"))]
pub struct Rate(u32);

/// A rate outside 1 to 1,000 ticks a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a rate must be 1 to 1000 ticks a second, not {0}")]
pub struct RateError(u32);

impl Rate {
    /// A rate of `per_second` ticks a second.
    pub const fn new(per_second: u32) -> Result<Rate, RateError> {
        match per_second {
            1..=1000 => Ok(Rate(per_second)),
            _ => Err(RateError(per_second)),
        }
    }

    /// Ticks in one second.
    pub const fn per_second(self) -> u32 {
        self.0
    }

    /// The length of one tick, rounded down to a nanosecond.
    pub fn period(self) -> Duration {
        self.duration(Ticks(1))
    }

    /// `duration` in ticks, rounded up so that nothing happens early.
    pub fn ticks(self, duration: Duration) -> Ticks {
        let ticks = (duration.as_nanos() * u128::from(self.0)).div_ceil(NANOS_PER_SECOND);
        Ticks(u64::try_from(ticks).unwrap_or(u64::MAX))
    }

    /// How long `ticks` take, rounded down to a nanosecond.
    pub fn duration(self, ticks: Ticks) -> Duration {
        Duration::from_nanos_u128(u128::from(ticks.0) * NANOS_PER_SECOND / u128::from(self.0))
    }
}

impl Default for Rate {
    fn default() -> Rate {
        Rate(4)
    }
}

impl TryFrom<u32> for Rate {
    type Error = RateError;

    fn try_from(per_second: u32) -> Result<Rate, RateError> {
        Rate::new(per_second)
    }
}

impl From<Rate> for u32 {
    fn from(rate: Rate) -> u32 {
        rate.0
    }
}
