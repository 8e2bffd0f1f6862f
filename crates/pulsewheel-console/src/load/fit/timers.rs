//! Describes runs as timers that come round for ever, at one interval.
//!
//! Each run shows that a timer lives from its deadline until the next. Adding those up gives the
//! population on each pulse, which is the same however late the runs were. Wherever the population
//! rises for good, timers had their first run.

use super::series::{Rhythm, Runs, mean};
use super::shape::{Slab, slabs};
use crate::load::measured::{Load, Role};

/// The lasting timers must make up the population, to within this share.
const MOST_UNEXPLAINED: f64 = 0.08;
/// Finer detail is added until the loads' runs are this close to those of the timers.
const CLOSE_ENOUGH: f64 = 0.02;
const MOST_LOADS: usize = 12;
/// Fewer cheap timers than this make no burst.
const NOTABLE: f64 = 20.0;
/// A population has stayed the same if each of this many parts is within this share of the whole.
const PARTS: usize = 8;
const WAVERING: f64 = 0.2;

/// `None` if there are no such timers, or too many came and went.
pub(super) fn fit(runs: &Runs<'_>) -> Option<Vec<Load>> {
    let rhythm = runs.rhythm().filter(|rhythm| rhythm.is_exact)?;
    let population = population(runs, &rhythm);
    let lasting = lasting(&population, 2 * rhythm.jitter() as usize);
    let scale = population.iter().sum::<f64>() / lasting.iter().sum::<f64>();
    if !(1.0 - MOST_UNEXPLAINED..1.0 + MOST_UNEXPLAINED).contains(&scale) {
        return None;
    }
    let births = births(runs, &lasting);
    let first = births.iter().position(|&born| born > 0.0)?;
    let last = births.iter().rposition(|&born| born > 0.0)?;
    let pulses = runs.stretch.pulses;
    let runs_of = |(pulse, born): (usize, &f64)| {
        born * ((pulses - pulse) as u64).div_ceil(rhythm.every()) as f64
    };
    let wanted = births.iter().enumerate().map(runs_of).sum::<f64>() * scale;
    let error = |loads: &Vec<Load>| {
        let due: u64 = loads.iter().map(|it| it.due_before(pulses as u64)).sum();
        (due as f64 / wanted - 1.0).abs().max(CLOSE_ENOUGH)
    };
    let attempts = [1.0, 4.0, 16.0, 64.0, 0.25, 0.05, 0.01].map(|detail| {
        let mut slabs = slabs(&births[first..=last], runs.weight() * detail);
        slabs.iter_mut().for_each(|slab| slab.start += first);
        loads(runs, &rhythm, slabs, scale)
    });
    let small = attempts.into_iter().filter(|it| it.len() <= MOST_LOADS);
    let best = small.min_by(|a, b| error(a).total_cmp(&error(b)));
    best.filter(|loads| error(loads) < MOST_UNEXPLAINED)
}

/// One load for a population that stayed the same, with no regard to when its timers were due.
pub(super) fn fit_evenly(runs: &Runs<'_>) -> Option<Load> {
    let rhythm = runs.rhythm()?;
    let cycle = mean(runs.settled_rows(), |row| rhythm.cycle(row))?;
    // Timers are not seen until their first run.
    let population = population(runs, &rhythm);
    let seen = population.get((2.0 * cycle) as usize..)?;
    let average = |part: &[f64]| part.iter().sum::<f64>() / part.len() as f64;
    let (timers, part) = (average(seen), seen.len().div_ceil(PARTS).max(1));
    let is_steady = |part: &[f64]| (average(part) / timers - 1.0).abs() < WAVERING;
    (seen.len() as f64 >= 2.0 * cycle && seen.chunks(part).all(is_steady))
        .then(|| runs.spread(&rhythm, timers, cycle, 0))?
}

fn population(runs: &Runs<'_>, rhythm: &Rhythm) -> Vec<f64> {
    let mut changes = vec![0.0; runs.settled];
    for row in runs.settled_rows() {
        changes[row.due as usize] += row.count;
        let next = row.due as f64 + rhythm.cycle(row);
        for (pulse, share) in [(next, 1.0 - next.fract()), (next + 1.0, next.fract())] {
            if let Some(change) = changes.get_mut(pulse as usize) {
                *change -= row.count * share;
            }
        }
    }
    let add = |alive: &mut f64, change: f64| {
        *alive += change;
        Some(*alive)
    };
    changes.into_iter().scan(0.0, add).collect()
}

/// For each pulse, the population that never falls again, but for gaps that jitter can leave.
fn lasting(population: &[f64], longest_gap: usize) -> Vec<f64> {
    let highest = |around: &[f64]| around.iter().copied().fold(0.0, f64::max);
    let mut lasting = vec![0.0; population.len()];
    let mut lowest = f64::INFINITY;
    for pulse in (0..population.len()).rev() {
        lowest = lowest.min(highest(
            &population[pulse.saturating_sub(longest_gap)..=pulse],
        ));
        lasting[pulse] = lowest;
    }
    lasting
}

/// How many timers had their first run on each pulse.
fn births(runs: &Runs<'_>, lasting: &[f64]) -> Vec<f64> {
    let mut born = 0.0;
    let rise = |(due, alive): (f64, &f64)| {
        let new = due.min(alive - born);
        born += new;
        new
    };
    runs.counts().into_iter().zip(lasting).map(rise).collect()
}

/// `scale` makes up for the timers that did not last.
fn loads(runs: &Runs<'_>, rhythm: &Rhythm, mut slabs: Vec<Slab>, scale: f64) -> Vec<Load> {
    let (every, jitter) = (rhythm.every() as usize, rhythm.jitter() as usize);
    let timers = |slabs: &[Slab]| slabs.iter().map(|slab| slab.events).sum::<f64>();
    let presence = |slabs: &[Slab]| {
        let pulses = |slab: &Slab| (runs.settled - slab.start - slab.width / 2) as f64;
        slabs.iter().map(|it| it.events * pulses(it)).sum::<f64>()
    };
    // A population that wavers seems to rise by a trickle towards the end.
    let (all, before) = (timers(&slabs), presence(&slabs));
    slabs.retain(|slab| slab.events > all * 0.03 || slab.height() > 0.25 * all / every as f64);
    slabs.retain(|slab| slab.events > all * 0.03 || slab.events * runs.weight() > NOTABLE);
    let scale = scale * before / presence(&slabs);

    let load = |slab: Slab| {
        // Jitter has widened what was seen, and will do so again.
        let margin = jitter.min((slab.width - 1) / 2);
        let (mut first, mut width) = (slab.start + margin, slab.width - 2 * margin);
        let is_short = every * 20 <= runs.settled;
        let slack = 2 * jitter + if is_short { every / 4 } else { every / 50 };
        if slab.width > 2 * jitter + 1 && slab.width.abs_diff(every) <= slack {
            first = if slab.start <= slack { 0 } else { slab.start };
            width = every;
        }
        rhythm.repeating(runs.load(Role::Timers, slab.events * scale, first, width))
    };
    slabs.into_iter().map(load).collect()
}
