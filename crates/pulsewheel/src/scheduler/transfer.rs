//! What exporting and importing one owner need of a scheduler.

use super::state::{Destination, TimerState};
use super::wheel::MAX_ITEMS;
use super::{Error, Event, EventId, Owner, Scheduler};

impl<E: Event> Scheduler<E> {
    pub(crate) fn key_and_pauses(&self, owner: Owner) -> Result<(u64, u64), Error> {
        let record = self.relations.live(owner)?;
        Ok((record.key, record.pauses.into()))
    }

    /// Arms all of these timers for a live owner, or on an error none, and puts that owner under
    /// `pauses`. Their links are valid, and no two share a key.
    pub(crate) fn arm_all(
        &mut self,
        (owner, pauses): (Owner, u64),
        timers: Vec<(TimerState, E)>,
    ) -> Result<Vec<EventId>, Error>
    where
        E: Clone,
    {
        let holder = |(state, _): &(TimerState, E)| self.find(state.links.owner, state.links.key?);
        if let Some(holder) = timers.iter().find_map(holder) {
            return Err(Error::Duplicate(holder));
        }
        if timers.len() > self.max_pending.saturating_sub(self.len()) {
            return Err(Error::Full);
        }
        if !self.timers.has_room(timers.len(), MAX_ITEMS) {
            return Err(Error::Exhausted);
        }
        if pauses > 0 {
            self.pause_owner(owner)?;
            self.relations.owners[owner.handle.index].pauses =
                pauses.try_into().unwrap_or(u32::MAX);
        }
        self.clone_event = Some(E::clone);
        let arm = |(mut state, event): (TimerState, E)| {
            state.timing = self.raised(state.timing.runs_at, state.frozen);
            self.install(Destination::NextSlot, state, event)
        };
        Ok(timers.into_iter().map(arm).collect())
    }
}
