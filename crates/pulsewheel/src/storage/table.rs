//! Records by number, in pages.
//!
//! A stretch of numbers with few records has no page. They are kept loose, in a slower map, so that
//! memory follows the records and not the highest number.

use std::collections::BTreeMap;
use std::mem;
use std::ops::{Index, IndexMut, RangeInclusive};

use super::pages::{PAGE, Pages, page_of, reset};
use super::prefetch::prefetch;

/// A page is earned by a record for one in so many of its numbers.
const SPARSEST_NEW_PAGE: usize = 32;
/// The records that keep a page when room is given back.
const ENOUGH_TO_KEEP: usize = PAGE / 8;

/// A number that has been given no record may have a default one, or none.
#[derive(Debug)]
pub(crate) struct Table<T> {
    pages: Pages<T>,
    loose: BTreeMap<u32, T>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table {
            pages: Pages::default(),
            loose: BTreeMap::new(),
        }
    }
}

impl<T: Clone + Default> Clone for Table<T> {
    fn clone(&self) -> Self {
        let mut copy = Table::default();
        copy.clone_from(self);
        copy
    }

    /// Records that `source` lacks become default ones, so that their room is kept.
    fn clone_from(&mut self, source: &Self) {
        let Table { pages, loose } = source;
        for last in (0..pages.end()).filter_map(|page| pages.last_of(page)) {
            self.reach(last);
        }
        self.pages.copy_from(pages);
        for (index, record) in &mut self.loose {
            if !loose.contains_key(index) {
                reset(record);
            }
        }
        for (&index, original) in loose {
            match self.get_mut(index) {
                Some(record) => record.clone_from(original),
                None => self.put(index, original.clone()),
            }
        }
    }
}

fn numbers_of(page: usize) -> RangeInclusive<u32> {
    (page * PAGE) as u32..=(page * PAGE + (PAGE - 1)) as u32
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
        self.pages.get(index)
    }

    #[inline(always)]
    pub(crate) fn paged_mut(&mut self, index: u32) -> Option<&mut T> {
        self.pages.get_mut(index)
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        match self.pages.get(index) {
            None => among_loose(&self.loose, index),
            paged => paged,
        }
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        match self.pages.get_mut(index) {
            None => among_loose_mut(&mut self.loose, index),
            paged => paged,
        }
    }

    /// The record, if the table is large enough there for prefetching to pay.
    #[inline(always)]
    pub(crate) fn to_prefetch(&self, index: u32) -> Option<&T> {
        self.pages.in_full_page(index)
    }

    /// The number may be anything.
    #[inline(always)]
    pub(crate) fn prefetch(&self, index: u32) {
        if let Some(record) = self.to_prefetch(index) {
            prefetch(record);
        }
    }

    /// Every record in order, default ones too.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let loose = |numbers| self.loose.range(numbers).map(|(&index, it)| (index, it));
        let near = (0..self.pages.end())
            .map(numbers_of)
            .flat_map(move |numbers| {
                let paged = numbers
                    .clone()
                    .map_while(|index| Some((index, self.paged(index)?)));
                paged.chain(loose(numbers))
            });
        let beyond = u32::try_from(self.pages.end() * PAGE).ok();
        near.chain(beyond.into_iter().flat_map(move |it| loose(it..=u32::MAX)))
    }
}

impl<T: Default> Table<T> {
    #[inline(always)]
    pub(crate) fn put(&mut self, index: u32, record: T) {
        match self.paged_mut(index) {
            Some(place) => *place = record,
            None => self.put_loose(index, record),
        }
    }

    #[cold]
    #[inline(never)]
    fn put_loose(&mut self, index: u32, record: T) {
        self.loose.insert(index, record);
        let numbers = numbers_of(page_of(index));
        let has_short_page = self.paged(*numbers.start()).is_some();
        let length = self.pages.length_for(self.last_to_page(index));
        if has_short_page || self.loose.range(numbers).count() * SPARSEST_NEW_PAGE >= length {
            self.add_page(index);
        }
    }

    /// Gives this number a record in a page, for a table that is filled in order.
    #[inline]
    pub(crate) fn reach(&mut self, index: u32) {
        if self.paged(index).is_none() {
            self.add_page(index);
        }
    }

    /// The highest number that a page for this one must hold, to leave none of its records loose.
    fn last_to_page(&self, index: u32) -> u32 {
        let last_loose = self.loose.range(numbers_of(page_of(index))).next_back();
        last_loose.map_or(index, |(&last, _)| last.max(index))
    }

    #[cold]
    fn add_page(&mut self, index: u32) {
        self.pages.reach(self.last_to_page(index));
        let numbers = numbers_of(page_of(index));
        for (index, record) in self.loose.extract_if(numbers, |_, _| true) {
            *self.pages.get_mut(index).expect("it has a page now") = record;
        }
    }

    /// Keeps the records that are `wanted`, and gives back all the room that it can.
    pub(crate) fn retain(&mut self, wanted: impl Fn(u32, &T) -> bool) {
        let mut loose = Vec::from_iter(mem::take(&mut self.loose));
        loose.retain(|(index, record)| wanted(*index, record));
        let (mut sparse, mut kept) = (Vec::new(), Vec::new());
        for page in 0..self.pages.end() {
            for index in numbers_of(page) {
                match self.pages.get_mut(index) {
                    Some(record) if wanted(index, record) => kept.push(index),
                    Some(record) => *record = T::default(),
                    None => break,
                }
            }
            if kept.len() < ENOUGH_TO_KEEP {
                loose.extend(kept.iter().map(|&it| (it, mem::take(&mut self[it]))));
                sparse.push(page);
            }
            kept.clear();
        }
        self.pages.remove(&sparse);
        self.loose = BTreeMap::from_iter(loose);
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
                    let index = random.u32(..) >> random.u32(..32);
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
    fn a_short_page_takes_in_every_loose_record_of_its_numbers() {
        let mut table = Table::<u32>::default();
        table.put(100, 7);
        assert_eq!(table.paged(100), None);
        table.reach(0);
        assert_eq!((table.paged(100), table.paged(128)), (Some(&7), None));
        table.put(600, 8);
        assert_eq!((table.paged(100), table.paged(600)), (Some(&7), Some(&8)));
    }
}
