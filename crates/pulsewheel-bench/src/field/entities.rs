//! What a game keeps beside its ring so that timers die with their entities.
//!
//! Each entity has an array of eight ids and a list of the ids aimed at it. Nothing is taken off
//! another entity's array or list: stale ids are dropped when room is needed. Nothing checks that
//! an entity still lives.

use smallvec::SmallVec;

use super::order::Order;
use super::ring::{Id, RING, Ring};
use crate::games::realm::{Action, Realm};
use crate::queues::Queue;

const MOST_OWNED: usize = 8;
const NO_KEY: u8 = 0;

struct Timer {
    event: Order,
    owner: u32,
    /// Zero for a one-shot.
    interval: u32,
}

#[derive(Clone, Default)]
struct Entity {
    len: u8,
    keys: [u8; MOST_OWNED],
    owned: [Id; MOST_OWNED],
}

impl Entity {
    #[inline(always)]
    fn forget(&mut self, place: usize) {
        self.len -= 1;
        let last = usize::from(self.len);
        (self.owned[place], self.keys[place]) = (self.owned[last], self.keys[last]);
    }

    #[inline(always)]
    fn owned(&self) -> &[Id] {
        &self.owned[..self.len.into()]
    }
}

pub(super) struct Entities {
    ring: Ring<Timer>,
    entities: Vec<Entity>,
    /// Apart from the entities, so that work with no targets touches less memory.
    aimed: Vec<SmallVec<[Id; 3]>>,
}

impl Entities {
    pub(super) fn new(entities: usize, timers: u64) -> Self {
        Entities {
            ring: Ring::with_capacity(timers),
            entities: vec![Entity::default(); entities],
            aimed: vec![SmallVec::new(); entities],
        }
    }

    #[inline(always)]
    fn arm(&mut self, owner: usize, event: u64, delay: u64, interval: u32, key: u8) -> Id {
        let timer = Timer {
            event: event.into(),
            owner: owner as u32,
            interval,
        };
        let id = self.ring.arm(delay, timer);
        let entity = &mut self.entities[owner];
        if usize::from(entity.len) == MOST_OWNED {
            let stale = |&id: &Id| !self.ring.timers.contains_key(id);
            let place = entity.owned.iter().position(stale);
            entity.forget(place.expect("no entity has eight timers"));
        }
        let place = usize::from(entity.len);
        (entity.owned[place], entity.keys[place]) = (id, key);
        entity.len += 1;
        id
    }

    pub(super) fn arm_repeat(&mut self, entity: u64, interval: u64) {
        self.arm(entity as usize, entity, interval, interval as u32, NO_KEY);
    }

    /// Cancels and arms again each timer of every entity, in this order. That makes every id in the
    /// buckets stale, and they are dropped at no cost, where a game's ticks would have to skip them.
    pub(super) fn rearm_all(&mut self, order: &[u64]) {
        self.ring.empty_buckets();
        let mut cancelled = Vec::with_capacity(MOST_OWNED);
        for &entity in order {
            let entity = &mut self.entities[entity as usize];
            // All the cancels come first, so that their cache misses overlap.
            for &id in entity.owned() {
                cancelled.push(self.ring.timers.remove(id).expect("it is pending"));
            }
            for (id, timer) in entity.owned.iter_mut().zip(cancelled.drain(..)) {
                *id = self.ring.arm(timer.interval.into(), timer);
            }
        }
    }

    /// A repeat is filed again in place, under its old id.
    #[inline(always)]
    fn run_tick(&mut self, mut handler: impl FnMut(&mut Self, u64)) {
        let due = self.ring.begin_tick();
        for &id in &due {
            let Some(timer) = self.ring.timers.get(id) else {
                continue;
            };
            let event = timer.event.clone();
            if timer.interval > 0 {
                self.ring.file(timer.interval.into(), id);
            } else {
                let entity = &mut self.entities[timer.owner as usize];
                let place = entity.owned().iter().position(|&other| other == id);
                entity.forget(place.expect("a pending timer is listed"));
                self.ring.timers.remove(id);
            }
            handler(self, event.into());
        }
        self.ring.end_tick(due);
    }
}

/// Each event belongs to the entity of its number.
impl Queue for Entities {
    const NAME: &'static str = RING;
    type Id = Id;

    #[inline(always)]
    fn schedule(&mut self, delay: u64, event: u64) -> Id {
        self.arm(event as usize, event, delay, 0, NO_KEY)
    }

    #[inline]
    fn tick(&mut self, handler: impl FnMut(&mut Self, u64)) {
        self.run_tick(handler);
    }
}

impl Realm for Entities {
    const NAME: &'static str = RING;

    fn repeat(&mut self, action: Action, first: u64) {
        let interval = action.interval().expect("the action repeats");
        self.arm(action.entity(), action.0, first, interval as u32, NO_KEY);
    }

    fn buff(&mut self, action: Action, delay: u64) -> bool {
        let (entity, key) = (&self.entities[action.entity()], action.kind() as u8);
        let is_new = !entity.keys[..entity.len.into()].contains(&key);
        if is_new {
            self.arm(action.entity(), action.0, delay, 0, key);
        }
        is_new
    }

    fn cast(&mut self, action: Action, target: usize, delay: u64) {
        let id = self.arm(action.entity(), action.0, delay, 0, NO_KEY);
        let aimed = &mut self.aimed[target];
        if aimed.len() == aimed.capacity() {
            aimed.retain(|id| self.ring.timers.contains_key(*id));
        }
        aimed.push(id);
    }

    fn respawn(&mut self, entity: usize, mut cancelled: impl FnMut(Action)) {
        let (aimed, entity) = (&mut self.aimed[entity], &mut self.entities[entity]);
        for &id in entity.owned().iter().chain(aimed.iter()) {
            if let Some(timer) = self.ring.timers.remove(id) {
                cancelled(Action(timer.event.into()));
            }
        }
        entity.len = 0;
        aimed.clear();
    }

    fn tick(&mut self, mut fired: impl FnMut(Action)) {
        self.run_tick(|_, event| fired(Action(event)));
    }
}
