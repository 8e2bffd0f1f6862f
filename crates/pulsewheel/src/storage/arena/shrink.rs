//! Giving back the slots of a spike. Live slots cannot move, since their handles name them.
//!
//! A slot that is dropped forgets its generation. So that no handle is issued twice, every blank
//! slot then starts from the highest generation that was forgotten.

use super::{Arena, NO_SLOT, Slot};

/// The frontier stays above live slots that are at least this dense: one in so many.
const SPARSEST: u64 = 8;

/// The most worn slots are remembered, so that a few busy ones do not age all the rest.
const MOST_WORN: usize = 32;

/// Every blank slot has at least half of its generations left.
const OLDEST_BLANK: u32 = u32::MAX / 2;

impl<R, V> Arena<R, V> {
    pub(crate) fn shrink_to_fit(&mut self) {
        let frontier = self.best_frontier();
        self.blank_generation = self.generation_to_forget(frontier);
        let forgotten = self.blank_generation;

        // Lowest first, so that new timers gather at the start.
        self.ledger.first_free = NO_SLOT;
        for index in (0..frontier).rev() {
            if self.is_usable(index) {
                let (generation, next_free) = (self.last_generation(index), self.ledger.first_free);
                self.slots[index].0 = Slot::Free {
                    generation,
                    next_free,
                };
                self.ledger.first_free = index;
            }
        }
        self.slots.retain(|index, slot| match slot.0 {
            Slot::Live { .. } => true,
            Slot::Free { generation, .. } => index < frontier || generation > forgotten,
        });
        let kept = self.slots.iter().filter(|(_, slot)| !slot.0.is_blank());
        self.stragglers_end = kept.last().map_or(0, |(index, _)| index + 1);
        self.move_frontier(frontier);
    }

    fn best_frontier(&self) -> u32 {
        let (mut best, mut best_gain) = (0, 0);
        for (count, (handle, ..)) in (1..).zip(self.iter()) {
            let end = handle.index + 1;
            let gain = (count * SPARSEST).saturating_sub(end.into());
            if gain > best_gain {
                (best, best_gain) = (end, gain);
            }
        }
        // Moving it forward would make slots that no timer has needed.
        best.min(self.ledger.frontier)
    }

    fn generation_to_forget(&self, frontier: u32) -> u32 {
        let free = self.slots.iter().filter_map(|(index, slot)| match slot.0 {
            Slot::Free { generation, .. } if index >= frontier => Some(generation),
            _ => None,
        });
        let mut used = Vec::from_iter(free.filter(|used| (1..=OLDEST_BLANK).contains(used)));
        let Some(rank) = used.len().checked_sub(MOST_WORN + 1) else {
            return self.blank_generation;
        };
        self.blank_generation.max(*used.select_nth_unstable(rank).1)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashSet};

    use super::*;
    use crate::storage::Missing;

    #[test]
    fn handles_stay_unique_and_good_through_spikes_and_shrinks() {
        for seed in 0..30 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut arena = Arena::<(), u32>::default();
            let (mut live, mut issued) = (BTreeMap::new(), HashSet::new());
            for _ in 0..8 {
                for value in 0..random.u32(..5_000) {
                    let next = arena.next_handle();
                    assert_eq!(arena.insert((), value), next, "seed {seed}");
                    assert!(issued.insert(next), "seed {seed}");
                    live.insert(next, value);
                }
                let (one_in, spared) = (1 << random.u32(..10), random.u32(..5_000));
                live.retain(|handle, _| {
                    let stays = random.u32(..one_in) == 0 || handle.index / 300 == spared / 300;
                    if !stays {
                        arena.remove(handle.index);
                    }
                    stays
                });
                arena.shrink_to_fit();
                assert_eq!(arena.check(), Ok(()), "seed {seed}");
                let held = arena.iter().map(|(handle, (), &value)| (handle, value));
                assert!(held.eq(live.clone()), "seed {seed}");
                for handle in &issued {
                    let found = arena.find(*handle);
                    assert_eq!(found.is_ok(), live.contains_key(handle), "seed {seed}");
                    assert_ne!(found, Err(Missing::NeverIssued), "seed {seed}");
                }
            }
        }
    }

    #[test]
    fn a_worn_slot_does_not_age_the_others() {
        let mut arena = Arena::<(), ()>::default();
        for _ in 0..10_000 {
            let handle = arena.insert((), ());
            arena.remove(handle.index);
        }
        let spike = Vec::from_iter((0..2_000).map(|_| arena.insert((), ())));
        spike.iter().for_each(|it| arena.remove(it.index));
        arena.shrink_to_fit();
        let generations = [(); 2].map(|()| arena.insert((), ()).generation.get());
        assert_eq!(generations, [10_002, 2]);
    }
}
