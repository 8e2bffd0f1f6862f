//! `/api/status`: the game at a glance. Its fields are public, and are only ever added to.

use pulsewheel::pulse::pacing::Control;
use serde::Serialize;

use super::{Board, millis};

#[derive(Default, Serialize)]
pub(crate) struct Status {
    pub(super) pulse: u64,
    pub(super) tick: u64,
    pub(super) overflows: u64,
    pub(super) dropped: Option<u64>,
    pub(super) panics: Option<u64>,
    pub(super) pending: usize,
    pub(super) paused: usize,
    pub(super) held: usize,
    pub(super) owners: usize,
    pub(super) events: u64,
    pub(super) backlog: u64,
    pub(super) debt_ms: f64,
    pub(super) work_ms: f64,
    pub(super) period_ms: f64,
    pub(super) frozen: bool,
    /// `None` if the console has no control of the pace.
    pub(super) speed: Option<f64>,
    pub(super) silent_ms: f64,
}

impl Board {
    pub(crate) fn status(&self, control: Option<&Control>) -> Status {
        let status = Status {
            pulse: self.counts.pulses,
            overflows: self.counts.overflows,
            dropped: self.counts.dropped,
            panics: self.counts.panics,
            work_ms: self
                .recent
                .back()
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
