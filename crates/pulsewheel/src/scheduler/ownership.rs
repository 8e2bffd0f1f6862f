//! Acting on all the timers of one entity. The cost follows that entity's timers, not the world's.

use std::hint::black_box;
use std::mem;

use super::relations::{OwnerRecord, Role};
use super::{Cancelled, Error, Event, EventId, Owner, Scheduler};
use crate::time::{Tick, Ticks};

/// A timer's sequence and its slot.
pub(super) type Listed = (u64, u32);

/// A listed timer, behind its deadline and the tick on which it may run.
pub(super) type Ranked = (Tick, Tick, Listed);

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
        let mut timers = Vec::from_iter(self.owned_slots(owner).into_iter().flatten());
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
        self.cancel_matching(owner, Role::Owned, matches)
    }

    /// Like [`cancel_owned`](Self::cancel_owned), for the timers whose target or tie this is: a
    /// victim leaves the room.
    pub fn cancel_aimed_at(
        &mut self,
        owner: Owner,
        matches: impl FnMut(&E) -> bool,
    ) -> Result<Vec<Cancelled<E>>, Error> {
        self.cancel_matching(owner, Role::Aimed, matches)
    }

    /// Removes an owner, and cancels every timer whose owner, target or tie it is, even one that is
    /// due later in this pass. They come back in the order in which they were last armed.
    pub fn remove_owner(&mut self, owner: Owner) -> Result<Vec<Cancelled<E>>, Error> {
        self.list_for_removal(owner)?;
        let mut cancelled = Vec::with_capacity(self.scratch.len());
        self.cancel_listed(|timer| cancelled.push(timer));
        self.relations.remove_owner(owner);
        Ok(cancelled)
    }

    /// [`remove_owner`](Self::remove_owner), without allocating a `Vec`: each cancelled timer is
    /// given to `cancelled`. Pass `drop` if you need none of them.
    ///
    /// If `cancelled` panics, the owner lives on with the timers that were not reached.
    ///
    /// ```
    /// use pulsewheel::{Scheduler, Ticks, Timer};
    ///
    /// let mut scheduler = Scheduler::new();
    /// let orc = scheduler.add_owner(7);
    /// scheduler.schedule(Timer::after(Ticks(4)).owner(orc), "growl")?;
    /// scheduler.remove_owner_with(orc, |timer| println!("no more {}", timer.event))?;
    /// assert!(scheduler.is_empty());
    /// # Ok::<(), pulsewheel::Error>(())
    /// ```
    #[inline]
    pub fn remove_owner_with(
        &mut self,
        owner: Owner,
        cancelled: impl FnMut(Cancelled<E>),
    ) -> Result<(), Error> {
        self.list_for_removal(owner)?;
        self.cancel_listed(cancelled);
        self.relations.remove_owner(owner);
        Ok(())
    }

    /// Freezes an owner's timers, and any that it is given meanwhile. Pauses nest: each needs its
    /// own [`resume_owner`](Self::resume_owner).
    ///
    /// The timer that ends the pause must not belong to this owner, or it is frozen too.
    pub fn pause_owner(&mut self, owner: Owner) -> Result<(), Error> {
        if self.relations.live(owner)?.pauses == 0 {
            self.list(owner, Role::Owned)?;
            for &(_, index) in &self.scratch {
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
            1 => self.rearm_owned(owner, Self::thaw),
            _ => Ok(()),
        }
    }

    /// How many pauses a live owner is under.
    pub fn owner_pauses(&self, owner: Owner) -> Option<u64> {
        Some(self.relations.live(owner).ok()?.pauses.into())
    }

    /// Calls [`delay_by`](Self::delay_by) for each of an owner's timers, earliest deadline first.
    pub fn delay_owner(&mut self, owner: Owner, ticks: Ticks) -> Result<(), Error> {
        self.rearm_owned(owner, |scheduler, index| scheduler.delay(index, ticks))
    }

    /// Takes an owner's timers by deadline, then remaining time, then sequence.
    fn rearm_owned(
        &mut self,
        owner: Owner,
        mut rearm: impl FnMut(&mut Self, u32),
    ) -> Result<(), Error> {
        self.list(owner, Role::Owned)?;
        let mut ranked = mem::take(&mut self.ranked);
        ranked.extend(self.scratch.iter().map(|&listed| {
            let timing = self.agenda.timing(&self.timers[listed.1]);
            (timing.deadline(), timing.runs_at, listed)
        }));
        ranked.sort_unstable();
        ranked
            .drain(..)
            .for_each(|(.., (_, index))| rearm(self, index));
        self.ranked = ranked;
        Ok(())
    }

    fn cancel_matching(
        &mut self,
        owner: Owner,
        role: Role,
        mut matches: impl FnMut(&E) -> bool,
    ) -> Result<Vec<Cancelled<E>>, Error> {
        self.list(owner, role)?;
        self.sort_listed();
        // Ask about all of them first, so that a panic in `matches` loses no event.
        (self.scratch).retain(|&(_, index)| matches(self.timers.live(index).2));
        let mut cancelled = Vec::with_capacity(self.scratch.len());
        self.cancel_listed(|timer| cancelled.push(timer));
        Ok(cancelled)
    }

    #[inline]
    fn cancel_listed(&mut self, mut cancelled: impl FnMut(Cancelled<E>)) {
        for at in 0..self.scratch.len() {
            cancelled(self.disarm(self.scratch[at].1));
        }
    }

    fn list_for_removal(&mut self, owner: Owner) -> Result<(), Error> {
        let key = self.list_slots(owner, &[Role::Owned, Role::Aimed])?.key;
        // Looked up now, so that the table's cache misses overlap with those of the slots.
        black_box(self.relations.find_owner(key));
        self.read_listed();
        self.sort_listed();
        Ok(())
    }

    /// Puts an owner's timers in the scratch list. It asks for all their slots at once, and then for
    /// all that those lead to, so that a small owner costs two waits for memory and not twenty.
    fn list(&mut self, owner: Owner, role: Role) -> Result<(), Error> {
        self.list_slots(owner, &[role])?;
        self.read_listed();
        Ok(())
    }

    #[inline(always)]
    fn list_slots(&mut self, owner: Owner, roles: &[Role]) -> Result<&OwnerRecord, Error> {
        let owner = self.relations.live(owner)?;
        self.scratch.clear();
        self.relations.timers(owner, roles).for_each(|index| {
            self.timers.prefetch(index);
            self.rhythms.prefetch(index);
            self.relations.prefetch_bond(index);
            self.scratch.push((0, index));
        });
        Ok(owner)
    }

    #[inline(always)]
    fn read_listed(&mut self) {
        for (sequence, index) in &mut self.scratch {
            let record = &self.timers[*index];
            self.agenda.prefetch(record);
            self.relations.prefetch_parties(*index, record);
            *sequence = record.sequence();
        }
    }

    fn sort_listed(&mut self) {
        self.scratch.sort_unstable_by_key(|&(sequence, _)| sequence);
        self.scratch.dedup();
    }
}
