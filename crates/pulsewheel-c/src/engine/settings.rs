//! What a `pw_config` comes to, for each scheduler that is made or restored under it.

use pulsewheel::diagnostics::AnalyticsConfig;
use pulsewheel::pulse::pacing::Overrun;
use pulsewheel::{Config, ConfigError, Rate, Scheduler};

use super::work::Work;

pub(crate) struct Settings {
    pub(crate) rate: Rate,
    pub(crate) config: Config,
    /// Of the analytics; 0 is off.
    pub(crate) window: u32,
    pub(crate) counts_from_last_tick: bool,
    pub(crate) overrun: Overrun,
}

impl Settings {
    /// Between ticks, a Diku's timers stay in the one that has just run.
    pub(super) fn linger(&self, timers: &mut Scheduler<Work>) {
        if self.counts_from_last_tick {
            timers.step_back();
        }
    }

    pub(super) fn start_analytics(&self, timers: &mut Scheduler<Work>) -> Result<(), ConfigError> {
        match self.window {
            0 => Ok(()),
            window => timers.start_analytics(AnalyticsConfig::default().window(window)),
        }
    }
}
