//! Cloning into room that is already there. A derived `clone_from` builds a whole new value, so the
//! containers that savepoints copy have their own, which keep all the room of both sides.

use std::ops::{Deref, DerefMut};

/// Implements `Clone` so that `clone_from` reaches every field. Leaving one out does not compile.
macro_rules! clone_by_fields {
    ($([$($generics:tt)+])? $type:path { $($field:ident),+ $(,)? }) => {
        impl$(<$($generics)+>)? Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),+ }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
}
pub(crate) use clone_by_fields;

/// A `Vec` whose clones get its capacity too, so that they grow only when it does.
#[derive(Debug)]
pub(crate) struct RoomyVec<T>(pub(crate) Vec<T>);

impl<T> Default for RoomyVec<T> {
    fn default() -> Self {
        RoomyVec(Vec::new())
    }
}

impl<T: Copy> Clone for RoomyVec<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.clear();
        self.reserve_exact(source.capacity());
        self.extend_from_slice(source);
    }
}

impl<T> Deref for RoomyVec<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for RoomyVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}
