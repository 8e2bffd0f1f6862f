//! `add`, `cancel` and `retry`. Each confirms its change only once that is durable.

use std::time::Duration;

use anyhow::{Result, bail};
use pulsewheel_durable::jiff::{Timestamp, civil};
use pulsewheel_durable::{Deadline, IfExists, Put, Queue, Store};

use super::show;
use crate::{duration, output, password, text};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("when").required(true))]
pub(super) struct Add {
    /// The deadline's key; put -- before one that begins with -
    key: String,
    /// Due after this long, such as 90s, 3d or "1h 30m"
    #[arg(long = "in", group = "when", value_name = "DURATION", value_parser = duration::parse_long)]
    delay: Option<Duration>,
    /// Due at this time, such as 2031-05-17T20:00:00+02:00
    #[arg(long, group = "when", value_name = "RFC3339", value_parser = parse_time)]
    at: Option<Timestamp>,
    /// What is delivered with it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    payload: Option<String>,
    /// If the key is in use, leave that deadline as it is
    #[arg(long)]
    keep: bool,
    /// Replace even a repeat, which then runs once more and ends
    #[arg(long, conflicts_with = "keep")]
    replace: bool,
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

pub(super) fn add(store: &mut Store, queue: &Queue, args: &Add) -> Result<()> {
    let deadline = match (args.at, args.delay) {
        (Some(time), _) => Deadline::at(&args.key, time),
        (None, Some(delay)) => Deadline::after(&args.key, delay),
        (None, None) => unreachable!("the group `when` is required"),
    };
    let deadline = deadline.payload(args.payload.as_deref().unwrap_or_default());
    if queue.put(store, &deadline, IfExists::Keep)? == Put::Added {
        return confirm("added", &args.key);
    }
    if args.keep {
        return confirm("kept the existing", &args.key);
    }
    let (key, old) = (quoted(&args.key), queue.get(store, &args.key)?);
    if let (false, Some(repeat)) = (
        args.replace,
        old.as_ref().and_then(|old| old.repeat.as_ref()),
    ) {
        bail!(
            "{key} repeats ({}), and this would end that; give --replace if you mean to",
            text::printable(repeat)
        );
    }
    match (queue.put(store, &deadline, IfExists::Replace)?, old) {
        (Put::Replaced, Some(old)) => {
            output::print(&format!("replaced {key}, which was due at {}\n", old.due))
        }
        _ => confirm("added", &args.key),
    }
}

pub(super) fn cancel(store: &mut Store, queue: &Queue, key: &str) -> Result<()> {
    if !queue.cancel(store, key)? {
        return missing(key);
    }
    confirm("cancelled", key)
}

pub(super) fn retry(store: &mut Store, queue: &Queue, key: &str) -> Result<()> {
    if queue.retry(store, key)? {
        return confirm("retried", key);
    }
    match queue.get(store, key)? {
        Some(entry) => bail!(
            "{} is {}; only a dead deadline can be retried",
            quoted(key),
            show::state(entry.state)
        ),
        None => missing(key),
    }
}

pub(super) fn retry_all(store: &mut Store, queue: &Queue) -> Result<()> {
    output::print(&format!("retried {}\n", queue.retry_all(store)?))
}

fn confirm(done: &str, key: &str) -> Result<()> {
    output::print(&format!("{done} {}\n", quoted(key)))
}

fn missing(key: &str) -> Result<()> {
    bail!("there is no deadline {} in this queue", quoted(key))
}

/// A store's URL is easily typed where the key belongs.
fn quoted(key: &str) -> String {
    show::quoted(password::hide(key).as_bytes())
}
