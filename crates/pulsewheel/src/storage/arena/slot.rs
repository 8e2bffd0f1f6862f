//! One slot, and the two steps that change it: filling and emptying.

use std::hint::cold_path;
use std::mem;
use std::num::NonZeroU32;

use super::{Handle, NO_SLOT};

// The record and the value are separate fields so that the generation can fill the record's
// padding, which makes a timer with an eight-byte event 32 bytes.
#[derive(Clone, Debug)]
pub(super) enum Slot<R, V> {
    Live {
        generation: NonZeroU32,
        record: R,
        value: V,
    },
    Free {
        /// That of its last use, or 0 if the slot is blank.
        generation: u32,
        next_free: u32,
    },
}

impl<R, V> Slot<R, V> {
    #[inline(always)]
    pub(super) fn contents(&self, index: u32) -> Option<(Handle, &R, &V)> {
        match *self {
            Slot::Live {
                generation,
                ref record,
                ref value,
            } => Some((Handle { index, generation }, record, value)),
            Slot::Free { .. } => None,
        }
    }

    /// It is live.
    #[inline(always)]
    pub(super) fn contents_mut(&mut self) -> (&mut R, &mut V) {
        match self {
            Slot::Live { record, value, .. } => (record, value),
            Slot::Free { .. } => wrong_slot(),
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        matches!(self, Slot::Free { generation: 0, .. })
    }

    /// Neither live nor retired.
    pub(super) fn is_usable(&self) -> bool {
        matches!(self, Slot::Free { generation, .. } if *generation != u32::MAX)
    }
}

/// Keeps a small slot within one cache line.
#[derive(Debug)]
#[repr(C, align(32))]
pub(super) struct Aligned<T>(pub(super) T, pub(super) End);

impl<R, V> Default for Aligned<Slot<R, V>> {
    fn default() -> Self {
        let blank = Slot::Free {
            generation: 0,
            next_free: NO_SLOT,
        };
        Aligned(blank, End)
    }
}

impl<R: Copy, V: Clone> Clone for Aligned<Slot<R, V>> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Aligned(self.0.clone(), End)
    }

    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        match (&mut self.0, source.0.contents(0)) {
            (
                Slot::Live {
                    generation,
                    record,
                    value,
                },
                Some((handle, new_record, new_value)),
            ) => {
                (*generation, *record) = (handle.generation, *new_record);
                value.clone_from(new_value);
            }
            _ => *self = source.clone(),
        }
    }
}

/// Marks where a slot ends, so that its last cache line can be asked for.
#[derive(Clone, Copy, Debug)]
pub(super) struct End;

/// What emptying a slot must read and change, beside the slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ledger {
    pub(super) first_free: u32,
    pub(super) len: usize,
    pub(super) frontier: u32,
}

/// A slot that is already counted as live.
#[must_use = "it must be filled"]
pub(crate) struct Vacancy<'a, R, V> {
    pub(super) slot: &'a mut Slot<R, V>,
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

/// A live slot that has been found, and need not be looked up again.
pub(crate) struct Occupant<'a, R, V> {
    pub(crate) handle: Handle,
    pub(super) slot: &'a mut Slot<R, V>,
    pub(super) ledger: &'a mut Ledger,
}

impl<R, V> Occupant<'_, R, V> {
    #[inline(always)]
    pub(crate) fn contents(&mut self) -> (&mut R, &mut V) {
        self.slot.contents_mut()
    }

    /// It returns the value alone. Inside a tuple, a value gets copied in pieces of odd sizes, and
    /// reading those back stalls the processor.
    #[inline(always)]
    pub(crate) fn remove(self) -> V {
        let Handle { index, generation } = self.handle;
        let free = Slot::Free {
            generation: generation.get(),
            next_free: self.ledger.first_free,
        };
        self.ledger.len -= 1;
        if generation == NonZeroU32::MAX || index >= self.ledger.frontier {
            cold_path();
        } else {
            self.ledger.first_free = index;
        }
        // Last, or the value is copied through the stack at each step above.
        match mem::replace(self.slot, free) {
            Slot::Live { value, .. } => value,
            Slot::Free { .. } => wrong_slot(),
        }
    }
}

#[cold]
pub(super) fn wrong_slot() -> ! {
    unreachable!("a slot is not in the state that its links say")
}
