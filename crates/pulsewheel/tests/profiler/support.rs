use std::time::Duration;

use pulsewheel::Tick;
use pulsewheel::pulse::profiler::{Category, Profiler, ProfilerConfig};

pub(crate) const PERIOD: Duration = ms(250);

pub(crate) const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A loop at four pulses a second, whose spans take as long as they say.
pub(crate) struct Game {
    pub(crate) profiler: Profiler,
    pub(crate) now: Duration,
}

impl Game {
    pub(crate) fn new() -> Game {
        Game::with(ProfilerConfig::default())
    }

    pub(crate) fn with(config: ProfilerConfig) -> Game {
        Game {
            profiler: Profiler::new(config).unwrap(),
            now: ms(1_000),
        }
    }

    pub(crate) fn pulse(&mut self, work: impl FnOnce(&mut Game)) {
        let (tick, deadline) = (Tick(self.profiler.totals().pulses), self.now + PERIOD);
        self.profiler
            .begin_pulse(tick, self.now, PERIOD, Duration::ZERO);
        work(self);
        self.profiler.end_work(self.now);
        self.span("sockets", Category::Idle, deadline.saturating_sub(self.now));
        self.profiler.end_pulse(self.now);
    }

    pub(crate) fn around(&mut self, name: &str, category: Category, work: impl FnOnce(&mut Game)) {
        let label = self.profiler.label(name, category);
        self.profiler.enter(label, self.now);
        work(self);
        self.profiler.exit(self.now);
    }

    pub(crate) fn span(&mut self, name: &str, category: Category, length: Duration) {
        self.around(name, category, |game| game.now += length);
    }

    pub(crate) fn task(&mut self, name: &str, millis: u64) {
        self.span(name, Category::Task, ms(millis));
    }
}
