//! Containers that reuse their room, and grow in small steps.

mod arena;
mod cloning;
mod pages;
mod pool;
mod prefetch;
mod split_map;
mod table;

#[cfg(feature = "serde")]
pub(crate) use arena::Vacancies;
pub(crate) use arena::{Arena, Handle, Missing};
pub(crate) use cloning::{RoomyVec, clone_by_fields};
pub(crate) use pool::{Key, Pool};
pub(crate) use prefetch::prefetch;
pub use prefetch::{CACHE_LINE, prefetch_address};
pub(crate) use split_map::SplitMap;
pub(crate) use table::Table;

/// The numbers of the bits that are set, lowest first.
#[inline]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(bit)
    })
}

/// What an invariant check found wrong, in words.
pub(crate) type Checked<T = ()> = Result<T, String>;

/// Ends a check with a message unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use ensure;
