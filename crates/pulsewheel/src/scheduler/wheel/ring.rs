//! The lists of the coming ticks, found by the tick's low bits.

use std::mem;

use super::chunks::List;
use crate::storage::{Checked, clone_by_fields, ensure};
use crate::time::Tick;

const WORD_BITS: usize = u64::BITS as usize;

/// Holds any span of `width` ticks. The caller keeps track of which span that is.
#[derive(Debug)]
pub(super) struct Ring {
    lists: Vec<List>,
    /// One bit for each list that has items.
    occupied: Vec<u64>,
    occupied_count: usize,
}

clone_by_fields!(Ring {
    lists,
    occupied,
    occupied_count
});

impl Ring {
    /// `width` is a power of two, and at least one word of bits.
    pub(super) fn new(width: usize) -> Ring {
        Ring {
            lists: vec![List::EMPTY; width],
            occupied: vec![0; width / WORD_BITS],
            occupied_count: 0,
        }
    }

    #[inline]
    pub(super) fn width(&self) -> u64 {
        self.lists.len() as u64
    }

    #[inline]
    fn index(&self, tick: Tick) -> usize {
        tick.0 as usize & self.lists.len().wrapping_sub(1)
    }

    /// How many lists have items.
    pub(super) fn occupied_len(&self) -> usize {
        self.occupied_count
    }

    pub(super) fn list(&self, tick: Tick) -> List {
        self.lists[self.index(tick)]
    }

    /// Whoever fills or empties the list then calls [`Ring::flip_occupied`].
    #[inline]
    pub(super) fn list_mut(&mut self, tick: Tick) -> &mut List {
        let index = self.index(tick);
        &mut self.lists[index]
    }

    #[inline(never)]
    pub(super) fn flip_occupied(&mut self, tick: Tick) {
        let index = self.index(tick);
        let (word, bit) = (
            &mut self.occupied[index / WORD_BITS],
            1 << (index % WORD_BITS),
        );
        *word ^= bit;
        match *word & bit {
            0 => self.occupied_count -= 1,
            _ => self.occupied_count += 1,
        }
    }

    /// Gives a tick that has no items a list that has some.
    pub(super) fn put(&mut self, tick: Tick, list: List) {
        *self.list_mut(tick) = list;
        self.flip_occupied(tick);
    }

    pub(super) fn take(&mut self, tick: Tick) -> List {
        let list = mem::replace(self.list_mut(tick), List::EMPTY);
        if list.len > 0 {
            self.flip_occupied(tick);
        }
        list
    }

    /// The ticks that have items, in order, for the span that begins at `start`.
    pub(super) fn lists_from(&self, start: Tick) -> impl Iterator<Item = (Tick, List)> {
        let mut tick = start.0;
        (0..self.occupied_count).map(move |_| {
            loop {
                let index = self.index(Tick(tick));
                let bits = self.occupied[index / WORD_BITS] >> (index % WORD_BITS);
                if bits != 0 {
                    let found = Tick(tick + u64::from(bits.trailing_zeros()));
                    tick = found.0 + 1;
                    return (found, self.lists[self.index(found)]);
                }
                tick += (WORD_BITS - index % WORD_BITS) as u64;
            }
        })
    }

    pub(super) fn widen(&mut self, start: Tick, width: usize) {
        let mut wider = Ring::new(width);
        self.lists_from(start)
            .for_each(|(tick, list)| wider.put(tick, list));
        *self = wider;
    }

    pub(super) fn check(&self) -> Checked {
        for (index, list) in self.lists.iter().enumerate() {
            let marked = self.occupied[index / WORD_BITS] >> (index % WORD_BITS) & 1 == 1;
            ensure!(
                marked == (list.len > 0),
                "the ring's mark for list {index} is wrong"
            );
        }
        let occupied = self.lists.iter().filter(|list| list.len > 0).count();
        ensure!(
            occupied == self.occupied_count,
            "the ring miscounts its occupied lists"
        );
        Ok(())
    }
}
