//! The shape of the year, and the arithmetic between dates and counts of hours.

use std::ops::Range;

use super::{GameTime, NoSuchTime};
use crate::ConfigError;
use crate::scheduler::within;
use crate::time::{Cadence, Rate, Ticks};

const MOST: u32 = 10_000;

/// How long the hour, the day, the month and the year are, and when the sun is up.
///
/// With the `serde` feature it deserializes, with keys named like these methods.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[must_use]
pub struct CalendarConfig {
    hour: Cadence,
    pub(super) hours_per_day: u32,
    days_per_month: u32,
    months_per_year: u32,
    sunrise: Vec<u32>,
    sunset: Vec<u32>,
}

/// An hour of 240 pulses, 24 hours, 35 days and 17 months, with long days in the middle of the year.
impl Default for CalendarConfig {
    fn default() -> CalendarConfig {
        CalendarConfig {
            hour: Cadence::pulses(240),
            hours_per_day: 24,
            days_per_month: 35,
            months_per_year: 17,
            sunrise: vec![7, 7, 7, 7, 6, 5, 5, 5, 4, 4, 5, 5, 6, 6, 7, 8, 8],
            sunset: vec![
                17, 18, 18, 19, 19, 19, 21, 22, 22, 22, 21, 20, 20, 19, 18, 17, 17,
            ],
        }
    }
}

impl CalendarConfig {
    /// The length of a game hour.
    pub fn hour(self, hour: Cadence) -> CalendarConfig {
        CalendarConfig { hour, ..self }
    }

    /// From 1 to 10,000.
    pub fn hours_per_day(self, hours_per_day: u32) -> CalendarConfig {
        CalendarConfig {
            hours_per_day,
            ..self
        }
    }

    /// From 1 to 10,000.
    pub fn days_per_month(self, days_per_month: u32) -> CalendarConfig {
        CalendarConfig {
            days_per_month,
            ..self
        }
    }

    /// From 1 to 10,000. Set [`sunrise`](Self::sunrise) and [`sunset`](Self::sunset) to match.
    pub fn months_per_year(self, months_per_year: u32) -> CalendarConfig {
        CalendarConfig {
            months_per_year,
            ..self
        }
    }

    /// The hour of sunrise in each month, or one hour for them all.
    pub fn sunrise(self, hours: impl Into<Vec<u32>>) -> CalendarConfig {
        CalendarConfig {
            sunrise: hours.into(),
            ..self
        }
    }

    /// The hour of sunset in each month, or one hour for them all. It is not before sunrise; if
    /// they are equal, the sun does not rise that month.
    pub fn sunset(self, hours: impl Into<Vec<u32>>) -> CalendarConfig {
        CalendarConfig {
            sunset: hours.into(),
            ..self
        }
    }

    /// Returns the length of an hour.
    pub(super) fn validate(&self, rate: Rate) -> Result<Ticks, ConfigError> {
        within("hour", self.hour.ticks(rate).0, 1..=u32::MAX.into())?;
        within("hours_per_day", self.hours_per_day, 1..=MOST)?;
        within("days_per_month", self.days_per_month, 1..=MOST)?;
        within("months_per_year", self.months_per_year, 1..=MOST)?;
        for (setting, hours) in [("sunrise", &self.sunrise), ("sunset", &self.sunset)] {
            let (given, months) = (hours.len(), self.months_per_year as usize);
            if given != 1 && given != months {
                let problem =
                    format!("needs one hour, or one for each of {months} months, not {given}");
                return Err(ConfigError::new(setting, problem));
            }
        }
        for month in 0..self.months_per_year {
            let Range { start, end } = self.daylight(month);
            within("sunrise", start, 0..=self.hours_per_day - 1)
                .and(within("sunset", end, start..=self.hours_per_day - 1))
                .map_err(|error| error.at(format_args!("in month {month}")))?;
        }
        Ok(self.hour.ticks(rate))
    }

    pub(super) fn daylight(&self, month: u32) -> Range<u32> {
        let of_month = |hours: &[u32]| hours[month as usize % hours.len()];
        of_month(&self.sunrise)..of_month(&self.sunset)
    }

    pub(super) fn time_at(&self, hours: u64) -> GameTime {
        let split =
            |count: u64, size: u32| (count / u64::from(size), (count % u64::from(size)) as u32);
        let (days, hour) = split(hours, self.hours_per_day);
        let (months, day) = split(days, self.days_per_month);
        let (year, month) = split(months, self.months_per_year);
        GameTime {
            year,
            month,
            day,
            hour,
        }
    }

    pub(super) fn hours_at(&self, time: GameTime) -> Result<u64, NoSuchTime> {
        let parts = [
            (time.month, self.months_per_year),
            (time.day, self.days_per_month),
            (time.hour, self.hours_per_day),
        ];
        let join = |count: u64, (part, size): (u32, u32)| {
            count
                .checked_mul(size.into())?
                .checked_add(part.into())
                .filter(|_| part < size)
        };
        parts
            .into_iter()
            .try_fold(time.year, join)
            .ok_or(NoSuchTime(time))
    }
}
