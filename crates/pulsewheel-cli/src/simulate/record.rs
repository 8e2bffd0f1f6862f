//! What was measured in a run. Its size does not grow with the number of events.

use std::time::Duration;

use hdrhistogram::Histogram;
use pulsewheel::{PassReport, Stop};

use super::budget::Budget;
use super::timeline::Timeline;
use super::workload::{Load, Workload};

#[derive(Debug)]
pub(super) struct Record {
    /// In the order of [`Workload::kinds`].
    pub(super) kinds: Vec<KindRecord>,
    pub(super) passes: PassCounts,
    /// Nanoseconds in each pass.
    pub(super) pass_time: Timeline,
    /// Due events that each pass left.
    pub(super) backlog: Timeline,
    /// The worst lateness in each pass, in pulses.
    pub(super) lateness: Timeline,
    /// Nanoseconds that passes longer than the pulse have put the game behind real time.
    pub(super) slip: Timeline,
    pub(super) last_catch_up: Option<u64>,
    /// The last pulse with a missed run that no one-off events can account for.
    pub(super) last_steady_miss: Option<u64>,
    pub(super) last_miss: Option<u64>,
    /// The pulse that cleared the last backlog with one-off events in it.
    pub(super) burst_cleared: Option<u64>,
    /// Whether one-off events are part of the present backlog, or ran since it began.
    pub(super) in_burst: bool,
    budget: Budget,
    period: Duration,
    pass: OpenPass,
}

#[derive(Debug)]
pub(super) struct KindRecord {
    pub(super) time: Duration,
    /// Runs that repeats skipped, or will skip, for being a whole interval late.
    pub(super) missed: u64,
    /// Events that were due but had not run when the run ended.
    pub(super) waiting: u64,
    pub(super) longest_wait: u64,
    pub(super) max_late: u64,
    pub(super) max_urgent_late: u64,
    lateness: Histogram<u64>,
}

/// Each pass is one of the first three, and may also be either of the others.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub(super) struct PassCounts {
    pub(super) drained: u64,
    pub(super) hit_time_limit: u64,
    pub(super) hit_event_limit: u64,
    pub(super) used_catch_up: u64,
    pub(super) longer_than_pulse: u64,
}

#[derive(Debug, Default)]
struct OpenPass {
    ran: u64,
    time: Duration,
    /// The time that counts against the budget: all but an overrun of the urgent share.
    charged: Duration,
    share_ended: bool,
    past_base_time: bool,
    max_late: u64,
    missed: bool,
}

impl Record {
    /// `pulses` is the run's length, if that is certain.
    pub(super) fn new(workload: &Workload, pulses: Option<u64>) -> Self {
        let timeline = || Timeline::new(pulses);
        Self {
            kinds: workload.kinds.iter().map(|_| KindRecord::new()).collect(),
            passes: PassCounts::default(),
            pass_time: timeline(),
            backlog: timeline(),
            lateness: timeline(),
            slip: timeline(),
            last_catch_up: None,
            last_steady_miss: None,
            last_miss: None,
            burst_cleared: None,
            in_burst: false,
            budget: workload.budget,
            period: workload.rate.period(),
            pass: OpenPass::default(),
        }
    }

    /// `took` is the load's cost, or in a live run the time that really passed.
    pub(super) fn event(&mut self, load: &Load, took: Duration, late: u64, missed: u64) {
        let kind = &mut self.kinds[load.kind];
        kind.lateness += late;
        kind.max_late = kind.max_late.max(late);
        if load.urgent {
            kind.max_urgent_late = kind.max_urgent_late.max(late);
        }
        kind.time += took;
        kind.missed += missed;
        self.in_burst |= load.every.is_none();
        self.pass.add(load, took, &self.budget);
        self.pass.max_late = self.pass.max_late.max(late);
        self.pass.missed |= missed > 0;
    }

    pub(super) fn pass(&mut self, report: &PassReport) {
        let pulse = report.tick.0;
        let pass = std::mem::take(&mut self.pass);
        let had_debt = self.backlog.last > 0;
        match report.stopped_by {
            Stop::Time => self.passes.hit_time_limit += 1,
            Stop::Events => self.passes.hit_event_limit += 1,
            _ => self.passes.drained += 1,
        }
        let past_base_events = self
            .budget
            .event_limit()
            .is_some_and(|limit| pass.ran > limit);
        if had_debt && (pass.past_base_time || past_base_events) {
            self.passes.used_catch_up += 1;
            self.last_catch_up = Some(pulse);
        }
        if pass.missed {
            self.last_miss = Some(pulse);
            if !self.in_burst {
                self.last_steady_miss = Some(pulse);
            }
        }
        if report.deferred == 0 && std::mem::take(&mut self.in_burst) && had_debt {
            self.burst_cleared = Some(pulse);
        }
        self.passes.longer_than_pulse += u64::from(report.elapsed > self.period);
        let slip = Duration::from_nanos(self.slip.last) + report.elapsed;
        self.slip.push(nanos(slip.saturating_sub(self.period)));
        self.pass_time.push(nanos(report.elapsed));
        self.backlog.push(report.deferred);
        self.lateness.push(pass.max_late);
    }

    /// There are no more passes.
    pub(super) fn end(&mut self) {
        self.pass_time.end();
        self.backlog.end();
        self.lateness.end();
        self.slip.end();
    }

    /// Notes an event of the final backlog, which will be at least `late` pulses late.
    pub(super) fn waiting(&mut self, load: &Load, late: u64) {
        let kind = &mut self.kinds[load.kind];
        kind.waiting += 1;
        kind.longest_wait = kind.longest_wait.max(late);
        if load.urgent {
            kind.max_urgent_late = kind.max_urgent_late.max(late);
        }
        match load.every {
            Some(every) if late >= every && !load.delay => {
                kind.missed += late / every;
                self.last_miss = self.backlog.buckets.last().map(|it| it.pulses.end - 1);
            }
            Some(_) => {}
            None => self.in_burst = true,
        }
    }

    pub(super) fn ran(&self) -> u64 {
        self.kinds.iter().map(KindRecord::ran).sum()
    }

    pub(super) fn missed(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.missed).sum()
    }

    pub(super) fn time(&self) -> Duration {
        self.kinds.iter().map(|kind| kind.time).sum()
    }
}

impl KindRecord {
    fn new() -> Self {
        Self {
            time: Duration::ZERO,
            missed: 0,
            waiting: 0,
            longest_wait: 0,
            max_late: 0,
            max_urgent_late: 0,
            lateness: Histogram::new(3).expect("three significant digits are supported"),
        }
    }

    pub(super) fn ran(&self) -> u64 {
        self.lateness.len()
    }

    /// Exact below 2,048 pulses, and within 0.1% above.
    pub(super) fn late_at(&self, quantile: f64) -> u64 {
        self.lateness.value_at_quantile(quantile).min(self.max_late)
    }
}

impl OpenPass {
    fn add(&mut self, load: &Load, took: Duration, budget: &Budget) {
        self.ran += 1;
        self.past_base_time = budget
            .time_limit()
            .is_some_and(|limit| self.charged >= limit);
        self.share_ended = self.share_ended || !load.urgent || self.time >= budget.urgent_time();
        self.time += took;
        self.charged = if self.share_ended {
            self.charged + took
        } else {
            self.time.min(budget.urgent_time())
        };
    }
}

fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}
