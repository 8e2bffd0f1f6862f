//! Configs, timers and repeats as open data, which the model reads and the library is given.

use std::time::Duration;

use pulsewheel::{Config, Every, Owner, Rate, Tick, Ticks, Timer};

pub(crate) const LAST_DEADLINE: u64 = i64::MAX as u64;
pub(crate) const LAST_START: u64 = 1 << 62;
pub(crate) const LONGEST_ELAPSE: u64 = 1 << 40;
pub(crate) const DEEPEST: usize = 16;

/// Work is counted in millionths of a tick.
pub(crate) const TICK: i128 = 1_000_000;

pub(crate) fn work_of(ticks: u64) -> i128 {
    i128::from(ticks) * TICK
}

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
    pub(crate) rate: Option<Rate>,
}

impl Settings {
    pub(crate) fn config(&self) -> Config {
        (self.rate)
            .map_or_else(Config::default, |rate| Config::default().rate(rate))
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
    AfterDuration(Duration),
}

/// What a timer does to its tie while it is pending.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    Pause,
    Hold,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TimerSpec {
    pub(crate) when: When,
    pub(crate) owner: Option<Owner>,
    pub(crate) target: Option<Owner>,
    pub(crate) tie: Option<Owner>,
    pub(crate) effect: Option<Effect>,
    pub(crate) urgent: bool,
    pub(crate) key: Option<u64>,
}

impl From<TimerSpec> for Timer {
    fn from(spec: TimerSpec) -> Timer {
        let timer = match spec.when {
            When::At(tick) => Timer::at(Tick(tick)),
            When::After(ticks) => Timer::after(Ticks(ticks)),
            When::AfterDuration(duration) => Timer::after_duration(duration),
        };
        let timer = spec.owner.map_or(timer, |owner| timer.owner(owner));
        let timer = spec.target.map_or(timer, |target| timer.target(target));
        let timer = spec.tie.map_or(timer, |tie| match spec.effect {
            None => timer.tie(tie),
            Some(Effect::Pause) => timer.pausing(tie),
            Some(Effect::Hold) => timer.holding(tie),
        });
        let timer = spec.key.map_or(timer, |key| timer.key(key));
        if spec.urgent { timer.urgent() } else { timer }
    }
}

/// Which of `Every`'s constructors is called.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pace {
    Rate(u64),
    Delay(u64),
    Period(Duration, Rate),
    RateDuration(Duration),
    DelayDuration(Duration),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Count {
    Endless,
    Times(u32),
    Beats(u32),
}

/// Jitter is left out: its values are the library's own, so it is tested by its properties.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EverySpec {
    pub(crate) pace: Pace,
    pub(crate) count: Count,
    pub(crate) spread: bool,
}

impl EverySpec {
    /// As work, or `None` if it needs the scheduler's rate and there is none.
    pub(crate) fn interval(&self, scheduler_rate: Option<Rate>) -> Option<i128> {
        let (duration, rate) = match self.pace {
            Pace::Rate(ticks) | Pace::Delay(ticks) => return Some(work_of(ticks)),
            Pace::Period(duration, rate) => (duration, rate),
            Pace::RateDuration(duration) | Pace::DelayDuration(duration) => {
                (duration, scheduler_rate?)
            }
        };
        Some(duration.as_nanos() as i128 * i128::from(rate.per_second()) / 1_000)
    }

    pub(crate) fn keeps_phase(&self) -> bool {
        self.spread || !matches!(self.pace, Pace::Delay(_) | Pace::DelayDuration(_))
    }

    pub(crate) fn runs_left(&self) -> Option<u32> {
        match self.count {
            Count::Endless => None,
            Count::Times(left) | Count::Beats(left) => Some(left),
        }
    }
}

impl From<EverySpec> for Every {
    fn from(spec: EverySpec) -> Every {
        let every = match spec.pace {
            Pace::Rate(ticks) => Every::rate(Ticks(ticks)),
            Pace::Delay(ticks) => Every::delay(Ticks(ticks)),
            Pace::Period(duration, rate) => Every::period(duration, rate),
            Pace::RateDuration(duration) => Every::rate_duration(duration),
            Pace::DelayDuration(duration) => Every::delay_duration(duration),
        };
        let every = match spec.count {
            Count::Endless => every,
            Count::Times(runs) => every.times(runs),
            Count::Beats(beats) => every.beats(beats),
        };
        if spec.spread { every.spread() } else { every }
    }
}
