//! Items in order of deadline, then arrival. It knows nothing of owners, priorities or budgets.
//!
//! Each tick has one list, so an item is filed once and never again: what moves as time passes is
//! a whole list, in O(1), from the far tree to the ring to the end of the due list.
//!
//! ```text
//!        due          cursor        ring         horizon         far
//!   released ticks      |     one list a tick       |     one list a tick
//! ```

mod chunks;
mod far;
mod ring;
#[cfg(test)]
mod tests;

use std::mem;

use chunks::{Chunks, List};
pub(crate) use chunks::{MAX_ITEMS, Place};
use far::Far;
use ring::Ring;

use crate::storage::{Checked, ensure};
use crate::time::{Tick, Ticks};

const FIRST_WIDTH: usize = 256;
const MAX_WIDTH: u64 = 1 << 18;

/// The ring widens only in proportion to the items, so that a small scheduler stays small.
const RING_LISTS_PER_CELL: u64 = 2;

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
    due: List,
    ring: Ring,
    far: Far,
    chunks: Chunks,
}

impl Wheel {
    pub(crate) fn new(cursor: Tick) -> Wheel {
        Wheel {
            cursor,
            horizon: cursor + Ticks(FIRST_WIDTH as u64),
            due: List::EMPTY,
            ring: Ring::new(FIRST_WIDTH),
            far: Far::default(),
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
        self.due.len
    }

    #[inline]
    pub(crate) fn deadline(&self, place: Place) -> Tick {
        self.chunks.deadline(place)
    }

    /// The deadline of the item that `pop_due` would return.
    #[inline]
    pub(crate) fn first_due(&self) -> Option<Tick> {
        self.chunks.first_deadline(self.due)
    }

    /// The earliest deadline that has not been released.
    pub(crate) fn first_waiting(&self) -> Option<Tick> {
        self.ring
            .first_from(self.cursor)
            .or_else(|| self.far.first())
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, deadline: Tick, item: u32) -> Place {
        debug_assert!(deadline >= self.cursor);
        if deadline < self.horizon {
            self.insert_near(deadline, item)
        } else {
            self.insert_far(deadline, item)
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
            if width <= self.chunks.cell_count() as u64 * RING_LISTS_PER_CELL {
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

    #[inline(always)]
    pub(crate) fn remove(&mut self, place: Place) {
        let deadline = self.deadline(place);
        if deadline < self.cursor {
            self.chunks.remove(&mut self.due, place);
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
        let list = self.ring.take(self.cursor);
        self.chunks.append(&mut self.due, list);
        self.skip_to(self.cursor + Ticks(1));
    }

    /// Moves the cursor over ticks that have no items.
    pub(crate) fn skip_to(&mut self, tick: Tick) {
        self.cursor = tick;
        self.promote(PROMOTIONS_PER_TICK);
    }

    /// Takes the first due item; there must be one. The flag says that [`Wheel::upcoming`] now
    /// has a new batch to show.
    #[inline(always)]
    pub(crate) fn pop_due(&mut self) -> (Tick, u32, bool) {
        self.chunks.pop(&mut self.due)
    }

    /// The next few due items, for the caller to bring into cache together.
    #[inline]
    pub(crate) fn upcoming(&self) -> impl Iterator<Item = u32> + Clone {
        self.chunks.upcoming(self.due)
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
        let mut latest = Tick(0);
        self.chunks.check_list(self.due, |deadline, item, place| {
            ensure!(
                (latest..cursor).contains(&deadline),
                "tick {deadline} is out of place among the due"
            );
            latest = deadline;
            visit(deadline, item, place)
        })?;
        let mut check_waiting = |tick: Tick, list: List, near: bool| {
            ensure!(
                near == (tick < horizon),
                "tick {tick} is on the wrong side of the horizon"
            );
            self.chunks.check_list(list, |deadline, item, place| {
                ensure!(
                    deadline == tick,
                    "a deadline of {deadline} is filed under {tick}"
                );
                visit(deadline, item, place)
            })
        };
        self.ring.check()?;
        for (tick, list) in self.ring.lists_from(cursor) {
            check_waiting(tick, list, true)?;
        }
        self.far
            .check(|tick, list| check_waiting(tick, list, false))
    }
}
