//! Saving timers as bytes: a whole scheduler, or one owner's.
//!
//! The bytes hold what the timers mean, never the wheel's layout. Bytes that are read are trusted
//! in nothing: every figure is checked before it reaches a scheduler.

mod envelope;
mod error;
mod events;
mod export;
mod format;
mod import;
mod loader;
mod open_export;
mod restore;
mod save;

pub use envelope::Envelope;
pub use error::SnapshotError;
pub use events::LeftOut;
pub use import::{Imported, Orphan};
pub use loader::{Loader, Restored};
pub use open_export::OpenExport;
