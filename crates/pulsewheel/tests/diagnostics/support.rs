//! A scheduler whose events take a stated time.

use std::time::Duration;

use pulsewheel::diagnostics::{Analytics, AnalyticsConfig, PendingTimer, Query};
use pulsewheel::{Config, Event, EventId, ManualClock, PassReport, Scheduler, Timer};

/// A kind, and the milliseconds that its handler takes.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Work(pub(crate) String, pub(crate) u64);

impl Event for Work {
    fn kind(&self) -> &str {
        &self.0
    }
}

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) struct Game {
    pub(crate) s: Scheduler<Work>,
    pub(crate) clock: ManualClock,
}

impl Game {
    pub(crate) fn new(config: Config) -> Game {
        let clock = ManualClock::new();
        let s = Scheduler::with_clock(config, clock.clone()).unwrap();
        Game { s, clock }
    }

    /// Runs this many events a pass and no more.
    pub(crate) fn limited(events: u32) -> Game {
        Game::new(Config::default().event_budget(events).catch_up_events(0))
    }

    pub(crate) fn analysed(mut self, config: AnalyticsConfig) -> Game {
        self.s.start_analytics(config).unwrap();
        self
    }

    pub(crate) fn arm(&mut self, timer: impl Into<Timer>, kind: &str, cost: u64) -> EventId {
        self.s.schedule(timer, Work(kind.into(), cost)).unwrap()
    }

    pub(crate) fn tick(&mut self) -> PassReport {
        self.s
            .run_tick(|_, fired| self.clock.advance(ms(fired.event.1)))
    }

    pub(crate) fn ticks(&mut self, count: u64) {
        (0..count).for_each(|_| _ = self.tick());
    }

    pub(crate) fn analytics(&self) -> Analytics {
        self.s.analytics().unwrap()
    }

    pub(crate) fn list(&self, query: Query) -> Vec<PendingTimer> {
        let (mut timers, mut next) = (Vec::new(), Some(query));
        while let Some(query) = next {
            let page = self.s.inspect(&query);
            timers.extend(page.timers);
            next = page.next;
        }
        timers
    }
}
