//! Lengths of game time as designers state them: in seconds or in pulses.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use super::{Rate, Ticks};

/// How often something happens. One in seconds keeps its real length when the rate changes; one in
/// pulses keeps its count.
///
/// It parses, and deserializes, from text such as `"3s"`, `"2 min"` or `"12 pulses"`. A bare number
/// is a count of pulses.
///
/// ```
/// use pulsewheel::{Cadence, Rate, Ticks};
///
/// let fast = Rate::new(8)?;
/// assert_eq!(Cadence::seconds(3).ticks(fast), Ticks(24));
/// assert_eq!("12 pulses".parse::<Cadence>()?.ticks(fast), Ticks(12));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cadence(Unit);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Unit {
    Pulses(u64),
    Time(Duration),
}

/// Text that is not a [`Cadence`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a cadence such as \"3s\" or \"12 pulses\", not {0:?}")]
pub struct CadenceError(String);

impl Cadence {
    /// This many pulses, whatever the rate.
    pub const fn pulses(pulses: u64) -> Cadence {
        Cadence(Unit::Pulses(pulses))
    }

    /// This many seconds, whatever the rate.
    pub const fn seconds(seconds: u64) -> Cadence {
        Cadence(Unit::Time(Duration::from_secs(seconds)))
    }

    /// Its length at `rate`, rounded up.
    pub fn ticks(self, rate: Rate) -> Ticks {
        match self.0 {
            Unit::Pulses(pulses) => Ticks(pulses),
            Unit::Time(time) => rate.ticks(time),
        }
    }
}

impl From<Ticks> for Cadence {
    fn from(ticks: Ticks) -> Cadence {
        Cadence::pulses(ticks.0)
    }
}

impl From<Duration> for Cadence {
    fn from(time: Duration) -> Cadence {
        Cadence(Unit::Time(time))
    }
}

impl FromStr for Cadence {
    type Err = CadenceError;

    fn from_str(typed: &str) -> Result<Cadence, CadenceError> {
        let text = typed.trim().to_lowercase();
        let count = ["pulses", "pulse", "ticks", "tick"]
            .iter()
            .find_map(|unit| text.strip_suffix(unit));
        let pulses = count
            .unwrap_or(&text)
            .trim()
            .parse()
            .map(Cadence::pulses)
            .ok();
        pulses
            .or_else(|| super::text::duration(typed).ok().map(Cadence::from))
            .ok_or_else(|| CadenceError(typed.into()))
    }
}

impl fmt::Display for Cadence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Unit::Pulses(1) => f.write_str("1 pulse"),
            Unit::Pulses(pulses) => write!(f, "{pulses} pulses"),
            Unit::Time(time) => humantime::format_duration(time).fmt(f),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Cadence {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Cadence {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Cadence, D::Error> {
        super::text::parsed(
            deserializer,
            "a cadence such as \"3s\" or \"12 pulses\"",
            str::parse,
        )
    }
}
