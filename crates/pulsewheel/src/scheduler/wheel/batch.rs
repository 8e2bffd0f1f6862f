//! The due items that are being handed out, and hints of those that come after them.

use super::chunks::{FULL_SIZE, Place};
use crate::storage::set_bits;
use crate::time::Tick;

/// A chunk, and its cells.
type Cells<'a> = (u32, &'a [u32]);

/// A chunk that has been taken off its list, to be handed out item by item.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    deadline: Tick,
    live: u32,
    /// The item in the first live cell. Finding it ahead of time shortens the wait for its slot.
    first: u32,
    pub(super) chunk: u32,
    /// Its own cells, and those of the chunk that was next when it was taken, which are only hints.
    cells: [[u32; FULL_SIZE as usize]; 2],
    next_chunk: u32,
    /// The cells that were live when it was taken, and so give hints.
    hinting: u32,
    /// Its own live cells that the batch before it gave no hint of.
    unhinted: u32,
}

/// Items that will probably come half a batch and a whole batch after the first. They may be
/// anything.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hints {
    pub(crate) near: u32,
    pub(crate) far: u32,
}

impl Batch {
    /// Replaces a spent batch with a chunk's `live` cells. `next` is the chunk after it.
    #[inline]
    pub(super) fn load(&mut self, deadline: Tick, live: u32, this: Cells, next: Cells) {
        let hinted = if self.next_chunk == this.0 {
            self.hinting
        } else {
            0
        };
        (self.hinting, self.unhinted) = (live, live & !hinted);
        (self.deadline, self.chunk, self.next_chunk) = (deadline, this.0, next.0);
        self.cells[0].copy_from_slice(this.1);
        self.cells[1].copy_from_slice(next.1);
        self.set_live(live);
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.live.count_ones()
    }

    /// The deadline of its items, if any are left.
    #[inline]
    pub(crate) fn deadline(&self) -> Option<Tick> {
        (self.live != 0).then_some(self.deadline)
    }

    #[inline(always)]
    pub(crate) fn first(&self) -> Option<(Tick, u32)> {
        (self.live != 0).then_some((self.deadline, self.first))
    }

    #[inline(always)]
    pub(crate) fn remove_first(&mut self) {
        self.set_live(self.live & self.live.wrapping_sub(1));
    }

    #[inline(always)]
    fn set_live(&mut self, live: u32) {
        self.live = live;
        self.first = self.cells.as_flattened()[live.trailing_zeros() as usize];
    }

    #[inline(always)]
    pub(crate) fn hints(&self) -> Hints {
        let cell = self.live.trailing_zeros() % FULL_SIZE;
        let ahead = |by: u32| self.cells.as_flattened()[(cell + by) as usize];
        Hints {
            near: ahead(FULL_SIZE / 2),
            far: ahead(FULL_SIZE),
        }
    }

    /// Those of its items that no far hint has told of.
    #[inline]
    pub(crate) fn unhinted(&self) -> impl Iterator<Item = u32> + Clone {
        set_bits(self.unhinted).map(|cell| self.cells[0][cell as usize])
    }

    #[inline(always)]
    pub(super) fn holds(&self, place: Place) -> bool {
        place.chunk() == self.chunk
    }

    /// Removes an item, if this is where it is.
    #[inline(always)]
    pub(super) fn remove(&mut self, place: Place) -> bool {
        let is_here = self.holds(place);
        if is_here {
            self.set_live(self.live & !(1 << place.cell()));
        }
        is_here
    }

    #[inline]
    pub(crate) fn items(&self) -> impl Iterator<Item = (u32, Place)> + Clone {
        set_bits(self.live).map(|cell| (self.cells[0][cell as usize], Place::new(self.chunk, cell)))
    }
}
