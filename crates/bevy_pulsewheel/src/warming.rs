//! Hiding cache misses. With many entities they are most of what an event costs.

use std::hint::black_box;

use bevy_ecs::entity::{Entities, EntityIndex};
use bevy_ecs::prelude::*;
use pulsewheel::Owner;

/// Entities whose events are about to fire. An observer's query first reads where its entity is.
/// Bevy gives no address to prefetch for that, so it is read here, for several entities at once so
/// that their waits overlap.
#[derive(Default)]
pub(crate) struct Upcoming {
    entities: [Option<EntityIndex>; 8],
    len: usize,
}

impl Upcoming {
    /// It is not full.
    #[inline]
    pub(crate) fn push(&mut self, entity: Option<EntityIndex>) {
        self.entities[self.len] = entity;
        self.len += usize::from(entity.is_some());
    }

    #[inline]
    pub(crate) fn read_if_full(&mut self, entities: &Entities) {
        if self.len == self.entities.len() {
            self.len = 0;
            let upcoming = self.entities.iter().flatten();
            black_box(upcoming.fold(true, |all, &it| all & entities.is_index_spawned(it)));
        }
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

    #[inline]
    pub(crate) fn guess(&self, entity: Entity) -> Option<Owner> {
        self.0[entity.index_u32() as usize % RECENT]
    }
}
