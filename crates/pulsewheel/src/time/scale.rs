//! How fast an owner's time runs.

use std::fmt;

const NORMAL: u32 = 1_000;

/// How fast an owner's time runs: above 100% for haste, below for a slow. It is kept in
/// thousandths, from a thousandth of normal to 1,000 times, and anything beyond is clamped. To stop
/// time, pause the owner.
///
/// It serializes as its thousandths. See
/// [`Scheduler::set_time_scale`](crate::Scheduler::set_time_scale).
///
/// ```
/// use pulsewheel::TimeScale;
///
/// assert_eq!(TimeScale::percent(130), TimeScale::thousandths(1_300));
/// assert_eq!(TimeScale::thousandths(1_125).to_string(), "112.5%");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TimeScale(u32);

impl TimeScale {
    /// One tick of the owner's time for each tick of the scheduler's.
    pub const NORMAL: TimeScale = TimeScale(NORMAL);

    /// 130 is 30% haste, and 50 is half speed.
    pub const fn percent(percent: u32) -> TimeScale {
        TimeScale::thousandths(percent.saturating_mul(10))
    }

    /// 1,125 is 12.5% haste.
    pub const fn thousandths(thousandths: u32) -> TimeScale {
        const FASTEST: u32 = 1_000 * NORMAL;
        TimeScale(match thousandths {
            0 => 1,
            1..=FASTEST => thousandths,
            _ => FASTEST,
        })
    }

    /// Undoes [`thousandths`](Self::thousandths).
    pub const fn to_thousandths(self) -> u32 {
        self.0
    }
}

impl Default for TimeScale {
    fn default() -> TimeScale {
        TimeScale::NORMAL
    }
}

impl fmt::Display for TimeScale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", f64::from(self.0) / 10.0)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for TimeScale {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<TimeScale, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "TimeScale")]
        struct Unclamped(u32);
        Ok(TimeScale::thousandths(
            Unclamped::deserialize(deserializer)?.0,
        ))
    }
}
