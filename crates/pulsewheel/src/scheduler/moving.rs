//! Changing when a pending timer fires. A timer that moves gets a fresh sequence, so it goes behind
//! the others of its new deadline.

use super::timer::When;
use super::{Error, Event, EventId, Every, Scheduler};
use crate::time::{Tick, Ticks};

impl<E: Event> Scheduler<E> {
    /// Moves a timer to `tick`. A repeat goes on from there.
    pub fn reschedule_at(&mut self, id: EventId, tick: Tick) -> Result<(), Error> {
        self.reschedule(id, When::At(tick))
    }

    /// Moves a timer to `delay` ticks from now. A repeat goes on from there.
    pub fn reschedule_after(&mut self, id: EventId, delay: Ticks) -> Result<(), Error> {
        self.reschedule(id, When::After(delay))
    }

    /// Brings a timer forward, at most to the earliest tick that can still take it. One that is
    /// due or late stays where it is.
    pub fn hasten_by(&mut self, id: EventId, ticks: Ticks) -> Result<(), Error> {
        let index = self.slot(id)?;
        let record = &self.timers[index];
        let old = self.agenda.deadline(record);
        let new = (old - ticks).max(self.agenda.floor(record.is_frozen()));
        if new < old {
            self.move_to(index, new);
        }
        Ok(())
    }

    /// Adds to a timer's remaining time, stopping at [`Tick::LAST_DEADLINE`].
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
        let rhythm = self.timers[index].rhythm.ok_or(Error::NotRepeating)?;
        self.rhythms[rhythm].change(every);
        Ok(())
    }

    /// Freezes a timer's remaining time. Pausing it again does nothing.
    pub fn pause(&mut self, id: EventId) -> Result<(), Error> {
        let index = self.slot(id)?;
        let record = &mut self.timers[index];
        record.set_paused(true);
        self.agenda.freeze(record);
        Ok(())
    }

    /// Undoes [`pause`](Self::pause). The timer runs again unless its owner is paused.
    pub fn resume(&mut self, id: EventId) -> Result<(), Error> {
        let index = self.slot(id)?;
        self.timers[index].set_paused(false);
        self.thaw(index);
        Ok(())
    }

    /// [`resume`](Self::resume), with `delay` in place of the time that it had left. It stops at
    /// [`Tick::LAST_DEADLINE`].
    #[inline(always)]
    pub fn resume_after(&mut self, id: EventId, delay: Ticks) -> Result<(), Error> {
        let (index, deadline) = (self.slot(id)?, self.now() + delay);
        let record = &mut self.timers[index];
        record.set_paused(false);
        let frozen = self.relations.owner_is_paused(record.link);
        if let Some(rhythm) = record.rhythm {
            self.rhythms[rhythm].offset = 0;
        }
        self.agenda.unfile(record);
        let deadline = deadline
            .max(self.agenda.floor(frozen))
            .min(Tick::LAST_DEADLINE);
        self.agenda.file(index, record, deadline, frozen);
        Ok(())
    }

    fn reschedule(&mut self, id: EventId, when: When) -> Result<(), Error> {
        let index = self.slot(id)?;
        self.move_to(index, when.deadline(self.now())?);
        if let Some(rhythm) = self.timers[index].rhythm {
            self.rhythms[rhythm].offset = 0;
        }
        Ok(())
    }

    pub(super) fn delay(&mut self, index: u32, ticks: Ticks) {
        if ticks > Ticks(0) {
            let remaining = self.agenda.remaining(&self.timers[index]);
            self.move_to(index, self.now() + remaining + ticks);
        }
    }

    /// Re-arms a frozen timer, if nothing holds it any more.
    pub(super) fn thaw(&mut self, index: u32) {
        if self.timers[index].is_frozen() && !self.is_held(index) {
            let record = &mut self.timers[index];
            let deadline = self.agenda.deadline(record);
            self.agenda.refile(index, record, deadline, false);
        }
    }

    /// Whether a timer or its owner is paused.
    pub(crate) fn is_held(&self, index: u32) -> bool {
        let record = &self.timers[index];
        record.is_paused() || self.relations.owner_is_paused(record.link)
    }

    fn move_to(&mut self, index: u32, deadline: Tick) {
        let record = &mut self.timers[index];
        self.agenda
            .refile(index, record, deadline, record.is_frozen());
    }
}
