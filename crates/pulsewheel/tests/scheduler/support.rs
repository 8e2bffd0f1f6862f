//! Schedulers on manual clocks, and short ways to run them and read what happened.

use std::time::Duration;

use pulsewheel::{
    Config, Event, Fired, ManualClock, Owner, PassReport, Scheduler, Tick, Ticks, TimeScale, Timer,
};

pub(crate) const LAST_DEADLINE: u64 = i64::MAX as u64;

/// A scheduler whose events are names.
pub(crate) type Named = Scheduler<&'static str>;

pub(crate) fn at(tick: u64) -> Timer {
    Timer::at(Tick(tick))
}

pub(crate) fn after(ticks: u64) -> Timer {
    Timer::after(Ticks(ticks))
}

pub(crate) fn with<E: Event>(config: Config) -> Scheduler<E> {
    Scheduler::with_clock(config, ManualClock::new()).unwrap()
}

pub(crate) fn unbounded<E: Event>() -> Scheduler<E> {
    with(Config::unbounded())
}

/// An event limit and its catch-up cap, with no time limit.
pub(crate) fn counted(events: u32, catch_up: u32) -> Config {
    Config::unbounded()
        .event_budget(events)
        .catch_up_events(catch_up)
}

/// The owner with key 1, its time passing at `percent` of the scheduler's.
pub(crate) fn scaled_owner<E: Event>(scheduler: &mut Scheduler<E>, percent: u32) -> Owner {
    let owner = scheduler.add_owner(1);
    let scale = TimeScale::percent(percent);
    scheduler.set_time_scale(owner, scale).unwrap();
    owner
}

/// Runs every pass before `end`, and lists each event with the tick on which it ran.
pub(crate) fn run_to<E: Event>(scheduler: &mut Scheduler<E>, end: u64) -> Vec<(E, u64)> {
    let mut log = Vec::new();
    while scheduler.now().0 < end {
        scheduler.run_tick(|scheduler, fired| log.push((fired.event, scheduler.now().0)));
    }
    scheduler.check_invariants().unwrap();
    log
}

/// Like [`run_to`], but lists only the ticks.
pub(crate) fn ticks_to<E: Event>(scheduler: &mut Scheduler<E>, end: u64) -> Vec<u64> {
    run_to(scheduler, end)
        .into_iter()
        .map(|(_, tick)| tick)
        .collect()
}

/// Like [`run_to`], but lists each run's tick with the beats that it missed.
pub(crate) fn missed_to<E: Event>(scheduler: &mut Scheduler<E>, end: u64) -> Vec<(u64, u64)> {
    let mut log = Vec::new();
    while scheduler.now().0 < end {
        scheduler.run_tick(|scheduler, fired| log.push((scheduler.now().0, fired.missed)));
    }
    scheduler.check_invariants().unwrap();
    log
}

/// Closes every pass before `end` without running anything.
pub(crate) fn stall_to<E: Event>(scheduler: &mut Scheduler<E>, end: u64) {
    while scheduler.now().0 < end {
        scheduler.advance();
    }
}

/// Runs until no timer is running, skipping the idle ticks.
pub(crate) fn run_out<E: Event>(scheduler: &mut Scheduler<E>) -> Vec<(E, u64)> {
    let mut log = Vec::new();
    while scheduler.next_deadline().is_some() {
        scheduler.skip_idle(Tick(u64::MAX));
        let report =
            scheduler.run_tick(|scheduler, fired| log.push((fired.event, scheduler.now().0)));
        assert!(
            report.ran > 0,
            "nothing ran at the next deadline: {report:?}"
        );
    }
    scheduler.check_invariants().unwrap();
    log
}

/// A scheduler whose events are their own cost in microseconds.
pub(crate) struct Loaded {
    pub(crate) scheduler: Scheduler<u64>,
    pub(crate) clock: ManualClock,
}

impl Loaded {
    pub(crate) fn new(config: Config) -> Self {
        let clock = ManualClock::new();
        Self {
            scheduler: Scheduler::with_clock(config, clock.clone()).unwrap(),
            clock,
        }
    }

    pub(crate) fn add(&mut self, count: usize, timer: Timer, micros: u64) {
        for _ in 0..count {
            self.scheduler.schedule(timer, micros).unwrap();
        }
    }

    pub(crate) fn pass_with(&mut self, mut observe: impl FnMut(&Fired<u64>)) -> PassReport {
        self.scheduler.run_tick(|_, fired| {
            self.clock.advance(Duration::from_micros(fired.event));
            observe(&fired);
        })
    }

    pub(crate) fn pass(&mut self) -> PassReport {
        self.pass_with(|_| {})
    }

    /// How many events each pass ran, until none was pending.
    pub(crate) fn pass_sizes(&mut self) -> Vec<u64> {
        let pass = || (!self.scheduler.is_empty()).then(|| self.pass().ran);
        std::iter::from_fn(pass).take(1_000).collect()
    }
}
