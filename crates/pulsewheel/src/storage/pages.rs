//! Numbered pages of records, any of which may be absent. A full page never moves: doubling a `Vec`
//! of a million timers would stall one tick for many milliseconds, and adding a page takes
//! microseconds. While the first page is the only one, it starts short and doubles, so that a
//! small table is small.

use std::hint::cold_path;
use std::mem;

pub(super) const PAGE: usize = 1024;
const SHORTEST_PAGE: usize = 8;

#[inline(always)]
pub(super) fn page_of(index: u32) -> usize {
    index as usize / PAGE
}

/// It has full pages or a short one, never both. The short one is apart so that looking in a full
/// one needs no length.
#[derive(Debug)]
struct Directory<T> {
    full: Vec<Option<Box<[T; PAGE]>>>,
    short: Vec<T>,
}

impl<T> Directory<T> {
    const EMPTY: Self = Directory {
        full: Vec::new(),
        short: Vec::new(),
    };

    fn end(&self) -> usize {
        self.full.len() + usize::from(!self.short.is_empty())
    }

    #[inline(always)]
    fn in_full_page(&self, index: u32) -> Option<&T> {
        Some(&self.full.get(page_of(index))?.as_ref()?[index as usize % PAGE])
    }

    #[inline(always)]
    fn get(&self, index: u32) -> Option<&T> {
        let Some(page) = self.full.get(page_of(index)) else {
            cold_path();
            return self.short.get(index as usize);
        };
        Some(&page.as_ref()?[index as usize % PAGE])
    }

    #[inline(always)]
    fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        let Some(page) = self.full.get_mut(page_of(index)) else {
            cold_path();
            return self.short.get_mut(index as usize);
        };
        Some(&mut page.as_mut()?[index as usize % PAGE])
    }

    /// It is empty if the page is absent.
    fn page(&self, page: usize) -> &[T] {
        match self.full.get(page) {
            Some(Some(full)) => &full[..],
            None if page == 0 => &self.short,
            _ => &[],
        }
    }

    fn length_for(&self, index: u32) -> usize {
        match self.full.is_empty() && (index as usize) < PAGE {
            true => (index as usize + 1).next_power_of_two().max(SHORTEST_PAGE),
            false => PAGE,
        }
    }

    fn remove(&mut self, pages: &[usize]) {
        for &page in pages {
            match self.full.get_mut(page) {
                Some(full) => *full = None,
                None => self.short = Vec::new(),
            }
        }
        while self.full.pop_if(|page| page.is_none()).is_some() {}
        self.full.shrink_to_fit();
    }
}

impl<T: Default> Directory<T> {
    fn reach(&mut self, index: u32) {
        let (page, length) = (page_of(index), self.length_for(index));
        let short = mem::take(&mut self.short);
        if length < PAGE {
            self.short = lengthened(short, length);
            return;
        }
        if self.full.len() <= page {
            self.full.resize_with(page + 1, || None);
        }
        if !short.is_empty() {
            self.full[0] = lengthened(short, PAGE).try_into().ok();
        }
        if self.full[page].is_none() {
            self.full[page] = lengthened(Vec::new(), PAGE).try_into().ok();
        }
    }
}

impl<T: Clone + Default> Directory<T> {
    fn copy_from(&mut self, source: &Self) {
        let full = self.full.iter_mut().enumerate();
        let full = full.filter_map(|(page, records)| Some((page, &mut records.as_mut()?[..])));
        let short = (!self.short.is_empty()).then_some((0, &mut self.short[..]));
        for (page, records) in full.chain(short) {
            let originals = source.page(page);
            let (shared, spare) = records.split_at_mut(originals.len());
            shared.clone_from_slice(originals);
            spare.iter_mut().for_each(reset);
        }
    }
}

/// Makes a record a default one, in whatever room it has.
pub(super) fn reset<T: Clone + Default>(record: &mut T) {
    record.clone_from(&T::default());
}

fn lengthened<T: Default>(mut records: Vec<T>, length: usize) -> Vec<T> {
    records.reserve_exact(length - records.len());
    records.resize_with(length, T::default);
    records
}

#[derive(Debug, Default)]
#[repr(align(64))]
struct OnCacheLine<T>(T);

impl<T: Clone> Clone for OnCacheLine<T> {
    fn clone(&self) -> Self {
        OnCacheLine(self.0.clone())
    }

    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

/// A record whose size is whole cache lines starts on one, so that it straddles no more than it
/// must. Alignment cannot depend on a type's size, so there are two directories, and each type
/// uses one.
#[derive(Debug)]
pub(super) struct Pages<T> {
    plain: Directory<T>,
    lined: Directory<OnCacheLine<T>>,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Pages {
            plain: Directory::EMPTY,
            lined: Directory::EMPTY,
        }
    }
}

impl<T> Pages<T> {
    const IS_LINED: bool = size_of::<T>() == size_of::<OnCacheLine<T>>();

    /// Every page's number is below this.
    pub(super) fn end(&self) -> usize {
        self.plain.end() + self.lined.end()
    }

    /// How long the page of this number would be.
    pub(super) fn length_for(&self, index: u32) -> usize {
        match Self::IS_LINED {
            true => self.lined.length_for(index),
            false => self.plain.length_for(index),
        }
    }

    #[inline(always)]
    pub(super) fn in_full_page(&self, index: u32) -> Option<&T> {
        match Self::IS_LINED {
            true => Some(&self.lined.in_full_page(index)?.0),
            false => self.plain.in_full_page(index),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u32) -> Option<&T> {
        match Self::IS_LINED {
            true => Some(&self.lined.get(index)?.0),
            false => self.plain.get(index),
        }
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        match Self::IS_LINED {
            true => Some(&mut self.lined.get_mut(index)?.0),
            false => self.plain.get_mut(index),
        }
    }

    /// Adds or lengthens the page of a number that it does not hold, with default records.
    pub(super) fn reach(&mut self, index: u32)
    where
        T: Default,
    {
        match Self::IS_LINED {
            true => self.lined.reach(index),
            false => self.plain.reach(index),
        }
    }

    /// The highest number that a page holds, unless the page is absent.
    pub(super) fn last_of(&self, page: usize) -> Option<u32> {
        let length = self.plain.page(page).len() + self.lined.page(page).len();
        Some((page * PAGE + length.checked_sub(1)?) as u32)
    }

    /// It holds every number that `source` does. Its other records become default ones.
    pub(super) fn copy_from(&mut self, source: &Self)
    where
        T: Clone + Default,
    {
        match Self::IS_LINED {
            true => self.lined.copy_from(&source.lined),
            false => self.plain.copy_from(&source.plain),
        }
    }

    pub(super) fn remove(&mut self, pages: &[usize]) {
        match Self::IS_LINED {
            true => self.lined.remove(pages),
            false => self.plain.remove(pages),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_a_cache_line_starts_on_one() {
        let mut pages = Pages::<[u64; 8]>::default();
        for page in 0..20 {
            let index = (page * (PAGE + 1)) as u32;
            pages.reach(index);
            assert_eq!(pages.get(index).unwrap().as_ptr().addr() % 64, 0);
        }
    }

    #[test]
    fn the_first_page_is_short_only_while_it_is_alone() {
        let mut pages = Pages::<u32>::default();
        let lengths = [0, 7, 8, 511, 512, 1_024, u32::MAX].map(|it| pages.length_for(it));
        assert_eq!(lengths, [8, 8, 16, 512, PAGE, PAGE, PAGE]);

        pages.reach(9);
        *pages.get_mut(9).unwrap() = 1;
        assert_eq!((pages.get(15), pages.get(16)), (Some(&0), None));
        pages.reach(5_000);
        assert_eq!((pages.get(9), pages.get(1_023)), (Some(&1), Some(&0)));
    }
}
