//! Slots behind handles that are never reused: each use of a slot has its own generation, and a
//! slot whose generations have run out is retired.
//!
//! Slots below the *frontier* are live, retired or on the free list. Beyond it nearly all are blank,
//! but after a shrink some may still be in use; the frontier steps over those.

#[cfg(feature = "serde")]
mod saved;
mod shrink;
mod slot;

use std::hint::cold_path;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::prefetch::{CACHE_LINE, prefetch};
use super::{Checked, Table, clone_by_fields, ensure};
#[cfg(feature = "serde")]
pub(crate) use saved::Vacancies;
use slot::{Aligned, Ledger, Occupant, Slot, Vacancy, wrong_slot};

const NO_SLOT: u32 = u32::MAX;
/// Far enough from `NO_SLOT` that no page ever holds that.
const LAST_SLOT: u32 = NO_SLOT - (1 << 16);

/// One use of one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Handle {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}

impl Handle {
    /// Its slot and its generation.
    #[cfg(feature = "serde")]
    pub(crate) fn parts(self) -> (u32, u32) {
        (self.index, self.generation.get())
    }
}

/// Why a handle leads nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Missing {
    Removed,
    Reused,
    NeverIssued,
}

/// Each live slot holds our record of a thing, and the user's value. Indexing gives the record.
#[derive(Debug)]
pub(crate) struct Arena<R, V = ()> {
    slots: Table<Aligned<Slot<R, V>>>,
    ledger: Ledger,
    /// Every slot from here on is blank, unless it is below the frontier.
    stragglers_end: u32,
    /// No blank slot has ever had a later generation than this.
    blank_generation: u32,
}

clone_by_fields!([R: Copy, V: Clone] Arena<R, V> {
    slots, ledger, stragglers_end, blank_generation,
});

impl<R, V> Default for Arena<R, V> {
    fn default() -> Self {
        Arena {
            slots: Table::default(),
            ledger: Ledger {
                first_free: NO_SLOT,
                len: 0,
                frontier: 0,
            },
            stragglers_end: 0,
            blank_generation: 0,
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
        self.ledger.len
    }

    /// Slots that are in use, or ready to be used again.
    pub(crate) fn slot_count(&self) -> usize {
        self.ledger.len.max(self.ledger.frontier as usize)
    }

    /// Every live slot is below this.
    pub(crate) fn end(&self) -> u32 {
        self.ledger.frontier.max(self.stragglers_end)
    }

    /// Whether the next `insert` will use a slot below `limit`, as all before it have.
    #[inline(always)]
    pub(crate) fn has_slot_below(&self, limit: u32) -> bool {
        if self.ledger.first_free != NO_SLOT {
            return true;
        }
        cold_path();
        self.ledger.frontier < limit
    }

    /// The handle that the next `insert` will return.
    pub(crate) fn next_handle(&self) -> Handle {
        let index = match self.ledger.first_free {
            NO_SLOT => self.ledger.frontier,
            index => index,
        };
        let generation = NonZeroU32::MIN.saturating_add(self.last_generation(index));
        Handle { index, generation }
    }

    fn is_usable(&self, index: u32) -> bool {
        self.slot(index).is_none_or(Slot::is_usable)
    }

    fn last_generation(&self, index: u32) -> u32 {
        match self.slot(index) {
            Some(Slot::Live { generation, .. }) => generation.get(),
            Some(Slot::Free { generation: 0, .. }) | None => self.blank_generation,
            Some(Slot::Free { generation, .. }) => *generation,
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
        while self.slots.paged(self.ledger.first_free).is_none() {
            self.prepare_free_slot();
        }
        let index = self.ledger.first_free;
        let slot = &mut self
            .slots
            .paged_mut(index)
            .unwrap_or_else(|| wrong_slot())
            .0;
        let Slot::Free {
            generation,
            next_free,
        } = *slot
        else {
            wrong_slot()
        };
        let generation =
            NonZeroU32::new(generation.wrapping_add(1)).unwrap_or_else(|| wrong_slot());
        self.ledger.first_free = next_free;
        self.ledger.len += 1;
        let handle = Handle { index, generation };
        Vacancy { slot, handle }
    }

    /// Sees to it that there is a free slot, and that it has a page.
    #[cold]
    fn prepare_free_slot(&mut self) {
        if self.ledger.first_free != NO_SLOT {
            return self.slots.reach(self.ledger.first_free);
        }
        let index = self.ledger.frontier;
        assert!(index < LAST_SLOT, "out of 32-bit indices");
        self.slots.reach(index);
        let slot = &mut self.slots[index].0;
        let generation = match *slot {
            Slot::Free {
                generation: used @ 1..,
                ..
            } => used,
            _ => self.blank_generation,
        };
        *slot = Slot::Free {
            generation,
            next_free: NO_SLOT,
        };
        self.ledger.first_free = index;
        self.move_frontier(index + 1);
    }

    /// To the first slot from `start` that can be used.
    #[inline]
    fn move_frontier(&mut self, start: u32) {
        self.ledger.frontier = start;
        while self.ledger.frontier < self.stragglers_end && !self.is_usable(self.ledger.frontier) {
            self.ledger.frontier += 1;
        }
    }

    /// Empties a live slot.
    #[inline]
    pub(crate) fn remove(&mut self, index: u32) -> V {
        self.occupant(index).remove()
    }

    /// A slot that is known to be live.
    #[inline(always)]
    pub(crate) fn occupant(&mut self, index: u32) -> Occupant<'_, R, V> {
        let slot = &mut self.slots[index].0;
        let Slot::Live { generation, .. } = *slot else {
            wrong_slot()
        };
        Occupant {
            handle: Handle { index, generation },
            slot,
            ledger: &mut self.ledger,
        }
    }

    /// A short cut, which also gives `None` for a live slot that has no page.
    #[inline(always)]
    pub(crate) fn paged_occupant(&mut self, handle: Handle) -> Option<Occupant<'_, R, V>> {
        let slot = &mut self.slots.paged_mut(handle.index)?.0;
        match *slot {
            Slot::Live { generation, .. } if generation == handle.generation => Some(Occupant {
                handle,
                slot,
                ledger: &mut self.ledger,
            }),
            _ => None,
        }
    }

    /// Checks a handle from outside.
    #[inline(always)]
    pub(crate) fn find(&self, handle: Handle) -> Result<&R, Missing> {
        match self.slot(handle.index) {
            Some(Slot::Live {
                generation, record, ..
            }) if *generation == handle.generation => Ok(record),
            _ => Err(self.why_missing(handle)),
        }
    }

    #[cold]
    fn why_missing(&self, Handle { index, generation }: Handle) -> Missing {
        let is_blank = self.slot(index).is_none_or(Slot::is_blank);
        match self.last_generation(index) {
            last if last < generation.get() => Missing::NeverIssued,
            last if last > generation.get() && !is_blank => Missing::Reused,
            _ => Missing::Removed,
        }
    }

    /// What is in a slot, if it is live.
    #[inline(always)]
    pub(crate) fn get(&self, index: u32) -> Option<(Handle, &R, &V)> {
        self.slot(index)?.contents(index)
    }

    /// What is in a slot that is known to be live.
    #[inline(always)]
    pub(crate) fn live(&self, index: u32) -> (Handle, &R, &V) {
        self.get(index).unwrap_or_else(|| wrong_slot())
    }

    #[inline(always)]
    pub(crate) fn live_mut(&mut self, index: u32) -> (&mut R, &mut V) {
        self.slots[index].0.contents_mut()
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, index: u32) {
        let Some(Aligned(slot, end)) = self.slots.to_prefetch(index) else {
            return;
        };
        prefetch(slot);
        if size_of::<Slot<R, V>>() > CACHE_LINE {
            prefetch(end);
        }
    }

    /// The record of a slot that has been prefetched, if it is live. The index may be anything.
    #[inline(always)]
    pub(crate) fn peek(&self, index: u32) -> Option<&R> {
        Some(self.slots.to_prefetch(index)?.0.contents(index)?.1)
    }

    pub(crate) fn has_page(&self, index: u32) -> bool {
        self.slots.paged(index).is_some()
    }

    /// Live slots, by index.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Handle, &R, &V)> {
        let slots = self.slots.iter();
        slots.filter_map(|(index, slot)| slot.0.contents(index))
    }

    /// Every slot is live, retired, or on the free list once.
    pub(crate) fn check(&self) -> Checked {
        let live = self.iter().count();
        ensure!(
            live == self.ledger.len,
            "{live} slots are live, but the count is {}",
            self.ledger.len
        );
        ensure!(
            self.iter().all(|(handle, ..)| handle.index < self.end()),
            "a live slot is beyond the end"
        );
        ensure!(
            self.is_usable(self.ledger.frontier),
            "the frontier is on a slot in use"
        );
        let mut index = self.ledger.first_free;
        for _ in (0..self.ledger.frontier).filter(|&index| self.is_usable(index)) {
            let listed = index < self.ledger.frontier && self.is_usable(index);
            let Some(Slot::Free { next_free, .. }) = self.slot(index).filter(|_| listed) else {
                return Err(format!("the free list is broken at slot {index}"));
            };
            index = *next_free;
        }
        ensure!(index == NO_SLOT, "the free list does not end");
        Ok(())
    }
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
        arena.ledger.len = 2;
        assert!(arena.check().unwrap_err().contains("the count is 2"));

        arena.ledger.len = 1;
        arena.remove(0);
        arena.ledger.first_free = NO_SLOT;
        assert!(arena.check().unwrap_err().contains("free list"));
    }
}
