//! The plan as data, for a status page or a log.

use std::time::Duration;

/// Where every sweep runs, from [`Sweeps::plan`](super::Sweeps::plan).
///
/// Sweeps that wait for a quiet pulse are counted on the pulse on which they come due.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Plan {
    /// In the order they were added.
    pub sweeps: Vec<PlannedSweep>,
    /// After how many pulses the pattern repeats, if that fits in 64 bits.
    pub cycle: Option<u64>,
    /// No pulse costs more than this.
    pub peak: Duration,
    /// Whether some pulse is known to cost all of [`peak`](Self::peak). If not, it is only a bound.
    pub peak_is_exact: bool,
}

/// One sweep of a [`Plan`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct PlannedSweep {
    /// Its name.
    pub name: String,
    /// Its period, in pulses.
    pub every: u64,
    /// The pulse of the period on which it starts.
    pub offset: u64,
    /// Whether the offset was given, not planned.
    pub pinned: bool,
    /// Whether it keeps a pulse from being quiet.
    pub heavy: bool,
    /// The most pulses that it waits for a quiet one.
    pub max_wait: u64,
    /// Its stages, the first among them.
    pub stages: Vec<PlannedStage>,
}

/// One stage of a [`PlannedSweep`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct PlannedStage {
    /// Its name.
    pub name: String,
    /// The pulse of the period on which it runs.
    pub offset: u64,
    /// How long it is expected to take.
    pub cost: Duration,
}
