//! The stored form of a script's `saved` table.
//!
//! It is `PWLS`, a version byte, and the table as postcard [`Token`]s. A table's token gives its
//! number of entries, and a key and a value follow for each. Entries are in the order of their
//! bytes, so equal tables give equal bytes.

use serde::{Deserialize, Serialize};

pub(super) const MAGIC: &[u8] = b"PWLS";
pub(super) const VERSION: u8 = 1;
/// A table with no entries.
pub(crate) const EMPTY: &[u8] = b"PWLS\x01\x04\x00";
/// How many tables may lie one within another.
pub(super) const DEEPEST: usize = 32;

/// The order of these variants is part of the format.
#[derive(Serialize, Deserialize)]
pub(super) enum Token<'a> {
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(&'a [u8]),
    Table(u64),
}
