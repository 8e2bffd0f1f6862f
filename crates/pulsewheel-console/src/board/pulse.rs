//! One pulse, taken apart into its phases and the causes of its length. Captures store it, so a
//! new field needs a default.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use pulsewheel::Stop;
use pulsewheel::diagnostics::KindCalls;
use pulsewheel::pulse::profiler::{Category, PulseTrace};
use serde::{Deserialize, Serialize};

use super::millis;
use crate::game::Pass;

const CAUSES: usize = 5;
const PHASES: usize = Phase::Idle as usize + 1;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pulse {
    pub(crate) summary: Summary,
    pub(super) start_ms: f64,
    pub(super) late_ms: f64,
    /// With idle work.
    pub(super) length_ms: f64,
    pub(super) events: u64,
    /// The budget that ended the pass, if one did.
    limit: Option<Limit>,
    causes: Vec<Cause>,
    pub(super) spans: Vec<Span>,
    omitted: u64,
    pub(super) kinds: Vec<Kind>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Limit {
    Time,
    Event,
}

/// What the charts and lists need.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// From 1.
    pub(crate) number: u64,
    pub(super) tick: u64,
    pub(crate) work_ms: f64,
    /// Its work, and its idle work too if that held up the next pulse.
    pub(super) time_ms: f64,
    pub(super) period_ms: f64,
    /// In the order of [`Phase`].
    phases_ms: [f64; PHASES],
    pub(super) backlog: u64,
    debt_ms: f64,
    cause: Option<Cause>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Cause {
    category: Cow<'static, str>,
    name: String,
    time_ms: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Span {
    pub(super) name: String,
    pub(super) category: Category,
    /// `None` for idle work that kept to its time.
    phase: Option<Phase>,
    depth: u32,
    pub(super) start_ms: f64,
    pub(super) length_ms: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Kind {
    pub(super) name: String,
    calls: u64,
    pub(super) total_ms: f64,
    worst_ms: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Input,
    Events,
    Sweeps,
    Round,
    Upkeep,
    Output,
    Idle,
}

impl Phase {
    /// A task is known by the part of the loop that came before it.
    fn of(category: Category, previous: Phase) -> Phase {
        match (category, previous) {
            (Category::Idle, _) => Phase::Idle,
            (Category::Events, _) => Phase::Events,
            (Category::Sweeps | Category::Sweep, _) => Phase::Sweeps,
            (Category::Maintenance | Category::Between, _) => Phase::Upkeep,
            (_, Phase::Input) => Phase::Input,
            (_, Phase::Upkeep | Phase::Output) => Phase::Output,
            _ => Phase::Round,
        }
    }
}

impl Pulse {
    /// Without a `trace`, the pass is the whole pulse.
    pub(super) fn new(number: u64, pass: Pass, trace: Option<PulseTrace>) -> Pulse {
        let report = pass.report;
        let (start, period, late, work, length, omitted) = match &trace {
            Some(it) => (it.start, it.period, it.late, it.work, it.length, it.omitted),
            None => {
                let (start, work) = (pass.at.saturating_sub(report.elapsed), report.elapsed);
                (start, pass.period, Duration::ZERO, work, work, 0)
            }
        };
        // Idle work is meant to last until the deadline, so a little over is no fault.
        let idle_overran = length > work.max(period) + period / 10;
        let spans = trace.map_or_else(
            || vec![Span::of_pass(work)],
            |trace| Span::all_of(trace, idle_overran),
        );
        let kinds = Vec::from_iter(pass.kinds.into_iter().map(Kind::new));
        let causes = causes(&spans, &kinds);
        Pulse {
            summary: Summary {
                number,
                tick: report.tick.0,
                work_ms: millis(work),
                time_ms: millis(if idle_overran { length } else { work }),
                period_ms: millis(period),
                phases_ms: phases(&spans),
                backlog: report.deferred,
                debt_ms: millis(pass.debt),
                cause: causes.first().cloned(),
            },
            start_ms: millis(start),
            late_ms: millis(late),
            length_ms: millis(length),
            events: report.ran,
            limit: match report.stopped_by {
                Stop::Time => Some(Limit::Time),
                Stop::Events => Some(Limit::Event),
                _ => None,
            },
            causes,
            spans,
            omitted,
            kinds,
        }
    }

    pub(super) fn is_overflow(&self) -> bool {
        self.summary.work_ms > self.summary.period_ms
    }
}

impl Span {
    fn of_pass(elapsed: Duration) -> Span {
        Span {
            name: "events".into(),
            category: Category::Events,
            phase: Some(Phase::Events),
            depth: 0,
            start_ms: 0.0,
            length_ms: millis(elapsed),
        }
    }

    fn all_of(trace: PulseTrace, idle_overran: bool) -> Vec<Span> {
        let mut phase = Phase::Input;
        let spans = trace.spans.into_iter().map(|span| {
            if span.depth == 0 {
                phase = Phase::of(span.category, phase);
            }
            Span {
                name: span.name,
                category: span.category,
                phase: (phase != Phase::Idle || idle_overran).then_some(phase),
                depth: span.depth,
                start_ms: millis(span.start),
                length_ms: millis(span.length),
            }
        });
        spans.collect()
    }
}

impl Kind {
    fn new(KindCalls { kind, calls, .. }: KindCalls) -> Kind {
        Kind {
            name: kind,
            calls: calls.count,
            total_ms: millis(calls.total),
            worst_ms: millis(calls.worst),
        }
    }
}

fn phases(spans: &[Span]) -> [f64; PHASES] {
    let mut times = [0.0; PHASES];
    for span in spans.iter().filter(|span| span.depth == 0) {
        if let Some(phase) = span.phase {
            times[phase as usize] += span.length_ms;
        }
    }
    times
}

/// The names with the most time of their own. Kinds stand for the pass and all that is inside it.
fn causes(spans: &[Span], kinds: &[Kind]) -> Vec<Cause> {
    let mut times = BTreeMap::new();
    let mut open = Vec::new();
    let is_told_by_kinds = |span: &Span| span.phase == Some(Phase::Events) && !kinds.is_empty();
    for span in spans
        .iter()
        .filter(|span| span.phase.is_some() && !is_told_by_kinds(span))
    {
        let name = (span.category.as_str(), span.name.as_str());
        *times.entry(name).or_insert(0.0) += span.length_ms;
        open.truncate(span.depth as usize);
        if let Some(&parent) = open.last() {
            *times.entry(parent).or_insert(0.0) -= span.length_ms;
        }
        open.push(name);
    }
    for kind in kinds {
        let is_job = |span: &Span| span.category == Category::Job && span.name == kind.name;
        let category = if spans.iter().any(is_job) {
            "job"
        } else {
            "kind"
        };
        times.insert((category, &kind.name), kind.total_ms);
    }
    let mut ranked = Vec::from_iter(times.into_iter().filter(|&(_, time)| time > 0.0));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let cause = |((category, name), time_ms): ((_, &str), _)| Cause {
        category: Cow::Borrowed(category),
        name: name.into(),
        time_ms,
    };
    ranked.into_iter().take(CAUSES).map(cause).collect()
}
