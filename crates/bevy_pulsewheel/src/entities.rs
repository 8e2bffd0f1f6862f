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
