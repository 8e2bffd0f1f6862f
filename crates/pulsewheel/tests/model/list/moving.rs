//! Calls that move or pause one timer.

use pulsewheel::{Error, EventId};

use super::List;
use crate::spec::{When, work_of};

impl List {
    /// Rule 2: what is asked for during a pass waits for the next.
    pub(super) fn raised(&self, index: usize, work: i128) -> i128 {
        let standing = self.entries[index].standing;
        match work {
            0 if self.pass_open && !standing.paused => standing.scale,
            _ => work,
        }
    }

    /// Starts an entry afresh: new work, raised if it must be, and no lateness.
    pub(super) fn arm(&mut self, index: usize, work: i128) {
        self.entries[index].late = 0;
        self.rearm(index, self.raised(index, work));
    }

    /// Gives an entry its work and a fresh sequence.
    pub(super) fn rearm(&mut self, index: usize, work: i128) {
        self.sequence += 1;
        let entry = &mut self.entries[index];
        entry.set_work(work, self.now);
        (entry.sequence, entry.missed_pass) = (self.sequence, self.pass_open);
    }

    pub(crate) fn reschedule(&mut self, id: EventId, when: When) -> Result<(), Error> {
        let index = self.index(id)?;
        let work = self.work_until(when, self.entries[index].standing.scale)?;
        self.arm(index, work);
        Ok(())
    }

    pub(crate) fn hasten_by(&mut self, id: EventId, ticks: u64) -> Result<(), Error> {
        let index = self.index(id)?;
        let old = self.entries[index].work;
        let new = self.raised(index, (old - work_of(ticks)).max(0));
        if new < old {
            let entry = &mut self.entries[index];
            let old_wait = entry.wait();
            entry.set_work(new, self.now);
            if entry.wait() < old_wait {
                self.rearm(index, new);
            }
        }
        Ok(())
    }

    pub(crate) fn delay_by(&mut self, id: EventId, ticks: u64) -> Result<(), Error> {
        self.add_work(self.index(id)?, work_of(ticks));
        Ok(())
    }

    pub(super) fn add_work(&mut self, index: usize, work: i128) {
        if work > 0 {
            self.rearm(index, self.entries[index].work + work);
        }
    }

    pub(crate) fn set_paused(&mut self, id: EventId, paused: bool) -> Result<(), Error> {
        let index = self.index(id)?;
        self.entries[index].paused_by_id = paused;
        self.settle();
        Ok(())
    }

    pub(crate) fn resume_after(&mut self, id: EventId, ticks: u64) -> Result<(), Error> {
        self.set_paused(id, false)?;
        self.arm(self.index(id)?, work_of(ticks));
        Ok(())
    }
}
