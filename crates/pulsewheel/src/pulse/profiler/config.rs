//! A profiler's settings, and their ranges.

use std::time::Duration;

use super::Category;
use super::watchdog::{Hang, OnHang};
use crate::ConfigError;
use crate::scheduler::within;
use crate::time::nanos;
#[cfg(feature = "serde")]
use crate::time::text::{optional_duration, required_duration};

const HOUR: Duration = Duration::from_secs(3_600);
const MAX_LABELS: usize = 16_384;
const MAX_KEPT_SPANS: usize = 4_000_000;

/// What a [`Profiler`](super::Profiler) logs and keeps. Ranges are checked when it is made.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[must_use]
pub struct ProfilerConfig {
    #[cfg_attr(feature = "serde", serde(deserialize_with = "required_duration"))]
    slow_block: Duration,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "required_duration"))]
    slow_sweeps: Duration,
    pub(super) totals_every: u64,
    pub(super) recent_pulses: usize,
    pub(super) worst_pulses: usize,
    pub(super) max_spans: usize,
    pub(super) max_labels: usize,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "optional_duration"))]
    pub(super) watchdog: Option<Duration>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) on_hang: Option<OnHang>,
}

impl Default for ProfilerConfig {
    fn default() -> ProfilerConfig {
        ProfilerConfig {
            slow_block: Duration::from_millis(100),
            slow_sweeps: Duration::from_millis(200),
            totals_every: 2_400,
            recent_pulses: 240,
            worst_pulses: 16,
            max_spans: 256,
            max_labels: 1_024,
            watchdog: None,
            on_hang: None,
        }
    }
}

impl ProfilerConfig {
    /// Logs a span that takes longer than this. Up to an hour, 100 ms by default; zero logs none.
    pub fn slow_block(self, slow_block: Duration) -> ProfilerConfig {
        ProfilerConfig { slow_block, ..self }
    }

    /// The threshold for all of a pulse's sweeps together. Up to an hour, 200 ms by default; zero
    /// turns it off.
    pub fn slow_sweeps(self, slow_sweeps: Duration) -> ProfilerConfig {
        ProfilerConfig {
            slow_sweeps,
            ..self
        }
    }

    /// Logs the totals once in this many pulses. 2,400 by default; zero never does.
    pub fn totals_every(self, totals_every: u64) -> ProfilerConfig {
        ProfilerConfig {
            totals_every,
            ..self
        }
    }

    /// How many of the latest pulses are kept. Up to 100,000, 240 by default.
    pub fn recent_pulses(self, recent_pulses: usize) -> ProfilerConfig {
        ProfilerConfig {
            recent_pulses,
            ..self
        }
    }

    /// How many of the worst pulses are kept. Up to 1,000, 16 by default.
    pub fn worst_pulses(self, worst_pulses: usize) -> ProfilerConfig {
        ProfilerConfig {
            worst_pulses,
            ..self
        }
    }

    /// How many spans a kept pulse holds. Past that it keeps the longest, and the statistics still
    /// count them all. From 1, and up to 4,000,000 over all kept pulses; 256 by default.
    pub fn max_spans(self, max_spans: usize) -> ProfilerConfig {
        ProfilerConfig { max_spans, ..self }
    }

    /// How many names have statistics of their own. Later ones are pooled by category. Up to
    /// 16,384, 1,024 by default.
    pub fn max_labels(self, max_labels: usize) -> ProfilerConfig {
        ProfilerConfig { max_labels, ..self }
    }

    /// Starts a thread that reports a pulse whose work has lasted this long in real time. From
    /// 1 ms to an hour; there is no thread by default.
    pub fn watchdog(self, limit: Duration) -> ProfilerConfig {
        ProfilerConfig {
            watchdog: Some(limit),
            ..self
        }
    }

    /// Has the [watchdog](Self::watchdog) call this, on its own thread, after it logs a hang.
    /// Dropping the profiler waits for a call that is under way.
    pub fn on_hang(self, callback: impl Fn(&Hang) + Send + Sync + 'static) -> ProfilerConfig {
        ProfilerConfig {
            on_hang: Some(OnHang::new(callback)),
            ..self
        }
    }

    /// The longest span of this category that is not slow, in nanoseconds.
    #[inline]
    pub(super) fn threshold(&self, category: Category) -> u64 {
        let threshold = match category {
            Category::Idle => Duration::ZERO,
            Category::Sweeps => self.slow_sweeps,
            _ => self.slow_block,
        };
        if threshold.is_zero() {
            u64::MAX
        } else {
            nanos(threshold)
        }
    }

    pub(super) fn validate(&self) -> Result<(), ConfigError> {
        within("slow_block", self.slow_block, Duration::ZERO..=HOUR)?;
        within("slow_sweeps", self.slow_sweeps, Duration::ZERO..=HOUR)?;
        within("recent_pulses", self.recent_pulses, 0..=100_000)?;
        within("worst_pulses", self.worst_pulses, 0..=1_000)?;
        let kept = (self.recent_pulses + self.worst_pulses).max(1);
        within("max_spans", self.max_spans, 1..=MAX_KEPT_SPANS / kept)
            .map_err(|error| error.at(format_args!("with {kept} pulses kept")))?;
        within("max_labels", self.max_labels, 0..=MAX_LABELS)?;
        match (self.watchdog, &self.on_hang) {
            (Some(limit), _) => within("watchdog", limit, Duration::from_millis(1)..=HOUR),
            (None, Some(_)) => Err(ConfigError::new(
                "on_hang",
                "needs `watchdog` to be set".into(),
            )),
            (None, None) => Ok(()),
        }
    }
}
