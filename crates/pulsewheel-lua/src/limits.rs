//! How much one script may use.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::Error;

/// How much one script may use. In a configuration file, each key is named like its method.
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
        }
    }
}

impl Limits {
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

    pub(crate) fn check(&self) -> Result<(), Error> {
        within("instructions", self.instructions, 1_000..=u64::MAX)?;
        within(
            "tick_instructions",
            self.tick_instructions,
            1_000..=u64::MAX,
        )?;
        if !(Duration::from_millis(1)..=Duration::from_secs(3_600)).contains(&self.time) {
            let problem = format!(
                "the limit `time` must be from 1 ms to an hour, not {:?}",
                self.time
            );
            return Err(Error::Invalid(problem));
        }
        within("memory", self.memory as u64, 256 << 10..=u64::MAX)?;
        // Each timer holds one of the million references that mlua has for a state.
        within("timers", self.timers as u64, 0..=900_000)?;
        within("source_size", self.source_size as u64, 1..=u64::MAX)?;
        within("saved_size", self.saved_size as u64, 64..=u64::MAX)
    }
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let typed = String::deserialize(deserializer)?;
    humantime::parse_duration(&typed.trim().to_lowercase()).map_err(|cause| {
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
