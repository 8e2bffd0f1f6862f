//! Making sure that no timer outlives its entity.

use std::mem;

use bevy_ecs::entity::EntityNotSpawnedError;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use crate::Timers;

/// On each entity that has owned a timer or been a target. It is sparse, so adding it moves no data.
#[derive(Component)]
#[component(storage = "SparseSet", clone_behavior = Ignore, on_remove = cancel_its_timers)]
struct Watched;

fn cancel_its_timers(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut timers) = world.get_resource_mut::<Timers>() {
        timers.forget(context.entity);
    } else if let Some(mut departed) = world.get_resource_mut::<Departed>() {
        departed.0.push(context.entity);
    }
}

/// Entities that went while [`Timers`] was out of the world, as it is in a `resource_scope`.
#[derive(Resource, Default)]
pub(crate) struct Departed(Vec<Entity>);

pub(crate) fn forget_departed(world: &mut World) {
    while let Some(entity) = world.resource_mut::<Departed>().0.pop() {
        world.resource_mut::<Timers>().forget(entity);
    }
}

/// The resource cannot see the world, so this catches up with it before anything fires. Returns the
/// entities whose spawning is still in a queue of commands.
pub(crate) fn watch_new_owners(world: &mut World) -> Vec<Entity> {
    let mut unspawned = Vec::new();
    for entity in mem::take(&mut world.resource_mut::<Timers>().unwatched) {
        match world.get_entity(entity) {
            Ok(_) => _ = world.entity_mut(entity).insert(Watched),
            Err(EntityNotSpawnedError::ValidButNotSpawned(_)) => unspawned.push(entity),
            Err(_) => world.resource_mut::<Timers>().forget(entity),
        }
    }
    unspawned
}
