//! Configs, timers and repeats as open data, which the model reads and the library is given.

use std::time::Duration;

use pulsewheel::{Config, Every, Owner, Tick, Ticks, Timer};

pub(crate) const LAST_DEADLINE: u64 = i64::MAX as u64;
pub(crate) const LAST_START: u64 = 1 << 62;

/// Times are in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) time_budget: u64,
    pub(crate) event_budget: u64,
    pub(crate) catch_up_time: u64,
    pub(crate) catch_up_events: u64,
    pub(crate) priorities: bool,
    pub(crate) urgent_share: u64,
    pub(crate) max_pending: usize,
    pub(crate) start: u64,
}

impl Settings {
    pub(crate) fn config(&self) -> Config {
        Config::default()
            .time_budget(Duration::from_nanos(self.time_budget))
            .event_budget(self.event_budget as u32)
            .catch_up_time(Duration::from_nanos(self.catch_up_time))
            .catch_up_events(self.catch_up_events as u32)
            .priorities(self.priorities)
            .urgent_share(self.urgent_share as u8)
            .max_pending(self.max_pending)
            .start_at(Tick(self.start))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum When {
    At(u64),
    After(u64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TimerSpec {
    pub(crate) when: When,
    pub(crate) owner: Option<Owner>,
    pub(crate) target: Option<Owner>,
    pub(crate) tie: Option<Owner>,
    pub(crate) urgent: bool,
    pub(crate) key: Option<u64>,
}

impl From<TimerSpec> for Timer {
    fn from(spec: TimerSpec) -> Timer {
        let timer = match spec.when {
            When::At(tick) => Timer::at(Tick(tick)),
            When::After(ticks) => Timer::after(Ticks(ticks)),
        };
        let timer = spec.owner.map_or(timer, |owner| timer.owner(owner));
        let timer = spec.target.map_or(timer, |target| timer.target(target));
        let timer = spec.tie.map_or(timer, |tie| timer.tie(tie));
        let timer = spec.key.map_or(timer, |key| timer.key(key));
        if spec.urgent { timer.urgent() } else { timer }
    }
}

/// Jitter is left out: its values are the library's own, so it is tested by its properties.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EverySpec {
    pub(crate) interval: u64,
    pub(crate) rate: bool,
    pub(crate) times: Option<u32>,
    pub(crate) spread: bool,
}

impl EverySpec {
    pub(crate) fn is_zero(&self) -> bool {
        self.interval == 0 || self.times == Some(0)
    }
}

impl From<EverySpec> for Every {
    fn from(spec: EverySpec) -> Every {
        let interval = Ticks(spec.interval);
        let every = if spec.rate {
            Every::rate(interval)
        } else {
            Every::delay(interval)
        };
        let every = spec.times.map_or(every, |times| every.times(times));
        if spec.spread { every.spread() } else { every }
    }
}
