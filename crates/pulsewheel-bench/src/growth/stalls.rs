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

/// Late timers are delayed one by one, in random order, so that all come back on one tick. Reports
/// the slowest tick up to and with their first pass of 1,000, against the cost of delaying them.
pub(super) fn late_timers_returning(timers: u64) -> Report {
    const DELAY: u64 = 5;
    let (mut delaying, mut ticks) = (Steps::new(1), Steps::new(DELAY + 1));
    for _ in 0..ROUNDS {
        let config = Config::unbounded().event_budget(1_000).catch_up_events(0);
        let mut scheduler = scheduler(config);
        let arm = |event| Queue::schedule(&mut scheduler, dice(event, 0).u64(..100), event);
        let ids = Vec::from_iter((0..timers).map(arm));
        (0..100).for_each(|_| _ = scheduler.advance());
        delaying.time(0, || {
            for id in ids {
                scheduler.delay_by(id, Ticks(DELAY)).expect("it is pending");
            }
        });
        for tick in 0..=DELAY {
            let pass = ticks.time(tick, || scheduler.run_tick(|_, _| {}));
            assert_eq!(
                pass.ran > 0,
                tick == DELAY,
                "they came back on another tick"
            );
        }
    }
    let mut report = Report::default();
    let (slowest, each) = (ticks.slowest(), delaying.slowest() / timers as f64);
    report.add(Figure::new("returning_delay_ns", each, "ns/op"));
    report.add(Figure::new("returning_slowest_us", slowest / 1e3, "us"));
    let share = 100.0 * slowest / delaying.slowest();
    report.add(Figure::new("returning_percent", share, "% of delaying").required(AtMost(5.0)));
    report
}

/// `shrink_to_fit` after a spike that one timer in 1,000 has survived.
pub(super) fn shrinking(timers: u64) -> Report {
    let mut calls = Steps::new(1);
    for _ in 0..ROUNDS {
        let mut scheduler = scheduler(Config::unbounded());
        for event in 0..timers {
            Queue::schedule(&mut scheduler, u64::from(event % 1_000 == 0), event);
        }
        scheduler.tick(|_, _| {});
        calls.time(0, || scheduler.shrink_to_fit());
    }
    let mut report = Report::default();
    report.add(Figure::new("shrink_ms", calls.slowest() / 1e6, "ms"));
    report
}
