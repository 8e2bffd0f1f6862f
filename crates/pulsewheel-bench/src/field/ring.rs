//! The fastest timers that a game writes by hand: a ring of buckets over a slotmap.
//!
//! Buckets are recycled, and a cancel only empties the slot, which leaves a stale id in its
//! bucket. It has no budget, reads no clock, and takes no delay of 4,096 ticks or more.

use std::mem;

use slotmap::{DefaultKey, SlotMap};

use super::order::Order;
use crate::queues::{Cancel, Queue};

pub(super) const RING: &str = "ring";

const BUCKETS: usize = 4_096;

pub(super) type Id = DefaultKey;

pub(super) struct Ring<T> {
    pub(super) timers: SlotMap<Id, T>,
    buckets: Box<[Vec<Id>; BUCKETS]>,
    /// Spent buckets. The next tick to need one takes it while it is still in the cache.
    spares: Vec<Vec<Id>>,
    now: usize,
}

impl<T> Ring<T> {
    pub(super) fn with_capacity(timers: u64) -> Self {
        Ring {
            timers: SlotMap::with_capacity(timers as usize),
            buckets: Box::new([const { Vec::new() }; BUCKETS]),
            spares: Vec::new(),
            now: 0,
        }
    }

    #[inline(always)]
    pub(super) fn arm(&mut self, delay: u64, timer: T) -> Id {
        let id = self.timers.insert(timer);
        self.file(delay, id);
        id
    }

    #[inline(always)]
    pub(super) fn file(&mut self, delay: u64, id: Id) {
        let bucket = &mut self.buckets[(self.now + delay as usize) % BUCKETS];
        if bucket.len() == bucket.capacity() && bucket.is_empty() {
            *bucket = self.spares.pop().unwrap_or_default();
        }
        bucket.push(id);
    }

    pub(super) fn empty_buckets(&mut self) {
        self.buckets.iter_mut().for_each(Vec::clear);
    }

    /// The ids of this tick, stale ones too. Give them back to [`end_tick`](Self::end_tick).
    #[inline]
    pub(super) fn begin_tick(&mut self) -> Vec<Id> {
        mem::take(&mut self.buckets[self.now % BUCKETS])
    }

    #[inline]
    pub(super) fn end_tick(&mut self, mut bucket: Vec<Id>) {
        bucket.clear();
        self.spares.push(bucket);
        self.now += 1;
    }
}

impl Queue for Ring<Order> {
    const NAME: &'static str = RING;
    type Id = Id;

    #[inline(always)]
    fn schedule(&mut self, delay: u64, event: u64) -> Id {
        self.arm(delay, event.into())
    }

    #[inline]
    fn tick(&mut self, mut handler: impl FnMut(&mut Self, u64)) {
        let due = self.begin_tick();
        for &id in &due {
            if let Some(event) = self.timers.remove(id) {
                handler(self, event.into());
            }
        }
        self.end_tick(due);
    }
}

impl Cancel for Ring<Order> {
    #[inline(always)]
    fn cancel(&mut self, id: Id) -> u64 {
        self.timers.remove(id).expect("the timer is pending").into()
    }
}
