//! A scheduler's settings, and their ranges.

use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;
use std::time::Duration;

use crate::time::{Rate, Tick};

const MAX_TIME: Duration = Duration::from_secs(1);
const MAX_EVENTS: u32 = 1_000_000;
const MAX_URGENT_SHARE: u8 = 90;

/// How much one pass may do, and what goes first when that is not enough.
///
/// Overload costs lateness, never events: what a pass leaves keeps its deadline and its place.
/// Start from [`Config::for_rate`]. Ranges are checked when the scheduler is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Config {
    pub(crate) time_budget: Duration,
    pub(crate) event_budget: u32,
    pub(crate) catch_up_time: Duration,
    pub(crate) catch_up_events: u32,
    pub(crate) priorities: bool,
    pub(crate) urgent_share: u8,
    pub(crate) max_pending: usize,
    pub(crate) start_at: Tick,
    pub(crate) seed: u64,
    pub(crate) tag: Option<u32>,
    pub(crate) rate: KnownRate,
}

/// One that is only implied is not compared, so a config that a loop has told its rate still equals
/// the one that the loop was given.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct KnownRate {
    stated: Option<Rate>,
    pub(super) in_effect: Option<Rate>,
}

impl PartialEq for KnownRate {
    fn eq(&self, other: &KnownRate) -> bool {
        self.stated == other.stated
    }
}

/// Cautious limits for 4 ticks a second: 25 ms or 4,000 events a pass.
impl Default for Config {
    fn default() -> Config {
        Config {
            time_budget: Duration::from_millis(25),
            event_budget: 4_000,
            catch_up_time: Duration::from_millis(5),
            catch_up_events: 4_000,
            priorities: true,
            urgent_share: 0,
            max_pending: 1 << 26,
            start_at: Tick(0),
            seed: 0,
            tag: None,
            rate: KnownRate::default(),
        }
    }
}

impl Config {
    /// What we recommend: half of each tick for events, another tenth of the tick to catch up, no
    /// limit on their number, and an urgent share of 20%. It also sets the [rate](Self::rate).
    pub fn for_rate(rate: Rate) -> Config {
        Config::default()
            .implying(rate)
            .time_budget(rate.period() / 2)
            .catch_up_time(rate.period() / 10)
            .event_budget(0)
            .urgent_share(20)
    }

    /// No limits: nothing is ever late, and a burst makes its tick long. It suits tests and offline
    /// simulations. A scheduler made with both limits off logs one warning.
    pub fn unbounded() -> Config {
        Config::default()
            .time_budget(Duration::ZERO)
            .event_budget(0)
    }

    /// How many ticks make a second. A scheduler that knows it takes
    /// [durations](crate::Timer::after_duration), and records it in what it saves. It changes no
    /// limit.
    pub fn rate(mut self, rate: Rate) -> Config {
        self.rate.stated = Some(rate);
        self.implying(rate)
    }

    pub(crate) fn implying(mut self, rate: Rate) -> Config {
        self.rate.in_effect = Some(rate);
        self
    }

    /// Stops a pass once it has taken this long. A handler is never interrupted, so a pass can run
    /// over by one. Up to 1 s, 25 ms by default; zero turns the limit off.
    pub fn time_budget(self, time_budget: Duration) -> Config {
        Config {
            time_budget,
            ..self
        }
    }

    /// Stops a pass after this many events. The rest wait, so a burst makes spells land late; if
    /// [`PassReport::deferred`](crate::PassReport::deferred) keeps rising, raise this or shed load.
    /// Up to 1,000,000, 4,000 by default; zero turns the limit off.
    pub fn event_budget(self, event_budget: u32) -> Config {
        Config {
            event_budget,
            ..self
        }
    }

    /// The most time that a pass may add to its budget while events are overdue. Up to 1 s, 5 ms
    /// by default.
    pub fn catch_up_time(self, catch_up_time: Duration) -> Config {
        Config {
            catch_up_time,
            ..self
        }
    }

    /// The most events that a pass may add to its budget while events are overdue. Up to
    /// 1,000,000, 4,000 by default.
    pub fn catch_up_events(self, catch_up_events: u32) -> Config {
        Config {
            catch_up_events,
            ..self
        }
    }

    /// Whether [urgent](crate::Timer::urgent) timers are treated specially, as they are by default.
    pub fn priorities(self, priorities: bool) -> Config {
        Config { priorities, ..self }
    }

    /// The percentage of each pass's budget that urgent timers may use before anything else runs.
    /// Without it, a player's command waits behind the whole of an older backlog. Up to 90, 0 by
    /// default.
    pub fn urgent_share(self, urgent_share: u8) -> Config {
        Config {
            urgent_share,
            ..self
        }
    }

    /// Refuses new timers with [`Error::Full`](crate::Error::Full) while this many are pending, so
    /// that a runaway script cannot use all memory. 2^26 by default.
    pub fn max_pending(self, max_pending: usize) -> Config {
        Config {
            max_pending,
            ..self
        }
    }

    /// The first tick. Up to 2^62, 0 by default.
    pub fn start_at(self, start_at: Tick) -> Config {
        Config { start_at, ..self }
    }

    /// The seed for [jitter](crate::Every::jitter), and for `math.random` in Lua scripts. 0 by default.
    pub fn seed(self, seed: u64) -> Config {
        Config { seed, ..self }
    }

    /// Fixes the number that ids carry to tell schedulers apart, so that equal calls give equal ids
    /// and equal snapshots. By default each scheduler gets its own. Two schedulers with one tag
    /// cannot tell each other's ids from their own.
    pub fn tag(self, tag: u32) -> Config {
        Config {
            tag: Some(tag),
            ..self
        }
    }

    pub(crate) fn validate(&self) -> Result<(), ConfigError> {
        within("time_budget", self.time_budget, Duration::ZERO..=MAX_TIME)?;
        within("event_budget", self.event_budget, 0..=MAX_EVENTS)?;
        within(
            "catch_up_time",
            self.catch_up_time,
            Duration::ZERO..=MAX_TIME,
        )?;
        within("catch_up_events", self.catch_up_events, 0..=MAX_EVENTS)?;
        within("urgent_share", self.urgent_share, 0..=MAX_URGENT_SHARE)?;
        within("start_at", self.start_at.0, 0..=Tick::LAST_JUMP.0)
    }
}

/// Checks one setting, of any config in this crate.
pub(crate) fn within<T: Ord + Debug>(
    setting: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), ConfigError> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    let bound = if value > most {
        format!("at most {most:?}")
    } else {
        format!("at least {least:?}")
    };
    Err(ConfigError {
        setting,
        problem: format!("must be {bound}, not {value:?}"),
    })
}

/// A setting that is out of range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{setting} {problem}")]
pub struct ConfigError {
    setting: &'static str,
    problem: String,
}

impl ConfigError {
    pub(crate) fn new(setting: &'static str, problem: String) -> ConfigError {
        ConfigError { setting, problem }
    }

    /// Says where in a list the wrong value is.
    pub(crate) fn at(self, place: impl Display) -> ConfigError {
        ConfigError::new(self.setting, format!("{place} {}", self.problem))
    }

    /// The name of the method that set it, such as `"time_budget"`.
    pub fn setting(&self) -> &'static str {
        self.setting
    }
}
