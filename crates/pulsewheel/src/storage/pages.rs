//! A growing array that never moves what it holds. Doubling a `Vec` of a million timers would
//! stall one tick for many milliseconds; adding a page takes microseconds.

use std::iter;
use std::ops::{Index, IndexMut};

const PAGE: usize = 1024;

#[derive(Debug)]
pub(crate) struct Pages<T> {
    pages: Vec<Box<[T; PAGE]>>,
    len: u32,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Pages {
            pages: Vec::new(),
            len: 0,
        }
    }
}

impl<T> Pages<T> {
    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.len
    }

    /// Adds a place at the end, and returns its index. New pages are filled with `blank`.
    #[inline]
    pub(crate) fn grow(&mut self, blank: impl FnMut() -> T) -> u32 {
        if (self.len as usize).is_multiple_of(PAGE) {
            self.add_page(blank);
        }
        self.len += 1;
        self.len - 1
    }

    #[cold]
    fn add_page(&mut self, blank: impl FnMut() -> T) {
        assert!(
            self.len.checked_add(PAGE as u32).is_some(),
            "out of 32-bit indices"
        );
        let page: Box<[T]> = iter::repeat_with(blank).take(PAGE).collect();
        self.pages.extend(page.try_into().ok());
    }

    /// Past the end, this may find a blank.
    #[inline(always)]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        Some(&self.pages.get(index as usize / PAGE)?[index as usize % PAGE])
    }
}

impl<T> Index<u32> for Pages<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.pages[index as usize / PAGE][index as usize % PAGE]
    }
}

impl<T> IndexMut<u32> for Pages<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.pages[index as usize / PAGE][index as usize % PAGE]
    }
}
