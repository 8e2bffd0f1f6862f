//! Taking an arena apart and putting it together again, so that it goes on to issue the same handles.
//! Here a handle is a plain slot and generation.

use std::iter;
use std::num::NonZeroU32;

use super::{Arena, Handle, Slot};
use crate::storage::{Checked, ensure};

impl<R, V> Arena<R, V> {
    /// The last handle of each empty slot: those to be reused, in that order, and then the retired.
    pub(crate) fn unused(&self) -> impl Iterator<Item = (u32, u32)> {
        let retired = (0..self.slot_count()).filter(|&index| {
            matches!(
                self.slots[index].0,
                Slot::Free {
                    generation: u32::MAX,
                    ..
                }
            )
        });
        self.reusable()
            .chain(retired.map(|index| (index, u32::MAX)))
    }

    fn reusable(&self) -> impl Iterator<Item = (u32, u32)> {
        let mut next = self.first_free;
        iter::from_fn(move || match *self.slot(next)? {
            Slot::Free {
                generation,
                next_free,
            } => Some((std::mem::replace(&mut next, next_free), generation)),
            Slot::Live { .. } => None,
        })
    }

    /// Whether `count` inserts would all use slots below `limit`.
    pub(crate) fn has_room(&self, count: usize, limit: u32) -> bool {
        let missing = count.saturating_sub(limit.saturating_sub(self.slot_count()) as usize);
        self.reusable().take(missing).count() == missing
    }

    /// An arena with these [`unused`](Self::unused) slots. The other `live` slots must each be `put`.
    pub(crate) fn rebuild(live: usize, unused: &[(u32, u32)]) -> Checked<Self> {
        let mut arena = Self::default();
        for _ in 0..live + unused.len() {
            arena.slots.grow(Self::never_used);
        }
        for &(index, generation) in unused.iter().rev() {
            let next_free = arena.first_free;
            *arena.claim((index, generation))?.1 = Slot::Free {
                generation,
                next_free,
            };
            if generation != u32::MAX {
                arena.first_free = index;
            }
        }
        Ok(arena)
    }

    pub(crate) fn put(&mut self, id: (u32, u32), record: R, value: V) -> Checked<Handle> {
        let (handle, slot) = self.claim(id)?;
        *slot = Slot::Live {
            generation: handle.generation,
            record,
            value,
        };
        self.len += 1;
        Ok(handle)
    }

    fn claim(&mut self, (index, generation): (u32, u32)) -> Checked<(Handle, &mut Slot<R, V>)> {
        let generation = NonZeroU32::new(generation).ok_or("an id has no generation")?;
        ensure!(
            index < self.slot_count(),
            "an id's slot, {index}, is out of range"
        );
        let slot = &mut self.slots[index].0;
        ensure!(
            matches!(slot, Slot::Free { generation: 0, .. }),
            "two ids share slot {index}"
        );
        Ok((Handle { index, generation }, slot))
    }
}
