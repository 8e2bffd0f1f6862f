//! Describes runs by when they fell due, whatever armed them: flows that go on, bursts with a
//! period, and what came only once.

use super::series::{Runs, mean};
use super::shape::{Slab, slabs};
use super::trains;
use crate::load::measured::{Load, Role};

/// A flow that has lasted this many pulses at the end is taken to go on.
const LASTING: usize = 8;
/// More are kept if they each take a good part of a pass, since they then make other kinds late.
const MOST_BURSTS: usize = 8;
const MOST_HEAVY_BURSTS: usize = 40;
const HEAVY: f64 = 0.5;
/// One of many bursts is just part of the flow if it has fewer events, and less of a pass, than this.
const TRIFLE: (f64, f64) = (50.0, 0.05);
const MOST_FLOWS: usize = 4;
/// This many bursts all over the stretch are taken to go on.
const HABITUAL: usize = 4;

pub(super) fn fit(runs: &Runs<'_>) -> Vec<Load> {
    // Looking closely finds a few costly events, but mistakes many of them for bursts.
    let close = fit_with(runs, runs.weight());
    let is_noise = close.iter().any(|load| load.role == Role::Irregular);
    match is_noise || close.len() > MOST_BURSTS {
        true => fit_with(runs, 1.0),
        false => close,
    }
}

fn fit_with(runs: &Runs<'_>, weight: f64) -> Vec<Load> {
    let (mut flows, mut bursts): (Vec<_>, Vec<_>) = (slabs(&runs.counts(), weight))
        .into_iter()
        .partition(|slab| goes_on(runs, slab));
    let trains = trains::take(&mut bursts, runs.settled);
    let habit = habit(&bursts, runs.settled);
    if let Some(largest) = habit {
        // What looks like a new flow is only the latest of them.
        bursts.extend(flows.extract_if(.., |it| it.start > 0 && it.events <= largest));
    }
    match (take_lesser(runs, &mut bursts, habit.is_some()), habit) {
        (Some(rest), Some(_)) => add_to_flows(&mut flows, rest, runs.settled),
        (rest, _) => bursts.extend(rest),
    }

    let mut loads = Vec::new();
    for train in trains {
        let flow = train.as_flow(runs.settled);
        match train.loads(runs) {
            Some(repeats) => loads.extend(repeats),
            None if habit.is_some() => add_to_flows(&mut flows, flow, runs.settled),
            None => loads.push(flow_load(runs, &flow)),
        }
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
    loads.dedup_by(|next, load| {
        let count = load.count;
        let is_same = *load == Load { count, ..*next };
        load.count += if is_same { next.count } else { 0 };
        is_same
    });
    loads
}

/// Takes out the bursts that are not worth a load each, as one slab.
fn take_lesser(runs: &Runs<'_>, bursts: &mut Vec<Slab>, is_habit: bool) -> Option<Slab> {
    let (room, cost) = (runs.stretch.room(), runs.cost.unwrap_or(0.0));
    let heavy = bursts
        .iter()
        .filter(|it| it.height() * cost >= HEAVY * room);
    let most = heavy.count().clamp(MOST_BURSTS, MOST_HEAVY_BURSTS);
    let is_trifle = |it: &mut Slab| it.events < TRIFLE.0 && it.events * cost < TRIFLE.1 * room;
    let mut lesser = Vec::from_iter(bursts.extract_if(.., |it| is_habit && is_trifle(it)));
    bursts.sort_by(|a, b| (b.height() * b.events).total_cmp(&(a.height() * a.events)));
    lesser.extend(bursts.drain(most.min(bursts.len())..));
    bursts.sort_by_key(|slab| slab.start);
    lesser.into_iter().reduce(|a, b| a.joined(&b))
}

/// Under a backlog, the pulses that have yet to run can show it too.
fn goes_on(runs: &Runs<'_>, slab: &Slab) -> bool {
    let newest = runs.series.waiting.spans.last();
    let seen_until = newest.map_or(0, |span| runs.stretch.pulse_of(span.last) as usize + 1);
    let unsettled = (runs.stretch.pulses - runs.settled) as f64;
    let is_still_coming = slab.width > 1
        && 2.0 * runs.series.waiting.count() >= slab.height() * unsettled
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
        && let Some(load) = runs.spread(&rhythm, slab.height() * cycle, cycle, slab.start)
    {
        return load;
    }
    // With so long an interval no beat is missed, so the events pile up as new ones would.
    let every = runs.stretch.pulses;
    let first = if slab.start * 100 < slab.width {
        0
    } else {
        slab.start
    };
    Load {
        every: Some(every as u64),
        ..runs.load(Role::Flow, slab.height() * every as f64, first, every)
    }
}
