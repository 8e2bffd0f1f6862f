//! Making owners agree with their entities.
//!
//! Stale owners are read in their own order, before anything fires. So the order in which a rollback
//! puts components back cannot reach the order of events.

use bevy_ecs::entity::EntityNotSpawnedError;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use pulsewheel::{Owner, TimeScale};

use crate::timers::Follows;
use crate::watching::Watched;
use crate::{EntityTimeScale, Timers};

/// How far up a hierarchy is read in one go, which bounds the stack. The rest is read afterwards.
const HIGHEST: u32 = 64;

/// What an owner takes from its entity.
#[derive(PartialEq)]
struct Traits {
    scale: TimeScale,
    is_disabled: bool,
    parent: Option<Entity>,
}

impl Traits {
    fn of_entity(entity: EntityRef, follows: Follows) -> Traits {
        let parent = follows.hierarchy.then(|| entity.get().map(ChildOf::parent));
        Traits {
            scale: entity
                .get::<EntityTimeScale>()
                .copied()
                .unwrap_or_default()
                .0,
            is_disabled: follows.disabled && entity.contains::<Disabled>(),
            parent: parent.flatten(),
        }
    }

    fn of_owner(owner: Owner, timers: &Timers) -> Traits {
        Traits {
            scale: timers.scheduler.time_scale(owner).unwrap_or_default(),
            is_disabled: timers.follows.disabled && timers.is_disabled(owner),
            parent: timers.parent_entity(owner),
        }
    }
}

/// The owners that [`read`] has anything to do for. After a rollback they are few.
pub(crate) fn out_of_step(world: &World) -> impl Iterator<Item = Owner> {
    let timers = world.resource::<Timers>();
    timers.scheduler.owners().filter_map(move |(owner, key)| {
        let agrees = world
            .get_entity(Entity::try_from_bits(key)?)
            .is_ok_and(|entity| {
                entity.contains::<Watched>()
                    && Traits::of_entity(entity, timers.follows) == Traits::of_owner(owner, timers)
            });
        (!agrees).then_some(owner)
    })
}

pub(crate) fn read_all(world: &mut World, owners: &[Owner]) {
    // All that move are taken out first, or a parent and a child that swap would make a cycle.
    if world.resource::<Timers>().follows.hierarchy {
        owners.iter().for_each(|&it| leave_old_parent(world, it));
    }
    owners.iter().for_each(|&owner| read(world, owner, 1));
}

fn leave_old_parent(world: &mut World, owner: Owner) {
    let timers = world.resource::<Timers>();
    let entity = timers.entity_of(owner);
    let parent = entity.and_then(|it| world.get(it)).map(ChildOf::parent);
    if entity.is_some() && parent != timers.parent_entity(owner) {
        let mut timers = world.resource_mut::<Timers>();
        _ = timers.scheduler.set_parent(owner, None);
        timers.update_shadow(owner);
    }
}

/// Makes an owner agree with its entity. `height` counts up from the one that was stale.
fn read(world: &mut World, owner: Owner, height: u32) {
    let timers = world.resource::<Timers>();
    let Some(entity) = timers.entity_of(owner) else {
        return;
    };
    let found = match world.get_entity(entity) {
        Ok(found) => found,
        Err(EntityNotSpawnedError::ValidButNotSpawned(_)) => {
            // It is still in a queue of commands.
            world.resource_mut::<Timers>().chores.retried.insert(owner);
            return;
        }
        Err(_) => {
            return world
                .resource_mut::<Timers>()
                .remove_owner(owner, Some(entity));
        }
    };
    let Traits {
        scale,
        is_disabled,
        parent,
    } = Traits::of_entity(found, timers.follows);
    if !found.contains::<Watched>() {
        world.entity_mut(entity).insert(Watched);
    }
    let parent = parent.map(|parent| parent_owner(world, parent, height));

    let mut timers = world.resource_mut::<Timers>();
    timers.chores.unwatched.remove(&owner);
    if timers.scheduler.time_scale(owner) != Some(scale) {
        _ = timers.scheduler.set_time_scale(owner, scale);
    }
    let placed = match timers.scheduler.parent(owner) == parent {
        true => Ok(()),
        false => timers.scheduler.set_parent(owner, parent),
    };
    match placed.and(timers.set_disabled(owner, is_disabled)) {
        Ok(()) => _ = timers.chores.retried.remove(&owner),
        Err(why) if timers.chores.retried.insert(owner) => {
            tracing::warn!("the timers of {entity} cannot follow it for now: {why}");
        }
        Err(_) => {}
    }
    timers.update_shadow(owner);
}

/// A new one is placed first, so that a tree which is too deep is cut near its leaves.
fn parent_owner(world: &mut World, parent: Entity, height: u32) -> Owner {
    let mut timers = world.resource_mut::<Timers>();
    let is_new = timers.find_owner(parent).is_none();
    let owner = timers.owner(parent);
    if is_new && height <= HIGHEST {
        read(world, owner, height + 1);
    }
    owner
}
