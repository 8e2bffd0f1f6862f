//! What a listing needs to find timers by their event or their owner.

use super::relations::Role;
use super::{Error, Event, Owner, Scheduler};

impl<E: Event> Scheduler<E> {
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

    /// For an owner and each below it, the slots of the timers that it owns, in no useful order.
    pub(crate) fn owned_slots(
        &self,
        owner: Owner,
    ) -> Result<impl Iterator<Item = impl Iterator<Item = u32>>, Error> {
        let relations = &self.relations;
        let owners = relations.downwards(relations.slot(owner)?);
        Ok(owners.map(|owner| relations.timers(&relations.owners[owner], &[Role::Owned])))
    }

    /// Whether a live owner is `root` or is below it.
    pub(crate) fn is_within(&self, owner: Owner, root: Owner) -> bool {
        let root = self.relations.slot(root);
        root.is_ok_and(|root| self.relations.is_within(owner.handle.index, root))
    }

    /// The names that lead down to a live owner from the one whose key it goes by.
    pub(crate) fn path_of(&self, owner: Owner) -> Vec<u64> {
        let upwards = self.relations.upwards(owner.handle.index);
        let mut names = Vec::from_iter(upwards.map_while(|it| self.relations.name(it)));
        names.reverse();
        names
    }
}
