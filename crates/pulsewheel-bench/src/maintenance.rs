//! Coalescing's time, requests and flush together, as a ratio of doing the same work at once.
//!
//! Plain calls go through boxed closures, as tasks do, so that both sides run the same code.

use std::hint::black_box;
use std::mem;
use std::ops::Range;

use pulsewheel::maintenance::{Context, Ended, Maintenance, Policy, TaskId};

use crate::harness::Bound::AtMost;
use crate::harness::{Contender, Figure, Report, Scale, Tally, cost_ratio_named, dice};

/// Each task has a number of its own to work on.
type World = Vec<u64>;

/// Rounds of the hash that take about 100 ns on the machine of docs/performance.md.
const HEAVY: u32 = 60;
const TRIVIAL: u32 = 0;

#[inline(always)]
fn work<const ROUNDS: u32>(world: &mut World, task: usize) {
    // Chained through the first number, so that the processor cannot overlap one task with the next.
    let mut state = if ROUNDS == 0 { 1 } else { world[0] };
    for _ in 0..ROUNDS {
        state = (state ^ state >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) | 1;
    }
    world[task + 1] = world[task + 1].wrapping_add(state);
    if ROUNDS > 0 {
        world[0] = state;
    }
}

/// Which tasks are requested before each flush.
#[derive(Clone)]
struct Load {
    tasks: usize,
    /// Flushes take `each_flush` of them in turn, and start again at the end.
    requests: Vec<usize>,
    each_flush: usize,
    flushes: u64,
}

type Call = Box<dyn FnMut(&mut World)>;

fn calls<const ROUNDS: u32>(tasks: impl Iterator<Item = usize>) -> Vec<Call> {
    let call = |task| Box::new(move |world: &mut World| work::<ROUNDS>(world, task)) as Call;
    black_box(tasks.map(call).collect())
}

impl Load {
    /// An operation is one flush, with the requests before it, which are given as a range.
    fn contender(
        &self,
        name: &'static str,
        mut flush: impl FnMut(&mut World, Range<usize>) + 'static,
    ) -> Contender {
        let (mut world, flushes, count) = (vec![1; self.tasks + 1], self.flushes, self.each_flush);
        let mut starts = (0..self.requests.len()).step_by(count).cycle();
        Contender::new(name, move || {
            for start in starts.by_ref().take(flushes as usize) {
                flush(black_box(&mut world), start..start + count);
            }
            let mut tally = Tally::of(flushes);
            // Adding up a million numbers would take longer than the round.
            (0..)
                .zip(&world)
                .take(1_000)
                .for_each(|(task, &number)| tally.note(task, number >> 1));
            tally
        })
    }

    fn direct<const ROUNDS: u32>(&self) -> Contender {
        let mut calls = calls::<ROUNDS>(self.requests.iter().copied());
        self.contender("direct", move |world, range| {
            calls[range].iter_mut().for_each(|call| call(world))
        })
    }

    /// What a game writes by hand: a request sets a flag, and a flush looks at every flag.
    fn dirty_flags<const ROUNDS: u32>(&self) -> Contender {
        let (mut calls, requests) = (calls::<ROUNDS>(0..self.tasks), self.requests.clone());
        let mut dirty = vec![false; self.tasks];
        self.contender("flag", move |world, range| {
            requests[range].iter().for_each(|&task| dirty[task] = true);
            for (dirty, call) in dirty.iter_mut().zip(&mut calls) {
                if mem::take(dirty) {
                    call(world);
                }
            }
        })
    }

    /// Returns the ids of all tasks.
    fn tasks<const ROUNDS: u32>(&self, policy: Policy) -> (Maintenance<World>, Vec<TaskId>) {
        let mut maintenance = Maintenance::with_policy(policy);
        let task =
            |task| move |world: &mut World, _: &mut Context<World>| work::<ROUNDS>(world, task);
        let ids = (0..self.tasks)
            .map(|number| maintenance.add(task(number)))
            .collect();
        (maintenance, ids)
    }

    fn scheduled<const ROUNDS: u32>(&self, name: &'static str, policy: Policy) -> Contender {
        let (mut maintenance, ids) = self.tasks::<ROUNDS>(policy);
        let requests: Vec<_> = self.requests.iter().map(|&task| ids[task]).collect();
        self.contender(name, move |world, range| {
            for &id in &requests[range] {
                maintenance.schedule(world, id).expect("the task lives");
            }
            if policy != Policy::Immediate {
                assert_eq!(maintenance.flush(world).ended, Ended::Idle);
            }
        })
    }

    fn coalescing<const ROUNDS: u32>(&self) -> Contender {
        self.scheduled::<ROUNDS>("coalescing", Policy::Coalescing)
    }

    /// Every task has a marker, whether it is requested or not.
    fn marked<const ROUNDS: u32>(&self, name: &'static str) -> Contender {
        let (mut maintenance, ids) = self.tasks::<ROUNDS>(Policy::Coalescing);
        let markers: Vec<_> = ids
            .iter()
            .map(|&id| maintenance.marker(id).expect("the task lives"))
            .collect();
        let requests = self.requests.clone();
        self.contender(name, move |world, range| {
            requests[range]
                .iter()
                .for_each(|&task| markers[task].mark());
            assert_eq!(maintenance.flush(world).ended, Ended::Idle);
        })
    }
}

pub(crate) fn run(scale: Scale) -> Report {
    let load = |tasks, requests: Vec<usize>, flushes| Load {
        tasks,
        each_flush: requests.len(),
        requests,
        flushes: scale.of(flushes),
    };
    let sparse = load(256, (0..256).collect(), 500);
    let trivial = Load {
        flushes: scale.of(10_000),
        ..sparse.clone()
    };
    let dense = load(1, vec![0; 512], 500);
    let ten_among = |tasks: usize| {
        // Every task has its turn before any has a second, so a large set is never in the cache.
        let mut requests = Vec::from_iter(0..tasks - tasks % 10);
        dice(0, 0).shuffle(&mut requests);
        Load {
            each_flush: 10,
            ..load(tasks, requests, 20_000)
        }
    };
    let (few, many) = (ten_among(1_000), ten_among(scale.of(1_000_000) as usize));
    let at_most = |most| move |ratio: Figure| ratio.required(AtMost(most));
    let immediate = trivial.scheduled::<TRIVIAL>("immediate", Policy::Immediate);
    [
        cost_ratio_named(
            "sparse_vs_immediate",
            [immediate, trivial.coalescing::<TRIVIAL>()],
            at_most(1.10),
        ),
        cost_ratio_named(
            "sparse_vs_direct",
            [sparse.direct::<HEAVY>(), sparse.coalescing::<HEAVY>()],
            at_most(1.10),
        ),
        cost_ratio_named(
            "threaded_vs_direct",
            [sparse.direct::<HEAVY>(), sparse.marked::<HEAVY>("marked")],
            at_most(1.15),
        ),
        cost_ratio_named(
            "dense_vs_direct",
            [
                dense.direct::<HEAVY>(),
                dense.coalescing::<HEAVY>().other_work(),
            ],
            at_most(0.05),
        ),
        cost_ratio_named(
            "dense_vs_flag",
            [dense.dirty_flags::<HEAVY>(), dense.coalescing::<HEAVY>()],
            |ratio| ratio,
        ),
        cost_ratio_named(
            "trivial_vs_direct",
            [trivial.direct::<TRIVIAL>(), trivial.coalescing::<TRIVIAL>()],
            |ratio| ratio,
        ),
        cost_ratio_named(
            "ten_of_a_million_vs_thousand",
            [
                few.scheduled::<TRIVIAL>("small", Policy::Coalescing),
                many.scheduled::<TRIVIAL>("large", Policy::Coalescing)
                    .other_work(),
            ],
            |ratio| ratio,
        ),
        cost_ratio_named(
            "ten_marked_of_a_million_vs_thousand",
            [
                few.marked::<TRIVIAL>("small"),
                many.marked::<TRIVIAL>("large").other_work(),
            ],
            |ratio| ratio,
        ),
    ]
    .into_iter()
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A race panics if its contenders' tallies differ.
    #[test]
    fn merging_does_the_work_of_plain_calls_and_of_a_flag() {
        assert!(run(Scale(0.002)).value("dense_vs_flag") > 0.0);
    }
}
