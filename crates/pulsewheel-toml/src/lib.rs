//! Reads the TOML files that users write, for the `pulsewheel` command and its example server.
//!
//! A file is UTF-8, or UTF-16 with a byte order mark, of up to 4 MiB. Keys match in any letter case,
//! and with `-` for `_`. Every error names the file, the line and the cause.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};
use serde_core::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

const MOST_BYTES: u64 = 4 << 20;

/// A file's text, and the name that errors call it by.
#[derive(Debug)]
pub struct TomlFile {
    name: String,
    text: String,
}

impl TomlFile {
    /// For text that is already in memory.
    pub fn new(name: impl Display, text: impl Into<String>) -> TomlFile {
        TomlFile {
            name: name.to_string(),
            text: text.into(),
        }
    }

    /// Reads the text of the file at `path`.
    pub fn read(path: &Path) -> Result<TomlFile> {
        TomlFile::decode(path.display(), &read_start(path, MOST_BYTES)?)
    }

    /// Parses the text into a type.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(Deserializer::from(self.root()?))
            .map_err(|error| self.error(offset_of(&error), error.message()))
    }

    /// An error on the line that holds the byte at `offset`.
    pub fn error(&self, offset: usize, cause: impl Display) -> Error {
        anyhow!("{}:{}: {cause}", self.name, 1 + self.lines_before(offset))
    }

    fn lines_before(&self, offset: usize) -> usize {
        let before = self.text.bytes().take(offset);
        before.filter(|&byte| byte == b'\n').count()
    }

    fn not_toml(&self, error: &toml::de::Error) -> Error {
        let offset = offset_of(error);
        let line = self.text.lines().nth(self.lines_before(offset));
        let line = without_secret(line.unwrap_or_default().trim_ascii());
        // Pasted from a web page, a no-break space would look like a correct line.
        let line = excerpt(&line).replace('\u{a0}', "<no-break space>");
        let cause = error.message();
        self.error(offset, format!("`{line}` is not valid TOML: {cause}"))
    }

    fn fold_keys(&self, table: &mut DeTable<'_>) -> Result<()> {
        // In the file's order, so that the second spelling is the one reported.
        let mut entries = Vec::from_iter(std::mem::take(table));
        entries.sort_by_key(|(typed, _)| typed.span().start);
        for (typed, mut value) in entries {
            self.fold_keys_within(value.get_mut())?;
            let key = typed.get_ref().to_lowercase().replace('-', "_");
            if let Some((first, _)) = table.get_key_value(key.as_str()) {
                let (shown, line) = (
                    excerpt(typed.get_ref()),
                    1 + self.lines_before(first.span().start),
                );
                let cause = format!("`{shown}` is already given on line {line}, spelt another way");
                return Err(self.error(typed.span().start, cause));
            }
            table.insert(Spanned::new(typed.span(), key.into()), value);
        }
        Ok(())
    }

    fn fold_keys_within(&self, value: &mut DeValue<'_>) -> Result<()> {
        match value {
            DeValue::Table(table) => self.fold_keys(table),
            DeValue::Array(items) => items
                .iter_mut()
                .try_for_each(|item| self.fold_keys_within(item.get_mut())),
            _ => Ok(()),
        }
    }
}

/// For the command, which reads each value by hand to say what it should be. These are no part of the API.
#[doc(hidden)]
impl TomlFile {
    pub fn decode(name: impl Display, bytes: &[u8]) -> Result<TomlFile> {
        ensure!(
            bytes.len() as u64 <= MOST_BYTES,
            "{name}: the file is over the limit of {} MiB",
            MOST_BYTES >> 20
        );
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let file = TomlFile::new(name, text);
        // UTF-16 without its mark is valid UTF-8, full of zeros.
        let wrong = if is_malformed {
            char::REPLACEMENT_CHARACTER
        } else {
            '\0'
        };
        if let Some(offset) = file.text.find(wrong) {
            return Err(file.error(offset, "this is not UTF-8 text; save the file as UTF-8"));
        }
        Ok(file)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// What was typed at `span`, short enough to quote.
    pub fn quote(&self, span: std::ops::Range<usize>) -> String {
        excerpt(self.text.get(span).unwrap_or_default())
    }

    /// The top level, with every key in lower case and with `_` for `-`.
    pub fn root(&self) -> Result<Spanned<DeTable<'_>>> {
        let mut root = DeTable::parse(&self.text).map_err(|error| self.not_toml(&error))?;
        self.fold_keys(root.get_mut())?;
        Ok(root)
    }
}

/// Errors end up in logs, so a line that may hold a secret is quoted only as far as its name.
fn without_secret(line: &str) -> String {
    let lowercase = line.to_ascii_lowercase();
    let end_of = |word: &str| Some(lowercase.find(word)? + word.len());
    match ["token", "password", "secret"]
        .into_iter()
        .filter_map(end_of)
        .min()
    {
        Some(end) => format!("{} ...", &line[..end]),
        None => line.to_owned(),
    }
}

fn offset_of(error: &toml::de::Error) -> usize {
    error.span().map_or(0, |span| span.start)
}

/// A file's bytes, but only one more than `limit`, which is enough to tell that it is too long.
#[doc(hidden)]
pub fn read_start(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

/// The start of `text`, short enough to quote in an error.
#[doc(hidden)]
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
