//! A timer as plain data. This is the one way in which a timer is described, and the one way in
//! which one is installed, so nothing else needs to know how timers are stored.

use super::record::Record;
use super::relations::Role;
use super::rhythm::Rhythm;
use super::timer::Links;
use super::timing::Timing;
use super::{Error, Event, EventId, Lane, Owner, Scheduler, TimerInfo};
use crate::time::Tick;

/// All that a timer means, but for its id, its sequence and its event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimerState {
    pub(crate) timing: Timing,
    pub(crate) links: Links,
    pub(crate) urgent: bool,
    /// By its own pause, whatever its owner's.
    pub(crate) paused: bool,
    /// By its own pause or its owner's.
    pub(crate) frozen: bool,
    pub(crate) rhythm: Option<Rhythm>,
}

impl TimerState {
    #[inline(always)]
    pub(super) fn info(&self, now: Tick) -> TimerInfo {
        TimerInfo {
            remaining: self.timing.runs_at - now,
            paused: self.frozen,
            urgent: self.urgent,
            every: self.rhythm.map(|rhythm| rhythm.every),
            key: self.links.key,
            owner: self.links.owner,
            target: self.links.target,
            tie: self.links.tie,
        }
    }
}

/// A pending timer.
#[derive(Debug)]
pub(crate) struct Description<'a, E> {
    pub(crate) id: EventId,
    pub(crate) sequence: u64,
    pub(crate) lane: Lane,
    pub(crate) state: TimerState,
    pub(crate) event: &'a E,
}

/// Where a timer is to be installed.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    NextSlot,
    /// The slot that it had when it was saved.
    #[cfg(feature = "serde")]
    Claimed(u32),
}

impl<E: Event> Scheduler<E> {
    /// The timer in a live slot.
    #[inline]
    pub(crate) fn describe(&self, slot: u32) -> Description<'_, E> {
        let (handle, record, event) = self.timers.live(slot);
        Description {
            id: self.id(handle),
            sequence: record.sequence(),
            lane: self.agenda.lane(record),
            state: self.state_of(slot, record),
            event,
        }
    }

    #[inline(always)]
    pub(super) fn state_of(&self, slot: u32, record: &Record) -> TimerState {
        TimerState {
            timing: self.agenda.timing(record),
            links: self.relations.links(slot, record),
            urgent: record.is_urgent(),
            paused: record.is_paused(),
            frozen: record.is_frozen(),
            rhythm: record.repeats().then(|| self.rhythms[slot]),
        }
    }

    /// Files a timer that has passed every check, with the next sequence.
    #[inline(always)]
    pub(super) fn install(&mut self, to: Destination, state: TimerState, event: E) -> EventId {
        let (route, vacancy) = match to {
            Destination::NextSlot => (
                self.agenda.route(state.timing, state.frozen),
                self.timers.take_vacancy(),
            ),
            #[cfg(feature = "serde")]
            Destination::Claimed(slot) => (
                self.agenda.route_restored(state.timing, state.frozen),
                self.timers.take_claimed(slot),
            ),
        };
        let (slot, links) = (vacancy.handle.index, state.links);
        let owner = links.owner.map(|owner| owner.handle);
        let mut record = Record::new(owner, state.urgent, links.any_but_owner());
        record.set_paused(state.paused);
        record.set_repeats(state.rhythm.is_some());
        if record.has_parts() {
            self.has_parts = true;
        }
        self.relations.attach(slot, links);
        if let Some(rhythm) = state.rhythm {
            self.rhythms.put(slot, rhythm);
        }
        self.agenda.file(slot, &mut record, route);
        let handle = vacancy.fill(record, event);
        self.id(handle)
    }

    /// The event in a slot and its owner, if the slot is live. It reads only the slot, so it suits
    /// a search.
    #[inline]
    pub(crate) fn glance(&self, slot: u32) -> Option<(&E, Option<Owner>)> {
        let (_, record, event) = self.timers.get(slot)?;
        Some((event, record.owner.map(|it| self.relations.owner(it))))
    }

    /// Every live slot is below this.
    pub(crate) fn slots_end(&self) -> u32 {
        self.timers.end()
    }

    /// The slots of the timers whose owner this is, in no useful order.
    pub(crate) fn owned_slots(&self, owner: Owner) -> Result<impl Iterator<Item = u32>, Error> {
        let owner = self.relations.live(owner)?;
        Ok(self.relations.timers(owner, &[Role::Owned]))
    }
}
