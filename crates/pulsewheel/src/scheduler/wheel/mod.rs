//! Items in order of deadline, then arrival. It knows nothing of owners, priorities or budgets.
//!
//! Each tick has one list, so an item is filed once and never again: what moves as time passes is
//! a whole list, in O(1), from the far tree to the ring to the end of the due list.
//!
//! ```text
//!        due          cursor        ring         horizon         far
//!   released ticks      |     one list a tick       |     one list a tick
//! ```
//!
//! Both ways out work in groups, so that cache misses overlap: due items leave a [`Batch`] at a
//! time, and removals wait until several can be done together. No answer shows that wait.

mod batch;
mod chunks;
mod ring;
#[cfg(test)]
mod tests;
mod tick_tree;

use std::mem;

use arrayvec::ArrayVec;

use batch::Batch;
pub(crate) use chunks::Place;
use chunks::{Chunks, List, MAX_CHUNKS};
use ring::Ring;
pub(crate) use tick_tree::{Group, TickTree};

use crate::storage::{Checked, clone_by_fields, ensure};
use crate::time::{Tick, Ticks};

const FIRST_WIDTH: usize = 256;
const MAX_WIDTH: u64 = 1 << 18;

/// The most items in a [`Batch`].
pub(crate) const LARGEST_BATCH: u64 = chunks::FULL_SIZE as u64;

/// Removals that are done together.
const REMOVAL_GROUP: usize = 32;

/// The most items that can be held, even if each has a chunk to itself.
pub(crate) const MAX_ITEMS: u32 = MAX_CHUNKS - REMOVAL_GROUP as u32 - 1;

/// Far lists brought into the ring at each tick, and at each far insert. Both outpace the one
/// that either can add, so the horizon catches up after a jump, without one long tick.
const PROMOTIONS_PER_TICK: usize = 8;
const PROMOTIONS_PER_INSERT: usize = 2;

#[derive(Debug)]
pub(crate) struct Wheel {
    /// The first tick that has not been released.
    cursor: Tick,
    /// The first tick whose list is not in the ring. It is always after the cursor.
    horizon: Tick,
    /// The first of the due items. The rest are in `due`.
    pub(crate) batch: Batch,
    due: List,
    /// The tick released last, and how many of the items in `due` are its own.
    released: Tick,
    released_len: u32,
    /// Items that have been removed, but are still in their lists.
    removed: ArrayVec<Place, REMOVAL_GROUP>,
    ring: Ring,
    far: TickTree<List>,
    chunks: Chunks,
}

clone_by_fields!(Wheel {
    cursor,
    horizon,
    batch,
    due,
    released,
    released_len,
    removed,
    ring,
    far,
    chunks,
});

impl Wheel {
    pub(crate) fn new(cursor: Tick) -> Wheel {
        Wheel {
            cursor,
            horizon: cursor + Ticks(FIRST_WIDTH as u64),
            batch: Batch::default(),
            due: List::EMPTY,
            released: cursor,
            released_len: 0,
            removed: ArrayVec::new(),
            ring: Ring::new(FIRST_WIDTH),
            far: TickTree::default(),
            chunks: Chunks::new(),
        }
    }

    /// The earliest deadline that `insert` takes.
    #[inline]
    pub(crate) fn cursor(&self) -> Tick {
        self.cursor
    }

    #[inline]
    pub(crate) fn due_len(&self) -> u32 {
        self.batch.len() + self.due.len - self.removed_where(|tick| tick < self.cursor)
    }

    /// The due items with a deadline before `tick`, which is not before the tick released last.
    pub(crate) fn due_before(&self, tick: Tick) -> u32 {
        if tick > self.released {
            return self.due_len();
        }
        let batched = match self.batch.deadline() {
            Some(deadline) if deadline < tick => self.batch.len(),
            _ => 0,
        };
        batched + self.due.len - self.released_len - self.removed_where(|other| other < tick)
    }

    pub(crate) fn ring_width(&self) -> u64 {
        self.ring.width()
    }

    /// How many ticks have items waiting: in the ring, and in the far tree.
    pub(crate) fn occupied_ticks(&self) -> (usize, usize) {
        let (mut near, mut far) = (self.ring.occupied_len(), self.far.len());
        let mut ticks: ArrayVec<Tick, REMOVAL_GROUP> = self
            .removed
            .iter()
            .map(|&place| self.deadline(place))
            .collect();
        ticks.retain(|tick| *tick >= self.cursor);
        ticks.sort_unstable();
        for removals in ticks.chunk_by(Tick::eq) {
            let (list, count) = match removals[0] {
                tick if tick < self.horizon => (self.ring.list(tick), &mut near),
                tick => (self.far.group(tick), &mut far),
            };
            *count -= usize::from(list.len as usize == removals.len());
        }
        (near, far)
    }

    #[inline]
    pub(crate) fn deadline(&self, place: Place) -> Tick {
        self.chunks.deadline(place)
    }

    #[inline]
    pub(crate) fn prefetch(&self, place: Place) {
        self.chunks.prefetch_header(place);
    }

    /// The earliest deadline of all.
    pub(crate) fn first(&self) -> Option<Tick> {
        let mut due = self
            .chunks
            .items(self.due)
            .filter(|(.., place)| !self.removed.contains(place));
        (self.batch.deadline())
            .or_else(|| Some(due.next()?.0))
            .or_else(|| self.first_waiting())
    }

    /// The earliest deadline that has not been released.
    pub(crate) fn first_waiting(&self) -> Option<Tick> {
        let has_items = |tick, list: List| list.len > self.removed_where(|other| other == tick);
        let near = self
            .ring
            .lists_from(self.cursor)
            .find(|&(tick, list)| has_items(tick, list));
        near.map(|(tick, _)| tick)
            .or_else(|| self.far.first_where(&has_items))
    }

    fn removed_where(&self, counts: impl Fn(Tick) -> bool) -> u32 {
        self.removed
            .iter()
            .filter(|&&place| counts(self.deadline(place)))
            .count() as u32
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, deadline: Tick, item: u32) -> Place {
        debug_assert!(deadline >= self.cursor);
        if deadline < self.horizon
            && let Some(place) = self.chunks.push_within(self.ring.list_mut(deadline), item)
        {
            return place;
        }
        self.insert_anywhere(deadline, item)
    }

    #[cold]
    fn insert_anywhere(&mut self, deadline: Tick, item: u32) -> Place {
        match deadline < self.horizon {
            true => self.insert_near(deadline, item),
            false => self.insert_far(deadline, item),
        }
    }

    #[inline(always)]
    fn insert_near(&mut self, deadline: Tick, item: u32) -> Place {
        let list = self.ring.list_mut(deadline);
        let was_empty = list.len == 0;
        let place = self.chunks.push(list, deadline, item);
        if was_empty {
            self.ring.flip_occupied(deadline);
        }
        place
    }

    #[cold]
    fn insert_far(&mut self, deadline: Tick, item: u32) -> Place {
        let distance = (deadline - self.cursor).0;
        if (self.ring.width()..MAX_WIDTH).contains(&distance) {
            let width = (distance + 1).next_power_of_two();
            // Only in proportion to the items, so that a small scheduler stays small.
            if width <= self.chunks.cell_count() as u64 {
                self.ring.widen(self.cursor, width as usize);
            }
        }
        self.promote(PROMOTIONS_PER_INSERT);
        if deadline < self.horizon {
            return self.insert_near(deadline, item);
        }
        self.far
            .edit(deadline, |list| self.chunks.push(list, deadline, item))
    }

    /// Adds to the due items, in order of deadline: to restore a backlog, or once it has drained.
    pub(crate) fn insert_due(&mut self, deadline: Tick, item: u32) -> Place {
        debug_assert!(deadline < self.cursor);
        let run = if deadline == self.released {
            self.released_len
        } else {
            0
        };
        (self.released, self.released_len) = (deadline, run + 1);
        self.chunks.push_mixed(&mut self.due, (deadline, run), item)
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, place: Place) {
        if !self.remove_quickly(place) && !self.batch.remove(place) {
            self.finish_removals();
            self.removed.push(place);
        }
    }

    /// Removes an item if that takes only a note, and says whether it did.
    #[inline(always)]
    pub(crate) fn remove_quickly(&mut self, place: Place) -> bool {
        !self.batch.holds(place) && self.removed.try_push(place).is_ok()
    }

    #[inline(never)]
    fn finish_removals(&mut self) {
        self.removed
            .iter()
            .for_each(|&place| self.chunks.prefetch_header(place));
        while let Some(place) = self.removed.pop() {
            self.remove_from_list(place);
        }
    }

    #[inline]
    fn remove_from_list(&mut self, place: Place) {
        let deadline = self.deadline(place);
        if deadline < self.cursor {
            self.chunks.remove(&mut self.due, place);
            self.released_len -= u32::from(deadline == self.released);
        } else if deadline < self.horizon {
            let list = self.ring.list_mut(deadline);
            self.chunks.remove(list, place);
            if list.len == 0 {
                self.ring.flip_occupied(deadline);
            }
        } else {
            self.remove_far(deadline, place);
        }
    }

    #[cold]
    fn remove_far(&mut self, deadline: Tick, place: Place) {
        self.far
            .edit(deadline, |list| self.chunks.remove(list, place));
    }

    /// Makes the cursor's tick due, behind whatever is due already.
    pub(crate) fn release(&mut self) {
        self.finish_removals();
        let list = self.ring.take(self.cursor);
        (self.released, self.released_len) = (self.cursor, list.len);
        self.chunks.append(&mut self.due, list);
        self.skip_to(self.cursor + Ticks(1));
    }

    /// Moves the cursor over ticks that have no items.
    pub(crate) fn skip_to(&mut self, tick: Tick) {
        self.finish_removals();
        self.cursor = tick;
        self.promote(PROMOTIONS_PER_TICK);
    }

    /// Fills the batch if it is spent and more is due, and says whether it did.
    #[inline]
    pub(crate) fn refill(&mut self) -> bool {
        if self.due.len == 0 || self.batch.deadline().is_some() {
            return false;
        }
        self.finish_removals();
        let any_due = self.due.len > 0;
        if any_due {
            self.chunks.take_first(&mut self.due, &mut self.batch);
            // They are at the end of the list, so they are the last to leave it.
            self.released_len = self.released_len.min(self.due.len);
        }
        any_due
    }

    /// Files every item afresh, in no more room than they need, and tells `moved` of each new place.
    pub(crate) fn shrink_to_fit(&mut self, mut moved: impl FnMut(u32, Place)) {
        self.finish_removals();
        let old = mem::replace(self, Wheel::new(self.cursor));
        let batch = old.batch.deadline().into_iter().flat_map(|deadline| {
            old.batch
                .items()
                .map(move |(item, place)| (deadline, item, place))
        });
        for (deadline, item, _) in batch.chain(old.chunks.items(old.due)) {
            moved(item, self.insert_due(deadline, item));
        }
        let lists = old.ring.lists_from(old.cursor).chain(old.far.groups());
        for (deadline, item, _) in lists.flat_map(|(_, list)| old.chunks.items(list)) {
            moved(item, self.insert(deadline, item));
        }
    }

    fn promote(&mut self, most: usize) {
        let ring_end = self.cursor + Ticks(self.ring.width());
        for _ in 0..most {
            let Some(tick) = self.far.first().filter(|&tick| tick < ring_end) else {
                break;
            };
            let list = self.far.edit(tick, |list| mem::replace(list, List::EMPTY));
            self.ring.put(tick, list);
        }
        self.horizon = self
            .far
            .first()
            .map_or(ring_end, |first| first.min(ring_end));
    }

    /// Checks the structure, and shows every item to `visit`. Items of one deadline come together
    /// and in order.
    pub(crate) fn check(&self, mut visit: impl FnMut(Tick, u32, Place) -> Checked) -> Checked {
        let Wheel {
            cursor, horizon, ..
        } = *self;
        ensure!(
            cursor < horizon && (horizon - cursor).0 <= self.ring.width(),
            "the horizon, {horizon}, is out of the ring's reach from {cursor}"
        );
        let mut latest = self.batch.deadline().unwrap_or_default();
        for (item, place) in self.batch.items() {
            visit(latest, item, place)?;
        }
        let mut check_list = |list: List, fits: &mut dyn FnMut(Tick) -> bool| {
            self.chunks.check_list(list)?;
            for (deadline, item, place) in self.chunks.items(list) {
                ensure!(
                    fits(deadline),
                    "a deadline of {deadline} is filed in the wrong place"
                );
                if !self.removed.contains(&place) {
                    visit(deadline, item, place)?;
                }
            }
            Ok(())
        };
        check_list(self.due, &mut |deadline| {
            (mem::replace(&mut latest, deadline)..cursor).contains(&deadline)
        })?;
        let mut check_waiting = |tick: Tick, list: List, near: bool| {
            ensure!(
                near == (tick < horizon),
                "tick {tick} is on the wrong side of the horizon"
            );
            check_list(list, &mut |deadline| deadline == tick)
        };
        self.ring.check()?;
        for (tick, list) in self.ring.lists_from(cursor) {
            check_waiting(tick, list, true)?;
        }
        self.far
            .check(|tick, list| check_waiting(tick, list, false))
    }
}
