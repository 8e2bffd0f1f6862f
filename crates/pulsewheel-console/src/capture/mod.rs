//! Captures: what the console knew of a loop at a bad moment, in a file that outlives the game.

mod allowance;
mod contents;
mod folder;
mod format;
mod recorder;
mod silence;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(crate) use contents::Contents;
pub use format::CaptureError;
pub(crate) use recorder::{Desk, Recorder};

use crate::load::Measured;

/// The pulses around one moment of a game, with its tables and its measured load.
///
/// A console writes these to its [folder](crate::ConsoleConfig::captures), and
/// [`Console::view`](crate::Console::view) shows one.
#[derive(Clone)]
pub struct Capture(pub(crate) Box<Contents>);

impl Capture {
    /// Reads a capture's file.
    pub fn open(path: impl AsRef<Path>) -> Result<Capture, CaptureError> {
        let (mut bytes, too_much) = (Vec::new(), format::LARGEST as u64 + 1);
        File::open(path)
            .and_then(|file| file.take(too_much).read_to_end(&mut bytes))
            .map_err(CaptureError::Read)?;
        Capture::from_bytes(&bytes)
    }

    /// Reads what such a file holds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Capture, CaptureError> {
        format::read(bytes).map(|contents| Capture(Box::new(contents)))
    }

    /// The game's load as a workload file for `pulsewheel simulate`, unless none had been measured.
    pub fn workload(&self) -> Option<String> {
        self.0.load.as_ref().map(Measured::workload)
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Capture")
            .field("moment", &self.0.moment)
            .finish_non_exhaustive()
    }
}
