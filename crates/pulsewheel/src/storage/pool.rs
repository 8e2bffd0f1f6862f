//! Small records behind four-byte keys. Keys are reused, so they never leave the crate.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::{RoomyVec, Table, clone_by_fields};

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
    fn index(self) -> u32 {
        self.0.get() - 1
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
    records: Table<T>,
    /// Keys issued so far.
    made: u32,
    free: RoomyVec<Key<T>>,
}

clone_by_fields!([T: Clone + Default] Pool<T> { records, made, free });

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool {
            records: Table::default(),
            made: 0,
            free: RoomyVec::default(),
        }
    }
}

impl<T: Default> Pool<T> {
    pub(crate) fn len(&self) -> usize {
        self.made as usize - self.free.len()
    }

    /// A key whose record is as it was [released](Self::release), or a default one.
    #[inline]
    pub(crate) fn acquire(&mut self) -> Key<T> {
        self.free.pop().unwrap_or_else(|| {
            self.records.reach(self.made);
            self.made += 1;
            Key::from_bits(self.made).expect("there are fewer records than 32-bit keys")
        })
    }

    #[inline]
    pub(crate) fn release(&mut self, key: Key<T>) {
        self.free.push(key);
    }

    #[inline]
    pub(crate) fn insert(&mut self, record: T) -> Key<T> {
        let key = self.acquire();
        self[key] = record;
        key
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: Key<T>) -> T
    where
        T: Copy,
    {
        self.release(key);
        self[key]
    }

    #[inline]
    pub(crate) fn prefetch(&self, key: Key<T>) {
        self.records.prefetch(key.index());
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
