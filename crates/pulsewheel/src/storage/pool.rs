//! Small records behind four-byte keys. Keys are reused, so they never leave the crate.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// Names a record in a [`Pool`]. `Option<Key>` is four bytes too.
pub(crate) struct Key<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Key<T> {
    pub(crate) fn from_bits(bits: u32) -> Option<Self> {
        NonZeroU32::new(bits).map(|bits| Key(bits, PhantomData))
    }

    pub(crate) fn bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

impl<T> PartialEq for Key<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> fmt::Debug for Key<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug)]
pub(crate) struct Pool<T> {
    records: Vec<T>,
    free: Vec<Key<T>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool {
            records: Vec::new(),
            free: Vec::new(),
        }
    }
}

impl<T: Copy> Pool<T> {
    pub(crate) fn len(&self) -> usize {
        self.records.len() - self.free.len()
    }

    #[inline]
    pub(crate) fn insert(&mut self, record: T) -> Key<T> {
        if let Some(key) = self.free.pop() {
            self[key] = record;
            return key;
        }
        self.records.push(record);
        u32::try_from(self.records.len())
            .ok()
            .and_then(Key::from_bits)
            .expect("the cap on timers keeps every pool under 2^32 records")
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: Key<T>) -> T {
        self.free.push(key);
        self[key]
    }

    /// For checks, which must not trust the key.
    pub(crate) fn get(&self, key: Key<T>) -> Option<&T> {
        self.records.get(key.index())
    }
}

impl<T> Index<Key<T>> for Pool<T> {
    type Output = T;

    #[inline]
    fn index(&self, key: Key<T>) -> &T {
        &self.records[key.index()]
    }
}

impl<T> IndexMut<Key<T>> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, key: Key<T>) -> &mut T {
        &mut self.records[key.index()]
    }
}
