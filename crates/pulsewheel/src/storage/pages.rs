//! Numbered pages of records, any of which may be absent. A full page never moves: doubling a `Vec`
//! of a million timers would stall one tick for many milliseconds, and adding a page takes
//! microseconds. The first page alone starts short and doubles, so that a small table is small.

use std::mem;

pub(super) const PAGE: usize = 1024;
const SHORTEST_PAGE: usize = 8;

#[inline(always)]
pub(super) fn page_of(index: u32) -> usize {
    index as usize / PAGE
}

/// How long its page must be to hold this number.
pub(super) fn length_for(index: u32) -> usize {
    let up_to_a_page = (index as usize).min(PAGE - 1) + 1;
    up_to_a_page.next_power_of_two().max(SHORTEST_PAGE)
}

/// An absent page is an empty one, so one comparison serves for both absent and short.
#[derive(Debug)]
struct Directory<T>(Vec<Box<[T]>>);

impl<T> Directory<T> {
    #[inline(always)]
    fn get(&self, index: u32) -> Option<&T> {
        self.0.get(page_of(index))?.get(index as usize % PAGE)
    }

    #[inline(always)]
    fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        (self.0.get_mut(page_of(index))?).get_mut(index as usize % PAGE)
    }

    fn reach(&mut self, index: u32)
    where
        T: Default,
    {
        let (page, length) = (page_of(index), length_for(index));
        if self.0.len() <= page {
            self.0.resize_with(page + 1, Box::default);
        }
        let mut records = mem::take(&mut self.0[page]).into_vec();
        records.reserve_exact(length - records.len());
        records.resize_with(length, T::default);
        self.0[page] = records.into();
    }

    fn remove(&mut self, pages: &[usize]) {
        pages.iter().for_each(|&page| self.0[page] = Box::default());
        while self.0.pop_if(|page| page.is_empty()).is_some() {}
        self.0.shrink_to_fit();
    }
}

#[derive(Debug, Default)]
#[repr(align(64))]
struct OnCacheLine<T>(T);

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
            plain: Directory(Vec::new()),
            lined: Directory(Vec::new()),
        }
    }
}

impl<T> Pages<T> {
    const IS_LINED: bool = size_of::<T>() == size_of::<OnCacheLine<T>>();

    /// Every page's number is below this.
    pub(super) fn end(&self) -> usize {
        self.plain.0.len() + self.lined.0.len()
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
    fn only_the_first_page_is_ever_short() {
        let lengths = [0, 7, 8, 511, 512, 1_023, 1_024, u32::MAX].map(length_for);
        assert_eq!(lengths, [8, 8, 16, 512, PAGE, PAGE, PAGE, PAGE]);
    }
}
