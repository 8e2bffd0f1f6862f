//! What a mailbox tells its host.

use std::fmt;

use super::ledger::Fate;

/// What one [`apply`](super::Mailbox::apply) did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// Requests carried out.
    pub applied: u64,
    /// Requests that the scheduler refused, or whose key named no timer.
    pub refused: u64,
    /// Requests left for a later call.
    pub waiting: u64,
}

impl Report {
    pub(super) fn count(&mut self, fate: Fate) {
        match fate {
            Fate::Applied => self.applied += 1,
            _ => self.refused += 1,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} applied, {} refused, {} waiting",
            self.applied, self.refused, self.waiting
        )
    }
}

/// What has become of every request. Each is in one of `waiting`, `applied`, `refused`,
/// `abandoned`, `full` and `closed`; while other threads are busy, the sum can be briefly off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Totals {
    /// The most requests that can wait.
    pub capacity: u64,
    /// Requests queued now.
    pub waiting: u64,
    /// Requests carried out.
    pub applied: u64,
    /// Requests that the scheduler refused, or whose key named no timer.
    pub refused: u64,
    /// Requests still queued when the mailbox was cleared or dropped.
    pub abandoned: u64,
    /// Those of `refused` and `abandoned` whose receipt was dropped unread. Their events are gone.
    pub unclaimed: u64,
    /// Requests handed straight back because the mailbox was full.
    pub full: u64,
    /// Requests handed straight back because it was closed.
    pub closed: u64,
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Totals {
            capacity,
            waiting,
            applied,
            refused,
            abandoned,
            unclaimed,
            full,
            closed,
        } = self;
        write!(
            f,
            "{waiting} of {capacity} waiting; {applied} applied; {refused} refused and \
             {abandoned} abandoned ({unclaimed} unclaimed); turned away: {full} full, {closed} closed"
        )
    }
}
