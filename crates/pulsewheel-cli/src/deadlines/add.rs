//! `add`: stores a one-shot or a repeat, and confirms once that is durable.

use std::iter;
use std::time::Duration;

use anyhow::{Result, bail};
use pulsewheel_durable::jiff::tz::{TimeZone, TimeZoneDatabase};
use pulsewheel_durable::jiff::{Timestamp, civil};
use pulsewheel_durable::{Deadline, Downtime, Entry, IfExists, Put, Queue, Repeat, State, Store};

use super::show;
use crate::{duration, output, text};

/// How many of a repeat's coming times are printed.
const TIMES_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("when").args(["delay", "at", "every", "cron"]).required(true).multiple(true),
    group = clap::ArgGroup::new("repeat").args(["every", "cron"]),
)]
pub(super) struct Args {
    /// The deadline's key; put -- before one that begins with -
    key: String,
    /// Due after this long, such as 90s, 3d or "1h 30m"
    #[arg(long = "in", value_name = "DURATION", value_parser = duration::parse_long)]
    delay: Option<Duration>,
    /// Due at this time, such as 2031-05-17T20:00:00+02:00
    #[arg(long, conflicts_with = "delay", value_name = "RFC3339", value_parser = parse_time)]
    at: Option<Timestamp>,
    /// Repeat at this interval; --in or --at may give the first time
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_long)]
    every: Option<Duration>,
    /// Repeat at the times of this cron expression, in quotes, such as "0 4 * * MON"
    #[arg(long, value_name = "EXPR", requires = "zone")]
    cron: Option<String>,
    /// The time zone of --cron, such as Europe/Berlin or UTC
    #[arg(long, requires = "cron", conflicts_with = "every")]
    zone: Option<String>,
    /// What a repeat does about times that it missed [default: once]
    #[arg(long, value_name = "POLICY", requires = "repeat", ignore_case = true)]
    downtime: Option<Policy>,
    /// What is delivered with it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    payload: Option<String>,
    /// If the key is in use, leave that deadline as it is
    #[arg(long)]
    keep: bool,
    /// Replace even a repeat
    #[arg(long, conflicts_with = "keep")]
    replace: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Policy {
    /// Drop them
    Skip,
    /// Run once for all of them
    Once,
    /// Run for each of them
    Each,
}

fn parse_time(typed: &str) -> Result<Timestamp, String> {
    let typed = typed.trim();
    typed.parse().map_err(|error| {
        let cause = match typed.parse::<civil::DateTime>() {
            Ok(_) => "it has no offset from UTC, so it is a different moment in each time zone"
                .to_owned(),
            Err(_) => format!("{error}"),
        };
        format!("{cause}; write a time such as 2031-05-17T20:00:00Z or 2031-05-17T20:00:00+02:00")
    })
}

impl Args {
    pub(super) fn repeat(&self) -> Result<Option<Repeat>> {
        let repeat = match (self.every, &self.cron, &self.zone) {
            (Some(interval), ..) => Repeat::every(interval)?,
            (_, Some(expression), Some(zone)) => Repeat::cron(expression, zone.trim())?,
            _ => return Ok(None),
        };
        let downtime = match self.downtime {
            Some(Policy::Skip) => Downtime::Skip,
            Some(Policy::Once) | None => Downtime::Once,
            Some(Policy::Each) => Downtime::Each,
        };
        Ok(Some(repeat.after_downtime(downtime).outlive_dead_runs()))
    }

    fn payload(&self) -> &str {
        self.payload.as_deref().unwrap_or_default()
    }

    fn deadline(&self, repeat: Option<&Repeat>) -> Deadline {
        let first = match (self.at, self.delay) {
            (Some(time), _) => Some(Deadline::at(&self.key, time)),
            (None, delay) => delay.map(|delay| Deadline::after(&self.key, delay)),
        };
        let deadline = match (first, repeat.cloned()) {
            (Some(first), Some(repeat)) => first.then(repeat),
            (Some(only), None) => only,
            (None, Some(repeat)) => Deadline::repeating(&self.key, repeat),
            (None, None) => unreachable!("the group `when` is required"),
        };
        deadline.payload(self.payload())
    }
}

pub(super) fn run(
    store: &mut Store,
    queue: &Queue,
    args: &Args,
    repeat: Option<&Repeat>,
) -> Result<()> {
    let (key, deadline) = (show::typed(&args.key), args.deadline(repeat));
    let (mut put, mut old) = (queue.put(store, &deadline, IfExists::Keep)?, None);
    if put == Put::Kept && !args.keep {
        old = queue.get(store, &args.key)?;
        put = queue.put(store, &deadline, if_exists(old.as_ref(), args, repeat)?)?;
    }
    output::print(&match (put, &old) {
        (Put::Kept, _) => format!("kept the existing {key}\n"),
        (Put::Replaced, Some(old)) => format!("replaced {key}, which was due at {}\n", old.due),
        _ => format!("added {key}\n"),
    })?;
    if let Some(repeat) = repeat
        && let Some(stored) = queue.get(store, &args.key)?
        && stored.repeat == Some(repeat.to_string())
    {
        print_times(repeat, stored.due, args.zone.as_deref().unwrap_or("UTC"))?;
    }
    if old.is_some_and(|old| matches!(old.state, State::Paused)) {
        output::tell(&format!(
            "warning: {key} is paused, and will not run until it is resumed"
        ));
    }
    Ok(())
}

fn if_exists(old: Option<&Entry>, args: &Args, repeat: Option<&Repeat>) -> Result<IfExists> {
    if args.replace {
        // A script that adds its repeats on every deployment must not drop their missed runs.
        let names_a_time = args.at.is_some() || args.delay.is_some();
        return Ok(if names_a_time {
            IfExists::Replace
        } else {
            IfExists::ReplaceIfChanged
        });
    }
    let Some(Entry {
        repeat: Some(old_repeat),
        payload,
        ..
    }) = old
    else {
        return Ok(IfExists::Replace);
    };
    let effect = match repeat.map(Repeat::to_string) {
        None => "end that".to_owned(),
        Some(new) if new != *old_repeat => format!("change that to ({new})"),
        Some(_) if payload != args.payload().as_bytes() => "change its payload".to_owned(),
        Some(_) => return Ok(IfExists::Keep),
    };
    bail!(
        "{} repeats ({}), and this would {effect}; give --replace if you mean to",
        show::typed(&args.key),
        text::printable(old_repeat)
    )
}

fn print_times(repeat: &Repeat, due: Timestamp, zone: &str) -> Result<()> {
    let name = zone.trim();
    let zone = TimeZone::get(name).or_else(|_| TimeZoneDatabase::bundled().get(name))?;
    let mut lines = format!("next times in {}:\n", zone.iana_name().unwrap_or(name));
    for time in iter::once(due)
        .chain(repeat.occurrences_after(due))
        .take(TIMES_SHOWN)
    {
        let local = time.to_zoned_datetime(zone.clone());
        lines += &format!("  {}\n", local.strftime("%a %Y-%m-%dT%H:%M:%S%.f%:z"));
    }
    output::print(&lines)
}
