//! When a repeating deadline comes again, and what it does about times that it missed.

use std::fmt;
use std::time::Duration;

use jiff::civil::{Time, Weekday};
use jiff::tz::TimeZone;

use crate::Error;
use crate::error::within;
use crate::time::{self, Micros};

/// The longest interval: a hundred years.
const LONGEST: Duration = Duration::from_hours(24 * 36_525);

/// Under [`Downtime::Skip`], a time that is no later than this has not been missed.
const GRACE: Micros = 60_000_000;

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
    Local {
        weekday: Option<Weekday>,
        time: Time,
        zone: TimeZone,
    },
}

/// What a repeat does about the times that passed while nothing was claiming it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Downtime {
    /// Nothing. It still runs for the latest, if that was within the last minute.
    Skip,
    /// It runs once, and [`Delivery::runs`](crate::Delivery::runs) says for how many.
    #[default]
    Once,
    /// It runs for each of them, in order.
    Each,
}

/// What to do with a repeat that is due.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum CatchUp {
    Run { due: Micros, runs: u64 },
    SkipTo(Option<Micros>),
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
        Repeat::local(None, time, zone)
    }

    /// [`daily`](Self::daily), on one day of the week.
    pub fn weekly(weekday: Weekday, time: Time, zone: &str) -> Result<Repeat, Error> {
        Repeat::local(Some(weekday), time, zone)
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

    fn new(rule: Rule) -> Repeat {
        Repeat {
            rule,
            downtime: Downtime::default(),
            outlives_dead_runs: false,
        }
    }

    fn local(weekday: Option<Weekday>, time: Time, name: &str) -> Result<Repeat, Error> {
        let zone = TimeZone::get(name)
            .ok()
            .filter(|zone| zone.iana_name().is_some());
        let zone = zone.ok_or_else(|| {
            Error::Invalid(format!(
                "there is no time zone named {name:?}; try one like \"Europe/Berlin\""
            ))
        })?;
        Ok(Repeat::new(Rule::Local {
            weekday,
            time,
            zone,
        }))
    }

    /// Its first time after `after`, unless that is past the year 9999.
    pub(crate) fn next_after(&self, after: Micros) -> Option<Micros> {
        let next = match &self.rule {
            Rule::Interval(interval) => after.checked_add(*interval)?,
            Rule::Local {
                weekday,
                time,
                zone,
            } => {
                // From yesterday, whose time a change of the clocks may have pushed into today.
                let yesterday = zone
                    .to_datetime(time::to_timestamp(after).ok()?)
                    .date()
                    .yesterday()
                    .ok()?;
                std::iter::successors(Some(yesterday), |date| date.tomorrow().ok())
                    .filter(|date| weekday.is_none_or(|weekday| date.weekday() == weekday))
                    .filter_map(|date| zone.to_timestamp(date.to_datetime(*time)).ok())
                    .map(time::from_timestamp)
                    .find(|&next| next > after)?
            }
        };
        time::to_timestamp(next).ok().map(|_| next)
    }

    pub(crate) fn catch_up(&self, due: Micros, now: Micros) -> CatchUp {
        if self.downtime == Downtime::Each {
            return CatchUp::Run { due, runs: 1 };
        }
        let (latest, runs) = self.times_until(due, now);
        match self.downtime {
            Downtime::Skip if now - latest > GRACE => CatchUp::SkipTo(self.next_after(latest)),
            Downtime::Skip => CatchUp::Run {
                due: latest,
                runs: 1,
            },
            _ => CatchUp::Run { due: latest, runs },
        }
    }

    /// The last of its times from `due` to `now`, and how many those are.
    fn times_until(&self, due: Micros, now: Micros) -> (Micros, u64) {
        if let Rule::Interval(interval) = self.rule {
            let later = (now - due).max(0) / interval;
            return (due + later * interval, later.unsigned_abs() + 1);
        }
        let times = std::iter::successors(Some(due), |&time| {
            self.next_after(time).filter(|&next| next <= now)
        });
        times.zip(1..).last().unwrap_or((due, 1))
    }

    /// Reads what `Display` wrote.
    pub(crate) fn parse(stored: &str) -> Result<Repeat, Error> {
        let unreadable = || Error::Invalid(format!("the stored repeat {stored:?} cannot be read"));
        let shortened = stored.strip_suffix(OUTLIVES);
        let (rule, downtime) = shortened
            .unwrap_or(stored)
            .split_once("; after downtime: ")
            .ok_or_else(unreadable)?;
        let repeat = match rule.split(' ').collect::<Vec<_>>()[..] {
            ["every", interval] => {
                let interval: jiff::SignedDuration = interval.parse().map_err(|_| unreadable())?;
                Repeat::every(interval.try_into().map_err(|_| unreadable())?)?
            }
            ["every", day, "at", time, "in", zone] => {
                let weekday = named(&DAYS, day).ok_or_else(unreadable)?;
                Repeat::local(weekday, time.parse().map_err(|_| unreadable())?, zone)?
            }
            _ => return Err(unreadable()),
        };
        Ok(Repeat {
            downtime: named(&POLICIES, downtime).ok_or_else(unreadable)?,
            outlives_dead_runs: shortened.is_some(),
            ..repeat
        })
    }
}

const OUTLIVES: &str = "; outlives dead runs";

const DAYS: [(Option<Weekday>, &str); 8] = [
    (None, "day"),
    (Some(Weekday::Monday), "Monday"),
    (Some(Weekday::Tuesday), "Tuesday"),
    (Some(Weekday::Wednesday), "Wednesday"),
    (Some(Weekday::Thursday), "Thursday"),
    (Some(Weekday::Friday), "Friday"),
    (Some(Weekday::Saturday), "Saturday"),
    (Some(Weekday::Sunday), "Sunday"),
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

/// This text is also what is stored, so it must not change.
impl fmt::Display for Repeat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rule {
            Rule::Interval(interval) => {
                write!(f, "every {}", jiff::SignedDuration::from_micros(*interval))?
            }
            Rule::Local {
                weekday,
                time,
                zone,
            } => {
                write!(
                    f,
                    "every {} at {time} in {}",
                    name_of(&DAYS, *weekday)?,
                    zone.iana_name().ok_or(fmt::Error)?
                )?;
            }
        }
        write!(
            f,
            "; after downtime: {}",
            name_of(&POLICIES, self.downtime)?
        )?;
        f.write_str(if self.outlives_dead_runs {
            OUTLIVES
        } else {
            ""
        })
    }
}
