//! A capture as bytes: one JSON object, which names its format and its version.

use std::io;

use serde::{Deserialize, Serialize};

use super::Contents;
use crate::board::Pulse;

const FORMAT: &str = "pulsewheel capture";
const VERSION: u32 = 1;
pub(super) const LARGEST: usize = 8 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Why a [`Capture`](super::Capture) could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureError {
    /// The system could not read the file.
    #[error(transparent)]
    Read(io::Error),
    /// It is over the limit of 8 MiB.
    #[error("it is over {} MiB, which no capture is", LARGEST >> 20)]
    TooLarge,
    /// It is some other kind of file.
    #[error("it is not a pulsewheel capture")]
    WrongFormat,
    /// A later release wrote it.
    #[error(
        "it is a capture of version {found}, from a newer release; this one reads up to version {supported}"
    )]
    #[non_exhaustive]
    Newer {
        /// The version of its format.
        found: u32,
        /// The latest version that this release reads.
        supported: u32,
    },
    /// It is cut short or altered. The text says how and where.
    #[error("the capture is damaged: {0}")]
    Damaged(String),
}

#[derive(Serialize)]
struct Stored<'a> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    contents: &'a Contents,
}

#[derive(Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

/// Leaves out pulses until it fits, those farthest from the moment first.
pub(super) fn write(mut contents: Contents) -> io::Result<Vec<u8>> {
    loop {
        let bytes = serde_json::to_vec(&Stored {
            format: FORMAT,
            version: VERSION,
            contents: &contents,
        })?;
        if bytes.len() <= LARGEST {
            return Ok(bytes);
        }
        if !halve(&mut contents) {
            let why = format!("its tables and one pulse are over {} MiB", LARGEST >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, why));
        }
    }
}

/// Returns whether there was anything to leave out.
fn halve(contents: &mut Contents) -> bool {
    let (moment, count) = (contents.moment_index().unwrap_or(0), contents.pulses.len());
    if count > contents.slow.len().max(1) {
        contents
            .pulses
            .truncate(moment + 1 + (count - moment - 1) / 2);
        contents.pulses.drain(..moment.div_ceil(2));
    } else if !contents.slow.is_empty() {
        contents.slow.drain(..contents.slow.len().div_ceil(2));
    } else {
        return false;
    }
    true
}

pub(super) fn read(bytes: &[u8]) -> Result<Contents, CaptureError> {
    if bytes.len() > LARGEST {
        return Err(CaptureError::TooLarge);
    }
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let ends_in_a_number = matches!(bytes.last(), Some(b'.' | b'e' | b'-'));
    let damaged = |error: serde_json::Error| match error.is_eof() || ends_in_a_number {
        true => CaptureError::Damaged(format!("it is cut short after {} bytes", bytes.len())),
        false => CaptureError::Damaged(error.to_string()),
    };
    let names_the_format = || {
        bytes
            .windows(FORMAT.len())
            .any(|it| it == FORMAT.as_bytes())
    };
    match serde_json::from_slice::<Heading>(bytes) {
        Ok(heading) if heading.format != FORMAT => return Err(CaptureError::WrongFormat),
        Ok(Heading { version: found, .. }) if found > VERSION => {
            return Err(CaptureError::Newer {
                found,
                supported: VERSION,
            });
        }
        Ok(_) => {}
        Err(error) if names_the_format() => return Err(damaged(error)),
        Err(_) => return Err(CaptureError::WrongFormat),
    }
    let contents: Contents = serde_json::from_slice(bytes).map_err(damaged)?;
    let rise = |pulses: &[Pulse]| pulses.is_sorted_by(|a, b| a.summary.number < b.summary.number);
    if !rise(&contents.pulses) || !rise(&contents.slow) {
        return Err(CaptureError::Damaged("its pulses are out of order".into()));
    }
    Ok(contents)
}
