//! Gathers a summary after each pulse. Its cost is the same whether anyone is watching or not.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use pulsewheel::diagnostics::{Analytics, AnalyticsConfig, Health};
use pulsewheel::pulse::pacing::Control;
use pulsewheel::pulse::profiler::PulseTrace;
use pulsewheel::{Rate, Tick};
use tokio::sync::mpsc;

use super::subject::{LoopView, Subject};
use super::{Counts, Outbox, Pass, Request, Settings, Tables, Update, requests};
use crate::load::Meter;

const TABLES_EVERY: Duration = Duration::from_millis(900);
const KINDS_IN_A_PASS: usize = 8;

pub(crate) struct Publisher {
    outbox: Outbox,
    inbox: mpsc::Receiver<Request>,
    control: Arc<OnceLock<Control>>,
    wants_analytics: bool,
    rate: Rate,
    started: Instant,
    tables_due: Option<Instant>,
    meter: Meter,
    /// The last pass that was seen, by its tick and by the count of passes.
    seen: Option<(Tick, u64)>,
    /// A loop publishes before its pulse has ended, so a pass waits here for its timeline.
    awaiting_trace: Option<(u64, Pass)>,
    keeps_spikes: bool,
    /// A bare scheduler has no profiler to count for it.
    bare_counts: Counts,
}

impl Publisher {
    pub(super) fn new(
        settings: &Settings,
        outbox: Outbox,
        inbox: mpsc::Receiver<Request>,
        control: Arc<OnceLock<Control>>,
    ) -> Publisher {
        Publisher {
            outbox,
            inbox,
            control,
            wants_analytics: settings.analytics,
            rate: settings.rate,
            started: Instant::now(),
            tables_due: None,
            meter: Meter::new(),
            seen: None,
            awaiting_trace: None,
            keeps_spikes: settings.keeps_spikes,
            bare_counts: Counts::default(),
        }
    }

    pub(crate) fn set_control(&mut self, control: Control) {
        self.control.get_or_init(|| control);
    }

    pub(crate) fn publish(&mut self, subject: &mut impl Subject) {
        if self.outbox.is_closed() {
            return;
        }
        if requests::answer(&mut self.inbox, subject) {
            self.tables_due = None;
        }
        let scheduler = subject.scheduler();
        let (health, kinds) = (scheduler.health(), scheduler.last_pass_analytics());
        // Checked each time, since a reload may have swapped the scheduler.
        if kinds.is_none() && self.wants_analytics {
            _ = scheduler.start_analytics(AnalyticsConfig::default());
        }
        let pass = self.new_pass(&health, kinds);
        let overflowing = (pass.as_ref().filter(|_| self.keeps_spikes)).and_then(|pass| {
            let trace = subject.pulse_loop()?.profiler.overflow_so_far()?;
            Some(Box::new((pass.clone(), trace)))
        });
        let (counts, pulse) = match subject.pulse_loop() {
            Some(view) => self.loop_pulse(&view, pass),
            None => self.bare_pulse(pass),
        };
        let update = Update {
            sent: Instant::now(),
            health,
            counts,
            period: self.rate.period(),
            pulse,
            overflowing,
            tables: self.tables_if_due(subject),
            load: self.meter.sample(subject.scheduler(), self.rate),
            room: None,
        };
        self.outbox.send(update);
    }

    fn new_pass(&mut self, health: &Health, analytics: Option<Analytics>) -> Option<Pass> {
        let report = health.last_pass?;
        let identity = (report.tick, health.totals.passes - health.totals.skipped);
        if self.seen.replace(identity) == Some(identity) {
            return None;
        }
        let kinds = analytics.into_iter().flat_map(|analytics| analytics.kinds);
        let speed = self
            .control
            .get()
            .map_or(1.0, |control| control.speed().factor());
        Some(Pass {
            period: self.rate.period().div_f64(speed),
            report,
            at: self.started.elapsed(),
            debt: health.debt.estimated_cost.unwrap_or_default(),
            kinds: kinds.take(KINDS_IN_A_PASS).collect(),
        })
    }

    fn loop_pulse(
        &mut self,
        view: &LoopView<'_>,
        pass: Option<Pass>,
    ) -> (Counts, Option<(Pass, Option<PulseTrace>)>) {
        self.rate = view.rate;
        let totals = view.profiler.totals();
        let ended = self
            .awaiting_trace
            .take_if(|(number, _)| *number < totals.pulses);
        if let Some(pass) = pass {
            self.awaiting_trace = Some((totals.pulses, pass));
        }
        let counts = Counts {
            pulses: totals.pulses,
            overflows: totals.overflows,
            dropped: Some(view.dropped),
            panics: Some(totals.panics),
        };
        // With no timeline, the pass alone would pass for the whole pulse.
        let with_trace =
            |(number, pass)| Some((pass, Some(view.profiler.recent_since(number).next()?)));
        (counts, ended.and_then(with_trace))
    }

    fn bare_pulse(&mut self, pass: Option<Pass>) -> (Counts, Option<(Pass, Option<PulseTrace>)>) {
        if let Some(pass) = &pass {
            self.bare_counts.pulses += 1;
            self.bare_counts.overflows += u64::from(pass.is_overflow());
        }
        (self.bare_counts, pass.map(|pass| (pass, None)))
    }

    fn tables_if_due(&mut self, subject: &mut impl Subject) -> Option<Box<Tables>> {
        let now = Instant::now();
        if self.tables_due.is_some_and(|due| now < due) {
            return None;
        }
        let crowd = self.outbox.crowd.as_ref();
        self.tables_due =
            Some(now + crowd.map_or(TABLES_EVERY, |it| it.tables_interval(TABLES_EVERY)));
        Some(Box::new(Tables {
            analytics: subject.scheduler().analytics(),
            jobs: subject.jobs(),
            of_loop: subject.loop_tables(),
        }))
    }
}
