//! Operations that should cost about the same in a large scheduler as in a small one.
//!
//! "About" is a factor of two. That leaves room for the larger case to outgrow a cache, while a
//! cost in proportion to size would show as ten or more.

use std::time::Duration;

use pulsewheel::{Config, Tick, Ticks, Timer};

use crate::harness::Bound::AtMost;
use crate::harness::{Contender, Report, Scale, Tally, cost_ratio, dice};
use crate::queues::{Ours, Queue, scheduler};

fn compare(name: &str, [small, large]: [Contender; 2]) -> Report {
    cost_ratio(name, [small, large.other_work()], |ratio| {
        ratio.required(AtMost(2.0))
    })
}

/// Passes of 1,000 events behind 50,000 overdue ones, and behind 2,000,000. Each event is armed
/// again, so the backlog keeps its depth. An operation is one event.
pub(super) fn pass_behind_backlog(scale: Scale) -> Report {
    let budget = scale.of(1_000);
    let behind = |name, backlog: u64| {
        let config = Config::default()
            .time_budget(Duration::ZERO)
            .event_budget(budget as u32)
            .catch_up_events(0);
        let mut scheduler = scheduler(config);
        for event in 0..backlog {
            Queue::schedule(&mut scheduler, 0, event);
        }
        Contender::new(name, move || {
            let mut tally = Tally::default();
            for _ in 0..200 {
                let pass = scheduler.run_tick(|scheduler, fired| {
                    tally.count(fired.event, 0);
                    Queue::schedule(scheduler, 1, fired.event);
                });
                assert_eq!(pass.deferred, backlog - budget, "the backlog changed");
            }
            tally
        })
    };
    compare(
        "backlog",
        [
            behind("small", scale.of(50_000)),
            behind("large", scale.of(2_000_000)),
        ],
    )
}

/// 20,000 keyed timers on one owner, and 200,000. An operation is to arm a timer, find it by its
/// key, and either cancel it (every other one) or lose it with the owner.
pub(super) fn keys_on_one_owner(scale: Scale) -> Report {
    tenfold("keyed", scale.of(20_000), |scheduler, timers, tally| {
        let owner = scheduler.add_owner(0);
        for key in 0..timers {
            let timer = Timer::after(Ticks(dice(key, 0).u64(1..=2_000)))
                .owner(owner)
                .key(key);
            scheduler.schedule(timer, key).expect("the key is free");
        }
        for key in 0..timers {
            let id = scheduler.find(Some(owner), key).expect("the key is live");
            if key % 2 == 0 {
                tally.count(scheduler.cancel(id).expect("the timer is pending"), 0);
            }
        }
        for cancelled in scheduler.remove_owner(owner).expect("the owner lives") {
            tally.count(cancelled.event, 0);
        }
    })
}

/// 10,000 timers scattered over 2^50 ticks, and 100,000. An operation is to arm a timer, skip to
/// it and fire it.
pub(super) fn skipping_idle_time(scale: Scale) -> Report {
    tenfold("skip_idle", scale.of(10_000), |scheduler, timers, tally| {
        let start = scheduler.now().0;
        for event in 0..timers {
            Queue::schedule(scheduler, dice(event, start).u64(1..=1 << 50), event);
        }
        while !scheduler.is_empty() {
            scheduler.skip_idle(Tick(u64::MAX));
            scheduler.tick(|_, event| tally.count(event, 0));
        }
    })
}

/// Compares ten batches of `timers` with one batch of ten times as many. A batch must account for
/// each of its timers once.
fn tenfold(name: &str, timers: u64, batch: fn(&mut Ours, u64, &mut Tally)) -> Report {
    let case = |name, batches: u64, timers: u64| {
        let mut scheduler = scheduler(Config::unbounded());
        Contender::new(name, move || {
            let mut tally = Tally::default();
            for _ in 0..batches {
                batch(&mut scheduler, timers, &mut tally);
            }
            assert_eq!(
                tally.operations,
                batches * timers,
                "timers were lost or doubled"
            );
            tally
        })
    };
    compare(
        name,
        [case("small", 10, timers), case("large", 1, 10 * timers)],
    )
}
