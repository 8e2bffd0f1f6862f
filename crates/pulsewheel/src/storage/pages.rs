//! Numbered pages of records, any of which may be absent. A page never moves: doubling a `Vec` of a
//! million timers would stall one tick for many milliseconds, and adding a page takes microseconds.

use std::iter;

pub(super) const PAGE: usize = 1024;

#[inline(always)]
pub(super) fn page_of(index: u32) -> usize {
    index as usize / PAGE
}

#[derive(Debug)]
struct Directory<T>(Vec<Option<Box<[T; PAGE]>>>);

impl<T> Directory<T> {
    #[inline(always)]
    fn get(&self, index: u32) -> Option<&T> {
        Some(&self.0.get(page_of(index))?.as_ref()?[index as usize % PAGE])
    }

    #[inline(always)]
    fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        Some(&mut self.0.get_mut(page_of(index))?.as_mut()?[index as usize % PAGE])
    }

    fn add(&mut self, page: usize)
    where
        T: Default,
    {
        if self.0.len() <= page {
            self.0.resize_with(page + 1, || None);
        }
        let records: Box<[T]> = iter::repeat_with(T::default).take(PAGE).collect();
        self.0[page] = records.try_into().ok();
    }

    fn remove(&mut self, pages: &[usize]) {
        pages.iter().for_each(|&page| self.0[page] = None);
        while self.0.pop_if(|page| page.is_none()).is_some() {}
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

    /// Adds a page of default records.
    pub(super) fn add(&mut self, page: usize)
    where
        T: Default,
    {
        match Self::IS_LINED {
            true => self.lined.add(page),
            false => self.plain.add(page),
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
            pages.add(page);
            let record = pages.get((page * (PAGE + 1)) as u32).unwrap();
            assert_eq!(record.as_ptr().addr() % 64, 0);
        }
    }
}
