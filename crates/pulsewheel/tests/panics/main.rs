//! Caught panics: how they are counted and logged, and what Rust's hook sees of them.

#[path = "../profiler/capture.rs"]
mod capture;
mod hook;
mod limits;

use pulsewheel::jobs::{Job, JobRun, Outcome};
use pulsewheel::pulse::{PulseConfig, PulseLoop};
use pulsewheel::{Every, ManualClock, Scheduler, Ticks};

use capture::logged;

type World = Scheduler<JobRun>;

fn server(clock: &ManualClock) -> PulseLoop<World> {
    let config = PulseConfig::default();
    PulseLoop::with_clock(config, clock.clone(), |scheduler| scheduler, |_, _, _| {}).unwrap()
}

fn each_tick(key: &str) -> Job {
    Job::new(key, Every::rate(Ticks(1))).first(Ticks(0))
}

fn broken(message: &'static str) -> impl FnMut(&mut World) -> Outcome + Send {
    move |_| panic!("{message}")
}

fn panics_logged(play: impl FnOnce()) -> Vec<String> {
    let mut lines = logged(play);
    lines.retain(|line| line.starts_with("panicked"));
    lines
}
