//! Reads the TOML files that users write. Every error names the file, the line and the cause.

mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};
use toml::de::DeTable;

pub(crate) use table::{Field, Table};

use crate::text;

const MAX_BYTES: u64 = 1 << 20;

/// A file's bytes, but only one more than `limit`, which is enough to tell that it is too long.
pub(crate) fn read_start(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

/// A file's text, and the name that errors call it by.
#[derive(Debug)]
pub(crate) struct TomlFile {
    name: String,
    text: String,
}

impl TomlFile {
    pub(crate) fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::decode(path.display().to_string(), &read_start(path, MAX_BYTES)?)
    }

    pub(crate) fn decode(name: String, bytes: &[u8]) -> Result<Self> {
        ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "{name}: the file is over the limit of {} MiB",
            MAX_BYTES >> 20
        );
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let file = Self::new(name, text);
        if malformed {
            let offset = file.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(file.error(offset, "this is not UTF-8 text; save the file as UTF-8"));
        }
        Ok(file)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Parses the file and gives `read` its top level, which may hold only `keys`.
    pub(crate) fn parse<T>(
        &self,
        keys: &[&'static str],
        read: impl FnOnce(&Table<'_>) -> Result<T>,
    ) -> Result<T> {
        let root = DeTable::parse(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let (_, line) = self.line_at(offset);
            // Pasted from a web page, a no-break space would look like a correct line.
            let line = text::excerpt(line.trim_ascii()).replace('\u{a0}', "<no-break space>");
            self.error(
                offset,
                &format!("`{line}` is not valid TOML: {}", error.message()),
            )
        })?;
        read(&Table::open(
            self,
            "the file".to_owned(),
            0,
            root.get_ref(),
            keys,
        )?)
    }

    /// The number and the text of the line that holds byte `offset`.
    fn line_at(&self, offset: usize) -> (usize, &str) {
        let index = self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count();
        (index + 1, self.text.lines().nth(index).unwrap_or_default())
    }

    fn error(&self, offset: usize, cause: &str) -> Error {
        anyhow!("{}:{}: {cause}", self.name, self.line_at(offset).0)
    }
}
