//! What `pulsewheel-console` needs to describe a game's load. It is not part of the stable API.
//!
//! Runs are counted by the tick on which they were due, so a survey says what the game asked for,
//! however late it was done. Pending timers are sampled, a bounded number in each survey.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crate::{Tick, Ticks};

/// The passes since the last survey. See [`Scheduler::survey`](crate::Scheduler::survey).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The ticks that it covers.
    pub ticks: Range<Tick>,
    /// What the passes were allowed.
    pub budget: Budget,
    /// What they ran.
    pub ran: Vec<Cohort>,
    /// The time of the longest.
    pub longest_pass: Duration,
    /// Whether any of them left events waiting.
    pub had_backlog: bool,
    /// What is waiting now.
    pub backlog: Option<Backlog>,
    /// The next part of a walk through all pending timers, unless that is resting.
    pub census: Option<CensusPart>,
}

/// The settings of these names in [`Config`](crate::Config).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Budget {
    pub time_budget: Duration,
    pub event_budget: u32,
    pub catch_up_time: Duration,
    pub catch_up_events: u32,
    pub urgent_share: u8,
}

/// Timers that belong together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Family {
    /// `None` for the kinds that found no place in the analytics.
    pub kind: Option<Arc<str>>,
    /// Whether they are treated as urgent.
    pub urgent: bool,
    /// How they repeat.
    pub pattern: Pattern,
}

/// The number is the whole part of the interval's logarithm to base 2, so that a game with a
/// thousand different intervals still has few families.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Pattern {
    /// As [`Every::rate`](crate::Every::rate).
    Rate(u8),
    /// As [`Every::delay`](crate::Every::delay).
    Delay(u8),
    /// One-shots, jobs and routines.
    Once,
}

/// The runs of one family that were due on one tick, and ran in one pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cohort {
    /// Whose they were.
    pub family: Family,
    /// When they were due, or were released if they were held.
    pub due: Tick,
    /// How much later they ran.
    pub late: Ticks,
    /// What they came to.
    pub runs: Runs,
}

/// Sums over some runs.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Runs {
    /// How many there were.
    pub count: u64,
    /// The nanoseconds of them all.
    pub time: u64,
    /// The nanoseconds of the slowest.
    pub worst: u64,
    /// The runs that were examined for a successor of their own kind. It is a sample.
    pub examined: u32,
    /// Those of them that had one.
    pub renewed: u32,
    /// The sum of those successors' intervals, in ticks.
    pub intervals: f64,
    /// The most jitter that any had, in ticks.
    pub jitter: f64,
}

/// The events that are due and have not run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Backlog {
    /// How many there are.
    pub count: u64,
    /// The deadline of the oldest.
    pub since: Tick,
    /// A fair sample of them. It can be empty if they are a very small part of all timers.
    pub sample: Vec<Sighting>,
}

/// One step of a census, which meets the slots in a scattered order, so any part is a fair sample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CensusPart {
    /// Which steps these were.
    pub steps: Range<u32>,
    /// How many the whole census takes.
    pub of: u32,
    /// The timers that were counting down in those slots.
    pub found: Vec<Sighting>,
}

/// One pending timer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sighting {
    /// Whose it is.
    pub family: Family,
    /// Its deadline.
    pub due: Tick,
    /// Its interval in ticks, or zero if it is not a repeat.
    pub interval: f64,
    /// Its jitter in ticks.
    pub jitter: f64,
}
