//! Acting on all the timers of one entity. The cost follows that entity's timers, not the world's.

use std::mem;

use super::relations::Role;
use super::{Cancelled, Error, Event, EventId, Owner, Scheduler};
use crate::storage::prefetch;
use crate::time::Ticks;

/// The order in which an owner's timers are taken.
#[derive(Clone, Copy)]
enum Order {
    Sequence,
    RemainingThenSequence,
}

impl<E: Event> Scheduler<E> {
    /// Registers an entity under the host's own name for it, or returns the live owner that has
    /// that name. Call [`remove_owner`](Self::remove_owner) when the entity goes.
    pub fn add_owner(&mut self, key: u64) -> Owner {
        self.relations.add_owner(key)
    }

    /// The live owner with this key.
    pub fn find_owner(&self, key: u64) -> Option<Owner> {
        self.relations.find_owner(key)
    }

    /// The key of a live owner.
    #[inline]
    pub fn owner_key(&self, owner: Owner) -> Option<u64> {
        self.relations.live(owner).ok().map(|record| record.key)
    }

    /// Every live owner with its key. The order means nothing, but equal calls give an equal one.
    pub fn owners(&self) -> impl Iterator<Item = (Owner, u64)> {
        let owners = self.relations.owners.iter();
        owners.map(|(handle, record, ())| (self.relations.owner(handle), record.key))
    }

    /// The timers whose owner this is, in the order in which they were last armed.
    pub fn owned(&self, owner: Owner) -> impl Iterator<Item = (EventId, &E)> {
        let mut timers = Vec::new();
        if let Ok(record) = self.relations.live(owner) {
            timers.extend(self.relations.timers(record, Role::Owned));
        }
        timers.sort_unstable_by_key(|&index| self.timers[index].sequence());
        timers
            .into_iter()
            .map(|index| (self.id_at(index), self.timers.live(index).2))
    }

    /// Cancels those of an owner's timers that `matches` picks: a caster is interrupted. They come
    /// back in the order in which they were last armed.
    pub fn cancel_owned(
        &mut self,
        owner: Owner,
        matches: impl FnMut(&E) -> bool,
    ) -> Result<Vec<Cancelled<E>>, Error> {
        self.cancel_listed(owner, &[Role::Owned], matches)
    }

    /// Like [`cancel_owned`](Self::cancel_owned), for the timers whose target or tie this is: a
    /// victim leaves the room.
    pub fn cancel_aimed_at(
        &mut self,
        owner: Owner,
        matches: impl FnMut(&E) -> bool,
    ) -> Result<Vec<Cancelled<E>>, Error> {
        self.cancel_listed(owner, &[Role::Aimed], matches)
    }

    /// Removes an owner, and cancels every timer whose owner, target or tie it is, even one that is
    /// due later in this pass.
    pub fn remove_owner(&mut self, owner: Owner) -> Result<Vec<Cancelled<E>>, Error> {
        let cancelled = self.cancel_listed(owner, &[Role::Owned, Role::Aimed], |_| true)?;
        self.relations.remove_owner(owner);
        Ok(cancelled)
    }

    /// Freezes an owner's timers, and any that it is given meanwhile. Pauses nest: each needs its
    /// own [`resume_owner`](Self::resume_owner).
    ///
    /// The timer that ends the pause must not belong to this owner, or it is frozen too.
    pub fn pause_owner(&mut self, owner: Owner) -> Result<(), Error> {
        let record = self.relations.live(owner)?;
        if record.pauses == 0 {
            for index in self.relations.timers(record, Role::Owned) {
                self.agenda.freeze(&mut self.timers[index]);
            }
        }
        let pauses = &mut self.relations.owners[owner.handle.index].pauses;
        *pauses = pauses.saturating_add(1);
        Ok(())
    }

    /// Undoes one [`pause_owner`](Self::pause_owner). Does nothing if there is none.
    pub fn resume_owner(&mut self, owner: Owner) -> Result<(), Error> {
        let pauses = self.relations.live(owner)?.pauses;
        self.relations.owners[owner.handle.index].pauses = pauses.saturating_sub(1);
        match pauses {
            1 => self.for_each_owned(owner, Self::thaw),
            _ => Ok(()),
        }
    }

    /// How many pauses a live owner is under.
    pub fn owner_pauses(&self, owner: Owner) -> Option<u64> {
        self.relations.live(owner).ok().map(|record| record.pauses)
    }

    /// Calls [`delay_by`](Self::delay_by) for each of an owner's timers, soonest first.
    pub fn delay_owner(&mut self, owner: Owner, ticks: Ticks) -> Result<(), Error> {
        self.for_each_owned(owner, |scheduler, index| scheduler.delay(index, ticks))
    }

    fn for_each_owned(
        &mut self,
        owner: Owner,
        mut act: impl FnMut(&mut Self, u32),
    ) -> Result<(), Error> {
        self.list_in_scratch(owner, &[Role::Owned], Order::RemainingThenSequence)?;
        let listed = mem::take(&mut self.scratch);
        listed.iter().for_each(|&(.., index)| act(self, index));
        self.scratch = listed;
        Ok(())
    }

    fn cancel_listed(
        &mut self,
        owner: Owner,
        roles: &[Role],
        mut matches: impl FnMut(&E) -> bool,
    ) -> Result<Vec<Cancelled<E>>, Error> {
        self.list_in_scratch(owner, roles, Order::Sequence)?;
        let mut listed = mem::take(&mut self.scratch);
        // Ask about all of them first, so that a panic in `matches` loses no event.
        listed.retain(|&(.., index)| matches(self.timers.live(index).2));
        let cancel = |&(.., index): &(Ticks, u64, u32)| Cancelled {
            id: self.id_at(index),
            info: self.info_at(index),
            event: self.disarm(index),
        };
        let cancelled = listed.iter().map(cancel).collect();
        self.scratch = listed;
        Ok(cancelled)
    }

    fn list_in_scratch(&mut self, owner: Owner, roles: &[Role], order: Order) -> Result<(), Error> {
        let owner = self.relations.live(owner)?;
        self.scratch.clear();
        for index in roles
            .iter()
            .flat_map(|&role| self.relations.timers(owner, role))
        {
            let record = &self.timers[index];
            if let Some(rhythm) = record.rhythm {
                prefetch(&self.rhythms[rhythm]);
            }
            self.agenda.prefetch(record);
            let remaining = match order {
                Order::Sequence => Ticks(0),
                Order::RemainingThenSequence => self.agenda.remaining(record),
            };
            self.scratch.push((remaining, record.sequence(), index));
        }
        self.scratch.sort_unstable();
        self.scratch.dedup();
        Ok(())
    }
}
