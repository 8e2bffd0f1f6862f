//! What the scheduler tells of its passes. The `diagnostics` module reads it; nothing here can
//! reach the order of events, the limits or a snapshot.
//!
//! Every pass is reported once, as it closes. Single events are reported only in a pass that the
//! observer asked to watch.

mod kind;
mod log;
mod stroll;
mod tally;
mod window;

use std::sync::Mutex;
use std::time::Duration;

pub(crate) use kind::{KindName, LONGEST_KIND};
pub(crate) use stroll::Stroll;
pub(crate) use tally::{Probe, Tally, Traits};
pub(crate) use window::{Reach, Usage, Window};

use super::{Config, Corruption, PassReport, Stop};
use crate::diagnostics::survey::Budget;
use crate::panics::PanicLog;
use crate::time::{Tick, Ticks, nanos};
use log::Log;

/// What counts as a slow handler when there is no time budget to take half of.
const SLOW_WITHOUT_BUDGET: Duration = Duration::from_millis(10);

/// Sums over passes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sums {
    pub(crate) passes: u64,
    pub(crate) skipped: u64,
    pub(crate) ran: u64,
    pub(crate) deferrals: u64,
    pub(crate) elapsed: Duration,
    pub(crate) worst: Duration,
    pub(crate) by_events: u64,
    pub(crate) by_time: u64,
    pub(crate) by_host: u64,
}

/// As much of a [`PassReport`] as is added up.
#[derive(Clone, Copy, Debug)]
struct Summand {
    ran: u64,
    deferred: u64,
    nanos: u64,
    stopped_by: Stop,
}

impl Summand {
    fn of(report: &PassReport) -> Summand {
        Summand {
            ran: report.ran,
            deferred: report.deferred,
            nanos: nanos(report.elapsed),
            stopped_by: report.stopped_by,
        }
    }
}

impl Sums {
    fn add_pass(&mut self, pass: Summand) {
        let elapsed = Duration::from_nanos(pass.nanos);
        self.passes += 1;
        self.ran += pass.ran;
        self.deferrals = self.deferrals.saturating_add(pass.deferred);
        self.elapsed = self.elapsed.saturating_add(elapsed);
        self.worst = self.worst.max(elapsed);
        match pass.stopped_by {
            Stop::Drained => {}
            Stop::Events => self.by_events += 1,
            Stop::Time => self.by_time += 1,
            Stop::Host => self.by_host += 1,
        }
    }

    pub(crate) fn add_skipped(&mut self, ticks: Ticks) {
        self.passes += ticks.0;
        self.skipped += ticks.0;
    }
}

#[derive(Debug)]
pub(crate) struct Observer {
    pub(crate) totals: Sums,
    pub(crate) last_pass: Option<PassReport>,
    /// Behind a lock because checking takes `&self`.
    pub(crate) last_check: Mutex<Option<(Tick, Result<(), Corruption>)>>,
    /// Present while analytics are on.
    pub(crate) window: Option<Window>,
    /// Present while someone takes surveys, which need analytics.
    pub(super) tally: Option<Box<Tally>>,
    pub(super) budget: Budget,
    /// In nanoseconds.
    pub(crate) slow_threshold: Option<u64>,
    /// The kind of the event handed out last.
    kind: KindName,
    /// How far into the pass that was, while its handler is out.
    handed_out_at: Option<u64>,
    log: Log,
    pub(super) panics: PanicLog,
    /// Those that no loop has added to its profiler's count.
    pub(super) unclaimed_panics: u64,
    unresumed_routines: u64,
}

impl Observer {
    pub(super) fn new(config: &Config) -> Observer {
        let slow = match config.time_budget {
            Duration::ZERO => SLOW_WITHOUT_BUDGET,
            budget => budget / 2,
        };
        Observer {
            totals: Sums::default(),
            last_pass: None,
            last_check: Mutex::new(None),
            window: None,
            tally: None,
            budget: Budget {
                time_budget: config.time_budget,
                event_budget: config.event_budget,
                catch_up_time: config.catch_up_time,
                catch_up_events: config.catch_up_events,
                urgent_share: config.urgent_share,
            },
            slow_threshold: Some(nanos(slow)),
            kind: KindName::default(),
            handed_out_at: None,
            log: Log::default(),
            panics: PanicLog::default(),
            unclaimed_panics: 0,
            unresumed_routines: 0,
        }
    }

    /// A tally knows kinds by their places in the window, so it ends with that.
    pub(crate) fn set_window(&mut self, window: Option<Window>) {
        (self.window, self.tally) = (window, None);
    }

    /// Returns whether to report this pass's events. `timed` is whether they are timed anyway.
    pub(super) fn pass_opens(&mut self, timed: bool) -> bool {
        match &mut self.window {
            Some(window) => {
                window.open();
                true
            }
            None => timed && self.slow_threshold.is_some() && log::wants_slow_handlers(),
        }
    }

    /// `elapsed`, here and below, is the time since the pass opened.
    #[inline]
    pub(super) fn handing_out(&mut self, kind: &str, late: Ticks, pending: usize, elapsed: u64) {
        let same_kind = self.kind.set(kind);
        self.handed_out_at = Some(elapsed);
        if let Some(window) = &mut self.window {
            window.count_call(&self.kind, same_kind, late, pending);
        }
    }

    #[inline]
    pub(super) fn handler_returned(&mut self, tick: Tick, elapsed: u64) {
        let Some(start) = self.handed_out_at.take() else {
            return;
        };
        let cost = elapsed - start;
        if let Some(window) = &mut self.window {
            window.count_cost(cost);
            if let Some(tally) = &mut self.tally {
                tally.count_cost(cost);
            }
        }
        if self.slow_threshold.is_some_and(|slow| cost > slow) {
            self.log.note_slow_handler(&self.kind, tick, cost);
        }
    }

    pub(super) fn routine_was_not_resumed(&mut self, routine: &str) {
        self.unresumed_routines += 1;
        // A host that lacks the match arm would otherwise get a warning for each.
        if self.unresumed_routines.is_power_of_two() {
            tracing::warn!(
                target: "pulsewheel::routine",
                ?routine,
                total = self.unresumed_routines,
                "a routine was cancelled, since it fired and the handler did not `resume` it"
            );
        }
    }

    /// `time` is the clock's last reading. All logging happens here, outside the pass's budget.
    pub(super) fn pass_closed(&mut self, report: &PassReport, pending: usize, time: u64) {
        self.handler_returned(report.tick, nanos(report.elapsed));
        self.totals.add_pass(Summand::of(report));
        self.last_pass = Some(*report);
        if let Some(window) = &mut self.window {
            self.tally.take_if(|tally| !tally.close(report, window));
            window.close(report, pending);
        }
        self.log.pass_closed(report, time);
    }

    /// The passes so far stay counted, since they took time, whatever became of their work.
    pub(super) fn rolled_back(&mut self, now: Tick) {
        if let Some(tally) = &mut self.tally {
            tally.restart(now);
        }
    }

    /// Time jumped from `from` to `to`, so nothing was due.
    pub(super) fn skipped(&mut self, from: Tick, to: Tick, pending: usize) {
        self.totals.add_skipped(to - from);
        if let Some(window) = &mut self.window {
            window.skip(to - from, pending);
        }
        self.log.debt_is_clear(from);
    }
}
