//! Slots behind handles that are never reused: each use of a slot has its own generation, and a
//! slot whose generations have run out is retired.

#[cfg(feature = "serde")]
mod saved;

use std::cmp::Ordering;
use std::mem;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::pages::Pages;
use super::prefetch::{prefetch, prefetch_by};
use super::{Checked, ensure};

const NO_SLOT: u32 = u32::MAX;

/// One use of one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Handle {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}

/// Why a handle leads nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Missing {
    Removed,
    Reused,
    NeverIssued,
}

// The record and the value are separate fields so that the generation can fill the record's
// padding, which makes a timer with an eight-byte event 32 bytes.
#[derive(Debug)]
enum Slot<R, V> {
    Live {
        generation: NonZeroU32,
        record: R,
        value: V,
    },
    Free {
        /// That of its last use, or 0.
        generation: u32,
        next_free: u32,
    },
}

/// Keeps a small slot within one cache line.
#[derive(Debug)]
#[repr(C, align(32))]
struct Aligned<T>(T, End);

/// Marks where a slot ends, so that its last cache line can be asked for.
#[derive(Clone, Copy, Debug)]
struct End;

/// Each live slot holds our record of a thing, and the user's value. Indexing gives the record.
#[derive(Debug)]
pub(crate) struct Arena<R, V = ()> {
    slots: Pages<Aligned<Slot<R, V>>>,
    first_free: u32,
    len: usize,
}

/// A slot that is already counted as live.
#[must_use = "it must be filled"]
pub(crate) struct Vacancy<'a, R, V> {
    slot: &'a mut Slot<R, V>,
    pub(crate) handle: Handle,
}

impl<R, V> Vacancy<'_, R, V> {
    #[inline(always)]
    pub(crate) fn fill(self, record: R, value: V) -> Handle {
        let generation = self.handle.generation;
        let live = Slot::Live {
            generation,
            record,
            value,
        };
        // It was free, so there is nothing to drop, and no need to read it again to find that out.
        mem::forget(mem::replace(self.slot, live));
        self.handle
    }
}

impl<R, V> Default for Arena<R, V> {
    fn default() -> Self {
        Arena {
            slots: Pages::default(),
            first_free: NO_SLOT,
            len: 0,
        }
    }
}

impl<R, V> Arena<R, V> {
    #[cfg(test)]
    pub(crate) const SLOT_BYTES: usize = size_of::<Aligned<Slot<R, V>>>();

    #[inline(always)]
    fn slot(&self, index: u32) -> Option<&Slot<R, V>> {
        Some(&self.slots.get(index)?.0)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Slots made so far, live or not.
    pub(crate) fn slot_count(&self) -> u32 {
        self.slots.len()
    }

    /// The slot that the next `insert` will use.
    #[inline]
    pub(crate) fn next_index(&self) -> u32 {
        match self.first_free {
            NO_SLOT => self.slots.len(),
            index => index,
        }
    }

    /// The handle that the next `insert` will return.
    pub(crate) fn next_handle(&self) -> Handle {
        let index = self.next_index();
        let used = match self.slot(index) {
            Some(Slot::Free { generation, .. }) => *generation,
            _ => 0,
        };
        Handle {
            index,
            generation: NonZeroU32::MIN.saturating_add(used),
        }
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, record: R, value: V) -> Handle {
        self.take_vacancy().fill(record, value)
    }

    /// The first half of an `insert`. All its reads are here, so that they need not wait for what
    /// the caller writes while it makes the record.
    #[inline(always)]
    pub(crate) fn take_vacancy(&mut self) -> Vacancy<'_, R, V> {
        let index = match self.first_free {
            NO_SLOT => self.slots.grow(Self::never_used),
            index => index,
        };
        let slot = &mut self.slots[index].0;
        let Slot::Free {
            generation,
            next_free,
        } = *slot
        else {
            wrong_slot()
        };
        let generation = NonZeroU32::MIN.saturating_add(generation);
        self.first_free = next_free;
        self.len += 1;
        let handle = Handle { index, generation };
        Vacancy { slot, handle }
    }

    fn never_used() -> Aligned<Slot<R, V>> {
        Aligned(
            Slot::Free {
                generation: 0,
                next_free: NO_SLOT,
            },
            End,
        )
    }

    /// Empties a live slot.
    #[inline(always)]
    pub(crate) fn remove(&mut self, index: u32) -> (Handle, R, V) {
        let slot = &mut self.slots[index].0;
        let Slot::Live { generation, .. } = *slot else {
            wrong_slot()
        };
        let free = Slot::Free {
            generation: generation.get(),
            next_free: self.first_free,
        };
        let Slot::Live { record, value, .. } = mem::replace(slot, free) else {
            wrong_slot()
        };
        if generation != NonZeroU32::MAX {
            self.first_free = index;
        }
        self.len -= 1;
        (Handle { index, generation }, record, value)
    }

    /// The one place where handles from outside are checked.
    #[inline(always)]
    pub(crate) fn find(&self, handle: Handle) -> Result<&R, Missing> {
        let latest = match self.slot(handle.index) {
            Some(Slot::Live {
                generation, record, ..
            }) if *generation == handle.generation => return Ok(record),
            Some(Slot::Live { generation, .. }) => generation.get(),
            Some(Slot::Free { generation, .. }) => *generation,
            None => 0,
        };
        Err(match latest.cmp(&handle.generation.get()) {
            Ordering::Equal => Missing::Removed,
            Ordering::Greater => Missing::Reused,
            Ordering::Less => Missing::NeverIssued,
        })
    }

    /// What is in a slot, if it is live.
    #[inline(always)]
    pub(crate) fn get(&self, index: u32) -> Option<(Handle, &R, &V)> {
        match self.slot(index)? {
            Slot::Live {
                generation,
                record,
                value,
            } => Some((
                Handle {
                    index,
                    generation: *generation,
                },
                record,
                value,
            )),
            Slot::Free { .. } => None,
        }
    }

    /// What is in a slot that is known to be live.
    #[inline(always)]
    pub(crate) fn live(&self, index: u32) -> (Handle, &R, &V) {
        self.get(index).unwrap_or_else(|| wrong_slot())
    }

    #[inline(always)]
    pub(crate) fn live_mut(&mut self, index: u32) -> (&mut R, &mut V) {
        match &mut self.slots[index].0 {
            Slot::Live { record, value, .. } => (record, value),
            Slot::Free { .. } => wrong_slot(),
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, index: u32) {
        let Some(Aligned(slot, end)) = self.slots.get(index) else {
            return;
        };
        prefetch_by(slot, mem::discriminant);
        if size_of::<Slot<R, V>>() > align_of::<Aligned<()>>() {
            prefetch(end);
        }
    }

    /// Live slots, by index.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Handle, &R, &V)> {
        (0..self.slots.len()).filter_map(|index| self.get(index))
    }

    /// Every slot is live, retired, or on the free list once.
    pub(crate) fn check(&self) -> Checked {
        let live = self.iter().count();
        ensure!(
            live == self.len,
            "{live} slots are live, but the count is {}",
            self.len
        );
        let reusable = |slot: &&Slot<R, V>| matches!(slot, Slot::Free { generation, .. } if (1..u32::MAX).contains(generation));
        let mut index = self.first_free;
        for _ in (0..self.slots.len())
            .map(|index| &self.slots[index].0)
            .filter(reusable)
        {
            let Some(Slot::Free { next_free, .. }) = self.slot(index).filter(reusable) else {
                return Err(format!("the free list is broken at slot {index}"));
            };
            index = *next_free;
        }
        ensure!(index == NO_SLOT, "the free list does not end");
        Ok(())
    }
}

#[cold]
fn wrong_slot() -> ! {
    unreachable!("a slot is not in the state that its links say")
}

impl<R, V> Index<u32> for Arena<R, V> {
    type Output = R;

    #[inline(always)]
    fn index(&self, index: u32) -> &R {
        self.live(index).1
    }
}

impl<R, V> IndexMut<u32> for Arena<R, V> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut R {
        self.live_mut(index).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_is_retired_after_its_last_generation() {
        let mut arena = Arena::<(), char>::default();
        arena.insert((), 'a');
        arena.remove(0);
        let generation = u32::MAX - 1;
        arena.slots[0].0 = Slot::Free {
            generation,
            next_free: NO_SLOT,
        };

        let last = arena.insert((), 'b');
        assert_eq!((last.index, last.generation), (0, NonZeroU32::MAX));
        arena.remove(0);

        assert_eq!(arena.insert((), 'c').index, 1);
        assert_eq!(arena.find(last), Err(Missing::Removed));
        assert_eq!(arena.check(), Ok(()));
    }

    #[test]
    fn the_check_sees_a_wrong_count_and_a_lost_free_slot() {
        let mut arena = Arena::<(), ()>::default();
        arena.insert((), ());
        arena.len = 2;
        assert!(arena.check().unwrap_err().contains("the count is 2"));

        arena.len = 1;
        arena.remove(0);
        arena.first_free = NO_SLOT;
        assert!(arena.check().unwrap_err().contains("free list"));
    }
}
