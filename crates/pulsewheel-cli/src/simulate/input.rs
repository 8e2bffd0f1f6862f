//! The file that is to be played: a workload, or a capture that holds one.

use std::path::Path;

use anyhow::Result;
use pulsewheel_toml::{TomlFile, read_start};

use crate::capture;

/// It reads once, so that the path can be a pipe.
pub(super) fn read(path: &Path) -> Result<TomlFile> {
    let name = path.display().to_string();
    let bytes = read_start(path, capture::MAX_BYTES)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // A capture is a JSON object, and no TOML starts like one.
    let is_named_so = path.extension().is_some_and(|it| it == "capture");
    if !text.trim_start().starts_with('{') && !is_named_so {
        return TomlFile::decode(name, &bytes);
    }
    Ok(TomlFile::new(&name, capture::workload(&name, &bytes)?))
}
