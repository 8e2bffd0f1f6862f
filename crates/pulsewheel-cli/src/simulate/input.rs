//! The file that is to be played: a workload, or a capture that holds one.

use std::path::Path;

use anyhow::{Context, Result};
use pulsewheel_toml::{TomlFile, read_start};

use crate::console::{MAX_BYTES, read_capture};

/// It reads once, so that the path can be a pipe.
pub(super) fn read(path: &Path) -> Result<TomlFile> {
    let name = path.display().to_string();
    let bytes = read_start(path, MAX_BYTES)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // A capture is a JSON object, and no TOML starts like one.
    let is_named_so = path.extension().is_some_and(|it| it == "capture");
    if !text.trim_start().starts_with('{') && !is_named_so {
        return TomlFile::decode(name, &bytes);
    }
    let capture =
        read_capture(&bytes).with_context(|| format!("cannot read {name} as a capture"))?;
    let workload = capture.workload().with_context(|| {
        format!("{name} holds no load to play: its game had run no pulse, or had analytics off")
    })?;
    Ok(TomlFile::new(name, workload))
}
