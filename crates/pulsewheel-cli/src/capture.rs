//! Reading a capture, for `view` and `simulate`.

use anyhow::Result;
#[cfg(feature = "full")]
use {
    anyhow::Context,
    pulsewheel_console::{Capture, CaptureError},
};

/// That of a capture, which is higher than a workload's.
pub(crate) const MAX_BYTES: u64 = 8 << 20;

/// A shell on Windows saves what it downloads as UTF-16.
#[cfg(feature = "full")]
pub(crate) fn read(bytes: &[u8]) -> Result<Capture, CaptureError> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(CaptureError::TooLarge);
    }
    Capture::from_bytes(encoding_rs::UTF_8.decode(bytes).0.as_bytes())
}

/// The measured load that a capture holds, as a workload's text.
#[cfg(feature = "full")]
pub(crate) fn workload(name: &str, bytes: &[u8]) -> Result<String> {
    let capture = read(bytes).with_context(|| format!("cannot read {name} as a capture"))?;
    capture.workload().with_context(|| {
        format!("{name} holds no load to play: its game had run no pulse, or had analytics off")
    })
}

#[cfg(not(feature = "full"))]
pub(crate) fn workload(name: &str, _: &[u8]) -> Result<String> {
    Err(crate::left_out::error(&format!(
        "{name} looks like a capture, and reading one"
    )))
}
