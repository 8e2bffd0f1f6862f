//! The page's tables, as JSON.

use pulsewheel::diagnostics::{Analytics, Calls};
use pulsewheel::jobs::JobStatus;
use pulsewheel::pulse::profiler::{Category, LabelReport, Summary};
use serde_json::{Value, json};

use super::{Board, millis};
use crate::game::LoopTables;

impl Board {
    pub(crate) fn tables(&self) -> Value {
        let (tables, of_loop) = (&self.tables, self.tables.of_loop.as_ref());
        let job = |status| job(status, of_loop);
        json!({
            "window": tables.analytics.as_ref().map(|analytics| analytics.totals.passes),
            "kinds": tables.analytics.as_ref().map_or_else(Vec::new, kinds),
            "jobs": Vec::from_iter(tables.jobs.iter().map(job)),
            "sweeps": of_loop.map_or_else(Vec::new, sweeps),
            "tasks": of_loop.map_or_else(Vec::new, tasks),
            "maintenance": of_loop.map(|it| it.maintenance),
            "mailbox": of_loop.map(|it| it.mailbox),
        })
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

fn kinds(analytics: &Analytics) -> Vec<Value> {
    let row = |(name, calls): (&str, &Calls)| {
        json!({
            "name": name,
            "calls": calls.count,
            "total_ms": millis(calls.total),
            "worst_ms": millis(calls.worst),
            "late": calls.lateness.buckets().map(|(_, count)| count),
        })
    };
    named_kinds(analytics).map(row).collect()
}

fn job(status: &JobStatus, of_loop: Option<&LoopTables>) -> Value {
    json!({
        "name": status.key,
        "interval": status.interval.0,
        "health": status.health,
        "last_failure": status.last_failure,
        "time": of_loop.map(|tables| timing(tables.profile.label(&status.key, Category::Job))),
    })
}

fn sweeps(tables: &LoopTables) -> Vec<Value> {
    let mut rows = Vec::new();
    for sweep in &tables.sweeps {
        rows.extend(sweep.stages.iter().map(|stage| {
            json!({
                "name": stage.name,
                "sweep": sweep.name,
                "every": sweep.every,
                "offset": stage.offset,
                "heavy": sweep.heavy,
                "time": timing(tables.profile.label(&stage.name, Category::Sweep)),
            })
        }));
    }
    rows
}

/// Every label that has no other table.
fn tasks(tables: &LoopTables) -> Vec<Value> {
    let stages = tables.sweeps.iter().flat_map(|sweep| &sweep.stages);
    let stages = std::collections::HashSet::<_>::from_iter(stages.map(|stage| &stage.name));
    let is_elsewhere = |label: &LabelReport| match label.category {
        Category::Job => !label.pooled,
        Category::Sweep => stages.contains(&label.name),
        _ => false,
    };
    let row = |label: &LabelReport| json!({ "name": label.name, "category": label.category, "time": timing(Some(label)) });
    let labels = tables.profile.labels.iter();
    labels
        .filter(|label| !is_elsewhere(label))
        .map(row)
        .collect()
}

fn timing(label: Option<&LabelReport>) -> Value {
    let (time, panics) = label.map_or((Summary::default(), 0), |it| (it.time, it.panics));
    json!({
        "calls": time.calls,
        "p50_ms": millis(time.p50),
        "p99_ms": millis(time.p99),
        "worst_ms": millis(time.worst),
        "panics": panics,
    })
}
