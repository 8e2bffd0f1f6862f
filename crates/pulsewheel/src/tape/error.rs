//! Why a tape cannot be played, or played further.

use std::io;
use std::sync::Arc;

use crate::Tick;

/// Why a tape cannot be played, or played further.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The reader failed.
    #[error("the tape cannot be read: {0}")]
    Read(Arc<io::Error>),
    /// The bytes are something else.
    #[error("the bytes are not a pulsewheel tape")]
    WrongFormat,
    /// A later release wrote it.
    #[error("the tape is in format version {found}, but this release reads up to {supported}")]
    #[non_exhaustive]
    Newer {
        /// Its format version.
        found: u32,
        /// The latest that this release reads.
        supported: u32,
    },
    /// It ends before the loop's first pulse began.
    #[error("the tape is empty: its recording ended before the first pulse")]
    Empty,
    /// Its bytes have changed since they were written. The pulses before that place can be played.
    #[error("the tape is damaged at byte {offset}: {what}")]
    #[non_exhaustive]
    Damaged {
        /// Where the damaged record begins.
        offset: u64,
        /// What is wrong with it.
        what: String,
    },
    /// What it [starts from](super::Replay::starting_state) does not read as the type that was asked for.
    #[error("what the tape starts from does not fit that type: {0}")]
    Decode(String),
    /// The game did something else than on the tape, so its world is no longer the recorded one.
    #[error("the replay diverged on tick {tick}: {what}")]
    #[non_exhaustive]
    Diverged {
        /// That of the pulse; between pulses, that of the next.
        tick: Tick,
        /// Which work differed and how, as a sentence for a person.
        what: String,
    },
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::Read(Arc::new(error))
    }
}
