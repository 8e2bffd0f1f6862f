//! What routines cost: asleep, waking, and keeping long work within a budget.

mod budgets;
mod sleepers;

use pulsewheel::routine::Routine;
use pulsewheel::{Config, Host, PassReport, Rate, Scheduler};

use crate::harness::{Report, Scale, Tally};

pub(crate) fn run(scale: Scale) -> Report {
    Report::from_iter([sleepers::run(scale), budgets::run(scale)])
}

struct Zone {
    scheduler: Scheduler<Routine<Zone>>,
    tally: Tally,
}

impl Host for Zone {
    type Event = Routine<Zone>;

    fn scheduler(&mut self) -> &mut Scheduler<Routine<Zone>> {
        &mut self.scheduler
    }
}

impl Zone {
    fn new(rate: u32) -> Zone {
        Zone {
            scheduler: Scheduler::with_config(recommended(rate)).expect("it is in range"),
            tally: Tally::default(),
        }
    }

    fn tick(&mut self) -> PassReport {
        self.run_tick(|zone, fired| fired.event.resume(zone, &fired))
    }
}

fn recommended(rate: u32) -> Config {
    Config::for_rate(Rate::new(rate).expect("it is in range"))
}
