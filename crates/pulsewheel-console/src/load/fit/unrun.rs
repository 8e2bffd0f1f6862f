//! Adds the timers that the runs so far do not explain: a backlog that has just come, and repeats
//! whose interval is too long for all to have run.

use super::series::{Rhythm, Runs, mean_cost};
use crate::load::census::Span;
use crate::load::measured::{Load, Role};

/// A smaller surplus than this share of what was expected is put down to chance.
const SURPRISE: f64 = 0.1;

pub(super) fn fit(runs: &Runs<'_>, known: &[Load]) -> Vec<Load> {
    let rhythm = runs.rhythm();
    let mut loads = waiting(runs, rhythm, known);
    if let Some(rhythm) = rhythm {
        loads.extend(later(runs, rhythm, &[known, &loads].concat()));
    }
    loads
}

/// What fell due after the settled pulses, beyond what the known loads bring.
fn waiting(runs: &Runs<'_>, rhythm: Option<Rhythm>, known: &[Load]) -> Vec<Load> {
    let (stretch, waiting) = (runs.stretch, &runs.series.waiting);
    let (settled, pulses) = (runs.settled as u64, stretch.pulses as u64);
    let due_in = |first: u64, end: u64| {
        let due = |load: &Load| {
            let due = load.due_before(end) - load.due_before(first);
            // A timer waits only once, however many beats pass.
            if load.role == Role::Flow {
                due
            } else {
                due.min(load.count)
            }
        };
        known.iter().map(due).sum::<u64>() as f64
    };
    let begun = settled as i64..i64::MAX;
    let (ran, expected) = (runs.events_due(begun.clone()), due_in(settled, pulses));
    let mut surplus = ran + waiting.count() - expected;
    // Late timers bunch, so more can be waiting than the loads say. That makes none of them new.
    if let Some(rhythm) = rhythm.filter(|it| it.delay && runs.is_slowed(it)) {
        let present = runs.series.pending.count().max(ran + waiting.count());
        surplus = surplus.min(present - timers_in(known, rhythm));
    }
    let sampling_error = 2.0 * waiting.count() / waiting.sightings.max(1.0).sqrt();
    if surplus <= 0.0 || (expected > 0.0 && surplus <= (SURPRISE * expected).max(sampling_error)) {
        return Vec::new();
    }

    let mut spans = Vec::from_iter(waiting.spans.iter().map(|span| {
        let [first, last] = [span.first, span.last].map(|it| stretch.pulse_of(it).max(settled));
        (first, last, span.count)
    }));
    match spans.first_mut() {
        Some((first, _, count)) if *first == settled => *count += ran,
        _ => spans.insert(0, (settled, settled, ran)),
    }
    for (first, last, count) in &mut spans {
        *count -= due_in(*first, *last + 1);
    }
    spans.retain(|&(_, _, count)| count > surplus / 50.0);
    let scale = surplus / spans.iter().map(|span| span.2).sum::<f64>();

    let cost = mean_cost(runs.due(begun)).or(runs.cost);
    let load = |(first, last, count): (u64, u64, f64)| {
        let (first, width) = (first as usize, (last - first + 1) as usize);
        let load = Runs { cost, ..*runs }.load(Role::Waiting, count * scale, first, width);
        rhythm.map_or(load, |rhythm| rhythm.repeating(load))
    };
    let mut loads = Vec::from_iter(spans.into_iter().map(load));
    loads.dedup_by(|next, load| join_if_even(load, next));
    loads
}

/// The repeats that the census met, beyond the known ones.
fn later(runs: &Runs<'_>, rhythm: Rhythm, known: &[Load]) -> Vec<Load> {
    let (stretch, pending) = (runs.stretch, &runs.series.pending);
    let (pulses, every) = (stretch.pulses as u64, rhythm.every());
    let mut surplus = pending.count() - timers_in(known, rhythm);
    let all_have_run = !runs.rows.is_empty() && every * 2 <= runs.settled as u64;
    if all_have_run || surplus < SURPRISE * pending.count() {
        return Vec::new();
    }
    let ahead = |span: &Span| {
        let [first, last] = [span.first, span.last].map(|it| stretch.pulse_of(it));
        let start = first.max(pulses);
        let height = span.count / (last - first + 1) as f64;
        let count = (height * (last + 1).checked_sub(start)? as f64).min(surplus);
        surplus -= count;
        let width = (count / height).round().max(1.0) as usize;
        Some(rhythm.repeating(runs.load(Role::Later, count, start as usize, width)))
    };
    let mut loads = Vec::from_iter(pending.spans.iter().filter_map(ahead));
    loads.retain(|load| load.count > 0);
    loads.dedup_by(|next, load| join_if_even(load, next));
    loads
}

/// The timers that it would take to bring the events of these loads, in this rhythm.
fn timers_in(loads: &[Load], rhythm: Rhythm) -> f64 {
    let rate = |load: &Load| Some(load.count as f64 / load.every? as f64);
    loads.iter().filter_map(rate).sum::<f64>() * rhythm.every() as f64
}

/// The census cuts an even spread into several spans.
fn join_if_even(load: &mut Load, next: &Load) -> bool {
    let width = next
        .first
        .saturating_sub(load.first)
        .saturating_add(next.width);
    let height = |count: u64, width: u64| count as f64 / width as f64;
    let joined = height(load.count + next.count, width);
    let is_even = |it: &Load| height(it.count, it.width) < 1.5 * joined;
    let joins = is_even(load) && is_even(next);
    if joins {
        (load.count, load.width) = (load.count + next.count, width);
    }
    joins
}
