//! Records by number, in pages that never move. Doubling a `Vec` of a million timers would stall
//! one tick for many milliseconds; adding a page takes microseconds.
//!
//! A stretch of numbers with few records has no page. They are kept loose, in a slower map, so that
//! memory follows the records and not the highest number.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut, RangeInclusive};
use std::{array, iter, mem};

use super::prefetch::prefetch;

const PAGE: usize = 1024;
const ROW: usize = 16;

/// The records that earn a page, and those that keep one when room is given back.
const ENOUGH_TO_ADD: usize = PAGE / 32;
const ENOUGH_TO_KEEP: usize = PAGE / 8;

/// Starts on a cache line, so that no record of 32 or 64 bytes straddles two.
#[derive(Debug)]
#[repr(align(64))]
struct Row<T>([T; ROW]);

type Page<T> = Box<[Row<T>; PAGE / ROW]>;

/// A number that has been given no record may have a default one, or none.
#[derive(Debug)]
pub(crate) struct Table<T> {
    pages: Vec<Option<Page<T>>>,
    loose: BTreeMap<u32, T>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table {
            pages: Vec::new(),
            loose: BTreeMap::new(),
        }
    }
}

#[inline(always)]
fn page_of(index: u32) -> usize {
    index as usize / PAGE
}

fn numbers_of(page: usize) -> RangeInclusive<u32> {
    (page * PAGE) as u32..=(page * PAGE + (PAGE - 1)) as u32
}

#[inline(always)]
fn in_page<T>(page: &Page<T>, index: u32) -> &T {
    &page[index as usize % PAGE / ROW].0[index as usize % ROW]
}

#[inline(always)]
fn in_page_mut<T>(page: &mut Page<T>, index: u32) -> &mut T {
    &mut page[index as usize % PAGE / ROW].0[index as usize % ROW]
}

#[cold]
#[inline(never)]
fn among_loose<T>(loose: &BTreeMap<u32, T>, index: u32) -> Option<&T> {
    loose.get(&index)
}

#[cold]
#[inline(never)]
fn among_loose_mut<T>(loose: &mut BTreeMap<u32, T>, index: u32) -> Option<&mut T> {
    loose.get_mut(&index)
}

impl<T> Table<T> {
    /// The record, unless it is loose.
    #[inline(always)]
    pub(crate) fn paged(&self, index: u32) -> Option<&T> {
        Some(in_page(self.pages.get(page_of(index))?.as_ref()?, index))
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        match self.paged(index) {
            Some(record) => Some(record),
            None => among_loose(&self.loose, index),
        }
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        match self.pages.get_mut(page_of(index)) {
            Some(Some(page)) => Some(in_page_mut(page, index)),
            _ => among_loose_mut(&mut self.loose, index),
        }
    }

    /// The number may be anything.
    #[inline(always)]
    pub(crate) fn prefetch(&self, index: u32)
    where
        T: Copy,
    {
        if let Some(record) = self.paged(index) {
            prefetch(record);
        }
    }

    /// Every record in order, default ones too.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let loose = |numbers| self.loose.range(numbers).map(|(&index, it)| (index, it));
        let pages = self.pages.iter().enumerate();
        let near = pages.flat_map(move |(number, page)| {
            let records = page.iter().flat_map(|page| page.iter());
            let paged = numbers_of(number).zip(records.flat_map(|row| &row.0));
            paged.chain(loose(numbers_of(number)))
        });
        let beyond = u32::try_from(self.pages.len() * PAGE).ok();
        near.chain(beyond.into_iter().flat_map(move |it| loose(it..=u32::MAX)))
    }
}

impl<T: Default> Table<T> {
    #[inline(always)]
    pub(crate) fn put(&mut self, index: u32, record: T) {
        match self.pages.get_mut(page_of(index)) {
            Some(Some(page)) => *in_page_mut(page, index) = record,
            _ => self.put_loose(index, record),
        }
    }

    #[cold]
    #[inline(never)]
    fn put_loose(&mut self, index: u32, record: T) {
        if self.loose.insert(index, record).is_none()
            && self.loose.range(numbers_of(page_of(index))).count() >= ENOUGH_TO_ADD
        {
            self.add_page(page_of(index));
        }
    }

    /// Gives this number a record in a page, for a table that is filled in order.
    #[inline]
    pub(crate) fn reach(&mut self, index: u32) {
        if self.paged(index).is_none() {
            self.add_page(page_of(index));
        }
    }

    #[cold]
    fn add_page(&mut self, number: usize) {
        let row = || Row(array::from_fn(|_| T::default()));
        let rows: Box<[Row<T>]> = iter::repeat_with(row).take(PAGE / ROW).collect();
        let mut page: Page<T> = rows.try_into().ok().expect("it has a page's rows");
        for (index, record) in self.loose.extract_if(numbers_of(number), |_, _| true) {
            *in_page_mut(&mut page, index) = record;
        }
        if self.pages.len() <= number {
            self.pages.resize_with(number + 1, || None);
        }
        self.pages[number] = Some(page);
    }

    /// Keeps the records that are `wanted`, and gives back all the room that it can.
    pub(crate) fn retain(&mut self, wanted: impl Fn(u32, &T) -> bool) {
        let mut loose = Vec::from_iter(mem::take(&mut self.loose));
        loose.retain(|(index, record)| wanted(*index, record));
        for (number, held) in self.pages.iter_mut().enumerate() {
            let Some(page) = held else { continue };
            let mut kept = Vec::new();
            for index in numbers_of(number) {
                match in_page_mut(page, index) {
                    record if wanted(index, record) => kept.push(index),
                    record => *record = T::default(),
                }
            }
            if kept.len() < ENOUGH_TO_KEEP {
                let take = |index| (index, mem::take(in_page_mut(page, index)));
                loose.extend(kept.into_iter().map(take));
                *held = None;
            }
        }
        self.loose = BTreeMap::from_iter(loose);
        while self.pages.pop_if(|page| page.is_none()).is_some() {}
        self.pages.shrink_to_fit();
    }
}

impl<T> Index<u32> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        self.get(index).expect("the number has a record")
    }
}

impl<T> IndexMut<u32> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.get_mut(index).expect("the number has a record")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behaves_like_a_map_however_its_records_are_spread() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut table, mut model) = (Table::<u32>::default(), BTreeMap::new());
            for round in 1..=4 {
                for _ in 0..2_000 {
                    let index = random.u32(..) >> random.u32(..24);
                    table.put(index, round);
                    model.insert(index, round);
                }
                let one_in = random.u32(1..40);
                table.retain(|index, &record| record > 0 && index % one_in == 0);
                model.retain(|index, _| index % one_in == 0);
                let records = table.iter().filter(|&(_, &record)| record > 0);
                assert!(records.eq(model.iter().map(|(&index, it)| (index, it))));
                assert!(model.iter().all(|(&index, it)| table[index] == *it));
            }
        }
    }

    #[test]
    fn a_record_of_a_cache_line_starts_on_one() {
        let mut table = Table::<[u64; 8]>::default();
        for index in (0..20_000).step_by(999) {
            table.reach(index);
            assert_eq!(table[index].as_ptr().addr() % 64, 0);
        }
    }
}
