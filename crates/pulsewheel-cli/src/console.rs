//! What `view` and `simulate` share of the console: reading a capture, and starting to listen.

use anyhow::{Result, anyhow};
use pulsewheel_console::{Capture, CaptureError, Console, Error};

/// That of a capture, which is higher than a workload's.
pub(crate) const MAX_BYTES: u64 = 8 << 20;

/// A shell on Windows saves what it downloads as UTF-16.
pub(crate) fn read_capture(bytes: &[u8]) -> Result<Capture, CaptureError> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(CaptureError::TooLarge);
    }
    Capture::from_bytes(encoding_rs::UTF_8.decode(bytes).0.as_bytes())
}

/// A game's own console may well be on the default port.
pub(crate) fn with_advice(started: Result<Console, Error>) -> Result<Console> {
    started.map_err(|error| match &error {
        Error::Listen { source, .. } => {
            anyhow!("{error}: {source}; choose another address with --http")
        }
        _ => error.into(),
    })
}
