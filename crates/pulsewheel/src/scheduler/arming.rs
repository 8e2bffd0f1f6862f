//! How timers begin and end. Everything is checked before anything is changed.
//!
//! The path of a plain timer is inlined into the caller, where the tests for links and repeats
//! fold away.

use std::hint::cold_path;

use super::countdown::Countdown;
use super::pass::Lane;
use super::relations::Pace;
use super::rhythm::Rhythm;
use super::standing::Standing;
use super::state::{Destination, TimerState};
use super::timer::Links;
use super::wheel::MAX_ITEMS;
use super::work::Work;
use super::{Cancelled, Error, Event, EventId, Every, Refused, Scheduler, Timer};
use crate::storage::Handle;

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

    /// Arms a one-shot in place of whichever timer has its owner and [key](Timer::key), as
    /// [`replace`](Self::replace) does: a buff is cast again, a new spell cuts off the old one. If
    /// there is no such timer, it is [`schedule`](Self::schedule).
    ///
    /// ```
    /// use pulsewheel::{Scheduler, Ticks, Timer};
    ///
    /// const SHIELD: u64 = 1;
    /// let mut scheduler = Scheduler::new();
    /// let shield = Timer::after(Ticks(40)).owner(scheduler.add_owner(7)).key(SHIELD);
    /// scheduler.set(shield, "the shield fades")?;
    /// scheduler.set(shield, "the shield fades")?;
    /// assert_eq!(scheduler.len(), 1);
    /// # Ok::<(), pulsewheel::Error>(())
    /// ```
    pub fn set(&mut self, timer: impl Into<Timer>, event: E) -> Result<EventId, Refused<E>> {
        let timer = timer.into();
        let Links { owner, key, .. } = timer.links;
        match key.and_then(|key| self.find(owner, key)) {
            Some(holder) => self.replace(holder, timer, event),
            None => self.schedule(timer, event),
        }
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
        let _replaced = self.disarm(old);
        self.settle_if_needed();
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

    /// For `pulsewheel-c`, and no part of the API. [`cancel`](Self::cancel), with its short path
    /// for a timer that [`next_due_held`](Self::next_due_held) has kept.
    #[doc(hidden)]
    #[inline(always)]
    pub fn cancel_spent(&mut self, id: EventId) {
        if id.tag == self.relations.tag
            && let Some(mut timer) = self.timers.paged_occupant(id.handle)
            && let (record, _) = timer.contents()
            && record.is_plainly_spent()
        {
            self.agenda.unfile_spent();
            self.relations.detach(id.handle.index, record);
            timer.remove();
        } else if let Ok(index) = self.unlink(id) {
            self.timers.remove(index);
        }
    }

    /// All of a cancel but emptying the slot, which it returns. It is kept out of line: the shorter
    /// a plain cancel, the further the processor can run ahead of its cache miss.
    #[inline(never)]
    fn unlink(&mut self, id: EventId) -> Result<u32, Error> {
        let index = self.slot(id)?;
        let record = &self.timers[index];
        self.agenda.unfile(record);
        self.relations.detach(index, record);
        if record.is_special() {
            self.end_restraint(index);
        }
        Ok(index)
    }

    /// For a timer that has been unfiled and detached.
    #[inline(never)]
    pub(super) fn end_restraint(&mut self, index: u32) {
        self.relations.lift_restraint(index, &self.timers[index]);
        self.settle_if_needed();
    }

    #[inline(always)]
    fn arm(
        &mut self,
        timer: Timer,
        every: Option<Every>,
        admission: Admission,
        event: E,
    ) -> Result<EventId, Refused<E>> {
        let pace = match self.relations.validate(&timer.links) {
            Ok(pace) => pace,
            Err(reason) => return Err(Refused { reason, event }),
        };
        let is_simple = pace == Pace::NORMAL
            && timer.links.restraint.is_none()
            && every.is_none_or(Every::is_simple);
        let Some(wanted) = timer.when.deadline(self.now()).filter(|_| is_simple) else {
            cold_path();
            // Nothing is shared with this call as it is, or the short path too would keep its
            // arguments and its result in memory, and stall on reading them back.
            let handle = self.arm_finely((timer, every, event), admission, pace)?;
            return Ok(self.id(handle));
        };
        if let Err(reason) = self.admit(&timer.links, every, admission) {
            return Err(Refused { reason, event });
        }
        let floor = self.earliest();
        let mut deadline = wanted.max(floor);
        let rhythm = every.map(|every| {
            let rhythm;
            (rhythm, deadline) = Rhythm::start(every, deadline, floor, &mut self.dealer);
            rhythm
        });
        let state = TimerState {
            countdown: Countdown::whole(deadline),
            links: timer.links,
            urgent: timer.urgent,
            paused: false,
            standing: Standing::Running,
            rhythm,
        };
        Ok(self.install(Destination::NextSlot, state, event))
    }

    /// [`arm`](Self::arm), for any timer whose owners are live.
    #[inline(never)]
    fn arm_finely(
        &mut self,
        (timer, every, event): (Timer, Option<Every>, E),
        admission: Admission,
        pace: Pace,
    ) -> Result<Handle, Refused<E>> {
        let (now, speed, standing) = (self.now(), pace.speed(), Standing::of(false, pace));
        let admitted = match self.relations.stops_itself(&timer.links) {
            true => Err(Error::StopsItself),
            false => timer.when.work(now, speed, self.tempo()),
        };
        let admitted =
            admitted.and_then(|work| Ok((work, self.admit(&timer.links, every, admission)?)));
        let (work, every) = match admitted {
            Ok(admitted) => admitted,
            Err(reason) => return Err(Refused { reason, event }),
        };
        let mut work = self.raised(work, speed, standing);
        let rhythm = every.map(|every| {
            let least = Work((self.agenda.floor(standing) - now).0.into());
            let rhythm;
            (rhythm, work) = Rhythm::start_finely(every, (work, least), now, &mut self.dealer);
            rhythm
        });
        let state = TimerState {
            countdown: Countdown::start(work, speed, now),
            links: timer.links,
            urgent: timer.urgent,
            paused: false,
            standing,
            rhythm,
        };
        let id = self.install(Destination::NextSlot, state, event);
        self.settle_if_needed();
        Ok(id.handle)
    }

    /// The checks that come after those of the owners and the deadline.
    #[inline(always)]
    fn admit(
        &self,
        links: &Links,
        every: Option<Every>,
        admission: Admission,
    ) -> Result<Option<Every>, Error> {
        let every = every.map(|it| it.admitted(self.tempo())).transpose()?;
        if let Some(key) = links.key
            && let Some(holder) = self.relations.keyed(links.owner, key)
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
        Ok(every)
    }

    /// Removes the timer in a live slot. The caller must [settle](Self::settle).
    #[inline(always)]
    pub(super) fn disarm(&mut self, index: u32) -> Cancelled<E> {
        let (handle, record, _) = self.timers.live(index);
        let (id, info) = (self.id(handle), self.info_of(index, record));
        self.agenda.unfile(record);
        self.relations.detach(index, record);
        if record.is_special() {
            self.relations.lift_restraint(index, record);
        }
        let event = self.timers.remove(index);
        Cancelled { id, event, info }
    }
}
