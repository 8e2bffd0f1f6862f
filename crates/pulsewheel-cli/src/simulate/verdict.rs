//! Judges a run: can the scheduler go on like this?

use super::demand::{Demand, Fit};
use super::record::Record;
use super::workload::Workload;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    KeepsUp,
    OnlyOnCatchUp,
    FallsBehind(Symptom),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symptom {
    /// Passes take longer than pulses, so the game runs slower than real time.
    SlowerThanRealTime,
    MissedRuns,
    GrowingBacklog,
    /// The repeats cannot fit, but the run is too short to show it.
    TooMuchWork,
}

impl Verdict {
    pub(super) fn of(workload: &Workload, demand: &Demand, record: &Record) -> Self {
        if let Some(symptom) = symptom(workload, demand, record) {
            Self::FallsBehind(symptom)
        } else if demand.fit(workload) > Fit::Within
            && record.last_catch_up >= Some(last_stretch(workload))
        {
            Self::OnlyOnCatchUp
        } else {
            Self::KeepsUp
        }
    }

    pub(super) fn words(self) -> &'static str {
        match self {
            Self::KeepsUp => "keeps up",
            Self::OnlyOnCatchUp => "keeps up only on catch-up time",
            Self::FallsBehind(_) => "falls behind",
        }
    }
}

fn symptom(workload: &Workload, demand: &Demand, record: &Record) -> Option<Symptom> {
    let period = workload.rate.period();
    let too_slow = demand.time > period;
    if (too_slow && record.slip.last > 0) || record.slip.trends_upward(period.as_nanos() as u64) {
        Some(Symptom::SlowerThanRealTime)
    } else if misses_runs_to_the_end(workload, record) {
        Some(Symptom::MissedRuns)
    } else if record.backlog.trends_upward(record.ran() / workload.pulses) {
        Some(Symptom::GrowingBacklog)
    } else if too_slow || demand.fit(workload) == Fit::OverCatchUp {
        Some(Symptom::TooMuchWork)
    } else {
        None
    }
}

/// Misses that the repeats bring on themselves come round again, so any in the last stretch count.
/// Those behind one-off events count only while they are still going on.
fn misses_runs_to_the_end(workload: &Workload, record: &Record) -> bool {
    let last_moments = workload.pulses - workload.pulses.div_ceil(20);
    record.last_steady_miss >= Some(last_stretch(workload))
        || (record.backlog.last > 0 && record.last_miss >= Some(last_moments))
}

/// The pulse from which the run shows its settled state: the last quarter, or more if it takes
/// more to hold every wave that recurs.
fn last_stretch(workload: &Workload) -> u64 {
    let intervals = workload.started_loads().filter_map(|load| load.every);
    let longest_cycle = intervals
        .filter(|&every| every <= workload.pulses / 2)
        .max();
    workload.pulses - workload.pulses.div_ceil(4).max(longest_cycle.unwrap_or(0))
}
