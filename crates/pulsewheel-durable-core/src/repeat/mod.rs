//! When a repeating deadline comes again.
//!
//! A repeat is an interval or a `calendar`, which is some days, some `times_of_day` and a `zone`.
//! `cron` reads one from an expression, `downtime` deals with missed times, and `text` is how a
//! repeat is stored.

mod calendar;
mod cron;
mod downtime;
mod text;
mod times_of_day;
mod zone;

use std::iter;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::{Time, Weekday};

use calendar::{Calendar, Pattern};
use cron::Cron;
pub(crate) use downtime::CatchUp;
pub use downtime::Downtime;

use crate::Error;
use crate::error::within;
use crate::time::{self, Micros};

/// The longest interval: a hundred years.
const LONGEST: Duration = Duration::from_hours(24 * 36_525);

/// How a deadline repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Repeat {
    rule: Rule,
    downtime: Downtime,
    pub(crate) outlives_dead_runs: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Rule {
    Interval(Micros),
    Calendar(Calendar),
}

impl Repeat {
    /// Every `interval` from the last time that was due, so that it does not drift. The interval is
    /// from 1 ms to 100 years.
    pub fn every(interval: Duration) -> Result<Repeat, Error> {
        within(
            "a repeat's interval",
            interval,
            Duration::from_millis(1)..=LONGEST,
        )?;
        Ok(Repeat::new(Rule::Interval(time::from_duration(interval))))
    }

    /// Each day at a local time in a named zone, such as `"Europe/Berlin"`.
    ///
    /// When the clocks skip that time, it runs as much later as they jumped. When they pass it
    /// twice, it runs the first time.
    pub fn daily(time: Time, zone: &str) -> Result<Repeat, Error> {
        Repeat::calendar(Pattern::Daily(time), zone)
    }

    /// [`daily`](Self::daily), on one day of the week.
    pub fn weekly(weekday: Weekday, time: Time, zone: &str) -> Result<Repeat, Error> {
        Repeat::calendar(Pattern::Weekly(weekday, time), zone)
    }

    /// [`daily`](Self::daily), on one day of the month, from 1 to 31. A month that lacks that day
    /// runs on its last.
    pub fn monthly(day: i8, time: Time, zone: &str) -> Result<Repeat, Error> {
        within("a day of the month", day, 1..=31)?;
        Repeat::calendar(Pattern::Monthly(day, time), zone)
    }

    /// At the local times that a cron expression of up to 1,000 bytes names, such as
    /// `"0 20 * * FRI#3"` for 20:00 on each month's third Friday.
    ///
    /// The fields are the minute, hour, day of the month, month and day of the week, with the second
    /// before them if there are six. They take `*`, lists, ranges, steps and three-letter names. `L`
    /// is a month's last day, and `FRI#L` its last Friday. `@hourly`, `@daily`, `@weekly`, `@monthly`
    /// and `@yearly` stand for whole expressions. Letter case and the space between fields do not matter.
    ///
    /// A day need match only one of the two day fields, unless either begins with `*`. So
    /// `0 0 13 * FRI` runs on each 13th and on each Friday.
    ///
    /// Daylight saving is as for [`daily`](Self::daily), and times that it makes coincide run once.
    /// So even `* * * * *` rests while the clocks pass an hour for the second time. For a steady
    /// beat, use [`every`](Self::every) or the zone `"UTC"`.
    ///
    /// An expression that is wrong, or names no day that exists, gives an error that names the field.
    pub fn cron(expression: &str, zone: &str) -> Result<Repeat, Error> {
        Repeat::calendar(Pattern::Cron(Box::new(Cron::parse(expression)?)), zone)
    }

    /// What it does after downtime; [`Downtime::Once`] by default.
    pub fn after_downtime(self, downtime: Downtime) -> Repeat {
        Repeat { downtime, ..self }
    }

    /// Goes on to its next time when every attempt at one run has failed. That run stays, as a
    /// [dead](crate::State::Dead) deadline of its own with the key `KEY@DUE`.
    ///
    /// Without this, the repeat itself is dead, and stops until it is retried.
    pub fn outlive_dead_runs(self) -> Repeat {
        Repeat {
            outlives_dead_runs: true,
            ..self
        }
    }

    /// Its times after `after`, in order, until the year 9999 ends. An interval counts from `after`.
    pub fn occurrences_after(&self, after: Timestamp) -> impl Iterator<Item = Timestamp> + use<> {
        let repeat = self.clone();
        // Rounded down, so that a time in the very next microsecond is not passed over.
        let mut latest = after.as_nanosecond().div_euclid(1_000) as Micros;
        iter::from_fn(move || {
            latest = repeat.next_after(latest)?;
            time::to_timestamp(latest).ok()
        })
    }

    fn new(rule: Rule) -> Repeat {
        Repeat {
            rule,
            downtime: Downtime::default(),
            outlives_dead_runs: false,
        }
    }

    fn calendar(pattern: Pattern, zone: &str) -> Result<Repeat, Error> {
        let zone = zone::named(zone)?;
        Ok(Repeat::new(Rule::Calendar(Calendar { pattern, zone })))
    }

    /// Its first time after `after`, unless that is past the year 9999.
    pub(crate) fn next_after(&self, after: Micros) -> Option<Micros> {
        let next = match &self.rule {
            Rule::Interval(interval) => after.checked_add(*interval)?,
            Rule::Calendar(calendar) => calendar.next_after(after)?,
        };
        time::to_timestamp(next).ok().map(|_| next)
    }
}
