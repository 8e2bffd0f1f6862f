//! What the pacer answers.

use std::fmt;
use std::time::Duration;

/// What to do now. There will never be another variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Pace {
    /// Run one pulse, and ask again.
    Run(Beat),
    /// Ask again at this time.
    WaitUntil(Duration),
    /// Nothing is due until a [`Control`](super::Control) says so.
    Frozen,
    /// The loop is over.
    Stopped,
}

/// One pulse that is to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Beat {
    /// When the next is due. That time has passed if the loop is behind or sprinting.
    pub deadline: Duration,
    /// The length of a pulse at the current speed.
    pub period: Duration,
    /// How long ago this one was due.
    pub late: Duration,
    /// Pulses dropped since the last one that ran.
    pub dropped: u64,
}

/// A pacer's counts since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Totals {
    /// Pulses run.
    pub pulses: u64,
    /// Pulses dropped after overruns. They never moved the tick.
    pub dropped: u64,
    /// How far overruns have put game time behind real time, by dropping or by drifting.
    pub drift: Duration,
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} pulses, {} dropped, {:.1?} behind real time",
            self.pulses, self.dropped, self.drift
        )
    }
}
