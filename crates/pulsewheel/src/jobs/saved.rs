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

/// How far a scheduler has come. It only moves on, unless the host swaps in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Progress {
    tag: u32,
    now: Tick,
    sequence: u64,
}

impl Progress {
    fn of<E>(scheduler: &Scheduler<E>) -> Progress {
        Progress {
            tag: scheduler.relations.tag.0,
            now: scheduler.agenda.now,
            sequence: scheduler.agenda.next_sequence,
        }
    }

    fn follows(self, earlier: Progress) -> bool {
        self.tag == earlier.tag && self.now >= earlier.now && self.sequence >= earlier.sequence
    }
}

#[derive(Debug, Default)]
pub(super) struct SavedRuns {
    by_key: HashMap<Arc<str>, SavedRun>,
    seen: Option<Progress>,
    scanned: Option<Progress>,
}

impl SavedRuns {
    /// Whether this is another scheduler than last time, or an earlier state of it. If so, all
    /// that was known is forgotten.
    pub(super) fn notice_swap<E>(&mut self, scheduler: &Scheduler<E>) -> bool {
        let progress = Progress::of(scheduler);
        let swapped = self.seen.is_some_and(|seen| !progress.follows(seen));
        if swapped {
            *self = SavedRuns::default();
        }
        self.seen = Some(progress);
        swapped
    }

    /// Finds each key's newest pending run, unless nothing has been armed since the last scan.
    pub(super) fn scan<E: JobEvent>(&mut self, scheduler: &Scheduler<E>) {
        let progress = Some(Progress::of(scheduler));
        if std::mem::replace(&mut self.scanned, progress) == progress {
            return;
        }
        for (id, event) in scheduler.pending() {
            if let Some(run) = event.as_job() {
                self.offer(SavedRun::Pending(id, run.clone()));
            }
        }
    }

    /// Keeps `saved`, unless a newer run of its key is known.
    pub(super) fn offer(&mut self, saved: SavedRun) {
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
