//! Sums over passes, for the scheduler's life or for a window.

use std::time::Duration;

use crate::scheduler::observer::Sums;

/// What a run of closed passes came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Totals {
    /// Passes, with each skipped tick as an empty one.
    pub passes: u64,
    /// Those that [`skip_idle`](crate::Scheduler::skip_idle) jumped over.
    pub skipped: u64,
    /// Events handed out.
    pub ran: u64,
    /// How often an event was left for a later pass. One that waited three passes counts thrice.
    pub deferrals: u64,
    /// The time of all the passes.
    pub elapsed: Duration,
    /// The time of the longest.
    pub worst_pass: Duration,
    /// Passes that the event budget ended.
    pub stopped_by_events: u64,
    /// Passes that the time budget ended.
    pub stopped_by_time: u64,
    /// Passes that the host closed while events were due.
    pub stopped_by_host: u64,
}

impl Totals {
    pub(super) fn of(sums: Sums) -> Totals {
        Totals {
            passes: sums.passes,
            skipped: sums.skipped,
            ran: sums.ran,
            deferrals: sums.deferrals,
            elapsed: sums.elapsed,
            worst_pass: sums.worst,
            stopped_by_events: sums.by_events,
            stopped_by_time: sums.by_time,
            stopped_by_host: sums.by_host,
        }
    }

    /// The mean time of the passes that were not skipped, or zero if there were none.
    pub fn mean_pass(&self) -> Duration {
        mean(self.elapsed, self.passes.saturating_sub(self.skipped))
    }
}

pub(super) fn mean(total: Duration, count: u64) -> Duration {
    let nanos = total.as_nanos().checked_div(count.into());
    Duration::from_nanos_u128(nanos.unwrap_or(0))
}
