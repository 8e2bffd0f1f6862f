//! The slowest single tick and the slowest single `schedule`.
//!
//! Among so many steps, some are always interrupted by the operating system. Our own slow steps
//! come at the same place in every round, so each step is taken at its quickest over the rounds,
//! and the slowest of those is reported.

use pulsewheel::{Config, Ticks, Timer};

use crate::harness::Bound::AtMost;
use crate::harness::{Figure, ROUNDS, Report, dice, nanos};
use crate::queues::{Queue, scheduler};
use crate::speed::delays::{Delays, Mixed};

const FAR: u64 = 300_000;

/// The least time that each step has taken, in nanoseconds.
struct Steps(Vec<f64>);

impl Steps {
    fn new(steps: u64) -> Self {
        Self(vec![f64::INFINITY; steps as usize])
    }

    fn time<T>(&mut self, step: u64, work: impl FnOnce() -> T) -> T {
        let (result, elapsed) = nanos(work);
        let least = &mut self.0[step as usize];
        *least = least.min(elapsed);
        result
    }

    fn slowest(&self) -> f64 {
        self.0.iter().copied().fold(0.0, f64::max)
    }
}

/// Every tick on the way to timers 300,000 ticks off, against the cost of arming them. They are
/// due on one tick, or spread over the 10,000 that follow it.
pub(super) fn quiet_ticks(timers: u64) -> Report {
    let mut report = Report::default();
    for (name, spread) in [("quiet_tick", 1), ("quiet_tick_spread", 10_000)] {
        let (mut arming, mut ticks) = (Steps::new(1), Steps::new(FAR));
        for _ in 0..ROUNDS {
            let mut scheduler = scheduler(Config::unbounded());
            arming.time(0, || {
                for event in 0..timers {
                    Queue::schedule(&mut scheduler, FAR + dice(event, 0).u64(..spread), event);
                }
            });
            for tick in 0..FAR {
                ticks.time(tick, || {
                    scheduler.tick(|_, _| panic!("a timer fired early"))
                });
            }
            assert_eq!(scheduler.len() as u64, timers, "timers were lost");
        }
        let share = 100.0 * ticks.slowest() / arming.slowest();
        report.add(Figure::new(
            format!("{name}_slowest_us"),
            ticks.slowest() / 1e3,
            "us",
        ));
        report.add(
            Figure::new(format!("{name}_percent"), share, "% of arming").required(AtMost(5.0)),
        );
    }
    report
}

/// The dearest call while an empty scheduler fills, which is where its tables grow.
pub(super) fn slowest_schedule(timers: u64) -> Report {
    let mut report = Report::default();
    for (name, keyed) in [("plain", false), ("keyed", true)] {
        let mut calls = Steps::new(timers);
        for _ in 0..ROUNDS {
            let mut scheduler = scheduler(Config::unbounded());
            for event in 0..timers {
                let timer = Timer::after(Ticks(Mixed::next(&mut dice(event, 0))));
                let timer = if keyed { timer.key(event) } else { timer };
                calls
                    .time(event, || scheduler.schedule(timer, event))
                    .expect("there is room");
            }
        }
        report.add(Figure::new(
            format!("slowest_schedule_{name}_us"),
            calls.slowest() / 1e3,
            "us",
        ));
    }
    report
}
