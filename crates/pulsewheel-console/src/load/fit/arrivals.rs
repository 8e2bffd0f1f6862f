//! Describes runs by when they fell due, whatever armed them: flows that go on, bursts with a
//! period, and what came only once.

use super::series::{Runs, mean};
use super::shape::{Slab, slabs};
use crate::load::measured::{Load, Role};

/// A flow that has lasted this many pulses at the end is taken to go on.
const LASTING: usize = 8;
const MOST_TRAINS: usize = 6;
const MOST_BURSTS: usize = 8;
const MOST_FLOWS: usize = 4;
/// How many slabs are tried as the first of a train, and how many as the second for each.
const TRIES: usize = 8;
/// This many bursts all over the stretch are taken to go on.
const HABITUAL: usize = 4;
/// The share of events that rounding or missed beats may cost a load.
const TOLERANCE: f64 = 0.02;

pub(super) fn fit(runs: &Runs<'_>) -> Vec<Load> {
    let (mut flows, mut bursts): (Vec<_>, Vec<_>) = (slabs(&runs.counts(), runs.weight()))
        .into_iter()
        .partition(|slab| goes_on(runs, slab));
    let mut loads = Vec::new();
    while loads.len() < MOST_TRAINS
        && let Some(train) = take_train(&mut bursts, runs.settled)
    {
        loads.push(train_load(runs, &train));
    }

    let habit = habit(&bursts, runs.settled);
    bursts.sort_by(|a, b| (b.height() * b.events).total_cmp(&(a.height() * a.events)));
    let small = bursts.split_off(bursts.len().min(MOST_BURSTS));
    bursts.sort_by_key(|slab| slab.start);
    match (small.into_iter().reduce(|a, b| a.joined(&b)), habit) {
        (Some(rest), Some(_)) => add_to_flows(&mut flows, rest, runs.settled),
        (rest, _) => bursts.extend(rest),
    }
    loads.extend(bursts.iter().map(|slab| {
        let once = runs.load(Role::Passing, slab.events, slab.start, slab.width);
        match habit {
            Some(largest) if slab.events <= largest => Load {
                role: Role::Irregular,
                every: Some(runs.stretch.pulses as u64),
                ..once
            },
            _ => once,
        }
    }));

    join_stairs(&mut flows);
    loads.splice(0..0, flows.iter().map(|slab| flow_load(runs, slab)));
    loads
}

/// Under a backlog, the pulses that have yet to run can show it too.
fn goes_on(runs: &Runs<'_>, slab: &Slab) -> bool {
    let newest = runs.series.waiting.spans.last();
    let seen_until = newest.map_or(0, |span| runs.stretch.pulse_of(span.last) as usize + 1);
    let is_still_coming = slab.width > 1
        && seen_until >= slab.start + LASTING
        && 2 * seen_until > runs.settled + runs.stretch.pulses;
    let is_whole = slab.width == runs.stretch.pulses;
    slab.end() == runs.settled && (slab.width >= LASTING || is_still_coming || is_whole)
}

/// If there are bursts all over the stretch, the most events that an ordinary one has.
fn habit(bursts: &[Slab], settled: usize) -> Option<f64> {
    let span = bursts.iter().copied().reduce(|a, b| a.joined(&b))?;
    let mut sizes = Vec::from_iter(bursts.iter().map(|slab| slab.events));
    sizes.sort_by(f64::total_cmp);
    let longest_wait = 3 * settled / bursts.len();
    let is_habit = bursts.len() >= HABITUAL
        && span.width * 2 >= settled
        && settled - span.end() <= longest_wait.max(settled / 10);
    is_habit.then(|| (5.0 * sizes[sizes.len() / 2]).max(span.events / 4.0))
}

fn add_to_flows(flows: &mut Vec<Slab>, slab: Slab, settled: usize) {
    match flows.first_mut() {
        Some(flow) if flow.start <= slab.start => flow.events += slab.events,
        _ => {
            let start = if slab.start * 10 < settled {
                0
            } else {
                slab.start
            };
            let width = settled - start;
            flows.insert(
                0,
                Slab {
                    start,
                    width,
                    ..slab
                },
            );
        }
    }
}

/// A load that grows all the time has many stairs. Joining two keeps their events and their height.
fn join_stairs(flows: &mut Vec<Slab>) {
    while flows.len() > MOST_FLOWS {
        let moved = |&at: &usize| {
            let [one, next] = [flows[at - 1], flows[at]];
            (one.height().min(next.height()) * (next.start - one.start) as f64) as u64
        };
        let at = (1..flows.len()).min_by_key(moved).unwrap_or(1);
        let (next, one) = (flows.remove(at), flows[at - 1]);
        let events = one.events + next.events;
        let width = (events / (one.height() + next.height())).round() as usize;
        flows[at - 1] = Slab {
            start: one.end() - width,
            width,
            events,
        };
    }
}

fn flow_load(runs: &Runs<'_>, slab: &Slab) -> Load {
    if let Some(rhythm) = runs.rhythm()
        && let Some(cycle) = mean(runs.due(slab.pulses()), |row| rhythm.cycle(row))
        && cycle <= slab.width as f64 + (runs.stretch.pulses - runs.settled) as f64
    {
        let every = rhythm.every() as usize;
        let timers = match rhythm.delay {
            true => slab.height() * (cycle - rhythm.interval + every as f64),
            false => slab.height() * cycle / rhythm.interval * every as f64,
        };
        if (timers.round() / timers - 1.0).abs() <= TOLERANCE {
            return rhythm.repeating(runs.load(Role::Timers, timers, slab.start, every));
        }
    }
    // With so long an interval no beat is missed, so the events pile up as new ones would.
    let every = runs.stretch.pulses;
    Load {
        every: Some(every as u64),
        ..runs.load(Role::Flow, slab.height() * every as f64, slab.start, every)
    }
}

fn centre(slab: &Slab) -> f64 {
    slab.start as f64 + (slab.width - 1) as f64 / 2.0
}

fn period(first: &Slab, last: &Slab, members: usize) -> f64 {
    (centre(last) - centre(first)) / (members - 1) as f64
}

/// Takes the longest run of like bursts that come at a steady period until the end.
fn take_train(bursts: &mut Vec<Slab>, settled: usize) -> Option<Vec<Slab>> {
    let all = &*bursts;
    let trains = (0..all.len().min(TRIES)).flat_map(|first| {
        let seconds = (first + 1..all.len()).filter(move |&it| are_alike(&all[first], &all[it]));
        (seconds.take(TRIES)).filter_map(move |second| follow(all, [first, second], settled))
    });
    let members = trains.max_by_key(Vec::len)?;
    let mut train = Vec::from_iter(members.iter().rev().map(|&at| bursts.remove(at)));
    train.reverse();
    Some(train)
}

fn are_alike(one: &Slab, other: &Slab) -> bool {
    (1.0 / 3.0..=3.0).contains(&(one.events / other.events))
}

fn follow(bursts: &[Slab], start: [usize; 2], settled: usize) -> Option<Vec<usize>> {
    let (mut members, first) = (start.to_vec(), &bursts[start[0]]);
    loop {
        let last = members[members.len() - 1];
        let period = period(first, &bursts[last], members.len());
        if period < first.width as f64 + 1.0 {
            return None;
        }
        let (expected, slack) = (centre(&bursts[last]) + period, (period / 10.0).max(0.6));
        let distance = |&at: &usize| (centre(&bursts[at]) - expected).abs();
        let near = (last + 1..bursts.len())
            .take_while(|&at| bursts[at].start as f64 <= expected + slack)
            .filter(|at| distance(at) <= slack && are_alike(first, &bursts[*at]));
        match near.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(next) => members.push(next),
            None => {
                // Any two have a period, so two must be twins, with no room for a third before.
                let are_twins = (first.events / bursts[last].events - 1.0).abs() < 0.1;
                let is_sure = members.len() > 2 || (are_twins && centre(first) < period);
                let has_lasted = expected + slack + first.width as f64 / 2.0 >= settled as f64;
                return (is_sure && has_lasted).then_some(members);
            }
        }
    }
}

fn train_load(runs: &Runs<'_>, train: &[Slab]) -> Load {
    let (first, last) = (train[0], train[train.len() - 1]);
    let period = period(&first, &last, train.len());
    let events: f64 = train.iter().map(|slab| slab.events).sum();
    let each = events / train.len() as f64;

    // A repeat that is a whole interval late skips a beat, which new bursts do not.
    let skipped = mean(runs.settled_rows(), |row| (row.late / period).floor());
    let would_skip = skipped.is_some_and(|skipped| skipped > TOLERANCE);
    let every = period.round();
    let width = train.iter().map(|slab| slab.width).sum::<usize>() / train.len();
    // Rounding the period must not move the last burst past the end.
    let drift = (every - period) * (train.len() - 1) as f64;
    let (count, start) = match train.len() < 20 {
        true => (
            each,
            first.start.saturating_sub(drift.ceil().max(0.0) as usize),
        ),
        false => (each * every / period, first.start),
    };
    if would_skip || (count.round() / count - 1.0).abs() > 2.0 * TOLERANCE {
        let width = runs.settled - first.start;
        return flow_load(
            runs,
            &Slab {
                width,
                events,
                ..first
            },
        );
    }
    Load {
        every: Some(every as u64),
        ..runs.load(Role::Periodic, count, start, width)
    }
}
