//! Saving and restoring 1,000,000 timers, against 100,000. An operation is one timer.
//!
//! The timers have `hold`'s delays. One in four is an owned repeat.

use pulsewheel::{Config, Every, Ticks, Timer};

use crate::harness::Bound::AtMost;
use crate::harness::{Contender, Figure, Report, Scale, Tally, cost_ratio, dice};
use crate::queues::{Ours, scheduler};
use crate::speed::delays::{Delays, Mixed};

pub(crate) fn run(scale: Scale) -> Report {
    let sizes = [("small", scale.of(100_000)), ("large", scale.of(1_000_000))];
    let saves = sizes.map(|(name, timers)| {
        let world = world(timers);
        Contender::new(name, move || {
            std::hint::black_box(snapshot(&world));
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
        Contender::new(name, move || {
            let restored = Ours::restore(&bytes, Config::default()).expect("the bytes are whole");
            Tally::of(restored.len() as u64)
        })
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

fn snapshot(world: &Ours) -> Vec<u8> {
    world.snapshot().expect("no pass is open")
}

fn world(timers: u64) -> Ours {
    let mut world = scheduler(Config::default());
    for event in 0..timers {
        let timer = Timer::after(Ticks(Mixed::next(&mut dice(event, 0))));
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
