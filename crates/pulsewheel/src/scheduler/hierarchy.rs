//! Arranging owners in trees: the parts of an entity, adds below their boss, mobs below a dungeon.

use super::relations::Role;
use super::{Error, Event, Owner, Scheduler};

impl<E: Event> Scheduler<E> {
    /// The child of `parent` with this name, which is made if there is none. Such a *named child*
    /// is a part of an entity: its actions, its buffs, a boss's phase.
    ///
    /// Whatever is done to an owner is done to all below it, so a stun can pause a player's actions
    /// alone while a death removes every part. A named child has no key of its own, and cannot be
    /// moved. A tree is at most 16 owners deep; a deeper child is [`Error::BadParent`].
    ///
    /// ```
    /// use pulsewheel::{Scheduler, Ticks, Timer};
    ///
    /// const ACTIONS: u64 = 1;
    /// let mut scheduler = Scheduler::new();
    /// let mage = scheduler.add_owner(7);
    /// let actions = scheduler.add_child(mage, ACTIONS)?;
    /// scheduler.schedule(Timer::after(Ticks(6)).owner(actions), "fireball")?;
    /// assert_eq!(scheduler.owner_key(actions), Some(7));
    /// assert_eq!(scheduler.remove_owner(mage)?[0].event, "fireball");
    /// # Ok::<(), pulsewheel::Error>(())
    /// ```
    pub fn add_child(&mut self, parent: Owner, name: u64) -> Result<Owner, Error> {
        let parent = self.relations.slot(parent)?;
        self.relations.add_child(parent, name)
    }

    /// The live child of `parent` with this name.
    pub fn find_child(&self, parent: Owner, name: u64) -> Option<Owner> {
        (self.relations).find_child(self.relations.slot(parent).ok()?, name)
    }

    /// The name of a live named child. It is `None` for an owner that has a key.
    pub fn child_name(&self, owner: Owner) -> Option<u64> {
        self.relations.name(self.relations.slot(owner).ok()?)
    }

    /// Puts an owner that has a key below any other, or with `None` below none: an add below its
    /// boss, a player into a dungeon and out again. It is at once under the pauses, holds and time
    /// scales of its new place, and free of the old one's.
    ///
    /// A cycle, a tree more than 16 deep, or moving a named child is [`Error::BadParent`]. Moving
    /// a timer's owner below the one that the timer pauses or holds is [`Error::StopsItself`].
    pub fn set_parent(&mut self, owner: Owner, parent: Option<Owner>) -> Result<(), Error> {
        let owner = self.relations.slot(owner)?;
        let parent = parent.map(|it| self.relations.slot(it)).transpose()?;
        if !self.relations.can_move(owner, parent) {
            return Err(Error::BadParent);
        }
        if parent.is_some_and(|parent| self.would_stop_itself(owner, parent)) {
            return Err(Error::StopsItself);
        }
        if parent != self.relations.parent(owner) {
            self.relations.move_under(owner, parent);
            self.settle();
        }
        Ok(())
    }

    /// The owner that a live one is directly below.
    pub fn parent(&self, owner: Owner) -> Option<Owner> {
        let parent = self.relations.parent(self.relations.slot(owner).ok()?)?;
        Some(self.relations.owner_at(parent))
    }

    /// The owners directly below this one, named or with keys, in the order in which they were put
    /// there.
    pub fn children(&self, owner: Owner) -> impl Iterator<Item = Owner> {
        let parent = self.relations.slot(owner).into_iter();
        let children = parent.flat_map(|parent| self.relations.children(parent));
        children.map(|child| self.relations.owner_at(child))
    }

    /// Whether a timer that is owned within `owner` pauses or holds `parent`, or one above that.
    fn would_stop_itself(&self, owner: u32, parent: u32) -> bool {
        let relations = &self.relations;
        let pace = relations.owners[parent].pace;
        let stops_parent = |index| {
            let restrained = relations.restrained_by(index, &self.timers[index]);
            restrained.is_some_and(|(tie, _)| relations.is_within(parent, tie))
        };
        (pace.is_paused() || pace.is_held())
            && relations
                .timers_within(owner, &[Role::Owned])
                .any(stops_parent)
    }
}
