//! The operator's settings. Every key is optional.

use std::num::NonZeroU32;

use pulsewheel::calendar::CalendarConfig;
use pulsewheel::pulse::PulseConfig;
use pulsewheel::{Cadence, Rate, Ticks};
use serde::Deserialize;

use crate::text::Name;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub(crate) immortals: Vec<Name>,
    /// Starts each new player in an area picked at random, and not in the first.
    pub(crate) scatter_newcomers: bool,
    /// Names by which the console is reached, through a proxy for example.
    pub(crate) console_hosts: Vec<String>,
    pub(crate) console_token: Option<String>,
    /// They wait until the console enables them.
    pub(crate) disabled_jobs: Vec<String>,
    pub(crate) pulse: PulseConfig,
    pub(crate) calendar: CalendarConfig,
    pub(crate) every: Intervals,
    pub(crate) limits: Limits,
    pub(crate) scripts: pulsewheel_lua::Limits,
}

impl Config {
    pub(crate) fn ticks(&self, interval: Interval) -> Ticks {
        interval.0.ticks(self.pulse.pulse_rate())
    }
}

/// A cadence that is neither zero nor absurd.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Cadence")]
pub(crate) struct Interval(pub(crate) Cadence);

impl TryFrom<Cadence> for Interval {
    type Error = &'static str;

    fn try_from(cadence: Cadence) -> Result<Interval, &'static str> {
        match cadence.ticks(Rate::default()) {
            Ticks(0) => Err("an interval must be at least one pulse"),
            Ticks(1..=1_000_000_000) => Ok(Interval(cadence)),
            _ => Err("an interval must be at most 1,000,000,000 pulses, or 250,000,000 seconds"),
        }
    }
}

/// Those in seconds follow the rate, and those in pulses do not.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Intervals {
    pub(crate) regeneration: Interval,
    pub(crate) combat: Interval,
    pub(crate) mobiles: Interval,
    pub(crate) players: Interval,
    pub(crate) diving: Interval,
    pub(crate) water: Interval,
    pub(crate) room_saving: Interval,
    pub(crate) tracking: Interval,
    pub(crate) room_affects: Interval,
    pub(crate) auction: Interval,
    pub(crate) areas: Interval,
    pub(crate) hourly: Interval,
}

impl Default for Intervals {
    fn default() -> Intervals {
        let (seconds, pulses) = (
            |n| Interval(Cadence::seconds(n)),
            |n| Interval(Cadence::pulses(n)),
        );
        Intervals {
            regeneration: seconds(1),
            combat: pulses(12),
            mobiles: pulses(16),
            players: seconds(4),
            diving: seconds(4),
            water: seconds(4),
            room_saving: seconds(5),
            tracking: seconds(7),
            room_affects: pulses(49),
            auction: seconds(45),
            areas: seconds(110),
            hourly: seconds(3_600),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    pub(crate) connections: NonZeroU32,
    pub(crate) connections_per_address: NonZeroU32,
    /// Passwords tried or set, from one address.
    pub(crate) logins_per_minute: NonZeroU32,
    pub(crate) link_dead: Interval,
    /// In game hours.
    pub(crate) idle_hours: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Limits {
        let count = |count| NonZeroU32::new(count).expect("no default is zero");
        Limits {
            // With the console's, this stays under the usual limit of 1,024 open files.
            connections: count(700),
            connections_per_address: count(20),
            logins_per_minute: count(30),
            link_dead: Interval(Cadence::seconds(300)),
            idle_hours: count(20),
        }
    }
}
