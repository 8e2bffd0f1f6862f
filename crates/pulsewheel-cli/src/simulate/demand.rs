//! What a workload's repeats ask of an average pulse, worked out from the file alone.
//!
//! A run cannot measure this: overloaded repeats skip runs, so they do less than they ask.

use std::time::Duration;

use super::workload::Workload;

#[derive(Debug)]
pub(super) struct Demand {
    pub(super) time: Duration,
    pub(super) events: f64,
    /// The kind that asks for the most time, and its share of it.
    pub(super) most_time: (usize, f64),
    /// The kind that asks for the most events, and its share of them.
    pub(super) most_events: (usize, f64),
    costliest_event: Duration,
}

/// How demand stands against one limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Within,
    OverBase,
    /// No pass can do this much, even with all its catch-up allowance.
    OverCatchUp,
}

impl Demand {
    pub(super) fn of(workload: &Workload) -> Self {
        let mut seconds = vec![0.0; workload.kinds.len()];
        let mut events = seconds.clone();
        let mut costliest_event = Duration::ZERO;
        for load in workload.started_loads() {
            let Some(every) = load.every else { continue };
            let per_pulse = load.count as f64 / every as f64;
            events[load.kind] += per_pulse;
            seconds[load.kind] += per_pulse * load.cost.as_secs_f64();
            costliest_event = costliest_event.max(load.cost);
        }
        Self {
            time: Duration::from_secs_f64(seconds.iter().sum()),
            // Rounded, so that three thirds are not more than one.
            events: (events.iter().sum::<f64>() * 1e6).round() / 1e6,
            most_time: largest_share(&seconds),
            most_events: largest_share(&events),
            costliest_event,
        }
    }

    pub(super) fn time_fit(&self, workload: &Workload) -> Fit {
        let budget = &workload.budget;
        // Limits are checked between events, so the urgent share and the pass can each run over.
        let overshoot = self.costliest_event * if budget.urgent_share > 0 { 2 } else { 1 };
        match budget.time_limit() {
            Some(base) if self.time > base + budget.catch_up_time + overshoot => Fit::OverCatchUp,
            Some(base) if self.time > base => Fit::OverBase,
            _ => Fit::Within,
        }
    }

    pub(super) fn event_fit(&self, workload: &Workload) -> Fit {
        let extra = f64::from(workload.budget.catch_up_events);
        match workload.budget.event_limit().map(|base| base as f64) {
            Some(base) if self.events > base + extra => Fit::OverCatchUp,
            Some(base) if self.events > base => Fit::OverBase,
            _ => Fit::Within,
        }
    }

    /// Against the tighter of the two limits.
    pub(super) fn fit(&self, workload: &Workload) -> Fit {
        self.time_fit(workload).max(self.event_fit(workload))
    }
}

fn largest_share(amounts: &[f64]) -> (usize, f64) {
    let total: f64 = amounts.iter().sum();
    let shares = amounts
        .iter()
        .map(|amount| amount / total.max(f64::MIN_POSITIVE));
    shares
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or_default()
}
