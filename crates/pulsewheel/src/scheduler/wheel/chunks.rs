//! Lists of items, kept in chunks of up to 32 cells.
//!
//! A chunk holds items of one deadline, in the order they came. Removing an item clears its bit
//! in the chunk's header and nothing else, so an item's [`Place`] never changes. A chunk whose
//! last bit is cleared is freed at once.

use std::hint::black_box;

use crate::storage::{Checked, ensure};
use crate::time::Tick;

const CELL_BITS: u32 = 5;
const FULL_SIZE: u32 = 1 << CELL_BITS;
const LAST_CELL: u32 = FULL_SIZE - 1;

/// A list starts with small chunks, so that a tick with one timer does not pay for 32.
const SIZES: [u32; 3] = [2, 8, FULL_SIZE];

/// Chunk 0 is never used. It is the tail of every empty list, and it is always full.
const NO_CHUNK: u32 = 0;

/// The most items that can be held even if each has a chunk to itself.
pub(crate) const MAX_ITEMS: u32 = (u32::MAX >> CELL_BITS) - 1;

/// Where an item is: a chunk, and a cell in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place(pub(crate) u32);

impl Place {
    #[inline]
    const fn new(chunk: u32, cell: u32) -> Place {
        Place(chunk << CELL_BITS | cell)
    }

    #[inline]
    fn chunk(self) -> u32 {
        self.0 >> CELL_BITS
    }

    #[inline]
    fn cell(self) -> u32 {
        self.0 & LAST_CELL
    }
}

/// A circle of chunks, known by its tail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct List {
    last: Place,
    pub(super) len: u32,
}

impl List {
    pub(super) const EMPTY: List = List {
        last: Place::new(NO_CHUNK, LAST_CELL),
        len: 0,
    };
}

/// A small chunk uses the highest cell numbers, so every chunk is full at the same one.
#[derive(Clone, Copy, Debug, Default)]
struct Chunk {
    deadline: Tick,
    previous: u32,
    next: u32,
    live: u32,
    /// Where its cells end. They begin where those of the chunk before it in storage end.
    cells_end: u32,
}

impl Chunk {
    #[inline]
    fn cell_index(&self, cell: u32) -> usize {
        (self.cells_end - FULL_SIZE + cell) as usize
    }

    #[inline]
    fn live_cells(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        let mut live = self.live;
        std::iter::from_fn(move || {
            let cell = (live != 0).then(|| live.trailing_zeros())?;
            live &= live - 1;
            Some(cell)
        })
    }
}

/// The storage that all lists of one wheel share.
#[derive(Debug)]
pub(super) struct Chunks {
    chunks: Vec<Chunk>,
    cells: Vec<u32>,
    /// The first free chunk of each size.
    free: [u32; SIZES.len()],
}

impl Chunks {
    pub(super) fn new() -> Chunks {
        Chunks {
            chunks: vec![Chunk {
                cells_end: FULL_SIZE,
                ..Chunk::default()
            }],
            cells: vec![0; FULL_SIZE as usize],
            free: [NO_CHUNK; SIZES.len()],
        }
    }

    /// Cells made so far, which follows the most items ever held.
    pub(super) fn cell_count(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub(super) fn deadline(&self, place: Place) -> Tick {
        self.chunks[place.chunk() as usize].deadline
    }

    #[inline]
    fn head(&self, list: List) -> u32 {
        self.chunks[list.last.chunk() as usize].next
    }

    #[inline]
    pub(super) fn first_deadline(&self, list: List) -> Option<Tick> {
        (list.len > 0).then(|| self.chunks[self.head(list) as usize].deadline)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, list: &mut List, deadline: Tick, item: u32) -> Place {
        let place = match list.last.cell() {
            LAST_CELL => self.add_chunk(*list, deadline),
            _ => Place(list.last.0 + 1),
        };
        *list = List {
            last: place,
            len: list.len + 1,
        };
        let chunk = &mut self.chunks[place.chunk() as usize];
        chunk.live |= 1 << place.cell();
        self.cells[chunk.cell_index(place.cell())] = item;
        place
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, list: &mut List, place: Place) {
        let chunk = &mut self.chunks[place.chunk() as usize];
        chunk.live &= !(1 << place.cell());
        list.len -= 1;
        if chunk.live == 0 {
            self.free_chunk(list, place.chunk());
        }
    }

    /// Takes the first item of a list that has one. Also says whether that finished a chunk.
    #[inline(always)]
    pub(super) fn pop(&mut self, list: &mut List) -> (Tick, u32, bool) {
        let head = self.head(*list);
        let chunk = &mut self.chunks[head as usize];
        let item = self.cells[chunk.cell_index(chunk.live.trailing_zeros())];
        chunk.live &= chunk.live - 1;
        list.len -= 1;
        let (deadline, finished) = (chunk.deadline, chunk.live == 0);
        if finished {
            self.free_chunk(list, head);
        }
        (deadline, item, finished)
    }

    /// Puts all of `back` after `front`, without visiting its items.
    pub(super) fn append(&mut self, front: &mut List, back: List) {
        if back.len == 0 {
            return;
        }
        if front.len > 0 {
            let (front_head, back_head) = (self.head(*front), self.head(back));
            self.link(front.last.chunk(), back_head);
            self.link(back.last.chunk(), front_head);
        }
        *front = List {
            last: back.last,
            len: front.len + back.len,
        };
    }

    /// The items of a list's first chunk. Reads ahead into the two chunks after it, so that their
    /// cache misses overlap with whatever the caller does with these.
    #[inline]
    pub(super) fn upcoming(&self, list: List) -> impl Iterator<Item = u32> + Clone {
        let first = &self.chunks[self.head(list) as usize];
        let second = &self.chunks[first.next as usize];
        black_box((
            self.cells[second.cell_index(second.live.trailing_zeros() & LAST_CELL)],
            self.cells[second.cell_index(LAST_CELL)],
            self.chunks[second.next as usize].live,
        ));
        first
            .live_cells()
            .map(|cell| self.cells[first.cell_index(cell)])
    }

    #[inline]
    fn link(&mut self, previous: u32, next: u32) {
        self.chunks[previous as usize].next = next;
        self.chunks[next as usize].previous = previous;
    }

    /// Adds a tail to `list`, and returns its first cell.
    fn add_chunk(&mut self, list: List, deadline: Tick) -> Place {
        let wanted = match list.len {
            0..2 => 0,
            2..10 => 1,
            _ => 2,
        };
        let class = self.available_class(wanted);
        let index = self.free[class];
        let chunk = &mut self.chunks[index as usize];
        self.free[class] = chunk.next;
        chunk.deadline = deadline;
        if list.len == 0 {
            self.link(index, index);
        } else {
            self.link(index, self.head(list));
            self.link(list.last.chunk(), index);
        }
        Place::new(index, FULL_SIZE - SIZES[class])
    }

    /// A size with a free chunk: the wanted one, unless places have run out of bits.
    #[inline]
    fn available_class(&mut self, wanted: usize) -> usize {
        if self.free[wanted] != NO_CHUNK {
            return wanted;
        }
        if self.chunks.len() > MAX_ITEMS as usize {
            let any = self.free.iter().position(|&first| first != NO_CHUNK);
            return any.expect("there are never more items than chunks");
        }
        self.cells
            .resize(self.cells.len() + SIZES[wanted] as usize, 0);
        self.free[wanted] = self.chunks.len() as u32;
        self.chunks.push(Chunk {
            cells_end: self.cells.len() as u32,
            ..Chunk::default()
        });
        wanted
    }

    fn free_chunk(&mut self, list: &mut List, index: u32) {
        let Chunk {
            previous,
            next,
            cells_end,
            ..
        } = self.chunks[index as usize];
        if list.len == 0 {
            *list = List::EMPTY;
        } else {
            self.link(previous, next);
            if list.last.chunk() == index {
                list.last = Place::new(previous, LAST_CELL);
            }
        }
        let size = cells_end - self.chunks[index as usize - 1].cells_end;
        let class = usize::from(size > SIZES[0]) + usize::from(size > SIZES[1]);
        self.chunks[index as usize].next = self.free[class];
        self.free[class] = index;
    }

    /// Checks a list's links and length, and shows each item to `visit`, in order.
    pub(super) fn check_list(
        &self,
        list: List,
        mut visit: impl FnMut(Tick, u32, Place) -> Checked,
    ) -> Checked {
        let chunk_at = |index: u32| {
            let chunk = self.chunks.get(index as usize);
            chunk.ok_or_else(|| format!("chunk {index} does not exist"))
        };
        let (mut previous, mut seen) = (list.last.chunk(), 0);
        while seen < list.len {
            let index = chunk_at(previous)?.next;
            let chunk = chunk_at(index)?;
            ensure!(
                chunk.previous == previous,
                "chunk {index} does not link back"
            );
            ensure!(chunk.live != 0, "chunk {index} is empty, but in a list");
            for cell in chunk.live_cells() {
                visit(
                    chunk.deadline,
                    self.cells[chunk.cell_index(cell)],
                    Place::new(index, cell),
                )?;
                seen += 1;
            }
            previous = index;
        }
        ensure!(
            seen == list.len && previous == list.last.chunk(),
            "a list's length, {}, does not match its chunks",
            list.len
        );
        Ok(())
    }
}
