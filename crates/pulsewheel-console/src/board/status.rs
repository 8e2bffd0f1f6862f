//! `/api/status`: the game at a glance. Its fields are public, and are only ever added to.
//! Captures store it, so a new one needs a default.

use pulsewheel::pulse::pacing::Control;
use serde::{Deserialize, Serialize};

use super::{Board, millis};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Status {
    pub(super) pulse: u64,
    pub(crate) tick: u64,
    pub(super) overflows: u64,
    pub(super) dropped: Option<u64>,
    pub(super) panics: Option<u64>,
    pub(super) pending: usize,
    pub(super) paused: usize,
    pub(super) held: usize,
    pub(super) owners: usize,
    pub(super) events: u64,
    pub(crate) backlog: u64,
    pub(super) debt_ms: f64,
    pub(super) work_ms: f64,
    pub(super) period_ms: f64,
    pub(crate) frozen: bool,
    /// `None` if the console has no control of the pace.
    pub(super) speed: Option<f64>,
    pub(crate) silent_ms: f64,
}

impl Status {
    /// How long the game may rightly go without publishing: `least_ms`, or three pulses if it is slow.
    pub(crate) fn patience_ms(&self, least_ms: f64) -> f64 {
        least_ms.max(3.0 * self.period_ms / self.speed.unwrap_or(1.0))
    }
}

impl Board {
    pub(crate) fn status(&self, control: Option<&Control>) -> Status {
        let status = Status {
            pulse: self.counts.pulses,
            overflows: self.counts.overflows,
            dropped: self.counts.dropped,
            panics: self.counts.panics,
            work_ms: self
                .history
                .latest(1)
                .next()
                .map_or(0.0, |pulse| pulse.summary.work_ms),
            period_ms: millis(self.period),
            frozen: control.is_some_and(Control::is_frozen),
            speed: control.map(|control| control.speed().factor()),
            silent_ms: millis(self.heard.elapsed()),
            ..Status::default()
        };
        let Some(health) = &self.health else {
            return status;
        };
        Status {
            tick: health.now.0,
            pending: health.pending,
            paused: health.paused,
            held: health.held,
            owners: health.owners,
            events: health.totals.ran,
            backlog: health.debt.count,
            debt_ms: millis(health.debt.estimated_cost.unwrap_or_default()),
            ..status
        }
    }
}
