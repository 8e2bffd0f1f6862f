//! Finds a few loads that ask of the scheduler what a game did in a stretch of pulses.
//!
//! Each family is fitted alone. `costs` sets its unusually slow runs apart. The rest is described
//! as `timers` that come round for ever, if that explains it, and otherwise as `arrivals`. Both
//! read only the pulses whose events have all run; `unrun` adds what is still to run.

mod arrivals;
mod costs;
mod series;
mod shape;
mod timers;
mod trains;
mod unrun;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use pulsewheel::diagnostics::survey::{self, Backlog};
use pulsewheel::{Rate, Tick};

pub(super) use series::{Row, Series};

use super::file::MOST_LOADS;
use super::measured::{Budget, Kind, Load, Measured, Role};
use costs::Tiers;
use series::{Runs, events, mean_cost};

/// Slow runs are added to a family's timers, and not taken from them, if they are this few.
const FEW: f64 = 0.03;

/// The measured pulses, which are numbered from 0.
#[derive(Debug)]
pub(super) struct Stretch {
    start: Tick,
    pulses: usize,
    /// All that was due before this pulse has run.
    settled: usize,
    rate: Rate,
    budget: survey::Budget,
}

impl Stretch {
    pub(super) fn new(
        ticks: Range<Tick>,
        rate: Rate,
        budget: survey::Budget,
        backlog: Option<&Backlog>,
    ) -> Stretch {
        let oldest = backlog.map_or(ticks.end, |backlog| backlog.since.min(ticks.end));
        Stretch {
            start: ticks.start,
            pulses: (ticks.end - ticks.start).0 as usize,
            settled: (oldest - ticks.start).0 as usize,
            rate,
            budget,
        }
    }

    /// The nanoseconds that fill a pass.
    fn room(&self) -> f64 {
        let limits = [self.budget.time_budget, self.rate.period()];
        let least = limits.into_iter().filter(|limit| !limit.is_zero()).min();
        least.unwrap_or_default().as_nanos() as f64
    }

    fn pulse_of(&self, tick: Tick) -> u64 {
        (tick - self.start).0
    }
}

pub(super) fn describe(stretch: &Stretch, mut all: Vec<Series>) -> Measured {
    all.sort_by_key(|series| (series.family.pattern, series.family.urgent));
    let mut fits = Vec::from_iter(all.iter().map(|series| (series, fit(stretch, series))));
    simplify(stretch, &mut fits);

    let mut kinds = BTreeMap::new();
    for (series, loads) in fits {
        let name = series.family.kind.as_deref();
        let kind = kinds.entry(name).or_insert_with(|| Kind {
            name: name.map(str::to_owned),
            ran: 0,
            time_ns: 0,
            loads: Vec::new(),
        });
        kind.ran += events(&series.rows) as u64;
        kind.time_ns += series.time() as u64;
        let urgent = series.family.urgent;
        (kind.loads).extend(loads.into_iter().map(|load| Load { urgent, ..load }));
    }
    let mut kinds = Vec::from_iter(kinds.into_values());
    kinds.sort_by_key(|kind| Reverse((kind.time_ns, kind.ran, kind.loads.len())));

    let (budget, nanos) = (stretch.budget, |time: Duration| time.as_nanos() as u64);
    Measured {
        rate: stretch.rate.per_second(),
        first_tick: stretch.start.0,
        pulses: stretch.pulses as u64,
        budget: Budget {
            time_ns: nanos(budget.time_budget),
            events: budget.event_budget,
            catch_up_time_ns: nanos(budget.catch_up_time),
            catch_up_events: budget.catch_up_events,
            urgent_share: budget.urgent_share,
        },
        kinds,
    }
}

fn fit(stretch: &Stretch, series: &Series) -> Vec<Load> {
    let settled = series.settled(stretch);
    let runs = |rows| Runs {
        stretch,
        series,
        rows,
        settled,
        cost: mean_cost(rows),
    };
    let Tiers {
        usual,
        spell,
        calls,
    } = Tiers::of(&series.rows, stretch.room());
    let set_apart = events(&series.rows) - events(&usual);
    let timed_rows = match set_apart <= FEW * events(&series.rows) {
        true => &series.rows,
        false => &usual,
    };
    let timed = Runs {
        rows: timed_rows,
        ..runs(&usual)
    };
    let mut loads = fit_usual(&timed, &runs(&usual));
    loads.extend(carried(&runs(&usual)));
    if !spell.is_empty() {
        let of_spell = arrivals::fit(&runs(&spell)).into_iter();
        loads.extend(of_spell.chain(carried(&runs(&spell))).map(|load| Load {
            role: Role::Slow,
            ..load
        }));
    }
    let both = [&usual[..], &spell].concat();
    loads.extend(unrun::fit(&runs(&both), &loads));
    loads.extend(calls.iter().map(|call| Load {
        role: Role::Slow,
        count: 1,
        first: call.due.max(0) as u64,
        width: 1,
        cost_ns: Some(call.time as u64),
        ..Load::default()
    }));
    loads.retain(|load| load.count > 0);
    loads
}

/// `timed` may have a few slow runs that `usual` lacks, so that no timer seems to be missing.
fn fit_usual(timed: &Runs<'_>, usual: &Runs<'_>) -> Vec<Load> {
    let is_slowed = timed.rhythm().is_some_and(|it| timed.is_slowed(&it));
    let evenly = || Some(vec![timers::fit_evenly(timed)?]);
    // In a lasting overload, deadlines say how the backlog moved, and nothing about the game.
    let is_swamped = is_slowed && carried(timed).is_some() && timed.settled < timed.stretch.pulses;
    if let Some(loads) = is_swamped
        .then(evenly)
        .flatten()
        .or_else(|| timers::fit(timed))
    {
        return loads;
    }
    let loads = arrivals::fit(usual);
    let is_noise = loads.iter().any(|load| load.role == Role::Irregular);
    (is_slowed || is_noise)
        .then(evenly)
        .flatten()
        .unwrap_or(loads)
}

/// The runs that were due before the stretch, and ran in it.
fn carried(runs: &Runs<'_>) -> Option<Load> {
    let count = runs.events_due(i64::MIN..0);
    (count > 0.0).then(|| runs.load(Role::Carried, count, 0, 1))
}

/// Gives up the shapes of the families that take the least time, until a file can hold the loads.
fn simplify(stretch: &Stretch, fits: &mut [(&Series, Vec<Load>)]) {
    let mut total: usize = fits.iter().map(|(_, loads)| loads.len()).sum();
    let mut shaped = Vec::from_iter(fits.iter_mut().filter(|(_, loads)| loads.len() > 1));
    shaped.sort_by_cached_key(|(series, _)| Reverse(series.time() as u64));
    while total > MOST_LOADS
        && let Some((series, loads)) = shaped.pop()
    {
        let pulses = stretch.pulses as u64;
        total -= loads.len() - 1;
        *loads = vec![Load {
            role: Role::Flow,
            count: loads.iter().map(|load| load.due_before(pulses)).sum(),
            every: Some(pulses),
            width: pulses,
            cost_ns: mean_cost(&series.rows).map(|cost| cost as u64),
            ..Load::default()
        }];
        loads.retain(|load| load.count > 0);
    }
}
