//! Changing when a pending timer fires. A timer that moves gets a fresh sequence, so it goes behind
//! the others of its new deadline. Only giving it a new time makes it forget how late it was.

use super::timer::When;
use super::timing::Timing;
use super::{Error, Event, EventId, Every, Scheduler};
use crate::time::{Tick, Ticks};

impl<E: Event> Scheduler<E> {
    /// Moves a timer to `tick`, and forgets any lateness. A repeat goes on from there.
    pub fn reschedule_at(&mut self, id: EventId, tick: Tick) -> Result<(), Error> {
        self.reschedule(id, When::At(tick))
    }

    /// Moves a timer to `delay` ticks from now, and forgets any lateness. A repeat goes on from
    /// there.
    pub fn reschedule_after(&mut self, id: EventId, delay: Ticks) -> Result<(), Error> {
        self.reschedule(id, When::After(delay))
    }

    /// Takes from a timer's remaining time, at most to the earliest tick that can still take it.
    /// One that is due or late stays where it is.
    pub fn hasten_by(&mut self, id: EventId, ticks: Ticks) -> Result<(), Error> {
        let index = self.slot(id)?;
        let record = &self.timers[index];
        let (old, frozen) = (self.agenda.timing(record), record.is_frozen());
        let runs_at = (old.runs_at - ticks).max(self.agenda.floor(frozen));
        if runs_at < old.runs_at {
            self.refile(index, old.moved_to(runs_at), frozen);
        }
        Ok(())
    }

    /// Adds to a timer's remaining time, stopping at [`Tick::LAST_DEADLINE`]. A late timer waits
    /// that long, and is then as late as it was.
    pub fn delay_by(&mut self, id: EventId, ticks: Ticks) -> Result<(), Error> {
        let index = self.slot(id)?;
        self.delay(index, ticks);
        Ok(())
    }

    /// Changes how a repeat goes on. Its next run stays where it is, and is the first of the new
    /// count, so refreshing a poison does not lose its beat.
    pub fn set_every(&mut self, id: EventId, every: Every) -> Result<(), Error> {
        let index = self.slot(id)?;
        every.validate()?;
        if !self.timers[index].repeats() {
            return Err(Error::NotRepeating);
        }
        self.rhythms[index].change(every);
        Ok(())
    }

    /// Freezes a timer's remaining time, and how late it is. Pausing it again does nothing.
    pub fn pause(&mut self, id: EventId) -> Result<(), Error> {
        let index = self.slot(id)?;
        let record = &mut self.timers[index];
        record.set_paused(true);
        self.agenda.freeze(record);
        Ok(())
    }

    /// Undoes [`pause`](Self::pause). The timer runs again unless its owner is paused. One that was
    /// late is as late as it was, and stands in the backlog by that.
    pub fn resume(&mut self, id: EventId) -> Result<(), Error> {
        let index = self.slot(id)?;
        self.timers[index].set_paused(false);
        self.thaw(index);
        Ok(())
    }

    /// [`resume`](Self::resume), with `delay` in place of the time that it had left, and no
    /// lateness. It stops at [`Tick::LAST_DEADLINE`].
    #[inline(always)]
    pub fn resume_after(&mut self, id: EventId, delay: Ticks) -> Result<(), Error> {
        let index = self.slot(id)?;
        let record = &mut self.timers[index];
        record.set_paused(false);
        let frozen = self.relations.owner_is_paused(record.owner);
        self.restart(index, self.now() + delay, frozen);
        Ok(())
    }

    fn reschedule(&mut self, id: EventId, when: When) -> Result<(), Error> {
        let index = self.slot(id)?;
        let deadline = when.deadline(self.now())?;
        self.restart(index, deadline, self.timers[index].is_frozen());
        Ok(())
    }

    /// Gives a timer a new deadline, and a repeat a new beat.
    #[inline(always)]
    fn restart(&mut self, index: u32, deadline: Tick, frozen: bool) {
        if self.timers[index].repeats() {
            self.rhythms[index].offset = 0;
        }
        self.refile(index, self.raised(deadline, frozen), frozen);
    }

    /// A deadline that was asked for, brought into range.
    #[inline(always)]
    pub(super) fn raised(&self, deadline: Tick, frozen: bool) -> Timing {
        let deadline = deadline.max(self.agenda.floor(frozen));
        Timing::on_time(deadline.min(Tick::LAST_DEADLINE))
    }

    pub(super) fn delay(&mut self, index: u32, ticks: Ticks) {
        if ticks > Ticks(0) {
            let record = &self.timers[index];
            let old = self.agenda.timing(record);
            self.refile(index, old.moved_to(old.runs_at + ticks), record.is_frozen());
        }
    }

    /// Re-arms a frozen timer, if nothing holds it any more.
    pub(super) fn thaw(&mut self, index: u32) {
        let record = &self.timers[index];
        if record.is_frozen()
            && !record.is_paused()
            && !self.relations.owner_is_paused(record.owner)
        {
            let old = self.agenda.timing(record);
            self.refile(index, old.moved_to(old.runs_at), false);
        }
    }

    #[inline(always)]
    fn refile(&mut self, index: u32, timing: Timing, frozen: bool) {
        let (route, record) = (self.agenda.route(timing, frozen), &mut self.timers[index]);
        self.agenda.unfile(record);
        self.agenda.file(index, record, route);
    }
}
