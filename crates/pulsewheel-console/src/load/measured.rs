//! A game's load, as captures store it. Fields may be added, with defaults, but never changed.
//!
//! It may have been read from any file, so nothing that uses it trusts a value.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Measured {
    pub(super) rate: u32,
    /// The tick that is pulse 0 of the loads.
    pub(super) first_tick: u64,
    pub(super) pulses: u64,
    pub(super) budget: Budget,
    /// The costliest first.
    pub(super) kinds: Vec<Kind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Budget {
    pub(super) time_ns: u64,
    pub(super) events: u32,
    pub(super) catch_up_time_ns: u64,
    pub(super) catch_up_events: u32,
    pub(super) urgent_share: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Kind {
    /// `None` for the kinds that the analytics did not tell apart.
    pub(super) name: Option<String>,
    /// The events that really ran in the stretch, and their time.
    pub(super) ran: u64,
    pub(super) time_ns: u64,
    /// Empty if it has only one-shots that are not yet due.
    pub(super) loads: Vec<Load>,
}

/// Timers that are all alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Load {
    pub(super) role: Role,
    pub(super) count: u64,
    pub(super) every: Option<u64>,
    /// Whether the interval counts from when a run happened, and not from when it was due.
    pub(super) delay: bool,
    pub(super) jitter: u64,
    /// Their first runs are dealt evenly over `width` pulses, from this one.
    pub(super) first: u64,
    pub(super) width: u64,
    /// `None` if none has been seen to run.
    pub(super) cost_ns: Option<u64>,
    pub(super) urgent: bool,
}

/// What a load stands for. It only chooses a comment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    /// A flow of events that goes on.
    Flow,
    /// A flow or burst that was seen once.
    Passing,
    /// Bursts with a steady period.
    Periodic,
    /// One of many bursts with no steady period.
    Irregular,
    /// Calls that took much longer than their kind's others.
    Slow,
    /// Events that were waiting when the stretch began.
    Carried,
    /// Events that were waiting when it ended.
    Waiting,
    /// Repeats that were not due until after it.
    Later,
    /// Timers that come round again and again.
    #[default]
    #[serde(other)]
    Timers,
}

impl Load {
    /// How many runs fall due before pulse `end`, if none is late.
    pub(super) fn due_before(&self, end: u64) -> u64 {
        // The timers whose first run is in the first `pulses` of the width.
        let dealt = |pulses: u64| {
            let (pulses, width) = (u128::from(pulses.min(self.width)), u128::from(self.width));
            ((2 * pulses * u128::from(self.count) + width - 1) / (2 * width)) as u64
        };
        let span = end.saturating_sub(self.first);
        let Some(every) = self.every else {
            return dealt(span);
        };
        let whole_rounds = span.saturating_sub(self.width) / every;
        let rest = (1..=span - whole_rounds * every)
            .rev()
            .step_by(every as usize);
        whole_rounds * self.count + rest.map(dealt).sum::<u64>()
    }
}

#[cfg(test)]
mod tests {
    use super::Load;

    #[test]
    fn runs_are_counted_as_simulate_deals_them() {
        let counts = [1, 2, 7, 40];
        for (count, width) in counts.into_iter().flat_map(|it| counts.map(|of| (it, of))) {
            for (every, end) in [(None, 9), (Some(1), 50), (Some(7), 6), (Some(9), 100)] {
                let runs = |timer: u64| {
                    let first = 3 + (2 * timer + 1) * width / (2 * count);
                    (first..end).step_by(every.unwrap_or(end) as usize).count() as u64
                };
                let load = Load {
                    count,
                    every,
                    first: 3,
                    width,
                    ..Load::default()
                };
                assert_eq!(
                    load.due_before(end),
                    (0..count).map(runs).sum::<u64>(),
                    "{load:?}"
                );
            }
        }
    }
}
