//! How timers begin and end. Everything is checked before anything is changed.
//!
//! The path of a plain timer is inlined into the caller, where the tests for links and repeats
//! fold away.

use super::pass::Lane;
use super::rhythm::Rhythm;
use super::state::{Destination, TimerState};
use super::timing::Timing;
use super::wheel::MAX_ITEMS;
use super::{Cancelled, Error, Event, EventId, Every, Refused, Scheduler, Timer};
use crate::time::Tick;

/// Which checks a new timer is excused from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Admission {
    Ordinary,
    /// It may exceed `max_pending`.
    Essential,
    /// It may exceed `max_pending`, and take the key of the timer in this slot.
    Replacing(u32),
}

impl<E: Event> Scheduler<E> {
    /// Arms a timer that fires once. A refusal hands the event back.
    #[inline(always)]
    pub fn schedule(&mut self, timer: impl Into<Timer>, event: E) -> Result<EventId, Refused<E>> {
        self.arm(timer.into(), None, Admission::Ordinary, event)
    }

    /// [`schedule`](Self::schedule), for a timer that `max_pending` must not refuse.
    pub(crate) fn schedule_essential(
        &mut self,
        timer: Timer,
        event: E,
    ) -> Result<EventId, Refused<E>> {
        self.arm(timer, None, Admission::Essential, event)
    }

    /// Arms a timer that first fires at `timer`, and then as `every` says, under one id.
    ///
    /// It is re-armed as each run is handed out, so the handler can cancel or move it, unless that
    /// run is the [`last`](crate::Fired::last).
    #[inline]
    pub fn repeat(
        &mut self,
        timer: impl Into<Timer>,
        every: Every,
        event: E,
    ) -> Result<EventId, Refused<E>>
    where
        E: Clone,
    {
        self.clone_event = Some(E::clone);
        self.arm(timer.into(), Some(every), Admission::Ordinary, event)
    }

    /// Swaps a pending timer for a new one-shot, and drops the old event. If the new timer is
    /// refused, the old one stays.
    ///
    /// The new timer inherits nothing, but may take the old one's key. `max_pending` never refuses it.
    pub fn replace(
        &mut self,
        id: EventId,
        timer: impl Into<Timer>,
        event: E,
    ) -> Result<EventId, Refused<E>> {
        let old = match self.slot(id) {
            Ok(old) => old,
            Err(reason) => return Err(Refused { reason, event }),
        };
        let new = self.arm(timer.into(), None, Admission::Replacing(old), event)?;
        self.disarm(old);
        Ok(new)
    }

    /// Removes a pending timer, and returns its event.
    #[inline(always)]
    pub fn cancel(&mut self, id: EventId) -> Result<E, Error> {
        let timer = if id.tag == self.relations.tag
            && let Some(mut timer) = self.timers.paged_occupant(id.handle)
            && let (record, _) = timer.contents()
            && record.is_plain()
            && self.agenda[Lane::Ordinary]
                .wheel
                .remove_quickly(record.place())
        {
            timer
        } else {
            let index = self.unlink(id)?;
            self.timers.occupant(index)
        };
        // One way out, or the event is copied once more where the two would meet.
        Ok(timer.remove())
    }

    /// All of a cancel but emptying the slot, which it returns. It is kept out of line: the shorter
    /// a plain cancel, the further the processor can run ahead of its cache miss.
    #[inline(never)]
    fn unlink(&mut self, id: EventId) -> Result<u32, Error> {
        let index = self.slot(id)?;
        let record = &self.timers[index];
        self.agenda.unfile(record);
        self.relations.detach(index, record);
        Ok(index)
    }

    #[inline(always)]
    fn arm(
        &mut self,
        timer: Timer,
        every: Option<Every>,
        admission: Admission,
        event: E,
    ) -> Result<EventId, Refused<E>> {
        let (wanted, frozen) = match self.admit(&timer, every, admission) {
            Ok(admitted) => admitted,
            Err(reason) => return Err(Refused { reason, event }),
        };
        let floor = self.agenda.floor(frozen);
        let mut deadline = wanted.max(floor);
        let rhythm = every.map(|every| {
            let rhythm;
            (rhythm, deadline) = Rhythm::start(every, deadline, floor, &mut self.dealer);
            rhythm
        });
        let state = TimerState {
            timing: Timing::on_time(deadline),
            links: timer.links,
            urgent: timer.urgent,
            paused: false,
            frozen,
            rhythm,
        };
        Ok(self.install(Destination::NextSlot, state, event))
    }

    /// Returns the deadline that was asked for, and whether the timer's owner is paused.
    #[inline(always)]
    fn admit(
        &self,
        timer: &Timer,
        every: Option<Every>,
        admission: Admission,
    ) -> Result<(Tick, bool), Error> {
        let frozen = self.relations.validate(&timer.links)?;
        let wanted = timer.when.deadline(self.now())?;
        every.map_or(Ok(()), Every::validate)?;
        if let Some(key) = timer.links.key
            && let Some(holder) = self.relations.keyed(timer.links.owner, key)
            && admission != Admission::Replacing(holder)
        {
            return Err(Error::Duplicate(self.id_at(holder)));
        }
        if admission == Admission::Ordinary && self.len() >= self.max_pending {
            return Err(Error::Full);
        }
        if !self.timers.has_slot_below(MAX_ITEMS) {
            return Err(Error::Exhausted);
        }
        Ok((wanted, frozen))
    }

    /// Removes the timer in a live slot.
    #[inline(always)]
    pub(super) fn disarm(&mut self, index: u32) -> Cancelled<E> {
        let (handle, record, _) = self.timers.live(index);
        let (id, info) = (
            self.id(handle),
            self.state_of(index, record).info(self.now()),
        );
        self.agenda.unfile(record);
        self.relations.detach(index, record);
        let event = self.timers.remove(index);
        Cancelled { id, event, info }
    }
}
