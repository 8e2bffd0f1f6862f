//! The `tracing` events: spent budgets, debt and slow handlers.

use std::time::Duration;

use tracing::{Level, info, warn};

use super::kind::KindName;
use crate::limiter::Limiter;
use crate::scheduler::{PassReport, Stop};
use crate::time::Tick;

const BUDGET: &str = "pulsewheel::budget";
const DEBT: &str = "pulsewheel::debt";
const SLOW_HANDLER: &str = "pulsewheel::slow_handler";

pub(super) fn wants_slow_handlers() -> bool {
    tracing::event_enabled!(target: SLOW_HANDLER, Level::WARN)
}

/// A run of passes that each left work undone.
#[derive(Debug)]
struct Spell {
    since: Tick,
    passes: u64,
    peak: u64,
    announced: bool,
}

#[derive(Debug)]
struct SlowHandler {
    kind: KindName,
    tick: Tick,
    cost: u64,
}

#[derive(Debug, Default)]
pub(super) struct Log {
    budget: Limiter,
    debt: Limiter,
    slow: Limiter<SlowHandler>,
    spell: Option<Spell>,
}

impl Log {
    #[cold]
    pub(super) fn note_slow_handler(&mut self, &kind: &KindName, tick: Tick, cost: u64) {
        self.slow.note(SlowHandler { kind, tick, cost }, cost);
    }

    pub(super) fn pass_closed(&mut self, report: &PassReport, time: u64) {
        if let Some((SlowHandler { kind, tick, cost }, suppressed)) = self.slow.release(time) {
            let (kind, cost) = (kind.as_str(), Duration::from_nanos(cost));
            warn!(target: SLOW_HANDLER, tick = tick.0, kind, ?cost, suppressed, "slow handler");
        }
        match report.stopped_by {
            Stop::Events => self.budget_exhausted("events", report, time),
            Stop::Time => self.budget_exhausted("time", report, time),
            Stop::Drained | Stop::Host => {}
        }
        match report.deferred {
            0 => self.debt_is_clear(report.tick),
            _ => self.in_debt(report, time),
        }
    }

    fn budget_exhausted(&mut self, limit: &str, report: &PassReport, time: u64) {
        self.budget.note((), 0);
        if let Some(((), suppressed)) = self.budget.release(time) {
            warn!(
                target: BUDGET,
                tick = report.tick.0,
                limit,
                ran = report.ran,
                deferred = report.deferred,
                elapsed = ?report.elapsed,
                suppressed,
                "budget exhausted"
            );
        }
    }

    /// A spell that begins in a silence is announced when that ends, if it lasts so long.
    fn in_debt(&mut self, report: &PassReport, time: u64) {
        let spell = self.spell.get_or_insert_with(|| {
            self.debt.note((), 0);
            Spell {
                since: report.tick,
                passes: 0,
                peak: 0,
                announced: false,
            }
        });
        spell.passes += 1;
        spell.peak = spell.peak.max(report.deferred);
        if let Some(((), suppressed)) = self.debt.release(time) {
            spell.announced = true;
            let (tick, debt) = (spell.since.0, report.deferred);
            warn!(target: DEBT, tick, debt, suppressed, "debt started");
        }
    }

    /// Only an announced spell has its end logged, so the lines come in pairs.
    pub(super) fn debt_is_clear(&mut self, tick: Tick) {
        if let Some(spell) = self.spell.take().filter(|spell| spell.announced) {
            let (passes, peak) = (spell.passes, spell.peak);
            info!(target: DEBT, tick = tick.0, passes, peak, "debt repaid");
        }
    }
}
