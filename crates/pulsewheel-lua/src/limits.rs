//! How much scripts may use.

use std::ops::RangeInclusive;
use std::time::Duration;

use pulsewheel::Rate;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::error::Error;

const HOUR: Duration = Duration::from_secs(3_600);
const LEAST_MEMORY: usize = 256 << 10;

/// How much scripts may use. Start from [`for_rate`](Self::for_rate): the default bounds each call,
/// but not a tick. In a configuration file, each key is named like its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Limits {
    pub(crate) instructions: u64,
    pub(crate) tick_instructions: u64,
    #[serde(deserialize_with = "duration")]
    pub(crate) time: Duration,
    pub(crate) memory: usize,
    pub(crate) timers: usize,
    pub(crate) source_size: usize,
    pub(crate) saved_size: usize,
    #[serde(deserialize_with = "duration")]
    pub(crate) tick_time: Option<Duration>,
    #[serde(deserialize_with = "duration")]
    pub(crate) total_tick_time: Option<Duration>,
    pub(crate) allocation: Option<usize>,
    pub(crate) total_memory: Option<usize>,
    pub(crate) strikes: Option<u32>,
    #[serde(skip)]
    rate: Option<Rate>,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            instructions: 1_000_000,
            tick_instructions: 5_000_000,
            time: Duration::from_secs(1),
            memory: 256 << 20,
            timers: 200_000,
            source_size: 1 << 20,
            saved_size: 1 << 20,
            tick_time: None,
            total_tick_time: None,
            allocation: None,
            total_memory: None,
            strikes: None,
            rate: None,
        }
    }
}

impl Limits {
    /// What we recommend for a game with this rate, so that no script can stop it: the defaults,
    /// with [`tick_time`](Self::tick_time), [`total_tick_time`](Self::total_tick_time),
    /// [`allocation`](Self::allocation), [`total_memory`](Self::total_memory) and
    /// [`strikes`](Self::strikes).
    pub fn for_rate(rate: Rate) -> Limits {
        Limits::default().recommended_for(rate)
    }

    /// [`for_rate`](Self::for_rate), for limits that were read from a file. Those that are set stay
    /// as they are. A file has no key for it, since it must be the rate of whatever runs the ticks.
    pub fn recommended_for(mut self, rate: Rate) -> Limits {
        self.rate = Some(rate);
        self
    }

    /// Instructions for one call, until it sleeps or ends: at least 1,000, by default 1,000,000.
    pub fn instructions(mut self, instructions: u64) -> Limits {
        self.instructions = instructions;
        self
    }

    /// Instructions for one script's triggers in one tick, after which its others in that tick are
    /// refused: at least 1,000, by default 5,000,000. A thousand mobs may share one bad script.
    pub fn tick_instructions(mut self, instructions: u64) -> Limits {
        self.tick_instructions = instructions;
        self
    }

    /// Time for one call, which stops one whose instructions are few but slow: from 1 ms to an hour,
    /// by default 1 s.
    pub fn time(mut self, time: Duration) -> Limits {
        self.time = time;
        self
    }

    /// Bytes for one script, its sleepers included: at least 256 KiB, by default 256 MiB.
    pub fn memory(mut self, bytes: usize) -> Limits {
        self.memory = bytes;
        self
    }

    /// Pending timers for one script, its sleepers included: up to 900,000, by default 200,000.
    pub fn timers(mut self, timers: usize) -> Limits {
        self.timers = timers;
        self
    }

    /// Bytes in a source file: by default 1 MiB.
    pub fn source_size(mut self, bytes: usize) -> Limits {
        self.source_size = bytes;
        self
    }

    /// Bytes in an encoded `saved` table: at least 64, by default 1 MiB.
    pub fn saved_size(mut self, bytes: usize) -> Limits {
        self.saved_size = bytes;
        self
    }

    /// Time for one script in one tick, and so also for one call. Once it is spent, the script's
    /// triggers are refused and its timers wait for a later tick. Up to an hour; zero, the default,
    /// turns it off. For a rate it is a quarter of the period, and at least 2 ms.
    pub fn tick_time(mut self, time: Duration) -> Limits {
        self.tick_time = Some(time);
        self
    }

    /// [`tick_time`](Self::tick_time), for all scripts together. Scripts that use little have a
    /// quarter more. For a rate it is half of the period, and at least 4 ms.
    pub fn total_tick_time(mut self, time: Duration) -> Limits {
        self.total_tick_time = Some(time);
        self
    }

    /// Bytes that a script may allocate within any 100 instructions. No limit can
    /// interrupt the copying of one string, so this keeps strings small. It also bounds one table,
    /// at 24 bytes a key. At least 256 KiB; zero, the default, turns it off. For a rate it is
    /// 32 MiB divided by the rate, from 4 to 8 MiB.
    pub fn allocation(mut self, bytes: usize) -> Limits {
        self.allocation = Some(bytes);
        self
    }

    /// Bytes for all scripts together. At least 256 KiB; zero, the default, turns it off. For a rate
    /// it is 1 GiB.
    pub fn total_memory(mut self, bytes: usize) -> Limits {
        self.total_memory = Some(bytes);
        self
    }

    /// How many times a script may hit a limit before it is [suspended](Error::Suspended). Each
    /// hundred ticks with no hit take one off. Zero, the default, turns it off. For a rate it is 10.
    pub fn strikes(mut self, strikes: u32) -> Limits {
        self.strikes = Some(strikes);
        self
    }

    /// With the rate's limits filled in, and `None` for those that are off.
    pub(crate) fn in_effect(self) -> Result<Limits, Error> {
        let part_of_period = |parts: u32| {
            let period = self.rate?.period().max(Duration::from_millis(8));
            Some(period / parts)
        };
        let stroke = |rate: Rate| ((32 << 20) / rate.per_second() as usize).clamp(4 << 20, 8 << 20);
        let limits = Limits {
            tick_time: unless_zero(self.tick_time.or(part_of_period(4))),
            total_tick_time: unless_zero(self.total_tick_time.or(part_of_period(2))),
            allocation: unless_zero(self.allocation.or(self.rate.map(stroke))),
            total_memory: unless_zero(self.total_memory.or(self.rate.and(Some(1 << 30)))),
            strikes: unless_zero(self.strikes.or(self.rate.and(Some(10)))),
            ..self
        };
        limits.check().map(|()| limits)
    }

    fn check(&self) -> Result<(), Error> {
        within("instructions", self.instructions, 1_000..=u64::MAX)?;
        within(
            "tick_instructions",
            self.tick_instructions,
            1_000..=u64::MAX,
        )?;
        for (limit, time) in [
            ("time", Some(self.time)),
            ("tick_time", self.tick_time),
            ("total_tick_time", self.total_tick_time),
        ] {
            if let Some(time) = time.filter(|it| !(Duration::from_millis(1)..=HOUR).contains(it)) {
                return Err(Error::Invalid(format!(
                    "the limit `{limit}` must be from 1 ms to an hour, not {time:?}"
                )));
            }
        }
        for (limit, bytes) in [
            ("memory", Some(self.memory)),
            ("allocation", self.allocation),
            ("total_memory", self.total_memory),
        ] {
            let bytes = bytes.unwrap_or(LEAST_MEMORY);
            within(limit, bytes as u64, LEAST_MEMORY as u64..=u64::MAX)?;
        }
        // Each timer holds one of the million references that mlua has for a state.
        within("timers", self.timers as u64, 0..=900_000)?;
        within("source_size", self.source_size as u64, 1..=u64::MAX)?;
        within("saved_size", self.saved_size as u64, 64..=u64::MAX)
    }
}

fn unless_zero<T: Default + PartialEq>(limit: Option<T>) -> Option<T> {
    limit.filter(|limit| *limit != T::default())
}

fn duration<'de, D: Deserializer<'de>, T: From<Duration>>(deserializer: D) -> Result<T, D::Error> {
    let typed = String::deserialize(deserializer)?;
    let parsed = humantime::parse_duration(&typed.trim().to_lowercase());
    parsed.map(T::from).map_err(|cause| {
        D::Error::custom(format!(
            "expected a duration such as \"25ms\", not {typed:?}: {cause}"
        ))
    })
}

fn within(limit: &str, value: u64, range: RangeInclusive<u64>) -> Result<(), Error> {
    let allowed = match range.into_inner() {
        (least, most) if (least..=most).contains(&value) => return Ok(()),
        (least, u64::MAX) => format!("at least {least}"),
        (least, most) => format!("from {least} to {most}"),
    };
    Err(Error::Invalid(format!(
        "the limit `{limit}` must be {allowed}, not {value}"
    )))
}
