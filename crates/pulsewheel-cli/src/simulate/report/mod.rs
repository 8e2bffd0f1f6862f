//! A finished run, and the wording that its terminal and HTML forms share.

mod html;
mod json;
mod plot;
mod terminal;

use std::cmp::Reverse;
use std::time::Duration;

pub(super) use self::html::html;
pub(super) use self::json::json;
pub(super) use self::terminal::terminal;
use super::demand::Demand;
use super::explain::{Explanation, explain};
use super::record::{KindRecord, Record};
use super::verdict::Verdict;
use super::workload::Workload;
use crate::duration::show;
use crate::text::{count, number, percent, printable};

const COLUMNS: [&str; 7] = [
    "events", "time", "late p50", "p99", "max", "missed", "waiting",
];

#[derive(Debug)]
pub(super) struct Report<'a> {
    workload: &'a Workload,
    record: &'a Record,
    demand: Demand,
    verdict: Verdict,
    explanation: Explanation,
}

/// A kind's line in the table.
struct Row {
    name: String,
    time_share: f64,
    /// Under [`COLUMNS`].
    cells: [String; COLUMNS.len()],
}

impl<'a> Report<'a> {
    pub(super) fn new(workload: &'a Workload, record: &'a Record) -> Self {
        let demand = Demand::of(workload);
        let verdict = Verdict::of(workload, &demand, record);
        let explanation = explain(workload, &demand, record, verdict);
        Self {
            workload,
            record,
            demand,
            verdict,
            explanation,
        }
    }

    fn kinds(&self) -> impl Iterator<Item = (&'a str, &'a KindRecord)> {
        self.workload
            .kinds
            .iter()
            .map(String::as_str)
            .zip(&self.record.kinds)
    }

    fn time_share(&self, kind: &KindRecord) -> f64 {
        kind.time
            .div_duration_f64(self.record.time().max(Duration::from_nanos(1)))
    }

    fn mean_pass(&self) -> Duration {
        self.record.time().div_f64(self.workload.pulses as f64)
    }

    fn longest_pass(&self) -> Duration {
        Duration::from_nanos(self.record.pass_time.max)
    }

    /// The kind that took the most time comes first.
    fn rows(&self) -> Vec<Row> {
        let mut kinds: Vec<_> = self.kinds().collect();
        kinds.sort_by_key(|(_, kind)| Reverse((kind.time, kind.ran())));
        let row = |(name, kind): (&str, &KindRecord)| {
            let late = |pulses| {
                if kind.ran() == 0 {
                    "-".to_owned()
                } else {
                    number(pulses)
                }
            };
            let time_share = self.time_share(kind);
            let cells = [
                number(kind.ran()),
                percent(time_share),
                late(kind.late_at(0.5)),
                late(kind.late_at(0.99)),
                late(kind.max_late),
                number(kind.missed),
                number(kind.waiting),
            ];
            Row {
                name: printable(name),
                time_share,
                cells,
            }
        };
        kinds.into_iter().map(row).collect()
    }

    fn table_note(&self) -> String {
        format!(
            "Lateness is in pulses of {}. Missed: runs that late repeats skipped. Waiting: due, but not yet run at the end.",
            show(self.workload.rate.period())
        )
    }

    fn scope(&self) -> String {
        let workload = self.workload;
        format!(
            "{} for {} at {} a second ({})",
            count(workload.timers(), "timer"),
            count(workload.pulses, "pulse"),
            number(workload.rate.per_second().into()),
            show(workload.game_time(workload.pulses))
        )
    }

    fn budget(&self) -> String {
        let budget = &self.workload.budget;
        let time = budget
            .time_limit()
            .map_or("no time limit".to_owned(), |time| {
                format!("{} (+{} catch-up)", show(time), show(budget.catch_up_time))
            });
        let events = budget
            .event_limit()
            .map_or("no event limit".to_owned(), |events| {
                format!(
                    "{} (+{})",
                    count(events, "event"),
                    number(budget.catch_up_events.into())
                )
            });
        format!("{time}, {events}, urgent share {}%", budget.urgent_share)
    }

    /// The run's figures, each with its label.
    fn figures(&self) -> Vec<(&'static str, String)> {
        let Record {
            passes, backlog, ..
        } = self.record;
        let of_passes = |part: u64| {
            let share = part as f64 / self.workload.pulses as f64;
            format!("{} ({})", count(part, "pass"), percent(share))
        };
        let deepest = match backlog.max {
            0 => "none".to_owned(),
            max => format!(
                "{} at pulse {}",
                count(max, "event"),
                number(backlog.max_at)
            ),
        };
        let [mean, longest] = [self.mean_pass(), self.longest_pass()].map(show);
        vec![
            ("Events run", number(self.record.ran())),
            ("Pass time", format!("{mean} mean, {longest} max")),
            ("Deepest backlog", deepest),
            ("Hit the time limit", of_passes(passes.hit_time_limit)),
            ("Hit the event limit", of_passes(passes.hit_event_limit)),
            ("Used catch-up", of_passes(passes.used_catch_up)),
        ]
    }

    /// The lists of causes and advice that are not empty, each with its heading.
    fn lists(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let Explanation { causes, advice, .. } = &self.explanation;
        [
            ("Why things ran late", causes.as_slice()),
            ("What to try", advice.as_slice()),
        ]
        .into_iter()
        .filter(|(_, items)| !items.is_empty())
    }
}
