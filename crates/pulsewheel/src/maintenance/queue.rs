//! Which tasks exist, and which are waiting. It holds only their numbers.
//!
//! Removing a task leaves its entries where they are, as dead ones, and its slot is not reused until
//! a drain has passed them.

use std::sync::atomic::{AtomicU64, Ordering};

use super::id::REMOVED;
use super::{Counters, Error, Policy, TaskId};

const MOST_FIFO_ROOM: u32 = 1 << 24;

#[derive(Clone, Copy, Debug)]
struct Slot {
    generation: u64,
    entries: u32,
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    pub(super) policy: Policy,
    slots: Vec<Slot>,
    free: Vec<u32>,
    /// The entries behind the drain's batch, oldest first.
    pub(super) entries: Vec<u32>,
    pub(super) batch_left: usize,
    /// Entries that sit out the rest of this drain.
    pub(super) parked: Vec<u32>,
    dead_entries: usize,
    /// For the immediate policy, each task's requests beyond its one entry. Counting them keeps any
    /// number of follow-ups from allocating.
    owed: Vec<u64>,
    all_owed: u64,
    /// Entries that have joined a batch, and tasks run at once.
    pub(super) started: u64,
    dead_entries_passed: u64,
    discarded: u64,
    tasks: u64,
    collapsed: u64,
    capacity_failures: u64,
}

impl Queue {
    pub(super) fn new(policy: Policy) -> Queue {
        Queue {
            policy,
            ..Queue::default()
        }
    }

    pub(super) fn add(&mut self) -> TaskId {
        static GENERATION: AtomicU64 = AtomicU64::new(0);
        let generation = GENERATION.fetch_add(1, Ordering::Relaxed);
        let slot = Slot {
            generation,
            entries: 0,
        };
        let index = self.free.pop().unwrap_or_else(|| {
            let index = u32::try_from(self.slots.len()).expect("there are fewer than 2^32 tasks");
            self.slots.push(slot);
            self.free.reserve(self.slots.len());
            if self.policy == Policy::Immediate {
                self.owed.push(0);
            }
            index
        });
        self.slots[index as usize] = slot;
        self.tasks += 1;
        TaskId { generation, index }
    }

    pub(super) fn remove(&mut self, id: TaskId) -> Result<(), Error> {
        self.check(id)?;
        let owed = self
            .owed
            .get_mut(id.index as usize)
            .map_or(0, std::mem::take);
        let slot = &mut self.slots[id.index as usize];
        slot.generation |= REMOVED;
        self.tasks -= 1;
        self.all_owed -= owed;
        self.discarded += u64::from(slot.entries) + owed;
        self.dead_entries += slot.entries as usize;
        if slot.entries == 0 {
            self.free.push(id.index);
        }
        Ok(())
    }

    /// The most entries that there can be until a task is added or removed.
    pub(super) fn most_entries(&self) -> usize {
        match self.policy {
            Policy::Fifo(capacity) => {
                self.slots.len() + self.dead_entries + capacity.min(MOST_FIFO_ROOM) as usize
            }
            _ => self.slots.len(),
        }
    }

    #[inline(always)]
    pub(super) fn check(&self, id: TaskId) -> Result<(), Error> {
        match self.slots.get(id.index as usize) {
            Some(slot) if slot.generation == id.generation => Ok(()),
            _ => Err(Error::NoSuchTask),
        }
    }

    /// The id that a slot's task has, or had.
    pub(super) fn id(&self, index: u32) -> TaskId {
        TaskId {
            generation: self.slots[index as usize].generation & !REMOVED,
            index,
        }
    }

    pub(super) fn is_pending(&self, id: TaskId) -> bool {
        self.check(id).is_ok() && self.slots[id.index as usize].entries > 0
    }

    /// Entries of live tasks.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.batch_left + self.entries.len() + self.parked.len() - self.dead_entries
    }

    /// Returns whether the request will have a run of its own.
    #[inline(never)]
    pub(super) fn request(&mut self, id: TaskId) -> Result<bool, Error> {
        self.check(id)?;
        match self.policy {
            Policy::Coalescing => self.merge(id),
            Policy::Fifo(capacity) if self.len() >= capacity as usize => {
                self.capacity_failures += 1;
                Err(Error::Full)
            }
            _ => {
                self.add_run(id.index);
                Ok(true)
            }
        }
    }

    /// Gives a task one more run, however full the queue is.
    pub(super) fn add_run(&mut self, index: u32) {
        if self.policy == Policy::Immediate && self.slots[index as usize].entries > 0 {
            self.owed[index as usize] += 1;
            self.all_owed += 1;
        } else {
            self.push(index);
        }
    }

    /// A request that merges with a waiting one, as marks do under every policy.
    #[inline(always)]
    pub(super) fn merge(&mut self, id: TaskId) -> Result<bool, Error> {
        self.check(id)?;
        let is_new = self.slots[id.index as usize].entries == 0;
        if is_new {
            self.push(id.index);
        } else {
            self.collapsed += 1;
        }
        Ok(is_new)
    }

    #[cfg(feature = "serde")]
    pub(super) fn layout(&self) -> Vec<u32> {
        let generation = |&index: &u32| self.slots[index as usize].generation;
        let live = (0..self.slots.len() as u32).filter(|it| generation(it) & REMOVED == 0);
        let mut slots = Vec::from_iter(live);
        slots.sort_by_key(generation);
        slots.extend(self.free.iter().rev());
        // Slots that come in the order that new ones would are as good as new.
        while slots.len() > self.tasks as usize && slots.last() == Some(&(slots.len() as u32 - 1)) {
            slots.pop();
        }
        slots
    }

    /// [`merge`](Self::merge), for tasks as a tape names them.
    pub(super) fn merge_slots(&mut self, slots: &[u32]) {
        for &index in slots {
            if (index as usize) < self.slots.len() {
                _ = self.merge(self.id(index));
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, index: u32) {
        self.slots[index as usize].entries += 1;
        self.entries.push(index);
    }

    /// Takes the first entry, which is this task's, off the batch.
    #[inline(always)]
    pub(super) fn pop(&mut self, index: u32) {
        self.batch_left -= 1;
        self.slots[index as usize].entries -= 1;
    }

    /// Gives a task that is about to run another entry, if it is owed more runs, and says where.
    pub(super) fn requeue_owed(&mut self, index: u32) -> Option<usize> {
        let owed = self.owed.get_mut(index as usize)?;
        *owed = owed.checked_sub(1)?;
        self.all_owed -= 1;
        self.push(index);
        Some(self.entries.len() - 1)
    }

    pub(super) fn park(&mut self, place: usize) {
        self.parked.push(self.entries.remove(place));
    }

    pub(super) fn unpark(&mut self) {
        self.entries.append(&mut self.parked);
    }

    /// Notes that the entry just popped was a removed task's.
    pub(super) fn pass_dead_entry(&mut self, index: u32) {
        self.dead_entries -= 1;
        self.dead_entries_passed += 1;
        if self.slots[index as usize].entries == 0 {
            self.free.push(index);
        }
    }

    pub(super) fn runs(&self) -> u64 {
        self.started - self.batch_left as u64 - self.dead_entries_passed
    }

    /// Every request has one fate, so the busiest paths need not count them.
    pub(super) fn counters(&self) -> Counters {
        let Queue {
            tasks,
            collapsed,
            capacity_failures,
            ..
        } = *self;
        let (runs, pending) = (self.runs(), self.len() as u64 + self.all_owed);
        let requests = runs + pending + collapsed + capacity_failures + self.discarded;
        Counters {
            tasks,
            pending,
            requests,
            collapsed,
            runs,
            capacity_failures,
        }
    }
}
