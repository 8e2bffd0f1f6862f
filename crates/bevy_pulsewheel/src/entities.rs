//! Keeping the scheduler's owners true to their entities.
//!
//! A despawn is acted on at once. Any other change only marks the owner as stale, and stale owners
//! are read in their own order before anything fires. So the order in which a rollback puts
//! components back cannot reach the order of events.

use std::mem;

use bevy_app::App;
use bevy_ecs::entity::EntityNotSpawnedError;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use pulsewheel::routine::drop_with_world;
use pulsewheel::{Owner, TimeScale};

use crate::Timers;
use crate::payload::Content;
use crate::timers::Follows;

/// How far up a hierarchy is read in one go, which bounds the stack. The rest is read afterwards.
const HIGHEST: u32 = 64;

/// Haste, or a slow: how fast an entity's timers and routines run, both those that it has and those
/// that it is given. Insert it again to change it, and remove it for normal speed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(immutable, on_insert = note_change, on_remove = note_change)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TimerSpeed(pub TimeScale);

/// On each entity that has an owner. It is sparse, so adding it moves no data.
#[derive(Component)]
#[component(storage = "SparseSet", clone_behavior = Ignore, on_remove = note_despawn)]
struct Watched;

/// What happened while [`Timers`] was out of the world, as it is in a `resource_scope`.
#[derive(Resource, Default)]
struct Missed {
    despawned: Vec<Entity>,
    changed: Vec<Entity>,
}

pub(crate) fn watch(app: &mut App, follows: Follows) {
    app.init_resource::<Missed>().add_observer(note_return);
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
        let earlier = timers.chores.ended.len();
        timers.note_despawn(context.entity);
        if timers.chores.ended.len() > earlier {
            world.commands().queue(see_off_ended);
        }
    } else if let Some(mut missed) = world.get_resource_mut::<Missed>() {
        missed.despawned.push(context.entity);
    }
}

fn note_return(_: On<Insert<Timers>>, mut timers: ResMut<Timers>, mut missed: ResMut<Missed>) {
    missed
        .despawned
        .drain(..)
        .for_each(|it| timers.note_despawn(it));
    missed
        .changed
        .drain(..)
        .for_each(|it| timers.mark_stale(it));
}

impl Timers {
    fn note_despawn(&mut self, entity: Entity) {
        if (self.find_owner(entity)).is_some_and(|it| !self.chores.unwatched.contains(&it)) {
            self.forget(entity);
        }
    }

    fn mark_stale(&mut self, entity: Entity) {
        self.chores.stale.extend(self.find_owner(entity));
    }
}

/// [`catch_up`], and another try for entities that were not yet spawned.
pub(crate) fn catch_up_with_all(world: &mut World) {
    let chores = &mut world.resource_mut::<Timers>().into_inner().chores;
    chores.stale.append(&mut chores.unspawned);
    catch_up(world);
}

/// Does the resource's chores.
#[inline(never)]
pub(crate) fn catch_up(world: &mut World) {
    loop {
        let timers = world.resource_mut::<Timers>().into_inner();
        if !timers.chores.any() {
            return;
        }
        let mut stale = mem::take(&mut timers.chores.stale);
        if mem::take(&mut timers.chores.are_all_stale) {
            stale.extend(out_of_step(world));
        }
        stale.sort_unstable();
        stale.dedup();
        stale.drain(..).for_each(|owner| read(world, owner, 1));
        let chores = &mut world.resource_mut::<Timers>().into_inner().chores;
        stale.append(&mut chores.stale);
        chores.stale = stale;
        see_off_ended(world);
    }
}

/// Reports the timers that despawns have cancelled, and drops routines with the world at hand.
fn see_off_ended(world: &mut World) {
    let next = |world: &mut World| world.get_resource_mut::<Timers>()?.chores.ended.pop_front();
    while let Some(ended) = next(world) {
        match ended {
            (Content::Event(kind, ticket, _), Some(it)) => (kind.report_despawn)(world, ticket, it),
            (routine, _) => drop_with_world(world, routine),
        }
        world.flush();
    }
}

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
            scale: entity.get::<TimerSpeed>().copied().unwrap_or_default().0,
            is_disabled: follows.disabled && entity.contains::<Disabled>(),
            parent: parent.flatten(),
        }
    }

    fn of_owner(owner: Owner, timers: &Timers) -> Traits {
        Traits {
            scale: timers.scheduler.time_scale(owner).unwrap_or_default(),
            is_disabled: timers.follows.disabled && timers.is_disabled(owner),
            parent: (timers.scheduler.parent(owner)).and_then(|it| timers.entity_of(it)),
        }
    }
}

/// The owners that [`read`] has anything to do for. After a rollback they are few.
fn out_of_step(world: &World) -> impl Iterator<Item = Owner> {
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

/// Makes an owner agree with its entity. `height` counts up from the one that was stale.
fn read(world: &mut World, owner: Owner, height: u32) {
    let timers = world.resource::<Timers>();
    let Some(entity) = timers.entity_of(owner) else {
        return;
    };
    let found = match world.get_entity(entity) {
        Ok(found) => found,
        Err(EntityNotSpawnedError::ValidButNotSpawned(_)) => {
            return world.resource_mut::<Timers>().chores.unspawned.push(owner);
        }
        Err(_) => return world.resource_mut::<Timers>().forget(entity),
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
    let mut outcome = Ok(());
    if timers.scheduler.parent(owner) != parent {
        outcome = (timers.scheduler.set_parent(owner, parent))
            .inspect_err(|_| _ = timers.scheduler.set_parent(owner, None));
    }
    if let Err(why) = outcome.and(timers.set_disabled(owner, is_disabled)) {
        tracing::warn!("the timers of {entity} cannot follow it: {why}");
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
