//! Puts a run into words: what the verdict rests on, why things ran late, and what to try.

use std::cmp::Reverse;
use std::time::Duration;

use super::budget::Budget;
use super::demand::{Demand, Fit};
use super::record::Record;
use super::verdict::{Symptom, Verdict};
use super::workload::{Load, MAX_PULSES, Workload};
use crate::duration::show;
use crate::text::{count, number, percent, three_digits};

/// How many bursts are named, largest first.
const MAX_BURSTS: usize = 3;
/// Suggested budgets leave this much room over the average demand.
const HEADROOM: f64 = 1.2;

#[derive(Debug, Default)]
pub(super) struct Explanation {
    /// The evidence for the verdict.
    pub(super) summary: String,
    pub(super) causes: Vec<String>,
    pub(super) advice: Vec<String>,
}

pub(super) fn explain(
    workload: &Workload,
    demand: &Demand,
    record: &Record,
    verdict: Verdict,
) -> Explanation {
    let mut writer = Writer {
        workload,
        demand,
        record,
        verdict,
        text: Explanation::default(),
    };
    writer.text.summary = writer.summary();
    if record.backlog.max > 0 || record.slip.max > 0 || verdict != Verdict::KeepsUp {
        writer.steady_time();
        writer.steady_events();
        writer.bursts();
        writer.slow_handler();
        writer.coincidence();
        writer.long_passes();
        writer.urgent_lateness();
        writer.missed_runs();
    }
    writer.short_run();
    writer.text
}

struct Writer<'a> {
    workload: &'a Workload,
    demand: &'a Demand,
    record: &'a Record,
    verdict: Verdict,
    text: Explanation,
}

impl Writer<'_> {
    fn summary(&self) -> String {
        let Record {
            backlog,
            lateness,
            passes,
            slip,
            ..
        } = self.record;
        let worst = self.pulses(lateness.max);
        let left = count(backlog.last, "event");
        match self.verdict {
            Verdict::FallsBehind(Symptom::SlowerThanRealTime) => format!(
                "Passes outlast the pulse, so the game runs slow: it ends {} behind real time.",
                show(Duration::from_nanos(slip.last))
            ),
            Verdict::FallsBehind(Symptom::MissedRuns) => format!(
                "Repeats miss runs to the end, {} in all.",
                number(self.record.missed())
            ),
            Verdict::FallsBehind(Symptom::GrowingBacklog) => {
                format!("The backlog trends upward, to {left} at the end.")
            }
            Verdict::FallsBehind(Symptom::TooMuchWork) => {
                "The repeats ask for more than can be done, so the backlog has to grow.".to_owned()
            }
            Verdict::OnlyOnCatchUp => format!(
                "The base budget is too small: {} of passes needed catch-up. The worst lateness was {worst}.",
                percent(passes.used_catch_up as f64 / self.workload.pulses as f64)
            ),
            Verdict::KeepsUp if backlog.last > 0 => format!(
                "The steady load fits, but a backlog is still draining when the run ends, with {left} left."
            ),
            Verdict::KeepsUp if backlog.max > 0 => {
                format!("Every backlog drained. The worst lateness was {worst}.")
            }
            Verdict::KeepsUp => "Every event ran on the pulse it was due.".to_owned(),
        }
    }

    fn steady_time(&mut self) {
        let (budget, period) = (&self.workload.budget, self.workload.rate.period());
        let need = self.demand.time;
        let limit = if need > period {
            format!("a pulse lasts only {}", show(period))
        } else if self.demand.time_fit(self.workload) == Fit::Within {
            return;
        } else {
            let [base, extra] = [budget.time, budget.catch_up_time].map(show);
            format!("the time budget is {base}, plus up to {extra} to catch up")
        };
        let (kind, share) = self.demand.most_time;
        let kind = self.kind(kind);
        self.cause(format!(
            "Repeats need {} a pulse, and {limit}. {kind} takes {} of that time.",
            show(need),
            percent(share)
        ));
        let enough = need
            .mul_f64(HEADROOM)
            .min(period)
            .as_micros()
            .div_ceil(1000);
        self.advise(if need < period {
            format!(
                "Raise the time budget (--time-budget {enough}ms), or make {kind} cheaper or rarer."
            )
        } else {
            format!(
                "No budget can hold this. Make {kind} cheaper or rarer, or lower the pulse rate."
            )
        });
    }

    fn steady_events(&mut self) {
        if self.demand.event_fit(self.workload) == Fit::Within {
            return;
        }
        let budget = &self.workload.budget;
        let (kind, share) = self.demand.most_events;
        self.cause(format!(
            "Repeats need {} events a pulse, and the event budget is {}, plus up to {} to catch up. {} makes {} of them.",
            three_digits(self.demand.events),
            number(budget.events.into()),
            number(budget.catch_up_events.into()),
            self.kind(kind),
            percent(share)
        ));
        let enough = (self.demand.events * HEADROOM).ceil();
        self.advise(if enough <= f64::from(Budget::MAX_EVENTS) {
            format!("Raise the event budget (--event-budget {enough}), or turn it off with 0.")
        } else {
            "Turn the event budget off (--event-budget 0).".to_owned()
        });
    }

    /// Loads whose timers fall due together and overfill a pass by themselves.
    fn bursts(&mut self) {
        let mut bursts: Vec<_> = (self.workload.started_loads())
            .filter(|load| load.count > 1 && !load.spread)
            .filter(|load| load.every.is_none_or(|every| load.width < every))
            .filter_map(|load| Some((load, self.overfills(load)?)))
            .collect();
        bursts.sort_by_key(|(load, _)| Reverse((total_cost(load), load.count)));
        for (load, limit) in bursts.into_iter().take(MAX_BURSTS) {
            let kind = self.kind(load.kind);
            let [first, last] = [load.first, load.first + load.width - 1].map(number);
            let mut when = match load.width {
                1 => format!("at pulse {first}"),
                _ => format!("in pulses {first} to {last}"),
            };
            if let Some(every) = load.every {
                when += &format!(" and every {} after", number(every));
                self.advise(format!(
                    "Spread {kind} over its interval (first = \"spread\")."
                ));
            } else {
                self.advise(format!(
                    "Start {kind} in smaller batches, on different pulses."
                ));
            }
            self.cause(format!(
                "{kind} has {} due together {when}: {limit}.",
                count(load.count, "event")
            ));
        }
        if let Some(pulse) = self
            .record
            .burst_cleared
            .filter(|_| !self.text.causes.is_empty())
        {
            self.cause(format!(
                "The last backlog with one-off events in it cleared at pulse {}.",
                number(pulse)
            ));
        }
    }

    /// Names the limit that `load`'s busiest pulse exceeds the most, if there is one.
    fn overfills(&self, load: &Load) -> Option<String> {
        let budget = &self.workload.budget;
        let (room, name) = match budget.time_limit() {
            Some(time) => (time, "a time budget"),
            None => (self.workload.rate.period(), "a pulse"),
        };
        let by_time = total_cost(load).div_duration_f64(room);
        let by_events = budget
            .event_limit()
            .map_or(0.0, |limit| load.count as f64 / limit as f64);
        let jittered_over = (2 * load.jitter + load.width) as f64;
        if by_time.max(by_events) <= jittered_over {
            None
        } else if by_time > by_events {
            Some(format!(
                "{} of work against {name} of {}",
                show(total_cost(load)),
                show(room)
            ))
        } else {
            Some(format!(
                "more than the event budget of {}",
                number(budget.events.into())
            ))
        }
    }

    fn slow_handler(&mut self) {
        let period = self.workload.rate.period();
        let room = self
            .workload
            .budget
            .time_limit()
            .map_or(period, |time| time.min(period));
        let slowest = self.workload.started_loads().max_by_key(|load| load.cost);
        if let Some(load) = slowest.filter(|load| load.cost >= room) {
            let kind = self.kind(load.kind);
            self.cause(format!(
                "One {kind} event takes {}, which fills a pass, and a handler cannot be cut short.",
                show(load.cost)
            ));
            self.advise(format!("Split {kind} into smaller events."));
        }
    }

    /// The cause that remains when no load is too much by itself.
    fn coincidence(&mut self) {
        let Record {
            backlog, passes, ..
        } = self.record;
        if !self.text.causes.is_empty() || backlog.max == 0 {
            return;
        }
        let limit = if passes.hit_event_limit > passes.hit_time_limit {
            "event"
        } else {
            "time"
        };
        self.cause(format!(
            "No load is too much alone, but on some pulses more falls due than the {limit} budget allows. The worst was pulse {}.",
            number(backlog.max_at)
        ));
        self.advise(format!(
            "Raise the {limit} budget (--{limit}-budget), or move loads apart with `first`."
        ));
    }

    fn long_passes(&mut self) {
        let Record { passes, slip, .. } = self.record;
        if passes.longer_than_pulse == 0 {
            return;
        }
        let period = self.workload.rate.period();
        self.cause(format!(
            "{} outlasted the {} pulse and put the game up to {} behind real time. Lateness in pulses does not show that.",
            count(passes.longer_than_pulse, "pass"),
            show(period),
            show(Duration::from_nanos(slip.max))
        ));
        let budget = &self.workload.budget;
        let unlimited = budget
            .time_limit()
            .is_none_or(|time| time + budget.catch_up_time > period);
        if unlimited && self.demand.time < period {
            let half = (period / 2).max(self.demand.time).as_micros();
            let extra = (period / 10).as_micros();
            let [half, extra] = [half, extra].map(|micros| micros as f64 / 1000.0);
            self.advise(format!(
                "Keep passes shorter than the pulse (--time-budget {half}ms --catch-up-time {extra}ms)."
            ));
        }
    }

    fn urgent_lateness(&mut self) {
        let lateness = self.record.kinds.iter().map(|kind| kind.max_urgent_late);
        let worst = lateness.enumerate().max_by_key(|&(_, late)| late);
        // Up to one pulse late, urgent events still go first among their equals.
        let Some((kind, late @ 2..)) = worst else {
            return;
        };
        if self.workload.started_loads().all(|load| load.urgent) {
            return;
        }
        let (cause, advice) = match self.workload.budget.urgent_share {
            0 => (
                "with no urgent share it queues behind older events".to_owned(),
                "Let urgent events pass the backlog (--urgent-share 20).",
            ),
            share => (
                format!("urgent work overflowed its {share}% share of the pass"),
                "Raise the urgent share (--urgent-share), or mark less work as urgent.",
            ),
        };
        let (kind, late) = (self.kind(kind), self.pulses(late));
        self.cause(format!(
            "{kind} is urgent but waited up to {late}: {cause}."
        ));
        self.advise(advice.to_owned());
    }

    fn missed_runs(&mut self) {
        let missed = self.record.kinds.iter().map(|kind| kind.missed);
        if let Some((kind, missed @ 1..)) = missed.enumerate().max_by_key(|&(_, missed)| missed) {
            self.cause(format!(
                "{} missed {}: a repeat that is a whole interval late skips runs to keep its beat.",
                self.kind(kind),
                count(missed, "run")
            ));
        }
    }

    fn short_run(&mut self) {
        let Workload { loads, pulses, .. } = self.workload;
        // No run is long enough for one beyond the limit, such as an idle game's stand-in load.
        let is_missed = |first| (*pulses..MAX_PULSES).contains(first);
        if let Some(load) = loads.iter().find(|load| is_missed(&load.first)) {
            self.advise(format!(
                "Play for longer (--pulses): a load of {} starts at pulse {}, after the run ends.",
                self.kind(load.kind),
                number(load.first)
            ));
        }
        let draining = self.record.in_burst || self.verdict == Verdict::KeepsUp;
        if draining
            && self.record.backlog.last > 0
            && self.demand.fit(self.workload) < Fit::OverCatchUp
        {
            self.advise("Play for longer (--pulses) to see whether the backlog clears.".to_owned());
        }
    }

    fn cause(&mut self, cause: String) {
        self.text.causes.push(cause);
    }

    fn advise(&mut self, advice: String) {
        if !self.text.advice.contains(&advice) {
            self.text.advice.push(advice);
        }
    }

    fn kind(&self, index: usize) -> String {
        format!("\"{}\"", self.workload.kinds[index])
    }

    /// `39 pulses (9.75 s)`.
    fn pulses(&self, pulses: u64) -> String {
        format!(
            "{} ({})",
            count(pulses, "pulse"),
            show(self.workload.game_time(pulses))
        )
    }
}

fn total_cost(load: &Load) -> Duration {
    load.cost.mul_f64(load.count as f64)
}
