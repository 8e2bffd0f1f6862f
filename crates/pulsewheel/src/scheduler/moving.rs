//! Changing when a pending timer fires. A timer that moves gets a fresh sequence, so it goes behind
//! the others of its new deadline. Only giving it a new time makes it forget how late it was.
//!
//! Every `Ticks` here is in the time of the timer's owner.

use super::countdown::Fine;
use super::relations::Pace;
use super::rhythm::Rhythm;
use super::standing::Standing;
use super::timer::When;
use super::work::Work;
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
    /// One that is due or late stays where it is. For haste that lasts, use
    /// [`set_time_scale`](Self::set_time_scale).
    pub fn hasten_by(&mut self, id: EventId, ticks: Ticks) -> Result<(), Error> {
        let index = self.slot(id)?;
        let taken = self.take_work(index, Work::of(ticks));
        if self.timers[index].is_routine() {
            self.wind_clock(index, Work::of(ticks) - taken);
        }
        Ok(())
    }

    /// Adds to a timer's remaining time, stopping at [`Tick::LAST_DEADLINE`]. A late timer waits
    /// that long, and is then as late as it was. Time by which [`elapse`](Self::elapse) has carried
    /// it past its deadline is used up first.
    pub fn delay_by(&mut self, id: EventId, ticks: Ticks) -> Result<(), Error> {
        let index = self.slot(id)?;
        if ticks > Ticks(0) {
            let (now, timer) = (self.now(), self.filed(index));
            let (old, standing) = (timer.countdown(), timer.record.standing());
            timer.rearm(old.plus(Work::of(ticks), now), standing);
        }
        Ok(())
    }

    /// Changes how a repeat goes on. Its next run stays where it is, and is the first of the new
    /// count, so refreshing a poison does not lose its beat. If that run is late, the beats that it
    /// has missed come out of a new count of [`beats`](Every::beats).
    pub fn set_every(&mut self, id: EventId, every: Every) -> Result<(), Error> {
        let index = self.slot(id)?;
        let every = every.admitted(self.tempo())?;
        if !self.timers[index].repeats() {
            return Err(Error::NotRepeating);
        }
        self.change_rhythm(index, |rhythm| rhythm.change(every));
        Ok(())
    }

    /// Freezes a timer's remaining time, and how late it is. Pausing it again does nothing.
    pub fn pause(&mut self, id: EventId) -> Result<(), Error> {
        let index = self.slot(id)?;
        let timer = self.filed(index);
        timer.record.set_paused(true);
        let countdown = timer.countdown();
        timer.put_in_place(countdown, Standing::Frozen);
        Ok(())
    }

    /// Undoes [`pause`](Self::pause). The timer runs again unless its owner is paused. A timer that
    /// was late when it was paused keeps that lateness, which decides its place in the backlog.
    pub fn resume(&mut self, id: EventId) -> Result<(), Error> {
        let index = self.slot(id)?;
        self.timers[index].set_paused(false);
        self.follow(index, self.relations.pace(self.timers[index].owner));
        self.finish_moves();
        Ok(())
    }

    /// [`resume`](Self::resume), with `delay` in place of the time that it had left, and no
    /// lateness. It stops at [`Tick::LAST_DEADLINE`].
    #[inline(always)]
    pub fn resume_after(&mut self, id: EventId, delay: Ticks) -> Result<(), Error> {
        // A sum that wraps is before `now`.
        let deadline = Tick(self.now().0.wrapping_add(delay.0));
        // What `restart` would do, in whole ticks: bindings come this way on every run.
        if id.tag == self.relations.tag
            && (self.earliest()..=Tick::LAST_DEADLINE).contains(&deadline)
            && let Some(mut timer) = self.timers.paged_occupant(id.handle)
            && let (record, _) = timer.contents()
            && record.is_plainly_spent()
            && self.relations.pace(record.owner) == Pace::NORMAL
        {
            self.agenda.revive(id.handle.index, record, deadline);
            return Ok(());
        }
        self.resume_any_after(id, delay)
    }

    #[inline(never)]
    fn resume_any_after(&mut self, id: EventId, delay: Ticks) -> Result<(), Error> {
        let index = self.slot(id)?;
        self.timers[index].set_paused(false);
        self.restart(index, Work::of(delay));
        Ok(())
    }

    /// Takes up to `most` from a timer's work, and returns how much that was.
    fn take_work(&mut self, index: u32, most: Work) -> Work {
        let (record, now) = (&self.timers[index], self.now());
        let (old, standing) = (self.countdown(index, record), record.standing());
        let old_work = old.work(now);
        if old_work <= Work::ZERO || most == Work::ZERO {
            return Work::ZERO;
        }
        let work = (old_work - most).max(Work::ZERO);
        let raised = self.raised(work, old.fine.speed, standing);
        let new = old.with_work(raised.min(old_work), now);
        match new.timing.runs_at < old.timing.runs_at {
            true => self.filed(index).rearm(new, standing),
            false => self.filed(index).put_in_place(new, standing),
        }
        old_work - new.work(now)
    }

    fn reschedule(&mut self, id: EventId, when: When) -> Result<(), Error> {
        let index = self.slot(id)?;
        let speed = self.relations.pace(self.timers[index].owner).speed();
        self.restart(index, when.work(self.now(), speed, self.tempo())?);
        Ok(())
    }

    /// Gives a timer new work, and a repeat a new beat.
    fn restart(&mut self, index: u32, work: Work) {
        let record = &self.timers[index];
        if record.repeats() {
            self.rhythms[index].offset = 0;
        }
        let pace = self.relations.pace(record.owner);
        if record.is_waiting() {
            // It has no time to change, but it may have been resumed.
            self.follow(index, pace);
            return self.finish_moves();
        }
        let standing = Standing::of(record.is_paused(), pace);
        let countdown = self.asked_for(work, pace.speed(), standing);
        self.filed(index).rearm(countdown, standing);
    }

    pub(super) fn change_rhythm(&mut self, index: u32, change: impl FnOnce(&mut Rhythm)) {
        let (rhythm, record) = (&mut self.rhythms[index], &mut self.timers[index]);
        change(rhythm);
        if !rhythm.every.is_simple() && !record.is_special() {
            self.fines.make_special(index, record, Fine::WHOLE);
        }
    }
}
