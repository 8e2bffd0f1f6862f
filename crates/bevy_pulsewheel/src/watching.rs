//! Hearing what happens to entities. A despawn is acted on at once, and any other change only marks
//! the entity's owner as stale.

use std::mem;

use bevy_app::App;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use pulsewheel::TimeScale;

use crate::Timers;
use crate::chores::see_off_ended;
use crate::timers::Follows;

/// Haste, or a slow: how fast an entity's timers and routines run, both those that it has and those
/// that it is given. Insert it again to change it, and remove it for normal speed. It is never
/// less than a thousandth, so to stop an entity's time, [pause](Timers::pause_entity) it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(immutable, on_insert = note_change, on_remove = note_change)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EntityTimeScale(pub TimeScale);

/// On each entity that has an owner. It is sparse, so adding it moves no data.
#[derive(Component)]
#[component(storage = "SparseSet", clone_behavior = Ignore, on_remove = note_despawn)]
pub(crate) struct Watched;

/// What happened while [`Timers`] was out of the world, as it is in a `resource_scope`.
#[derive(Resource, Default)]
struct Missed {
    despawned: Vec<Entity>,
    changed: Vec<Entity>,
}

pub(crate) fn watch(app: &mut App, follows: Follows) {
    app.init_resource::<Missed>();
    if follows.disabled {
        watch_component::<Disabled>(app);
    }
    if follows.hierarchy {
        watch_component::<ChildOf>(app);
    }
}

fn watch_component<C: Component>(app: &mut App) {
    app.add_observer(|it: On<Insert<C>>, world: DeferredWorld| mark_stale(world, it.entity))
        .add_observer(|it: On<Remove<C>>, world: DeferredWorld| mark_stale(world, it.entity));
}

fn note_change(world: DeferredWorld, context: HookContext) {
    mark_stale(world, context.entity);
}

fn mark_stale(mut world: DeferredWorld, entity: Entity) {
    if let Some(mut timers) = world.get_resource_mut::<Timers>() {
        timers.mark_stale(entity);
    } else if let Some(mut missed) = world.get_resource_mut::<Missed>() {
        missed.changed.push(entity);
    }
}

fn note_despawn(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut timers) = world.get_resource_mut::<Timers>() {
        timers.note_despawn(context.entity);
        if timers.chores.has_any_to_see_off() {
            world.commands().queue(see_off_ended);
        }
    } else if let Some(mut missed) = world.get_resource_mut::<Missed>() {
        missed.despawned.push(context.entity);
    }
}

pub(crate) fn note_return(mut world: DeferredWorld, context: HookContext) {
    let missed = world
        .get_resource_mut::<Missed>()
        .map(|it| mem::take(it.into_inner()));
    let Missed { despawned, changed } = missed.unwrap_or_default();
    // The first time, it is not yet known as a resource.
    let mut timers = (world.get_mut::<Timers>(context.entity)).expect("it has just been inserted");
    despawned.into_iter().for_each(|it| timers.note_despawn(it));
    changed.into_iter().for_each(|it| timers.mark_stale(it));
}

impl Timers {
    fn note_despawn(&mut self, entity: Entity) {
        if let Some(owner) = self.find_owner(entity)
            && !self.chores.unwatched.contains(&owner)
        {
            self.remove_owner(owner, Some(entity));
        }
    }

    fn mark_stale(&mut self, entity: Entity) {
        self.chores.stale.extend(self.find_owner(entity));
    }
}
