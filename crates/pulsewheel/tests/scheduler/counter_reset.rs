//! Time budgets keep working when the processor's counter is reset, as a suspend can do.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use pulsewheel::maintenance::{Budget, Maintenance};
use pulsewheel::{Clock, Config, Scheduler};

use crate::support::at;

/// Milliseconds since the machine started or woke.
#[derive(Clone)]
struct Counter(Arc<AtomicU64>);

impl Counter {
    fn after_a_day() -> Counter {
        Counter(Arc::new(86_400_000.into()))
    }

    /// Does a millisecond of work, during which the counter may be reset.
    fn work(&self, is_reset: bool) {
        match is_reset {
            true => self.0.store(0, Relaxed),
            false => _ = self.0.fetch_add(1, Relaxed),
        }
    }
}

impl Clock for Counter {
    fn now(&self) -> Duration {
        Duration::from_millis(self.0.load(Relaxed))
    }
}

const BUDGET: Duration = Duration::from_millis(10);

#[test]
fn a_pass_loses_only_the_time_of_the_handler_that_saw_the_reset() {
    for reset_at in 0..20 {
        let counter = Counter::after_a_day();
        let config = Config::unbounded()
            .time_budget(BUDGET)
            .catch_up_time(Duration::ZERO);
        let mut scheduler = Scheduler::with_clock(config, counter.clone()).unwrap();
        for number in 0..100_u32 {
            scheduler.schedule(at(0), number).unwrap();
        }
        let passes = [(); 3].map(|()| {
            let report = scheduler.run_tick(|_, fired| counter.work(fired.event == reset_at));
            (report.ran, report.elapsed)
        });
        let mut expected = [(10, BUDGET); 3];
        expected[reset_at as usize / 10].0 += 1;
        assert_eq!(passes, expected, "reset at {reset_at}");
    }
}

#[test]
fn a_drain_of_maintenance_keeps_its_time_budget() {
    let counter = Counter::after_a_day();
    let mut maintenance = Maintenance::<u32>::with_clock(Default::default(), counter.clone());
    for number in 0..100 {
        let counter = counter.clone();
        let task = maintenance.add(move |runs, _| {
            counter.work(number == 3);
            *runs += 1;
        });
        maintenance.schedule(&mut 0, task).unwrap();
    }
    let drains = [(); 2].map(|()| {
        let mut runs = 0;
        _ = maintenance.run_some(&mut runs, Budget::time(BUDGET));
        runs
    });
    assert_eq!(drains, [11, 10]);
}
