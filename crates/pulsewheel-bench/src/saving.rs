//! Saving and restoring 1,000,000 timers, against 100,000. An operation is one timer.
//! Then rolling back 10,000, where an operation is putting them all aside and putting them back.
//!
//! The timers have `hold`'s delays. Unless they are plain, one in four is an owned repeat.

use std::array;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

use pulsewheel::{Config, Every, Ticks, Timer};

use crate::harness::Bound::{AtLeast, AtMost};
use crate::harness::{Contender, Figure, Race, Report, Scale, Tally, cost_ratio, dice};
use crate::queues::{Ours, scheduler};
use crate::speed::delays::{Delays, Mixed};

/// The states that a predicted game keeps. Going round them leaves each out of the nearest cache.
const RING: usize = 8;
const STEPS: usize = 4 * RING;

pub(crate) fn run(scale: Scale) -> Report {
    let timers = scale.of(10_000);
    let plain = rollback("rollback_plain", plain_world(timers));
    let owned = rollback("rollback_owned", world(timers));
    [snapshots(scale), plain, owned].into_iter().collect()
}

fn snapshots(scale: Scale) -> Report {
    let sizes = [("small", scale.of(100_000)), ("large", scale.of(1_000_000))];
    let saves = sizes.map(|(name, timers)| {
        let world = world(timers);
        Contender::new(name, move || {
            black_box(snapshot(&world));
            Tally::of(timers)
        })
    });
    let mut report = Report::default();
    let restores = sizes.map(|(name, timers)| {
        let bytes = snapshot(&world(timers));
        let each = bytes.len() as f64 / timers as f64;
        report.add(Figure::new(
            format!("snapshot_{name}_bytes"),
            each,
            "B/timer",
        ));
        Contender::new(name, move || Tally::of(restore(&bytes).len() as u64))
    });
    let linear = |name, [small, large]: [Contender; 2]| {
        cost_ratio(name, [small, large.other_work()], |ratio| {
            ratio.required(AtMost(2.0))
        })
    };
    [linear("save", saves), linear("restore", restores), report]
        .into_iter()
        .collect()
}

fn rollback(name: &str, world: Ours) -> Report {
    let mut copy = restore(&snapshot(&world));
    let by_bytes = Contender::new("snapshot", move || {
        (0..STEPS).for_each(|_| copy = restore(&snapshot(&copy)));
        Tally::of(STEPS as u64)
    });

    // A deadline, a sequence and an event: it has no ids, owners or repeats to copy.
    let entry = |(id, &event)| Reverse((world.runs_at(id).expect("it runs"), event, event));
    let heap = BinaryHeap::from_iter(world.pending().map(entry));
    let heaps = array::from_fn(|_| heap.clone());
    let by_hand = round_the_ring("heap", heap, heaps, |heap, newest, oldest| {
        newest.clone_from(heap);
        heap.clone_from(oldest);
    });

    let savepoints = array::from_fn(|_| world.savepoint().expect("no pass is open"));
    let ours = round_the_ring("ours", world, savepoints, |world, newest, oldest| {
        world.update_savepoint(newest).expect("no pass is open");
        world.roll_back(oldest).expect("it is its own");
    });
    Race(vec![ours, by_bytes, by_hand.for_reference()])
        .run(name, |lead| lead.required(AtLeast(10.0)))
}

/// `step` gets the live state, the copy to write, and the oldest copy.
fn round_the_ring<L: 'static, C: 'static>(
    name: &'static str,
    mut live: L,
    mut ring: [C; RING],
    step: fn(&mut L, &mut C, &C),
) -> Contender {
    Contender::new(name, move || {
        for at in 0..STEPS {
            let pair = ring.get_disjoint_mut([at % RING, (at + 1) % RING]);
            let [newest, oldest] = pair.expect("they are neighbours");
            step(black_box(&mut live), newest, oldest);
        }
        Tally::of(STEPS as u64)
    })
}

fn restore(bytes: &[u8]) -> Ours {
    Ours::restore(bytes, Config::default()).expect("the bytes are whole")
}

fn snapshot(world: &Ours) -> Vec<u8> {
    world.snapshot().expect("no pass is open")
}

fn timer_of(event: u64) -> Timer {
    Timer::after(Ticks(Mixed::next(&mut dice(event, 0))))
}

fn plain_world(timers: u64) -> Ours {
    let mut world = scheduler(Config::default());
    for event in 0..timers {
        world
            .schedule(timer_of(event), event)
            .expect("there is room");
    }
    world
}

fn world(timers: u64) -> Ours {
    let mut world = scheduler(Config::default());
    for event in 0..timers {
        let timer = timer_of(event);
        let armed = if event % 4 == 0 {
            let owner = world.add_owner(event / 16);
            world.repeat(timer.owner(owner), Every::rate(Ticks(90)), event)
        } else {
            world.schedule(timer, event)
        };
        armed.expect("there is room");
    }
    world
}
