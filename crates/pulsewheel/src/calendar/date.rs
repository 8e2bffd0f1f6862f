//! Dates, and what the turn of an hour brings.

use std::fmt;

use crate::time::Ticks;

/// An hour of the game. Every part counts from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct GameTime {
    /// The year.
    pub year: u64,
    /// The month of the year.
    pub month: u32,
    /// The day of the month.
    pub day: u32,
    /// The hour of the day.
    pub hour: u32,
}

impl GameTime {
    /// A time by its parts, from the largest to the smallest.
    pub const fn new(year: u64, month: u32, day: u32, hour: u32) -> GameTime {
        GameTime {
            year,
            month,
            day,
            hour,
        }
    }
}

impl fmt::Display for GameTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let GameTime {
            year,
            month,
            day,
            hour,
        } = self;
        write!(
            f,
            "hour {hour} of day {day} of month {month} of year {year}"
        )
    }
}

/// An hour that has just begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewHour {
    /// Which hour it is.
    pub time: GameTime,
    /// A day begins.
    pub new_day: bool,
    /// A month begins.
    pub new_month: bool,
    /// A year begins.
    pub new_year: bool,
    /// The sun rises.
    pub sunrise: bool,
    /// The sun sets.
    pub sunset: bool,
}

/// A time with a part that is out of the calendar's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this calendar has no {0}")]
pub struct NoSuchTime(pub(super) GameTime);

/// A calendar's state, free of any scheduler's ticks. With the `serde` feature it serializes, in a
/// form that carries its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SavedCalendar(Version);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
enum Version {
    V1 { time: GameTime, into_hour: Ticks },
}

impl SavedCalendar {
    pub(super) fn new(time: GameTime, into_hour: Ticks) -> SavedCalendar {
        SavedCalendar(Version::V1 { time, into_hour })
    }

    pub(super) fn parts(self) -> (GameTime, Ticks) {
        let Version::V1 { time, into_hour } = self.0;
        (time, into_hour)
    }
}
