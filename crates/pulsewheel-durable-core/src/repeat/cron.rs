//! Reading a cron expression, and saying which field of a wrong one is at fault.

use std::fmt::Display;
use std::iter;

use croner::parser::CronParser;
use croner::{CronError, CronPattern};
use jiff::civil::{Date, date};

use super::times_of_day::{Set, TimesOfDay};
use crate::Error;
use crate::error::within;

/// In bytes. There is room to list every value of every field.
const LONGEST: usize = 1_000;

/// Each field's name, and what it takes.
const FIELDS: [(&str, &str); 6] = [
    ("second", "0 to 59"),
    ("minute", "0 to 59"),
    ("hour", "0 to 23"),
    ("day of the month", "1 to 31, or L for the last"),
    ("month", "1 to 12, or JAN to DEC"),
    (
        "day of the week",
        "0 to 7, SUN to SAT, or one like FRI#3 or FRI#L",
    ),
];
const DAY: usize = 3;
const WEEKDAY: usize = 5;

/// How many values the second, the minute and the hour have.
const CLOCK_SIZES: [u32; 3] = [60, 60, 24];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Cron {
    /// In one letter case, with single spaces.
    pub(super) expression: String,
    pub(super) times: TimesOfDay,
    pattern: CronPattern,
}

impl Cron {
    pub(super) fn parse(typed: &str) -> Result<Cron, Error> {
        within(
            "a cron expression's length in bytes",
            typed.len(),
            1..=LONGEST,
        )?;
        let upper_case = typed.to_uppercase();
        let words = Vec::from_iter(upper_case.split_whitespace());
        let (expression, pattern) = match words[..] {
            // A space in a list would shift the later fields, and one of those would be blamed.
            _ if let Some(word) = words.iter().find(|word| word.trim_matches(',') != **word) => (
                String::new(),
                Err(format!(
                    "one field, {word:?}, has a loose comma; write a list without spaces, as in MON,WED"
                )),
            ),
            [name] if name.starts_with('@') => (name.to_lowercase(), read_nickname(name)),
            [minute, hour, day, month, weekday] => (
                words.join(" "),
                read(["0", minute, hour, day, month, weekday]),
            ),
            [second, minute, hour, day, month, weekday] => (
                words.join(" "),
                read([second, minute, hour, day, month, weekday]),
            ),
            _ => (
                String::new(),
                Err(format!(
                    "it needs 5 fields (minute, hour, day of the month, month, day of the week), or 6 with the second first, but has {}",
                    words.len()
                )),
            ),
        };
        let pattern = pattern.map_err(|why| {
            Error::Invalid(format!("the cron expression {typed:?} is wrong: {why}"))
        })?;
        let times = TimesOfDay {
            hours: Set::matching(|hour| pattern.hour_match(hour) == Ok(true)),
            minutes: Set::matching(|minute| pattern.minute_match(minute) == Ok(true)),
            seconds: Set::matching(|second| pattern.second_match(second) == Ok(true)),
        };
        Ok(Cron {
            expression,
            times,
            pattern,
        })
    }

    pub(super) fn has_day(&self, date: Date) -> bool {
        has_day(&self.pattern, date)
    }
}

fn read_nickname(name: &str) -> Result<CronPattern, String> {
    let cron = CronParser::new().parse(name);
    cron.map(|cron| cron.pattern).map_err(|_| {
        "the names are @hourly, @daily, @midnight, @weekly, @monthly, @yearly and @annually".into()
    })
}

fn read(fields: [&str; 6]) -> Result<CronPattern, String> {
    let pattern = parse_fields(fields).map_err(|error| blame(fields, &error))?;
    check_steps(fields)?;
    if ever_runs(&pattern) {
        return Ok(pattern);
    }
    let mut on_any_weekday = fields;
    on_any_weekday[WEEKDAY] = "*";
    Err(
        if parse_fields(on_any_weekday).is_ok_and(|pattern| ever_runs(&pattern)) {
            fault(fields, WEEKDAY, "never falls on the days that it names")
        } else {
            fault(fields, DAY, "never comes in the months that it names")
        },
    )
}

fn parse_fields(fields: [&str; 6]) -> Result<CronPattern, CronError> {
    // Vixie cron looks only at the first character, so `*/2` narrows the other field too.
    let needs_both = [DAY, WEEKDAY]
        .iter()
        .any(|&index| fields[index].starts_with(['*', '?']));
    // `5/15` is how many other schedulers write `5-59/15`.
    let parser = CronParser::builder()
        .dom_and_dow(needs_both)
        .sloppy_ranges(true)
        .build();
    Ok(parser.parse(&fields.join(" "))?.pattern)
}

/// The parser does not say where it failed, so this gives it one field at a time.
fn blame(fields: [&str; 6], error: &CronError) -> String {
    let faulty = FIELDS.iter().enumerate().find_map(|(index, (_, takes))| {
        let mut alone = ["*"; 6];
        alone[index] = fields[index];
        let detail = match parse_fields(alone).err()? {
            CronError::ComponentError(detail) => format!(" ({})", detail.trim_end_matches('.')),
            _ => String::new(),
        };
        Some(fault(
            fields,
            index,
            format!("cannot be read{detail}; it takes {takes}, and a range runs upwards"),
        ))
    });
    faulty.unwrap_or_else(|| error.to_string())
}

/// Whoever writes `*/90` wants every 90 minutes, and cron would give them every 60.
fn check_steps(fields: [&str; 6]) -> Result<(), String> {
    for (index, size) in CLOCK_SIZES.into_iter().enumerate() {
        let mut steps = fields[index]
            .split(',')
            .filter_map(|part| part.split_once('/'));
        if steps.any(|(_, step)| step.parse().is_ok_and(|step: u32| step > size)) {
            let why = format!(
                "has a step of over {size}, which cron cannot keep; repeat at an interval instead"
            );
            return Err(fault(fields, index, why));
        }
    }
    Ok(())
}

fn fault(fields: [&str; 6], index: usize, why: impl Display) -> String {
    format!("its {} field, {:?}, {why}", FIELDS[index].0, fields[index])
}

/// These 28 years hold every calendar that a year can have.
fn ever_runs(pattern: &CronPattern) -> bool {
    iter::successors(Some(date(2000, 1, 1)), |date| date.tomorrow().ok())
        .take_while(|date| date.year() < 2028)
        .any(|date| has_day(pattern, date))
}

fn has_day(pattern: &CronPattern, date: Date) -> bool {
    let unsigned = |number: i8| u32::from(number.unsigned_abs());
    let (month, day) = (unsigned(date.month()), unsigned(date.day()));
    pattern.month_match(month) == Ok(true) && {
        let weekday = unsigned(date.weekday().to_sunday_zero_offset());
        let weekday = croner::Weekday::from_days_from_sunday(weekday);
        pattern.day_match(date.year().into(), month, day, weekday) == Ok(true)
    }
}
