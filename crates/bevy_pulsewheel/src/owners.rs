//! Which of the scheduler's owners stand for an entity.
//!
//! An entity's owner has the entity's bits as its key. A timer cannot pause or hold its own owner,
//! so an entity that stuns itself also has a *shadow*: a second owner for such timers, which is in
//! every way like the first but that no timer stops it.

use std::iter;

use bevy_ecs::entity::EntityMapper;
use bevy_ecs::prelude::*;
use pulsewheel::{Error, EventId, Owner, Scheduler, TimerInfo};

use crate::payload::Payload;
use crate::{CancelledByDespawn, Timers};

/// No entity has zero in its lower half. The upper half is the owner's slot, which is below 2^31.
fn shadow_key(owner: Owner) -> u64 {
    (owner.to_bits() as u64) << 32
}

/// Neither an entity's nor a shadow's.
fn spare_key(owner: Owner) -> u64 {
    shadow_key(owner) | 1 << 63
}

/// A call that takes one pause or hold on, or off.
type Control = fn(&mut Scheduler<Payload>, Owner) -> Result<(), Error>;

impl Timers {
    #[inline(always)]
    pub(crate) fn find_owner(&self, entity: Entity) -> Option<Owner> {
        let key = entity.to_bits();
        let is_it = |&owner: &Owner| self.scheduler.owner_key(owner) == Some(key);
        (self.recent.guess(entity))
            .filter(is_it)
            .or_else(|| self.scheduler.find_owner(key))
    }

    #[inline(always)]
    pub(crate) fn owner(&mut self, entity: Entity) -> Owner {
        (self.find_owner(entity)).unwrap_or_else(|| self.add_owner(entity))
    }

    #[inline(never)]
    fn add_owner(&mut self, entity: Entity) -> Owner {
        let owner = self.scheduler.add_owner(entity.to_bits());
        self.chores.unwatched.insert(owner);
        *self.chores.stale.push_mut(owner)
    }

    /// `None` for a shadow, and for an owner that has been removed.
    pub(crate) fn entity_of(&self, owner: Owner) -> Option<Entity> {
        Entity::try_from_bits(self.scheduler.owner_key(owner)?)
    }

    pub(crate) fn parent_entity(&self, owner: Owner) -> Option<Entity> {
        self.entity_of(self.scheduler.parent(owner)?)
    }

    pub(crate) fn find_shadow(&self, owner: Owner) -> Option<Owner> {
        self.scheduler.find_owner(shadow_key(owner))
    }

    pub(crate) fn shadow(&mut self, owner: Owner) -> Owner {
        let shadow = self.scheduler.add_owner(shadow_key(owner));
        self.update_shadow(owner);
        shadow
    }

    /// Gives an owner's shadow, if it has one, its place, its scale, and its pauses and holds.
    pub(crate) fn update_shadow(&mut self, owner: Owner) {
        let Some(shadow) = self.find_shadow(owner) else {
            return;
        };
        let scheduler = &mut self.scheduler;
        _ = scheduler.set_parent(shadow, scheduler.parent(owner));
        _ = scheduler.set_time_scale(shadow, scheduler.time_scale(owner).unwrap_or_default());
        let mut match_count = |count: fn(&_, _) -> Option<u64>, on: Control, off: Control| {
            let [wanted, had] = [owner, shadow].map(|it| count(scheduler, it).unwrap_or(0));
            let control = if wanted > had { on } else { off };
            (0..wanted.abs_diff(had)).for_each(|_| _ = control(scheduler, shadow));
        };
        match_count(
            Scheduler::owner_pauses,
            Scheduler::pause_owner,
            Scheduler::resume_owner,
        );
        match_count(
            Scheduler::owner_holds,
            Scheduler::hold_owner,
            Scheduler::release_owner,
        );
    }

    pub(crate) fn control(&mut self, owner: Owner, control: Control) {
        _ = control(&mut self.scheduler, owner);
        self.update_shadow(owner);
    }

    pub(crate) fn keyed(&self, entity: Option<Entity>, key: u64) -> Option<EventId> {
        let Some(entity) = entity else {
            return self.scheduler.find(None, key);
        };
        let owner = self.find_owner(entity)?;
        let mut owners = iter::once(owner).chain(self.find_shadow(owner));
        owners.find_map(|owner| self.scheduler.find(Some(owner), key))
    }

    /// Cancels the timers that cannot outlive an owner. They are reported only if it was `despawned`.
    pub(crate) fn remove_owner(&mut self, owner: Owner, despawned: Option<Entity>) {
        self.chores.retried.remove(&owner);
        self.chores.unwatched.remove(&owner);
        // Each entity's timers end with that entity, and Bevy decides whether a child goes too.
        for child in Vec::from_iter(self.scheduler.children(owner)) {
            if self.scheduler.set_parent(child, None).is_ok() {
                self.chores.stale.push(child);
            }
        }
        for timer in self.scheduler.remove_owner(owner).unwrap_or_default() {
            let report = despawned.map(|despawned| CancelledByDespawn {
                event: (),
                id: timer.event.id(timer.id),
                owner: self.entity_that_owns(&timer.info).unwrap_or(despawned),
                despawned,
            });
            self.dispose(timer.event, report);
        }
        (self.find_shadow(owner)).map(|shadow| self.scheduler.remove_owner(shadow));
    }

    /// `None` if its owner has been removed. A shadow's timer is tied to its entity.
    fn entity_that_owns(&self, timer: &TimerInfo) -> Option<Entity> {
        let key = self.scheduler.owner_key(timer.owner?)?;
        Entity::try_from_bits(key).or_else(|| self.entity_of(timer.tie?))
    }

    pub(crate) fn map_owners(&mut self, mapper: &mut impl EntityMapper) {
        let moves = Vec::from_iter(self.scheduler.owners().filter_map(|(owner, key)| {
            let old = Entity::try_from_bits(key)?;
            Some((owner, old, mapper.get_mapped(old))).filter(|&(.., new)| new != old)
        }));
        // In two steps, since one may take the key that another is about to give up.
        for &(owner, ..) in &moves {
            self.scheduler.set_owner_key(owner, spare_key(owner));
        }
        for (owner, old, new) in moves {
            if new == Entity::PLACEHOLDER {
                self.remove_owner(owner, Some(old));
                continue;
            }
            if let Some(displaced) = self.find_owner(new) {
                self.remove_owner(displaced, None);
            }
            self.scheduler.set_owner_key(owner, new.to_bits());
        }
        self.chores.are_all_stale = true;
    }
}
