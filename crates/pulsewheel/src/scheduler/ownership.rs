//! Adding and removing owners, and finding and cancelling their timers. Each call reaches all that
//! is below the owner, and its cost follows that, not the world.

use std::hint::black_box;

use super::relations::Role;
use super::{Cancelled, Error, Event, EventId, Owner, Scheduler};

/// A timer's sequence and its slot.
pub(super) type Listed = (u64, u32);

/// Settles the owners whose stuns have been cancelled, also when the host's callback panics.
struct Cancelling<'a, E: Event>(&'a mut Scheduler<E>);

impl<E: Event> Drop for Cancelling<'_, E> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.settle_if_needed();
    }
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

    /// The key of a live owner. For a [named child](Self::add_child) it is that of the nearest
    /// owner above it that has one, so an event's owner always leads to its entity.
    #[inline]
    pub fn owner_key(&self, owner: Owner) -> Option<u64> {
        let of_entity = || self.relations.entity_key(owner.handle.index);
        self.relations.live(owner).ok()?.key().or_else(of_entity)
    }

    /// For `bevy_pulsewheel`, and no part of the API. Gives an owner that has a key another, unless
    /// that is taken. Says whether it did.
    #[doc(hidden)]
    pub fn set_owner_key(&mut self, owner: Owner, key: u64) -> bool {
        (self.relations.slot(owner)).is_ok_and(|slot| self.relations.set_key(slot, key))
    }

    /// Every live owner that has a key, with that key. The order means nothing, but equal calls
    /// give an equal one.
    pub fn owners(&self) -> impl Iterator<Item = (Owner, u64)> {
        let owners = self.relations.owners.iter();
        owners
            .filter_map(|(handle, record, ())| Some((self.relations.owner(handle), record.key()?)))
    }

    /// The timers whose owner is this one or is below it, in the order in which they were last
    /// armed.
    pub fn owned(&self, owner: Owner) -> impl Iterator<Item = (EventId, &E)> {
        self.in_sequence(owner, Role::Owned)
    }

    /// Like [`owned`](Self::owned), for the timers whose target or tie it is: all that is about to
    /// hit a player. That includes any that [pause](crate::Timer::pausing) or hold it, its own too.
    pub fn aimed_at(&self, owner: Owner) -> impl Iterator<Item = (EventId, &E)> {
        self.in_sequence(owner, Role::Aimed)
    }

    /// Cancels those of the [`owned`](Self::owned) timers that `matches` picks: a caster is
    /// interrupted. They come back in the order in which they were last armed.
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

    /// Removes an owner and all below it, and cancels every timer whose owner, target or tie is one
    /// of them, even one that is due later in this pass. They come back in the order in which they
    /// were last armed.
    pub fn remove_owner(&mut self, owner: Owner) -> Result<Vec<Cancelled<E>>, Error> {
        self.list_for_removal(owner)?;
        let mut cancelled = Vec::with_capacity(self.scratch.len());
        self.cancel_listed(|timer| cancelled.push(timer));
        self.relations.remove_owner(owner.handle.index);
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
        self.relations.remove_owner(owner.handle.index);
        Ok(())
    }

    fn in_sequence(&self, owner: Owner, role: Role) -> impl Iterator<Item = (EventId, &E)> {
        let mut timers = match self.relations.slot(owner) {
            Ok(root) => Vec::from_iter(self.relations.timers_within(root, &[role])),
            Err(_) => Vec::new(),
        };
        timers.sort_unstable_by_key(|&index| self.timers[index].sequence());
        timers.dedup();
        (timers.into_iter()).map(|index| (self.id_at(index), self.timers.live(index).2))
    }

    fn cancel_matching(
        &mut self,
        owner: Owner,
        role: Role,
        mut matches: impl FnMut(&E) -> bool,
    ) -> Result<Vec<Cancelled<E>>, Error> {
        self.list_slots(self.relations.slot(owner)?, &[role]);
        self.read_listed();
        self.sort_listed();
        // Ask about all of them first, so that a panic in `matches` loses no event.
        (self.scratch).retain(|&(_, index)| matches(self.timers.live(index).2));
        let mut cancelled = Vec::with_capacity(self.scratch.len());
        self.cancel_listed(|timer| cancelled.push(timer));
        Ok(cancelled)
    }

    #[inline]
    fn cancel_listed(&mut self, mut cancelled: impl FnMut(Cancelled<E>)) {
        let guard = Cancelling(self);
        for at in 0..guard.0.scratch.len() {
            cancelled(guard.0.disarm(guard.0.scratch[at].1));
        }
    }

    fn list_for_removal(&mut self, owner: Owner) -> Result<(), Error> {
        let key = self.relations.live(owner)?.key();
        self.list_slots(owner.handle.index, &[Role::Owned, Role::Aimed]);
        // Looked up now, so that the table's cache misses overlap with those of the slots.
        black_box(key.map(|key| self.relations.find_owner(key)));
        self.read_listed();
        self.sort_listed();
        Ok(())
    }

    /// Puts the timers within an owner in the scratch list. It asks for all their slots at once, and
    /// the caller then for all that those lead to, so that a small owner costs two waits for memory
    /// and not twenty.
    #[inline(always)]
    pub(super) fn list_slots(&mut self, root: u32, roles: &[Role]) {
        self.scratch.clear();
        for owner in self.relations.downwards(root) {
            let timers = self.relations.timers(&self.relations.owners[owner], roles);
            timers.for_each(|index| {
                self.timers.prefetch(index);
                self.rhythms.prefetch(index);
                self.relations.prefetch_bond(index);
                self.scratch.push((0, index));
            });
        }
    }

    #[inline(always)]
    pub(super) fn read_listed(&mut self) {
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
