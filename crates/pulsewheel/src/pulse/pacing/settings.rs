//! What a host chooses: the policy for overruns, and the speed.

use std::fmt;
use std::str::FromStr;

/// What happens to the pulses that come due while one is running long.
///
/// In a config file it is `{ catch_up = 5 }`, `"skip"` or `"drift"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Overrun {
    /// They run back to back, at most this many in a row, and the rest are dropped. Players see a
    /// pause and then a short rush. The default is 5; 0 counts as 1.
    CatchUp(u32),
    /// They are dropped, and the loop waits for its next beat.
    Skip,
    /// The beat starts afresh from the late pulse. Nothing is dropped or rushed, and game time falls
    /// behind real time for good.
    Drift,
}

impl Default for Overrun {
    fn default() -> Overrun {
        Overrun::CatchUp(5)
    }
}

/// How fast game time runs: from 0.001 to 1,000 times its rate, in steps of 0.001. It parses from
/// text such as `"0.5"` or `"2x"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Speed(u32);

/// A speed that is out of range, or text that is not one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a speed is a number from 0.001 to 1000")]
#[non_exhaustive]
pub struct SpeedError;

impl Speed {
    /// The rate itself.
    pub const NORMAL: Speed = Speed(1_000);

    /// `factor` times the rate, to the nearest thousandth. Pacing itself uses only integers.
    pub fn new(factor: f64) -> Result<Speed, SpeedError> {
        let in_range = (0.001..=1_000.0).contains(&factor);
        in_range
            .then(|| Speed((factor * 1_000.0).round() as u32))
            .ok_or(SpeedError)
    }

    /// How many times the rate it is.
    pub fn factor(self) -> f64 {
        f64::from(self.0) / 1_000.0
    }

    pub(super) fn thousandths(self) -> u32 {
        self.0
    }
}

impl Default for Speed {
    fn default() -> Speed {
        Speed::NORMAL
    }
}

impl FromStr for Speed {
    type Err = SpeedError;

    fn from_str(text: &str) -> Result<Speed, SpeedError> {
        let factor = text.trim().trim_end_matches(['x', 'X']).trim_end().parse();
        Speed::new(factor.map_err(|_| SpeedError)?)
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x", self.factor())
    }
}
