//! The page's tables. Captures store them, so a new field needs a default.

use std::collections::HashSet;

use pulsewheel::diagnostics::{Analytics, Calls};
use pulsewheel::jobs::{Failure, JobHealth, JobStatus};
use pulsewheel::pulse::profiler::{Category, LabelReport, Summary};
use pulsewheel::{mailbox, maintenance};
use serde::{Deserialize, Serialize};

use super::{Board, millis};
use crate::game::LoopTables;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ShownTables {
    window: Option<u64>,
    kinds: Vec<Kind>,
    jobs: Vec<Job>,
    sweeps: Vec<Stage>,
    tasks: Vec<Task>,
    maintenance: Option<maintenance::Counters>,
    mailbox: Option<mailbox::Totals>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Kind {
    name: String,
    calls: u64,
    total_ms: f64,
    worst_ms: f64,
    late: [u64; 5],
}

#[derive(Clone, Serialize, Deserialize)]
struct Job {
    name: String,
    interval: u64,
    health: JobHealth,
    last_failure: Option<Failure>,
    time: Option<Timing>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Stage {
    name: String,
    sweep: String,
    every: u64,
    offset: u64,
    heavy: bool,
    time: Timing,
}

#[derive(Clone, Serialize, Deserialize)]
struct Task {
    name: String,
    category: Category,
    time: Timing,
}

#[derive(Clone, Serialize, Deserialize)]
struct Timing {
    calls: u64,
    p50_ms: f64,
    p99_ms: f64,
    worst_ms: f64,
    panics: u64,
}

impl Board {
    pub(crate) fn tables(&self) -> ShownTables {
        let (tables, of_loop) = (&self.tables, self.tables.of_loop.as_ref());
        let analytics = tables.analytics.as_ref();
        let (maintenance, mailbox) = of_loop.and_then(|it| it.queues).unzip();
        ShownTables {
            window: analytics.map(|analytics| analytics.totals.passes),
            kinds: analytics.map_or_else(Vec::new, kinds),
            jobs: Vec::from_iter(tables.jobs.iter().map(|status| job(status, of_loop))),
            sweeps: of_loop.map_or_else(Vec::new, sweeps),
            tasks: of_loop.map_or_else(Vec::new, tasks),
            maintenance,
            mailbox,
        }
    }
}

impl ShownTables {
    /// A panic's message may quote a player.
    pub(crate) fn without_messages(mut self) -> ShownTables {
        let failures = self.jobs.iter_mut().flat_map(|job| &mut job.last_failure);
        for message in failures.flat_map(|failure| &mut failure.panic) {
            *message = "panicked".into();
        }
        self
    }
}

/// Each kind with its name, and then those that found no place.
pub(super) fn named_kinds(analytics: &Analytics) -> impl Iterator<Item = (&str, &Calls)> {
    let named = analytics
        .kinds
        .iter()
        .map(|row| (row.kind.as_str(), &row.calls));
    named.chain(analytics.other.iter().map(|calls| ("(other)", calls)))
}

fn kinds(analytics: &Analytics) -> Vec<Kind> {
    let row = |(name, calls): (&str, &Calls)| Kind {
        name: name.into(),
        calls: calls.count,
        total_ms: millis(calls.total),
        worst_ms: millis(calls.worst),
        late: calls.lateness.buckets().map(|(_, count)| count),
    };
    named_kinds(analytics).map(row).collect()
}

fn job(status: &JobStatus, of_loop: Option<&LoopTables>) -> Job {
    Job {
        name: status.key.clone(),
        interval: status.interval.0,
        health: status.health,
        last_failure: status.last_failure.clone(),
        time: of_loop.map(|tables| timing(tables.profile.label(&status.key, Category::Job))),
    }
}

fn sweeps(tables: &LoopTables) -> Vec<Stage> {
    let mut rows = Vec::new();
    for sweep in &tables.sweeps {
        rows.extend(sweep.stages.iter().map(|stage| Stage {
            name: stage.name.clone(),
            sweep: sweep.name.clone(),
            every: sweep.every,
            offset: stage.offset,
            heavy: sweep.heavy,
            time: timing(tables.profile.label(&stage.name, Category::Sweep)),
        }));
    }
    rows
}

/// Every label that has no other table.
fn tasks(tables: &LoopTables) -> Vec<Task> {
    let stages = tables.sweeps.iter().flat_map(|sweep| &sweep.stages);
    let stages = HashSet::<_>::from_iter(stages.map(|stage| &stage.name));
    let is_elsewhere = |label: &LabelReport| match label.category {
        Category::Job => !label.pooled,
        Category::Sweep => stages.contains(&label.name),
        _ => false,
    };
    let row = |label: &LabelReport| Task {
        name: label.name.clone(),
        category: label.category,
        time: timing(Some(label)),
    };
    let labels = tables.profile.labels.iter();
    labels
        .filter(|label| !is_elsewhere(label))
        .map(row)
        .collect()
}

fn timing(label: Option<&LabelReport>) -> Timing {
    let (time, panics) = label.map_or((Summary::default(), 0), |it| (it.time, it.panics));
    Timing {
        calls: time.calls,
        p50_ms: millis(time.p50),
        p99_ms: millis(time.p99),
        worst_ms: millis(time.worst),
        panics,
    }
}
