//! Pausing and holding an entity.

use bevy_ecs::prelude::*;
use pulsewheel::{Error, Owner, Scheduler};

use crate::Timers;

/// The name of a child that an owner has while one of its pauses is for being `Disabled`. Kept in
/// the scheduler, that fact is rolled back and saved with the pause.
const DISABLED: u64 = 0;

impl Timers {
    /// Freezes the timers that an entity owns, and any that it is given meanwhile. Pauses nest. For
    /// one that ends by itself, use [`Delay::pausing`](crate::Delay::pausing).
    pub fn pause_entity(&mut self, entity: Entity) {
        let owner = self.owner(entity);
        self.control(owner, Scheduler::pause_owner);
    }

    /// Undoes one [`pause_entity`](Self::pause_entity), and no other kind of pause.
    pub fn resume_entity(&mut self, entity: Entity) {
        if let Some(owner) = self.find_owner(entity)
            && self.scheduler.owner_pauses(owner) > Some(self.is_disabled(owner).into())
        {
            self.control(owner, Scheduler::resume_owner);
        }
    }

    /// Lets an entity's time run on, but fires none of its timers until it is released. Those that
    /// fell due meanwhile then come [late](crate::Firing::late). Holds nest. For one that ends by
    /// itself, use [`Delay::holding`](crate::Delay::holding).
    pub fn hold_entity(&mut self, entity: Entity) {
        let owner = self.owner(entity);
        self.control(owner, Scheduler::hold_owner);
    }

    /// Undoes one [`hold_entity`](Self::hold_entity), and no other kind of hold.
    pub fn release_entity(&mut self, entity: Entity) {
        if let Some(owner) = self.find_owner(entity) {
            self.control(owner, Scheduler::release_owner);
        }
    }

    /// Whether an entity's time stands still. Ask it before letting a player act. A pause that
    /// comes from `Disabled` or from a parent shows from the next step, and only on an entity that
    /// has had a timer.
    pub fn entity_is_paused(&self, entity: Entity) -> bool {
        (self.find_owner(entity)).is_some_and(|owner| self.scheduler.owner_is_paused(owner))
    }

    /// [`entity_is_paused`](Self::entity_is_paused), for holds.
    pub fn entity_is_held(&self, entity: Entity) -> bool {
        (self.find_owner(entity)).is_some_and(|owner| self.scheduler.owner_is_held(owner))
    }

    pub(crate) fn set_disabled(&mut self, owner: Owner, is_disabled: bool) -> Result<(), Error> {
        match (self.mark_of(owner), is_disabled) {
            (None, true) => {
                self.scheduler.add_child(owner, DISABLED)?;
                self.control(owner, Scheduler::pause_owner);
            }
            (Some(mark), false) => {
                self.scheduler.remove_owner(mark)?;
                self.control(owner, Scheduler::resume_owner);
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn is_disabled(&self, owner: Owner) -> bool {
        self.mark_of(owner).is_some()
    }

    fn mark_of(&self, owner: Owner) -> Option<Owner> {
        self.scheduler.find_child(owner, DISABLED)
    }
}
