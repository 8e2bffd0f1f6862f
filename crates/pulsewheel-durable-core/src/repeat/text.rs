//! A repeat in words. This text is also what is stored, so it must not change.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::{Time, Weekday};

use super::calendar::{Calendar, Pattern};
use super::{Downtime, Repeat, Rule};
use crate::Error;

const AFTER_DOWNTIME: &str = "; after downtime: ";
const OUTLIVES: &str = "; outlives dead runs";

const DAYS: [(Weekday, &str); 7] = [
    (Weekday::Monday, "Monday"),
    (Weekday::Tuesday, "Tuesday"),
    (Weekday::Wednesday, "Wednesday"),
    (Weekday::Thursday, "Thursday"),
    (Weekday::Friday, "Friday"),
    (Weekday::Saturday, "Saturday"),
    (Weekday::Sunday, "Sunday"),
];
const POLICIES: [(Downtime, &str); 3] = [
    (Downtime::Skip, "skip"),
    (Downtime::Once, "once"),
    (Downtime::Each, "each"),
];

fn named<T: Copy>(names: &[(T, &str)], wanted: &str) -> Option<T> {
    names
        .iter()
        .find(|(_, name)| *name == wanted)
        .map(|&(value, _)| value)
}

fn name_of<T: PartialEq>(
    names: &[(T, &'static str)],
    wanted: T,
) -> Result<&'static str, fmt::Error> {
    names
        .iter()
        .find(|(value, _)| *value == wanted)
        .map(|&(_, name)| name)
        .ok_or(fmt::Error)
}

impl Repeat {
    /// Reads what `Display` wrote.
    pub(crate) fn parse(stored: &str) -> Result<Repeat, Error> {
        let unreadable = || Error::Invalid(format!("the stored repeat {stored:?} cannot be read"));
        let read_time = |time: &str| time.parse::<Time>().map_err(|_| unreadable());
        let shortened = stored.strip_suffix(OUTLIVES);
        let (rule, downtime) = shortened
            .unwrap_or(stored)
            .split_once(AFTER_DOWNTIME)
            .ok_or_else(unreadable)?;
        let repeat = match rule.split(' ').collect::<Vec<_>>()[..] {
            ["every", interval] => {
                let interval: SignedDuration = interval.parse().map_err(|_| unreadable())?;
                Repeat::every(interval.try_into().map_err(|_| unreadable())?)?
            }
            ["every", "day", "at", time, "in", zone] => Repeat::daily(read_time(time)?, zone)?,
            ["every", weekday, "at", time, "in", zone] => {
                let weekday = named(&DAYS, weekday).ok_or_else(unreadable)?;
                Repeat::weekly(weekday, read_time(time)?, zone)?
            }
            ["every", "month", "on", "day", day, "at", time, "in", zone] => {
                let day = day.parse().map_err(|_| unreadable())?;
                Repeat::monthly(day, read_time(time)?, zone)?
            }
            ["cron", ref fields @ .., "in", zone] => Repeat::cron(&fields.join(" "), zone)?,
            _ => return Err(unreadable()),
        };
        Ok(Repeat {
            downtime: named(&POLICIES, downtime).ok_or_else(unreadable)?,
            outlives_dead_runs: shortened.is_some(),
            ..repeat
        })
    }
}

/// The words that [`Entry::repeat`](crate::Entry::repeat) has for it.
impl fmt::Display for Repeat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rule {
            Rule::Interval(interval) => {
                write!(f, "every {}", SignedDuration::from_micros(*interval))?
            }
            Rule::Calendar(Calendar { pattern, zone }) => {
                write!(f, "{pattern} in {}", zone.iana_name().ok_or(fmt::Error)?)?;
            }
        }
        write!(f, "{AFTER_DOWNTIME}{}", name_of(&POLICIES, self.downtime)?)?;
        if self.outlives_dead_runs {
            f.write_str(OUTLIVES)?;
        }
        Ok(())
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Pattern::Daily(time) => write!(f, "every day at {time}"),
            Pattern::Weekly(weekday, time) => {
                write!(f, "every {} at {time}", name_of(&DAYS, *weekday)?)
            }
            Pattern::Monthly(day, time) => write!(f, "every month on day {day} at {time}"),
            Pattern::Cron(cron) => write!(f, "cron {}", cron.expression),
        }
    }
}
