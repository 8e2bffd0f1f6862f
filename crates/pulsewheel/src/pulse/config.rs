//! The loop's settings.

use std::time::Duration;

use super::pacing::Overrun;
use super::profiler::ProfilerConfig;
use crate::mailbox::Limits;
use crate::scheduler::Overrides;
use crate::{Cadence, Config, Rate};

/// Settings for a [`PulseLoop`](super::PulseLoop). Whatever is not set follows the rate.
///
/// With the `serde` feature it deserializes, with keys named like these methods.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[must_use]
pub struct PulseConfig {
    pub(super) rate: Rate,
    pub(super) overrun: Overrun,
    scheduler: Overrides,
    /// Apart from the rest, so that it survives a later call of `scheduler`. A file sets it there.
    #[cfg_attr(feature = "serde", serde(skip))]
    seed: Option<u64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) replaying: Option<Replaying>,
    pub(super) mailbox: Limits,
    #[cfg_attr(
        feature = "serde",
        serde(deserialize_with = "crate::time::text::optional_duration")
    )]
    maintenance_time: Option<Duration>,
    pub(super) quiet_wait: Cadence,
    pub(super) profiler: ProfilerConfig,
}

/// What a loop must know of the tape that it will replay, before the host sets it up.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Replaying {
    pub(super) tag: u32,
    /// For a tape that began in a running game.
    pub(super) enabled_jobs: Option<Vec<String>>,
}

impl Default for PulseConfig {
    fn default() -> PulseConfig {
        PulseConfig {
            rate: Rate::default(),
            overrun: Overrun::default(),
            scheduler: Overrides::default(),
            seed: None,
            replaying: None,
            mailbox: Limits::default(),
            maintenance_time: None,
            quiet_wait: Cadence::seconds(10),
            profiler: ProfilerConfig::default(),
        }
    }
}

impl PulseConfig {
    /// Pulses a second; 4 by default.
    pub fn rate(self, rate: Rate) -> PulseConfig {
        PulseConfig { rate, ..self }
    }

    /// What happens to the pulses that a long one has made late.
    pub fn overrun(self, overrun: Overrun) -> PulseConfig {
        PulseConfig { overrun, ..self }
    }

    /// The scheduler's settings, in place of [`Config::for_rate`]. When deserialized, only the keys
    /// that are given differ from that. Its rate is always the loop's.
    pub fn scheduler(self, config: Config) -> PulseConfig {
        PulseConfig {
            scheduler: config.into(),
            ..self
        }
    }

    /// The scheduler's [seed](Config::seed), whatever its other settings are. Loops with one seed
    /// roll the same [jitter](crate::Every::jitter), so give each copy of a dungeon its own:
    /// `config.clone().seed(instance_id)`.
    pub fn seed(self, seed: u64) -> PulseConfig {
        PulseConfig {
            seed: Some(seed),
            ..self
        }
    }

    /// The mailbox's limits.
    pub fn mailbox(self, mailbox: Limits) -> PulseConfig {
        PulseConfig { mailbox, ..self }
    }

    /// The most that each pulse spends on maintenance; a tenth of a pulse by default.
    ///
    /// A pulse that is nearly spent gives it only what the output will not need, judging by recent
    /// pulses. It always gets 1/250 of a pulse, or this if that is less, and at least one task runs.
    pub fn maintenance_time(self, time: Duration) -> PulseConfig {
        PulseConfig {
            maintenance_time: Some(time),
            ..self
        }
    }

    /// The longest that [quiet work](super::Context::when_quiet) waits for a quiet pulse; 10 seconds
    /// by default.
    pub fn quiet_wait(self, quiet_wait: Cadence) -> PulseConfig {
        PulseConfig { quiet_wait, ..self }
    }

    /// The profiler's thresholds, and how much it keeps.
    pub fn profiler(self, profiler: ProfilerConfig) -> PulseConfig {
        PulseConfig { profiler, ..self }
    }

    /// The rate that was set, for a calendar or anything else that is made before the loop.
    pub fn pulse_rate(&self) -> Rate {
        self.rate
    }

    /// The settings that the loop gives its scheduler. Restore a snapshot with these.
    pub fn scheduler_config(&self) -> Config {
        let config = self.scheduler.apply_to(Config::for_rate(self.rate));
        let config = (self.replaying.as_ref()).map_or(config, |it| config.tag(it.tag));
        (config.implying(self.rate)).seed(self.seed.unwrap_or(config.seed))
    }

    pub(super) fn maintenance_budget(&self) -> Duration {
        self.maintenance_time.unwrap_or(self.rate.period() / 10)
    }
}
