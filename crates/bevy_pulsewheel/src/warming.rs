//! Hiding cache misses. With many entities they are most of what an event costs. Nothing here can
//! change what happens.

use std::ptr;

use arrayvec::ArrayVec;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityIndex;
use bevy_ecs::prelude::*;
use pulsewheel::__speed::prefetch_address;
use pulsewheel::Owner;

use crate::Timers;
use crate::payload::Content;

/// Fewer events than this are not worth a look at their entities.
const FEW: usize = 4;
const REST: u8 = 7;

/// Looks ahead of a pass, a run of events at a time, so that their waits for memory overlap.
///
/// An observer's query waits twice, for where its entity is and then for the component. The first
/// event of a run shows which components its observers change, and those of the rest are fetched.
#[derive(Default)]
pub(crate) struct Lookahead {
    /// Events of this run that have yet to fire.
    left: usize,
    entities: ArrayVec<EntityIndex, 32>,
    /// That of the run's first event, until it has been looked at.
    first: Option<EntityIndex>,
    /// The world's change tick at the last look. What has changed since is newer.
    before: Tick,
    /// Runs to go by without a look, after one that found no change.
    resting: u8,
}

impl Lookahead {
    /// For an event that has been handed out, and is about to be delivered.
    #[inline]
    pub(crate) fn pass(&mut self, timers: &Timers, entity: Option<EntityIndex>) {
        match self.left {
            0 => self.begin_run(timers, entity),
            _ => self.left -= 1,
        }
    }

    #[inline]
    pub(crate) fn wants_a_look(&self) -> bool {
        self.first.is_some()
    }

    /// Between two events, and before the first.
    pub(crate) fn look(&mut self, world: &mut World) {
        if let Some(first) = self.first.take()
            && !self.fetch_components(world, first)
        {
            self.resting = REST;
        }
        self.before = Tick::new(world.change_tick().get().wrapping_sub(1));
    }

    #[inline(never)]
    fn begin_run(&mut self, timers: &Timers, entity: Option<EntityIndex>) {
        self.entities.clear();
        for payload in timers.scheduler.upcoming_events() {
            if let Content::Event(_, ticket, entity) = payload.content {
                self.left += 1;
                timers.shelves.prefetch(ticket);
                entity.map(|it| self.entities.try_push(it));
            }
        }
        if self.entities.len() >= FEW {
            self.first = entity.filter(|_| self.resting == 0);
            self.resting = self.resting.saturating_sub(1);
        }
    }

    /// Says whether there were any.
    fn fetch_components(&self, world: &World, first: EntityIndex) -> bool {
        let find = |&index| {
            world
                .get_entity(world.entities().resolve_from_index(index))
                .ok()
        };
        let Some(first) = find(&first) else {
            return false;
        };
        let is_changed = |&id: &ComponentId| {
            let ticks = first.get_change_ticks_by_id(id);
            ticks.is_some_and(|it| it.is_changed(self.before, world.read_change_tick()))
        };
        let changed = first.archetype().table_components().filter(is_changed);
        let changed = ArrayVec::<_, 4>::from_iter(changed.take(4));
        if changed.is_empty() {
            return false;
        }
        // A short loop of its own, or few of its reads would be under way at once.
        let entities = ArrayVec::<_, 32>::from_iter(self.entities.iter().filter_map(find));
        for entity in entities {
            let place = entity.location();
            let table = &world.storages().tables[place.table_id];
            for &id in &changed {
                if let Some(tick) = table.get_changed_tick(id, place.table_row)
                    && let Ok(value) = entity.get_by_id(id)
                {
                    prefetch_address(ptr::from_ref(tick).addr());
                    prefetch_address(value.as_ptr().addr());
                }
            }
        }
        true
    }
}

const RECENT: usize = 2_048;

/// The owners of events that have just fired, which are likely to be given new timers. Each is only
/// a guess, which saves a search if it is right.
pub(crate) struct RecentOwners(Box<[Option<Owner>; RECENT]>);

impl Default for RecentOwners {
    fn default() -> RecentOwners {
        RecentOwners(Box::new([None; RECENT]))
    }
}

impl RecentOwners {
    #[inline]
    pub(crate) fn note(&mut self, entity: Option<EntityIndex>, owner: Option<Owner>) {
        if let Some(entity) = entity {
            self.0[entity.index() as usize % RECENT] = owner;
        }
    }

    /// After a rollback, an id may come again for a part of the same entity, and would pass for it.
    pub(crate) fn clear(&mut self) {
        self.0.fill(None);
    }

    #[inline]
    pub(crate) fn guess(&self, entity: Entity) -> Option<Owner> {
        self.0[entity.index_u32() as usize % RECENT]
    }
}
