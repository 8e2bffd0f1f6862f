//! Lists of items, kept in chunks of up to 32 cells.
//!
//! A chunk holds items of one deadline, in the order they came. Adding an item writes its cell,
//! and removing one clears its bit in the chunk's header, so an item's [`Place`] never changes. A
//! chunk that loses its last item is freed.

use std::iter;

use super::Group;
use super::batch::Batch;
use crate::storage::{Checked, RoomyVec, clone_by_fields, ensure, prefetch, set_bits};
use crate::time::Tick;

const CELL_BITS: u32 = 5;
pub(super) const FULL_SIZE: u32 = 1 << CELL_BITS;
const LAST_CELL: u32 = FULL_SIZE - 1;

/// A list starts with small chunks, so that a tick with one timer does not pay for 32.
const SIZES: [u32; 3] = [2, 8, FULL_SIZE];

/// Chunk 0 holds nothing. It stands beyond both ends of every list, and its own links mean nothing.
const NO_CHUNK: u32 = 0;

/// The most chunks that places can name.
pub(super) const MAX_CHUNKS: u32 = (u32::MAX >> CELL_BITS) - 1;

/// Where an item is: a chunk, and a cell in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place(pub(crate) u32);

impl Place {
    #[inline]
    pub(super) const fn new(chunk: u32, cell: u32) -> Place {
        Place(chunk << CELL_BITS | cell)
    }

    #[inline]
    pub(super) fn chunk(self) -> u32 {
        self.0 >> CELL_BITS
    }

    #[inline]
    pub(super) fn cell(self) -> u32 {
        self.0 & LAST_CELL
    }
}

/// It holds all that adding an item needs, so that adding reads no chunk.
///
/// `len` and `last_index` are kept apart, or the compiler adds to both in a vector register, from which the
/// index is slow to get back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(super) struct List {
    pub(super) len: u32,
    head: u32,
    last: Place,
    /// Where `last` is in the storage of cells, unless the tail is full.
    last_index: u32,
}

impl List {
    pub(super) const EMPTY: List = List {
        head: NO_CHUNK,
        last: Place::new(NO_CHUNK, LAST_CELL),
        last_index: 0,
        len: 0,
    };

    /// The cells of one of its chunks that have been filled.
    #[inline]
    fn filled(&self, chunk: u32) -> u32 {
        match chunk == self.last.chunk() {
            true => u32::MAX >> (LAST_CELL - self.last.cell()),
            false => u32::MAX,
        }
    }
}

impl Default for List {
    fn default() -> List {
        List::EMPTY
    }
}

impl Group for List {
    fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// A small chunk uses the highest cell numbers, so every chunk is full at the same one.
#[derive(Clone, Copy, Debug, Default)]
struct Chunk {
    deadline: Tick,
    previous: u32,
    next: u32,
    /// A bit for each cell that holds an item, or is yet to be filled.
    live: u32,
    /// Where its cells end. They begin where those of the chunk before it in storage end.
    cells_end: u32,
}

/// The storage that all lists of one wheel share.
#[derive(Debug)]
pub(super) struct Chunks {
    chunks: RoomyVec<Chunk>,
    cells: RoomyVec<u32>,
    /// The first free chunk of each size.
    free: [u32; SIZES.len()],
}

clone_by_fields!(Chunks {
    chunks,
    cells,
    free
});

impl Chunks {
    pub(super) fn new() -> Chunks {
        Chunks {
            chunks: RoomyVec(vec![Chunk {
                cells_end: FULL_SIZE,
                ..Chunk::default()
            }]),
            cells: RoomyVec(vec![0; FULL_SIZE as usize]),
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

    #[inline(always)]
    pub(super) fn prefetch_header(&self, place: Place) {
        if let Some(chunk) = self.chunks.get(place.chunk() as usize) {
            prefetch(&chunk.deadline);
            prefetch(&chunk.cells_end);
        }
    }

    /// Adds an item, unless the list has no chunk with room for it.
    #[inline(always)]
    pub(super) fn push_within(&mut self, list: &mut List, item: u32) -> Option<Place> {
        let next = Place(list.last.0.wrapping_add(1));
        (next.cell() != 0).then(|| self.fill(list, (next, list.last_index + 1), item))
    }

    #[inline]
    pub(super) fn push(&mut self, list: &mut List, deadline: Tick, item: u32) -> Place {
        self.push_within(list, item).unwrap_or_else(|| {
            let cell = self.add_chunk(list, deadline, list.len);
            self.fill(list, cell, item)
        })
    }

    /// Adds to a list of several deadlines that nothing else has changed. It ends with `run` items of
    /// this deadline. The list is left as `append` would leave it.
    pub(super) fn push_mixed(
        &mut self,
        list: &mut List,
        (deadline, run): (Tick, u32),
        item: u32,
    ) -> Place {
        let within = (run > 0).then(|| self.push_within(list, item)).flatten();
        let place = within.unwrap_or_else(|| {
            let cell = self.add_chunk(list, deadline, run);
            self.chunks[cell.0.chunk() as usize].live = 0;
            self.fill(list, cell, item)
        });
        self.chunks[place.chunk() as usize].live |= 1 << place.cell();
        place
    }

    #[inline(always)]
    fn fill(&mut self, list: &mut List, (place, index): (Place, u32), item: u32) -> Place {
        (list.last, list.last_index) = (place, index);
        list.len += 1;
        self.cells[index as usize] = item;
        place
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, list: &mut List, place: Place) {
        let chunk = &mut self.chunks[place.chunk() as usize];
        chunk.live &= !(1 << place.cell());
        list.len -= 1;
        if chunk.live & list.filled(place.chunk()) == 0 {
            self.unlink(list, place.chunk());
            self.free(place.chunk());
        }
    }

    /// Puts all of `back` after `front`, without visiting its items. Nothing is pushed to `front`.
    pub(super) fn append(&mut self, front: &mut List, back: List) {
        if back.len == 0 {
            return;
        }
        let tail = back.last.chunk();
        self.chunks[tail as usize].live &= back.filled(tail);
        self.link(front, front.last.chunk(), back.head);
        front.last = back.last;
        front.len += back.len;
    }

    /// Refills a spent batch with the first chunk of a list that has one. Asks ahead for the cells
    /// of the chunk after next, and the header of the one after that.
    pub(super) fn take_first(&mut self, list: &mut List, batch: &mut Batch) {
        if batch.chunk != NO_CHUNK {
            self.free(batch.chunk);
        }
        let Chunk {
            deadline,
            live,
            next,
            ..
        } = self.chunks[list.head as usize];
        let cells = |chunk| (chunk, self.cells_of(chunk));
        batch.load(deadline, live, cells(list.head), cells(next));
        list.len -= batch.len();
        self.unlink(list, batch.chunk);

        let after = self.chunks[next as usize].next;
        let cells = self.cells_of(after);
        [0, 15, 31]
            .into_iter()
            .for_each(|cell| prefetch(&cells[cell]));
        self.prefetch_header(Place::new(self.chunks[after as usize].next, 0));
    }

    #[inline]
    fn cells_of(&self, chunk: u32) -> &[u32] {
        let start = self.chunks[chunk as usize].cells_end - FULL_SIZE;
        &self.cells[start as usize..][..FULL_SIZE as usize]
    }

    /// Each item of a list, in order, with its deadline and its place.
    pub(super) fn items(&self, list: List) -> impl Iterator<Item = (Tick, u32, Place)> {
        self.chunks_of(list).flat_map(move |(index, chunk)| {
            set_bits(chunk.live & list.filled(index)).map(move |cell| {
                (
                    chunk.deadline,
                    self.cells_of(index)[cell as usize],
                    Place::new(index, cell),
                )
            })
        })
    }

    fn chunks_of(&self, list: List) -> impl Iterator<Item = (u32, &Chunk)> {
        let chunk = |index: u32| {
            (index != NO_CHUNK).then(|| Some((index, self.chunks.get(index as usize)?)))?
        };
        iter::successors(chunk(list.head), move |(_, previous)| chunk(previous.next))
    }

    #[inline]
    fn link(&mut self, list: &mut List, previous: u32, next: u32) {
        self.chunks[previous as usize].next = next;
        self.chunks[next as usize].previous = previous;
        if previous == NO_CHUNK {
            list.head = next;
        }
    }

    #[inline]
    fn unlink(&mut self, list: &mut List, index: u32) {
        let Chunk { previous, next, .. } = self.chunks[index as usize];
        self.link(list, previous, next);
        if next == NO_CHUNK {
            (list.last, list.last_index) = (Place::new(previous, LAST_CELL), 0);
        }
    }

    /// Adds a tail to `list`, which has `run` items of this deadline. Returns its first cell: its
    /// place, and its index in storage.
    #[inline]
    fn add_chunk(&mut self, list: &mut List, deadline: Tick, run: u32) -> (Place, u32) {
        let wanted = usize::from(run >= SIZES[0]) + usize::from(run >= SIZES[0] + SIZES[1]);
        let class = self.available_class(wanted);
        let (index, first_cell) = (self.free[class], FULL_SIZE - SIZES[class]);
        let chunk = &mut self.chunks[index as usize];
        self.free[class] = chunk.next;
        *chunk = Chunk {
            deadline,
            next: NO_CHUNK,
            live: u32::MAX << first_cell,
            ..*chunk
        };
        let cells_start = chunk.cells_end - SIZES[class];
        self.link(list, list.last.chunk(), index);
        (Place::new(index, first_cell), cells_start)
    }

    /// A size with a free chunk: the wanted one, unless places have run out of bits.
    #[inline]
    fn available_class(&mut self, wanted: usize) -> usize {
        if self.free[wanted] != NO_CHUNK {
            return wanted;
        }
        if self.chunks.len() > MAX_CHUNKS as usize {
            let any = self.free.iter().position(|&first| first != NO_CHUNK);
            return any.expect("there are never more items than chunks");
        }
        let cells_end = self.cells.len() + SIZES[wanted] as usize;
        self.cells.resize(cells_end, 0);
        self.free[wanted] = self.chunks.len() as u32;
        self.chunks.push(Chunk {
            cells_end: cells_end as u32,
            ..Chunk::default()
        });
        wanted
    }

    #[inline]
    fn free(&mut self, index: u32) {
        let size =
            self.chunks[index as usize].cells_end - self.chunks[index as usize - 1].cells_end;
        let class = usize::from(size > SIZES[0]) + usize::from(size > SIZES[1]);
        self.chunks[index as usize].next = self.free[class];
        self.free[class] = index;
    }

    /// Checks a list's links and its length.
    pub(super) fn check_list(&self, list: List) -> Checked {
        let (mut previous, mut items) = (NO_CHUNK, 0);
        for (index, chunk) in self.chunks_of(list) {
            let live = chunk.live & list.filled(index);
            ensure!(
                chunk.previous == previous,
                "chunk {index} does not link back"
            );
            ensure!(live != 0, "chunk {index} is empty, but in a list");
            (previous, items) = (index, items + live.count_ones());
        }
        ensure!(
            previous == list.last.chunk(),
            "a list does not end at its tail"
        );
        ensure!(
            items == list.len,
            "a list of {items} has a length of {}",
            list.len
        );
        Ok(())
    }
}
