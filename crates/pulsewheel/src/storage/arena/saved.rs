//! Taking an arena apart and putting it together again, so that it goes on to issue the same handles.

use std::iter;
use std::num::NonZeroU32;

use super::slot::{Aligned, End, Slot, Vacancy};
use super::{Arena, Handle};
use crate::storage::{Checked, ensure};

/// All that decides which handles an arena issues next.
#[derive(Debug)]
pub(crate) struct Vacancies {
    /// The slot and last generation of each empty slot that is not blank. Those on the free list
    /// come in its order.
    pub(crate) used: Vec<(u32, u32)>,
    pub(crate) frontier: u32,
    pub(crate) blank_generation: u32,
}

impl<R, V> Arena<R, V> {
    pub(crate) fn vacancies(&self) -> Vacancies {
        let unlisted = self.slots.iter().filter_map(|(index, slot)| match slot.0 {
            Slot::Free { generation, .. }
                if generation == u32::MAX || (generation > 0 && index >= self.ledger.frontier) =>
            {
                Some((index, generation))
            }
            _ => None,
        });
        Vacancies {
            used: self.free_list().chain(unlisted).collect(),
            frontier: self.ledger.frontier,
            blank_generation: self.blank_generation,
        }
    }

    fn free_list(&self) -> impl Iterator<Item = (u32, u32)> {
        let mut next = self.ledger.first_free;
        iter::from_fn(move || match *self.slot(next)? {
            Slot::Free {
                generation,
                next_free,
            } => Some((std::mem::replace(&mut next, next_free), generation)),
            Slot::Live { .. } => None,
        })
    }

    /// Whether `count` inserts are sure to use slots below `limit`.
    pub(crate) fn has_room(&self, count: usize, limit: u32) -> bool {
        let stragglers = self
            .ledger
            .len
            .min((self.end() - self.ledger.frontier) as usize);
        let blank =
            (limit.saturating_sub(self.ledger.frontier) as usize).saturating_sub(stragglers);
        let missing = count.saturating_sub(blank);
        self.free_list().take(missing).count() == missing
    }

    /// An arena with these vacancies, and room for the `live` handles, which must each be filled.
    /// All slots are below `limit`.
    pub(crate) fn rebuild(
        vacancies: &Vacancies,
        live: impl Iterator<Item = (u32, u32)>,
        limit: u32,
    ) -> Checked<Self> {
        ensure!(
            vacancies.blank_generation < u32::MAX,
            "the ids are worn out"
        );
        let mut arena = Arena {
            blank_generation: vacancies.blank_generation,
            ..Arena::default()
        };
        arena.ledger.frontier = vacancies.frontier;
        let mut accounted = 0;
        let mut claim = |arena: &mut Self, (index, generation): (u32, u32)| {
            ensure!(generation > 0, "an id has no generation");
            ensure!(index < limit, "an id's slot, {index}, is out of range");
            ensure!(
                arena.slot(index).is_none_or(Slot::is_blank),
                "two ids share slot {index}"
            );
            accounted += u32::from(index < arena.ledger.frontier);
            arena.stragglers_end = arena.stragglers_end.max(index + 1);
            let next_free = arena.ledger.first_free;
            let free = Slot::Free {
                generation,
                next_free,
            };
            arena.slots.put(index, Aligned(free, End));
            Ok(())
        };
        for (index, generation) in live {
            claim(&mut arena, (index, generation))?;
            ensure!(index != arena.ledger.frontier, "the next id is in use");
        }
        for &(index, generation) in vacancies.used.iter().rev() {
            claim(&mut arena, (index, generation))?;
            if generation != u32::MAX && index < arena.ledger.frontier {
                arena.ledger.first_free = index;
            }
        }
        ensure!(accounted == arena.ledger.frontier, "a slot has no id");
        ensure!(
            arena.is_usable(arena.ledger.frontier),
            "the next id is worn out"
        );
        Ok(arena)
    }

    /// Frees a slot that `rebuild` made room for, as if it had been filled and emptied.
    pub(crate) fn release_claimed(&mut self, index: u32) {
        let generation = self.last_generation(index);
        self.slots[index].0 = Slot::Free {
            generation,
            next_free: self.ledger.first_free,
        };
        if generation != u32::MAX && index < self.ledger.frontier {
            self.ledger.first_free = index;
        }
    }

    /// A slot that `rebuild` made room for.
    pub(crate) fn take_claimed(&mut self, index: u32) -> Vacancy<'_, R, V> {
        let generation = NonZeroU32::new(self.last_generation(index));
        let generation = generation.expect("the slot has been claimed");
        self.ledger.len += 1;
        Vacancy {
            slot: &mut self.slots[index].0,
            handle: Handle { index, generation },
        }
    }
}
