//! Turning observation on and off while the game runs.

use std::time::Duration;

use crate::scheduler::observer::Window;
use crate::scheduler::within;
use crate::time::nanos;
use crate::{ConfigError, Event, Scheduler, Ticks};

const MAX_WINDOW: u32 = 100_000;
const MAX_KINDS: u32 = 4_096;

/// How much [`Scheduler::start_analytics`] keeps: about 40 bytes for each kind in each pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct AnalyticsConfig {
    window: u32,
    max_kinds: u32,
}

impl Default for AnalyticsConfig {
    fn default() -> Self {
        AnalyticsConfig {
            window: 300,
            max_kinds: 256,
        }
    }
}

impl AnalyticsConfig {
    /// How many of the latest passes count: 1 to 100,000, and 300 by default.
    pub fn window(self, passes: u32) -> Self {
        AnalyticsConfig {
            window: passes,
            ..self
        }
    }

    /// How many kinds in the window are told apart: 1 to 4,096, and 256 by default. Further ones
    /// count as [`other`](super::Analytics::other) until a kind leaves the window.
    pub fn max_kinds(self, max_kinds: u32) -> Self {
        AnalyticsConfig { max_kinds, ..self }
    }
}

impl<E: Event> Scheduler<E> {
    /// Starts an empty window of [`analytics`](Self::analytics), from the next pass to open. It
    /// replaces any that was running.
    pub fn start_analytics(&mut self, config: AnalyticsConfig) -> Result<(), ConfigError> {
        within("window", config.window, 1..=MAX_WINDOW)?;
        within("max_kinds", config.max_kinds, 1..=MAX_KINDS)?;
        let length = Ticks(config.window.into());
        let window = Window::new(length, config.max_kinds as usize);
        self.observer_mut().set_window(Some(window));
        Ok(())
    }

    /// Turns analytics off, and frees their memory.
    pub fn stop_analytics(&mut self) {
        self.observer_mut().set_window(None);
    }

    /// Sets the cost above which a handler is logged as slow; `None` logs none. The default is half
    /// the time budget, or 10 ms without one. Handlers are timed only while the time budget or
    /// analytics are on.
    pub fn set_slow_handler_threshold(&mut self, threshold: Option<Duration>) {
        self.observer_mut().slow_threshold = threshold.map(nanos);
    }
}
