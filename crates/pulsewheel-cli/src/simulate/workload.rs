//! The workload file: what it holds, and the limits that keep a run's time and memory finite.

use std::time::Duration;

use anyhow::Result;
use pulsewheel::{Event, Rate};
use pulsewheel_toml::TomlFile;

use super::budget::Budget;
use crate::toml_table::{self, Field, Table};
use crate::{duration, text};

pub(super) const MAX_PULSES: u64 = 10_000_000;
const MAX_LOADS: usize = 1_000;
const MAX_TIMERS: u64 = 10_000_000;
const MAX_EVENTS: u64 = 1_000_000_000;
const MAX_DELAY: u64 = 1_000_000_000;
const MAX_KIND_CHARS: usize = 100;
/// With `MAX_EVENTS`, this keeps a run's total time within 64 bits of nanoseconds.
const MAX_COST: Duration = Duration::from_secs(10);

const LOAD_KEYS: [&str; 8] = [
    "kind", "count", "every", "jitter", "first", "cost", "urgent", "repeat",
];

#[derive(Debug)]
pub(super) struct Workload {
    pub(super) name: String,
    pub(super) rate: Rate,
    pub(super) pulses: u64,
    pub(super) seed: u64,
    pub(super) budget: Budget,
    /// Each name once, in the file's order.
    pub(super) kinds: Vec<String>,
    pub(super) loads: Vec<Load>,
}

/// A number of timers that are all alike.
#[derive(Debug)]
pub(super) struct Load {
    /// An index into [`Workload::kinds`].
    pub(super) kind: usize,
    name: String,
    pub(super) count: u64,
    /// `None` for timers that fire once.
    pub(super) every: Option<u64>,
    /// Whether the interval counts from when a run happened, and not from when it was due.
    pub(super) delay: bool,
    pub(super) jitter: u64,
    /// Their first runs are dealt evenly over `width` pulses, from this one.
    pub(super) first: u64,
    pub(super) width: u64,
    pub(super) spread: bool,
    pub(super) cost: Duration,
    pub(super) urgent: bool,
}

impl Workload {
    /// Reads `file`. `pulses` overrides its length, which the limit on events depends on.
    pub(super) fn read(file: &TomlFile, pulses: Option<u64>) -> Result<Self> {
        toml_table::parse(file, &["pulse", "budget", "load"], |root| {
            let pulse = root
                .get("pulse")
                .ok_or_else(|| root.error("[pulse] is missing"))?;
            let pulse = pulse.table(&["rate", "pulses", "seed"])?;
            let mut workload = Self {
                name: file.name().to_owned(),
                rate: Rate::new(pulse.require("rate")?.whole(1..=1000)?)?,
                pulses: pulses.unwrap_or(pulse.require("pulses")?.whole(1..=MAX_PULSES)?),
                seed: pulse
                    .get("seed")
                    .map_or(Ok(0), |seed| seed.whole(0..=u64::MAX))?,
                budget: root
                    .get("budget")
                    .map_or(Ok(Budget::default()), Budget::read)?,
                kinds: Vec::new(),
                loads: Vec::new(),
            };
            let loads = root
                .get("load")
                .map_or(Ok(Vec::new()), |load| load.tables(&LOAD_KEYS))?;
            if loads.is_empty() {
                return Err(root.error("there is no [[load]] to play"));
            }
            for table in &loads {
                let kind = workload.kind_index(table.require("kind")?)?;
                workload
                    .loads
                    .push(Load::read(table, kind, &workload.kinds[kind])?);
                workload.check_size(table)?;
            }
            Ok(workload)
        })
    }

    pub(super) fn timers(&self) -> u64 {
        self.loads.iter().map(|load| load.count).sum()
    }

    /// The loads whose first deadline comes before the run ends.
    pub(super) fn started_loads(&self) -> impl Iterator<Item = &Load> {
        self.loads.iter().filter(|load| load.first < self.pulses)
    }

    /// How long `pulses` last in the game.
    pub(super) fn game_time(&self, pulses: u64) -> Duration {
        Duration::from_secs(pulses) / self.rate.per_second()
    }

    fn kind_index(&mut self, field: Field<'_>) -> Result<usize> {
        let name = field
            .as_text()
            .filter(|name| !name.trim().is_empty() && name.chars().count() <= MAX_KIND_CHARS)
            .ok_or_else(|| {
                field.expected(&format!(
                    "a name of 1 to {MAX_KIND_CHARS} characters, in quotes"
                ))
            })?;
        Ok(self
            .kinds
            .iter()
            .position(|kind| kind == name)
            .unwrap_or_else(|| {
                self.kinds.push(name.to_owned());
                self.kinds.len() - 1
            }))
    }

    /// Blames `latest`, the load just added, if the totals are now past a limit.
    fn check_size(&self, latest: &Table<'_>) -> Result<()> {
        let events = self
            .loads
            .iter()
            .map(|load| load.most_events(self.pulses))
            .sum();
        for (total, limit, what) in [
            (self.loads.len() as u64, MAX_LOADS as u64, "loads"),
            (self.timers(), MAX_TIMERS, "timers"),
            (events, MAX_EVENTS, "events to play"),
        ] {
            if total > limit {
                let [total, limit] = [total, limit].map(text::number);
                let cause = format!("this load makes {total} {what}, and the limit is {limit}");
                return Err(latest.error(&cause));
            }
        }
        Ok(())
    }
}

impl Event for &Load {
    fn kind(&self) -> &str {
        &self.name
    }
}

impl Load {
    fn read(table: &Table<'_>, kind: usize, name: &str) -> Result<Self> {
        let mut load = Self {
            kind,
            name: name.into(),
            count: table.require("count")?.whole(1..=MAX_TIMERS)?,
            every: table
                .get("every")
                .map(|every| every.whole(1..=MAX_DELAY))
                .transpose()?,
            delay: false,
            jitter: 0,
            first: 0,
            width: 1,
            spread: false,
            cost: table.get("cost").map_or(Ok(Duration::ZERO), read_cost)?,
            urgent: table.get("urgent").map_or(Ok(false), Field::flag)?,
        };
        if let Some(jitter) = table.get("jitter") {
            load.jitter = jitter.whole(0..=MAX_DELAY)?;
            match load.every {
                None if load.jitter > 0 => return Err(jitter.error("jitter needs `every`")),
                Some(every) if load.jitter >= every => {
                    return Err(jitter.expected(&format!("less than `every` ({every})")));
                }
                _ => {}
            }
        }
        if let Some(repeat) = table.get("repeat") {
            load.read_repeat(repeat)?;
        }
        if let Some(first) = table.get("first") {
            load.read_first(first)?;
        }
        Ok(load)
    }

    fn read_repeat(&mut self, repeat: Field<'_>) -> Result<()> {
        self.delay = repeat.is_word("delay");
        if !self.delay && !repeat.is_word("rate") {
            return Err(repeat.expected("\"rate\" or \"delay\""));
        }
        match self.every {
            Some(_) => Ok(()),
            None => Err(repeat.error("a repeat needs `every`")),
        }
    }

    fn read_first(&mut self, first: Field<'_>) -> Result<()> {
        if let Some(ends) = first.as_list() {
            let [from, to] = ends[..] else {
                return Err(first.expected("a first and a last pulse, such as [100, 139]"));
            };
            self.first = from.whole(0..=MAX_DELAY)?;
            self.width = to.whole(self.first..=MAX_DELAY)? - self.first + 1;
        } else if first.is_word("spread") {
            let cause = "\"spread\" needs `every`, the interval to spread over; \
                for timers that fire once, give a range such as [100, 139]";
            let every = self.every.ok_or_else(|| first.error(cause))?;
            // The scheduler spreads only repeats that keep their beat.
            (self.spread, self.width) = (true, if self.delay { every } else { 1 });
        } else if first.as_text().is_some() {
            return Err(first.expected("\"spread\" or a number of pulses without quotes"));
        } else {
            self.first = first.whole(0..=MAX_DELAY)?;
        }
        Ok(())
    }

    /// The first deadline of one of its timers: the middle of that one's share of the width.
    pub(super) fn first_of(&self, index: u64) -> u64 {
        self.first + (2 * index + 1) * self.width / (2 * self.count)
    }

    /// The events that fall due in a run of `pulses`, rounded up.
    fn most_events(&self, pulses: u64) -> u64 {
        let span = pulses.saturating_sub(self.first);
        self.count * self.every.map_or(span.min(1), |every| span.div_ceil(every))
    }
}

fn read_cost(field: Field<'_>) -> Result<Duration> {
    match field.duration()? {
        cost if cost <= MAX_COST => Ok(cost),
        _ => Err(field.expected(&format!("at most {}", duration::show(MAX_COST)))),
    }
}
