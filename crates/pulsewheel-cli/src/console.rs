//! Starting the console, for `view` and `simulate --live`.

use anyhow::{Result, anyhow};
use pulsewheel_console::{Console, Error};

/// A game's own console may well be on the default port.
pub(crate) fn with_advice(started: Result<Console, Error>) -> Result<Console> {
    started.map_err(|error| match &error {
        Error::Listen { source, .. } => {
            anyhow!("{error}: {source}; choose another address with --http")
        }
        _ => error.into(),
    })
}
