//! `/metrics`. Their names are public, and are only ever added to.

use std::collections::HashMap;

use prometheus::core::Collector;
use prometheus::{CounterVec, GaugeVec, Histogram, HistogramOpts, Opts, Registry, TextEncoder};
use pulsewheel::diagnostics::Analytics;
use pulsewheel::jobs::{JobHealth, JobStatus};
use pulsewheel::pulse::pacing::Control;

use super::Board;
use super::status::Status;
use super::tables::named_kinds;
use crate::game::LoopTables;

const LOOP: &str = "loop";
const WELL_NAMED: &str = "the names of metrics are fixed, valid and unique";

pub(super) fn work_histogram(name: Option<&str>) -> Histogram {
    let bounds = [
        0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5,
    ];
    let options = HistogramOpts::new("pulse_work_seconds", "Time of a pulse, without idle work.");
    let options = options.const_label(LOOP, name.unwrap_or_default());
    Histogram::with_opts(options.buckets(bounds.into())).expect(WELL_NAMED)
}

/// The game keeps the counts, so each scrape fills a new registry with them.
pub(crate) struct Scrape {
    registry: Registry,
    counters: HashMap<&'static str, CounterVec>,
    gauges: HashMap<&'static str, GaugeVec>,
    /// Of the loop that is being added.
    name: String,
}

impl Scrape {
    pub(crate) fn new() -> prometheus::Result<Scrape> {
        Ok(Scrape {
            registry: Registry::new_custom(Some("pulsewheel".into()), None)?,
            counters: HashMap::new(),
            gauges: HashMap::new(),
            name: String::new(),
        })
    }

    /// Only a detailed loop has series for its kinds, jobs, spans and queues.
    pub(crate) fn add_loop(
        &mut self,
        name: Option<&str>,
        board: &Board,
        control: Option<&Control>,
        is_detailed: bool,
    ) {
        self.name = name.unwrap_or_default().into();
        register(&self.registry, board.work.clone());
        self.status(&board.status(control));
        if is_detailed {
            let tables = &board.tables;
            self.jobs(&tables.jobs);
            tables.analytics.iter().for_each(|it| self.kinds(it));
            tables.of_loop.iter().for_each(|it| self.pulse_loop(it));
        }
    }

    pub(crate) fn text(self) -> prometheus::Result<String> {
        let mut families = self.registry.gather();
        // A registry wants the same labels on all of a family, so the unnamed loop had an empty one.
        for metric in families.iter_mut().flat_map(|family| family.mut_metric()) {
            let mut labels = metric.take_label();
            labels.retain(|label| (label.name(), label.value()) != (LOOP, ""));
            metric.set_label(labels);
        }
        TextEncoder::new().encode_to_string(&families)
    }

    fn status(&mut self, it: &Status) {
        for (name, help, value) in [
            ("pulses_total", "Pulses run.", it.pulse as f64),
            (
                "overflows_total",
                "Pulses whose work outlasted their period.",
                it.overflows as f64,
            ),
            ("events_total", "Events handed out.", it.events as f64),
            ("tick", "The scheduler's tick.", it.tick as f64),
            (
                "pending_timers",
                "Timers pending, paused ones too.",
                it.pending as f64,
            ),
            ("paused_timers", "Timers paused.", it.paused as f64),
            (
                "held_timers",
                "Timers held, and not paused.",
                it.held as f64,
            ),
            ("owners", "Live owners.", it.owners as f64),
            ("backlog_events", "Events overdue.", it.backlog as f64),
            (
                "debt_seconds",
                "Estimated time to run the backlog.",
                it.debt_ms / 1e3,
            ),
            (
                "pulse_period_seconds",
                "Length of a pulse at normal speed.",
                it.period_ms / 1e3,
            ),
            (
                "frozen",
                "1 if game time is stopped.",
                u8::from(it.frozen).into(),
            ),
            (
                "speed_ratio",
                "Game time over real time.",
                it.speed.unwrap_or(1.0),
            ),
            (
                "silent_seconds",
                "Time since the game last published.",
                it.silent_ms / 1e3,
            ),
        ] {
            self.add(name, help, [], [([], value)]);
        }
        for (name, help, count) in [
            (
                "dropped_pulses_total",
                "Pulses dropped after overruns.",
                it.dropped,
            ),
            ("panics_total", "Panics that the loop caught.", it.panics),
        ] {
            self.add(name, help, [], count.map(|count| ([], count as f64)));
        }
    }

    fn kinds(&mut self, analytics: &Analytics) {
        let kinds = || named_kinds(analytics);
        let time = kinds().map(|(kind, calls)| ([kind], calls.total.as_secs_f64()));
        let help = "Time of handlers in the analytics window.";
        self.add("kind_window_seconds", help, ["kind"], time);
        let events = kinds().flat_map(|(kind, calls)| {
            let buckets = calls.lateness.buckets();
            buckets.map(|(ticks, count)| ([kind, ticks], count as f64))
        });
        let help = "Events in the analytics window, by ticks of lateness.";
        self.add("kind_window_events", help, ["kind", "late"], events);
    }

    fn jobs(&mut self, jobs: &[JobStatus]) {
        let mut add = |name, help, value: fn(&JobHealth) -> u64| {
            let rows = jobs
                .iter()
                .map(|job| ([&*job.key], value(&job.health) as f64));
            // Prometheus gives `job` a meaning of its own.
            self.add(name, help, ["key"], rows);
        };
        add("job_enabled", "1 if the job is enabled.", |it| {
            it.enabled.into()
        });
        add("job_runs_total", "Runs completed.", |it| it.completed);
        add("job_failures_total", "Retries and panics.", |it| {
            it.failures
        });
        add("job_missed_total", "Runs skipped for lateness.", |it| {
            it.missed
        });
    }

    fn pulse_loop(&mut self, tables: &LoopTables) {
        let labels = tables.profile.labels.iter();
        let spans = labels.map(|label| ([label.category.as_str(), &label.name], label.time));
        let seconds = spans
            .clone()
            .map(|(names, time)| (names, time.total.as_secs_f64()));
        let help = "Time in a task, sweep or other span, with those inside it.";
        self.add("span_seconds_total", help, ["category", "name"], seconds);
        let calls = spans.map(|(names, time)| (names, time.calls as f64));
        self.add(
            "span_calls_total",
            "Calls of a span.",
            ["category", "name"],
            calls,
        );

        let Some((upkeep, mailbox)) = tables.queues else {
            return;
        };
        for (name, help, value) in [
            ("maintenance_pending_runs", "Runs waiting.", upkeep.pending),
            (
                "maintenance_requests_total",
                "Requests for maintenance.",
                upkeep.requests,
            ),
            (
                "maintenance_runs_total",
                "Runs of maintenance tasks.",
                upkeep.runs,
            ),
            (
                "mailbox_waiting_requests",
                "Requests waiting.",
                mailbox.waiting,
            ),
            (
                "mailbox_applied_total",
                "Requests carried out.",
                mailbox.applied,
            ),
            (
                "mailbox_refused_total",
                "Requests refused or handed back.",
                mailbox.refused + mailbox.full,
            ),
        ] {
            self.add(name, help, [], [([], value as f64)]);
        }
    }

    /// A name that ends in `_total` is a counter, and any other a gauge.
    fn add<'a, const N: usize>(
        &mut self,
        name: &'static str,
        help: &str,
        labels: [&str; N],
        rows: impl IntoIterator<Item = ([&'a str; N], f64)>,
    ) {
        let (options, labels) = (|| Opts::new(name, help), || [&labels[..], &[LOOP]].concat());
        let rows = rows.into_iter();
        let rows = rows.map(|(names, value)| ([&names[..], &[&*self.name]].concat(), value));
        if name.ends_with("_total") {
            let family = self.counters.entry(name).or_insert_with(|| {
                register(
                    &self.registry,
                    CounterVec::new(options(), &labels()).expect(WELL_NAMED),
                )
            });
            rows.for_each(|(names, value)| family.with_label_values(&names).inc_by(value));
        } else {
            let family = self.gauges.entry(name).or_insert_with(|| {
                register(
                    &self.registry,
                    GaugeVec::new(options(), &labels()).expect(WELL_NAMED),
                )
            });
            rows.for_each(|(names, value)| family.with_label_values(&names).add(value));
        }
    }
}

fn register<C: Collector + Clone + 'static>(registry: &Registry, family: C) -> C {
    registry
        .register(Box::new(family.clone()))
        .expect(WELL_NAMED);
    family
}
