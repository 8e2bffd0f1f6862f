//! Containers that reuse their room, so that a warm program never allocates.

mod arena;
mod pages;
mod pool;
mod prefetch;
mod split_map;

pub(crate) use arena::{Arena, Handle, Missing};
pub(crate) use pool::{Key, Pool};
pub(crate) use prefetch::prefetch;
pub(crate) use split_map::SplitMap;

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
