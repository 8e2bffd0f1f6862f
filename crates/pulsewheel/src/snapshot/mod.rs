//! Saving timers as bytes: a whole scheduler, or one owner's.
//!
//! The bytes hold what the timers mean, never the wheel's layout. Bytes that are read are trusted
//! in nothing: every figure is checked before it reaches a scheduler.

mod envelope;
mod error;
mod export;
mod format;
mod restore;
mod save;

pub use error::SnapshotError;
pub use export::{Imported, Orphan};
