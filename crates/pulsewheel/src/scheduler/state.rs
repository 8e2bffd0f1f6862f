//! A timer as plain data. This is the one way in which a timer is described, and the one way in
//! which one is installed, so nothing else needs to know how timers are stored.

use super::countdown::Countdown;
use super::record::Record;
use super::rhythm::Rhythm;
use super::standing::Standing;
use super::timer::Links;
use super::{Event, EventId, Lane, Scheduler, TimerInfo};
use crate::time::Ticks;

/// All that a timer means, but for its id, its sequence and its event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimerState {
    pub(crate) countdown: Countdown,
    pub(crate) links: Links,
    pub(crate) urgent: bool,
    /// By its own pause, whatever its owner's.
    pub(crate) paused: bool,
    pub(crate) standing: Standing,
    pub(crate) rhythm: Option<Rhythm>,
}

/// A pending timer.
#[derive(Debug)]
pub(crate) struct Description<'a, E> {
    pub(crate) id: EventId,
    pub(crate) sequence: u64,
    pub(crate) lane: Lane,
    pub(crate) state: TimerState,
    pub(crate) event: &'a E,
    pub(crate) is_waiting: bool,
    #[cfg(feature = "serde")]
    is_routine: bool,
}

#[cfg(feature = "serde")]
impl<E: Event> Description<'_, E> {
    /// Whether snapshots and exports keep it.
    pub(crate) fn is_saved(&self) -> bool {
        !self.is_routine && self.event.durability() == super::Durability::Saved
    }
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
            is_waiting: record.is_waiting(),
            #[cfg(feature = "serde")]
            is_routine: record.is_routine(),
        }
    }

    #[inline(always)]
    pub(super) fn state_of(&self, slot: u32, record: &Record) -> TimerState {
        TimerState {
            countdown: self.countdown(slot, record),
            links: self.relations.links(slot, record),
            urgent: record.is_urgent(),
            paused: record.is_paused(),
            standing: record.standing(),
            rhythm: record.repeats().then(|| self.rhythms[slot]),
        }
    }

    #[inline(always)]
    pub(super) fn info_of(&self, slot: u32, record: &Record) -> TimerInfo {
        let state = self.state_of(slot, record);
        TimerInfo {
            remaining: self.time_left(record, &state.countdown),
            waiting: record.is_waiting(),
            paused: state.standing == Standing::Frozen,
            held: state.standing != Standing::Running
                && self.relations.pace(record.owner).is_held(),
            urgent: state.urgent,
            every: state.rhythm.map(|rhythm| rhythm.every),
            key: state.links.key,
            owner: state.links.owner,
            target: state.links.target,
            tie: state.links.tie,
        }
    }

    #[inline(always)]
    pub(super) fn time_left(&self, record: &Record, countdown: &Countdown) -> Ticks {
        match record.is_waiting() {
            true => Ticks(u64::MAX),
            false => countdown.remaining(self.now()),
        }
    }

    /// Files a timer that has passed every check, with the next sequence. If it restrains its tie,
    /// the caller must [settle](Self::settle).
    #[inline(always)]
    pub(super) fn install(&mut self, to: Destination, state: TimerState, event: E) -> EventId {
        let (route, vacancy) = match to {
            Destination::NextSlot => (
                self.agenda.route(state.countdown.timing, state.standing),
                self.timers.take_vacancy(),
            ),
            #[cfg(feature = "serde")]
            Destination::Claimed(slot) => (
                self.agenda
                    .route_restored(state.countdown.timing, state.standing),
                self.timers.take_claimed(slot),
            ),
        };
        let (slot, links) = (vacancy.handle.index, state.links);
        let owner = links.owner.map(|owner| owner.handle);
        let mut record = Record::new(owner, state.urgent, links.any_but_owner());
        record.set_paused(state.paused);
        record.set_repeats(state.rhythm.is_some());
        let fine = state.countdown.fine;
        if links.restraint.is_some() || state.rhythm.is_some_and(|it| !it.every.is_simple()) {
            self.fines.make_special(slot, &mut record, fine);
        } else {
            self.fines.keep(slot, &mut record, fine);
        }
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
}
