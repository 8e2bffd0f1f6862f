//! Values outside any Lua state: a script's `saved` table, and what a signal carries.

mod format;
mod merge;
mod read;
mod write;

pub(crate) use format::EMPTY;
pub(crate) use merge::apply_changes;
pub(crate) use read::{check, decode, refill};
pub(crate) use write::{encode, encode_table};
