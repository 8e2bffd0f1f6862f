//! Where each pulse's time went: statistics by name, timelines of the latest and the worst
//! pulses, logs of overflows, and a watchdog for hangs.
//!
//! The pulse loop feeds a [`Profiler`] by itself. It is told the time, so any other loop can too.
//!
//! ```
//! use std::time::Duration;
//! use pulsewheel::Tick;
//! use pulsewheel::pulse::profiler::{Category, Profiler, ProfilerConfig};
//!
//! let ms = Duration::from_millis;
//! let mut profiler = Profiler::new(ProfilerConfig::default())?;
//! let combat = profiler.label("combat", Category::Task);
//!
//! profiler.begin_pulse(Tick(0), ms(0), ms(250), Duration::ZERO);
//! profiler.enter(combat, ms(0));
//! profiler.exit(ms(300));
//! profiler.end_pulse(ms(300)); // logs "pulse overflow 50 ms"
//!
//! assert_eq!(profiler.totals().overflows, 1);
//! assert_eq!(profiler.worst().next().unwrap().spans[0].name, "combat");
//! # Ok::<(), pulsewheel::ConfigError>(())
//! ```

mod config;
mod history;
mod labels;
mod log;
mod recent;
mod recording;
mod report;
mod timings;
mod watchdog;

use std::cmp::Reverse;
use std::fmt;

pub use config::ProfilerConfig;
pub use labels::{Category, Label};
pub use report::{LabelReport, PulseTrace, Report, Span, Summary, Totals};
pub use watchdog::Hang;

use crate::ConfigError;
use history::History;
use labels::{Entry, Labels};
use log::OverflowLog;
use recording::{Open, Phase};
use timings::Timings;
use watchdog::Watchdog;

/// Times pulses and the spans in them.
///
/// For each pulse call [`begin_pulse`](Self::begin_pulse), [`enter`](Self::enter) and
/// [`exit`](Self::exit) around each piece of work, [`end_work`](Self::end_work), the same around
/// idle work, and [`end_pulse`](Self::end_pulse). Once every label has run, none of these
/// allocates, except that a [loop](crate::pulse::PulseLoop)'s profiler starts small and grows to fit
/// its busiest pulses. Read the results from [`report`](Self::report), [`recent`](Self::recent) and
/// [`worst`](Self::worst).
pub struct Profiler {
    config: ProfilerConfig,
    labels: Labels,
    history: History,
    totals: Totals,
    work: Timings,
    overflows: OverflowLog,
    watchdog: Option<Watchdog>,
    phase: Phase,
    /// The latest time that it was told, in nanoseconds.
    now: u64,
    open: Vec<Open>,
    /// The labels that have time of their own in the current pulse's work.
    ran: Vec<Label>,
    /// The time of idle spans that came before `end_work`.
    idle_in_work: u64,
    /// How many spans have ever been opened.
    entered: u64,
    /// What the watchdog tells one stretch of work from the next by.
    episode: u64,
}

impl Profiler {
    /// Makes a profiler with room for all of its timelines, and starts its watchdog if it has one.
    ///
    /// # Errors
    /// If a setting is out of range, or the system refuses the watchdog a thread.
    pub fn new(config: ProfilerConfig) -> Result<Profiler, ConfigError> {
        let mut profiler = Profiler::growing(config)?;
        profiler.history.reserve_all();
        Ok(profiler)
    }

    /// One that takes room for timelines as they need it, since a game may have thousands of loops.
    pub(crate) fn growing(config: ProfilerConfig) -> Result<Profiler, ConfigError> {
        config.validate()?;
        let watchdog = config
            .watchdog
            .map(|limit| Watchdog::start(limit, config.on_hang.clone()));
        Ok(Profiler {
            labels: Labels::new(config.max_labels),
            history: History::new(&config),
            totals: Totals::default(),
            work: Timings::default(),
            overflows: OverflowLog::default(),
            watchdog: watchdog.transpose()?,
            phase: Phase::Outside,
            now: 0,
            open: Vec::with_capacity(16),
            ran: Vec::new(),
            idle_in_work: 0,
            entered: 0,
            episode: 0,
            config,
        })
    }

    /// The counts so far.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// The statistics of every label so far.
    pub fn report(&self) -> Report {
        let mut labels: Vec<_> = self.labels.entries.iter().map(Entry::report).collect();
        labels.sort_by_key(|row| (row.category == Category::Idle, Reverse(row.time.total)));
        Report {
            totals: self.totals,
            work: self.work.summary(),
            labels,
        }
    }

    /// The latest pulses, the oldest first. Each is copied as the iterator reaches it.
    pub fn recent(&self) -> impl DoubleEndedIterator<Item = PulseTrace> {
        self.recent_since(0)
    }

    /// Those of the latest pulses whose [number](PulseTrace::number) is `first` or more. To read
    /// only what is new, pass [`Totals::pulses`] as it was at the last look.
    pub fn recent_since(&self, first: u64) -> impl DoubleEndedIterator<Item = PulseTrace> {
        let pulses = self.history.recent.since(first);
        pulses.map(|(header, spans)| header.trace(spans, &self.labels))
    }

    /// For `pulsewheel-console`, and no part of the API. During the idle work of a pulse that has
    /// overflowed, its timeline up to the end of its work.
    #[doc(hidden)]
    pub fn overflow_so_far(&self) -> Option<PulseTrace> {
        let (mut header, spans) = (self.history.current.header, &self.history.current.spans);
        header.length = header.work;
        let is_work = |span: &&history::Closed| span.label.category != Category::Idle;
        (self.phase == Phase::Idle && header.work > header.period)
            .then(|| header.trace(spans.iter().filter(is_work), &self.labels))
    }

    /// The pulses with the most [work](PulseTrace::work), the worst first.
    pub fn worst(&self) -> impl DoubleEndedIterator<Item = PulseTrace> {
        self.worst_since(0)
    }

    /// Those of the worst pulses whose [number](PulseTrace::number) is `first` or more.
    pub fn worst_since(&self, first: u64) -> impl DoubleEndedIterator<Item = PulseTrace> {
        let new = self
            .history
            .worst()
            .iter()
            .filter(move |record| record.header.number >= first);
        new.map(|record| record.header.trace(&record.spans, &self.labels))
    }

    /// Forgets the worst pulses, such as those of a slow boot.
    pub fn clear_worst(&mut self) {
        self.history.clear_worst();
    }

    pub(crate) fn name_of(&self, label: Label) -> (Category, &str) {
        (label.category, &self.labels[label].name)
    }
}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profiler")
            .field("config", &self.config)
            .field("totals", &self.totals)
            .finish_non_exhaustive()
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        self.overflows.flush(&self.labels);
    }
}
