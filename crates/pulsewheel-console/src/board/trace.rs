//! `/api/trace`: pulses in the Trace Event Format, which Perfetto and `chrome://tracing` open.

use std::sync::Arc;

use pulsewheel::pulse::profiler::Category;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Pulse;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trace<'a> {
    trace_events: Vec<Event<'a>>,
}

/// Times are in microseconds.
#[derive(Serialize)]
struct Event<'a> {
    ph: &'static str,
    name: &'a str,
    cat: &'static str,
    pid: u8,
    tid: u8,
    ts: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<f64>,
    #[serde(skip_serializing_if = "Value::is_null")]
    args: Value,
}

impl<'a> Event<'a> {
    fn new(ph: &'static str, name: &'a str, at_ms: f64, args: Value) -> Event<'a> {
        Event {
            ph,
            name,
            cat: "pulse",
            pid: 1,
            tid: 1,
            ts: micros(at_ms),
            dur: None,
            args,
        }
    }

    fn slice(name: &'a str, start_ms: f64, length_ms: f64, args: Value) -> Event<'a> {
        let event = Event::new("X", name, start_ms, args);
        Event {
            dur: Some(micros(start_ms + length_ms) - event.ts),
            ..event
        }
    }
}

/// Whole numbers, so that rounding cannot push a span out of its parent, which viewers refuse.
fn micros(ms: f64) -> f64 {
    ((ms * 1e6).round() / 1e3).floor()
}

pub(crate) fn write(pulses: &[Arc<Pulse>]) -> serde_json::Result<Vec<u8>> {
    let mut trace_events = vec![Event::new(
        "M",
        "thread_name",
        0.0,
        json!({ "name": "game" }),
    )];
    for pulse in pulses {
        let (summary, start) = (&pulse.summary, pulse.start_ms);
        let about =
            json!({ "tick": summary.tick, "work_ms": summary.work_ms, "late_ms": pulse.late_ms });
        trace_events.push(Event::slice("pulse", start, pulse.length_ms, about));
        trace_events.push(Event::new(
            "C",
            "backlog",
            start,
            json!({ "events": summary.backlog }),
        ));
        for span in &pulse.spans {
            let args = match span.category {
                Category::Events => pass_args(pulse),
                _ => Value::Null,
            };
            trace_events.push(Event {
                cat: span.category.as_str(),
                ..Event::slice(&span.name, start + span.start_ms, span.length_ms, args)
            });
        }
    }
    serde_json::to_vec(&Trace { trace_events })
}

fn pass_args(pulse: &Pulse) -> Value {
    let kinds = pulse
        .kinds
        .iter()
        .map(|kind| (kind.name.clone(), kind.total_ms.into()));
    json!({ "events": pulse.events, "kinds_ms": Map::from_iter(kinds) })
}
