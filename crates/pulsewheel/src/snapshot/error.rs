//! Why saving or loading failed.

use crate::{ConfigError, Error};

/// Why timers could not be saved or loaded. A failure changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// A snapshot was asked for between the first `next_due` of a tick and its `advance`.
    #[error("a snapshot can be taken only between passes; call `advance` first")]
    PassOpen,
    /// The bytes are something else, such as an owner's export in place of a snapshot.
    #[error("the bytes are not a pulsewheel {expected}")]
    #[non_exhaustive]
    WrongFormat {
        /// What they should have been.
        expected: &'static str,
    },
    /// A later release wrote the bytes.
    #[error("the bytes are in format version {found}, but this release reads up to {supported}")]
    #[non_exhaustive]
    Newer {
        /// Their format version.
        found: u32,
        /// The latest that this release reads.
        supported: u32,
    },
    /// The bytes end early.
    #[error("the bytes are cut short: there are {found} of at least {expected}")]
    #[non_exhaustive]
    Truncated {
        /// How many there are.
        found: u64,
        /// How many there should be, as far as can be told.
        expected: u64,
    },
    /// The bytes have changed since they were written.
    #[error("the bytes are damaged: {0}")]
    Damaged(String),
    /// An event's `Serialize` failed.
    #[error("an event could not be saved: {0}")]
    Encode(String),
    /// The bytes are intact but do not read as this type of event, which has probably changed.
    /// [`Loader::skip_undecodable`](crate::Loader::skip_undecodable) loads those that do.
    #[error("the saved events do not fit the event type: {0}")]
    Decode(String),
    /// The settings for the restored scheduler are out of range.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The scheduler refused the owner, or one of the timers to import.
    #[error(transparent)]
    Refused(#[from] Error),
}
