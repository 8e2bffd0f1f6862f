//! Reads an operator's TOML into a type. Keys match in any letter case, and errors name the line.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

const MOST_BYTES: u64 = 4 << 20;

pub(crate) struct TomlFile {
    name: String,
    text: String,
}

impl TomlFile {
    pub(crate) fn new(name: impl Display, text: impl Into<String>) -> TomlFile {
        TomlFile {
            name: name.to_string(),
            text: text.into(),
        }
    }

    pub(crate) fn read(path: &Path) -> Result<TomlFile> {
        let (name, mut bytes) = (path.display(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(
            bytes.len() as u64 <= MOST_BYTES,
            "{name}: the file is over the limit of 4 MiB"
        );
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(
            !is_malformed,
            "{name}: this is not UTF-8 text; save the file as UTF-8"
        );
        Ok(TomlFile::new(name, text))
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let locate = |error: toml::de::Error| {
            self.error(error.span().map_or(0, |span| span.start), error.message())
        };
        let mut root = DeTable::parse(&self.text).map_err(locate)?;
        self.fold_keys(root.get_mut())?;
        T::deserialize(Deserializer::from(root)).map_err(locate)
    }

    /// An error on the line that holds the byte at `offset`.
    pub(crate) fn error(&self, offset: usize, cause: impl Display) -> Error {
        let line = 1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count();
        anyhow!("{}:{line}: {cause}", self.name)
    }

    fn fold_keys(&self, table: &mut DeTable<'_>) -> Result<()> {
        for (typed, mut value) in std::mem::take(table) {
            self.fold_keys_within(value.get_mut())?;
            let key = typed.get_ref().to_lowercase().replace('-', "_");
            if table
                .insert(Spanned::new(typed.span(), key.clone().into()), value)
                .is_some()
            {
                return Err(self.error(typed.span().start, format!("`{key}` is spelt in two ways")));
            }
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
