//! The report as one JSON object. Fields may be added; `version` changes if one changes meaning.

use serde_json::{Map, Value, json};

use super::Report;
use crate::duration::millis;

const VERSION: u32 = 1;

pub(in crate::simulate) fn json(report: &Report<'_>) -> serde_json::Result<String> {
    let Report {
        workload,
        record,
        demand,
        verdict,
        explanation,
    } = report;
    let budget = &workload.budget;
    let kinds: Map<String, Value> = report
        .kinds()
        .map(|(name, kind)| {
            let figures = json!({
                "ran": kind.ran(),
                "time_ms": millis(kind.time),
                "time_share": report.time_share(kind),
                "p50_late": kind.late_at(0.5),
                "p99_late": kind.late_at(0.99),
                "max_late": kind.max_late,
                "missed": kind.missed,
                "waiting": kind.waiting,
                "longest_wait": kind.longest_wait,
            });
            (name.to_owned(), figures)
        })
        .collect();
    let object = json!({
        "version": VERSION,
        "workload": workload.name,
        "rate": workload.rate.per_second(),
        "pulses": workload.pulses,
        "seed": workload.seed,
        "timers": workload.timers(),
        "budget": {
            "time_ms": millis(budget.time),
            "events": budget.events,
            "catch_up_time_ms": millis(budget.catch_up_time),
            "catch_up_events": budget.catch_up_events,
            "urgent_share": budget.urgent_share,
        },
        "demand": { "time_ms": millis(demand.time), "events": demand.events },
        "ran": record.ran(),
        "missed": record.missed(),
        "max_late": record.lateness.max,
        "max_backlog": record.backlog.max,
        "max_backlog_pulse": record.backlog.max_at,
        "final_backlog": record.backlog.last,
        "mean_pass_ms": millis(report.mean_pass()),
        "max_pass_ms": millis(report.longest_pass()),
        "passes": record.passes,
        "kinds": kinds,
        "verdict": verdict.words(),
        "summary": explanation.summary,
        "causes": explanation.causes,
        "advice": explanation.advice,
    });
    Ok(serde_json::to_string_pretty(&object)? + "\n")
}
