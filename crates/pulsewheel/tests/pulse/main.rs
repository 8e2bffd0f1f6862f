//! The pulse loop as a whole, on a manual clock. The world is a log.

#[path = "../profiler/capture.rs"]
mod capture;
mod config;
mod idle;
mod jobs;
mod maintenance;
mod model;
mod pacing;
mod reloading;
mod rollback;
mod stopping;
mod tasks;
mod wiring;

use std::time::Duration;

use pulsewheel::jobs::JobEvent;
use pulsewheel::pulse::{Context, Error, Idle, Priority, PulseConfig, PulseLoop, Task};
use pulsewheel::{Cadence, Callback, Host, ManualClock, Scheduler, Tick, Ticks};

struct World {
    log: Vec<String>,
    clock: ManualClock,
    scheduler: Scheduler<Callback<World>>,
}

impl Host for World {
    type Event = Callback<World>;

    fn scheduler(&mut self) -> &mut Scheduler<Callback<World>> {
        &mut self.scheduler
    }
}

impl World {
    /// Logs `name@tick`.
    fn note(&mut self, name: &str) {
        self.log.push(format!("{name}@{}", self.scheduler.now()));
    }

    fn spend(&mut self, millis: u64) {
        self.clock.advance(ms(millis));
    }
}

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn server_with(config: PulseConfig) -> PulseLoop<World> {
    let clock = ManualClock::new();
    let world = |scheduler| World {
        log: Vec::new(),
        clock: clock.clone(),
        scheduler,
    };
    PulseLoop::with_clock(config, clock.clone(), world, |world, fired, _| {
        assert!(fired.event.as_job().is_none());
        Callback::run(world, fired);
    })
    .unwrap()
}

fn server() -> PulseLoop<World> {
    server_with(PulseConfig::default())
}

fn noting(name: &'static str) -> impl FnMut(&mut World, &mut Context<World>) + Send {
    move |world, _| world.note(name)
}

fn event(name: &'static str) -> Callback<World> {
    Callback::new(name, move |world: &mut World, _| world.note(name))
}

/// Runs pulses, and takes what they logged.
fn pulses(server: &mut PulseLoop<World>, count: u64) -> String {
    (0..count).for_each(|_| server.pulse());
    take_log(server)
}

fn take_log(server: &mut PulseLoop<World>) -> String {
    std::mem::take(&mut server.parts().0.log).join(" ")
}

/// Polls as a runner would, sleeping on the manual clock.
fn paced(server: &mut PulseLoop<World>, polls: u64) -> String {
    for _ in 0..polls {
        let wait = server.poll().unwrap();
        server.world().clock.advance(wait);
    }
    take_log(server)
}
