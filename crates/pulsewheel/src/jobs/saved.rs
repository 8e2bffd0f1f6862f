//! Runs that the scheduler held before their jobs were registered.
//!
//! One scan finds them all, so the cost of adopting does not multiply timers by jobs, and no key or
//! owner is taken from the host.

use std::sync::Arc;

use foldhash::HashMap;

use super::{JobEvent, JobRun};
use crate::{EventId, Scheduler, Tick};

/// A run that waits for its job.
#[derive(Debug)]
pub(super) enum SavedRun {
    /// It was pending at the scan.
    Pending(EventId, JobRun),
    /// It left the scheduler without being run, and was due at this tick.
    Owed(Tick, JobRun),
}

#[derive(Debug, Default)]
pub(super) struct SavedRuns {
    by_key: HashMap<Arc<str>, SavedRun>,
    /// The scheduler that was seen last.
    instance: Option<u32>,
    is_scanned: bool,
}

impl SavedRuns {
    /// Whether this is another scheduler than last time. If so, all that was known is forgotten.
    pub(super) fn notice_swap<E: JobEvent>(&mut self, scheduler: &Scheduler<E>) -> bool {
        let seen = self.instance.replace(scheduler.instance());
        let swapped = seen.is_some_and(|seen| seen != scheduler.instance());
        if swapped {
            self.by_key.clear();
            self.is_scanned = false;
        }
        swapped
    }

    /// Finds each key's newest pending run, once for each scheduler.
    pub(super) fn scan<E: JobEvent>(&mut self, scheduler: &Scheduler<E>) {
        if std::mem::replace(&mut self.is_scanned, true) {
            return;
        }
        for (id, event) in scheduler.pending() {
            if let Some(run) = event.as_job() {
                self.offer(SavedRun::Pending(id, run.clone()));
            }
        }
    }

    /// Keeps a run that came due before its job was registered.
    pub(super) fn owe(&mut self, now: Tick, run: &JobRun) {
        self.offer(SavedRun::Owed(now, run.clone()));
    }

    /// Keeps `saved`, unless a newer run of its key is known.
    fn offer(&mut self, saved: SavedRun) {
        let offered = &saved.run().0;
        let known = self.by_key.get(&offered.key);
        if known.is_none_or(|known| known.run().0.serial <= offered.serial) {
            self.by_key.insert(Arc::clone(&offered.key), saved);
        }
    }

    /// The run that waits for `key`, unless the host has cancelled it since the scan.
    pub(super) fn take<E: JobEvent>(
        &mut self,
        scheduler: &Scheduler<E>,
        key: &str,
    ) -> Option<SavedRun> {
        self.by_key.remove(key).filter(|saved| match saved {
            SavedRun::Pending(id, run) => JobRun::pending(scheduler, *id) == Some(run),
            SavedRun::Owed(..) => true,
        })
    }
}

impl SavedRun {
    pub(super) fn run(&self) -> &JobRun {
        let (SavedRun::Pending(_, run) | SavedRun::Owed(_, run)) = self;
        run
    }
}
