//! Reads the TOML files that users write. Every error names the file, the line and the cause.
//!
//! Keys match in any letter case and with `-` for `_`. A table is opened with the list of keys it
//! may hold, so a misspelt key is never ignored.

use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, ensure};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{duration, text};

const MAX_BYTES: u64 = 1 << 20;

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
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "{name}: the file is over the limit of {} MiB",
            MAX_BYTES >> 20
        );
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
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

/// A table whose keys are all known.
#[derive(Debug)]
pub(crate) struct Table<'a> {
    file: &'a TomlFile,
    title: String,
    offset: usize,
    fields: Vec<Field<'a>>,
}

impl<'a> Table<'a> {
    fn open(
        file: &'a TomlFile,
        title: String,
        offset: usize,
        entries: &'a DeTable<'a>,
        keys: &[&'static str],
    ) -> Result<Self> {
        let mut table = Self {
            file,
            title,
            offset,
            fields: Vec::new(),
        };
        // In the file's order, so that its first mistake is the one reported.
        let mut entries: Vec<_> = entries.iter().collect();
        entries.sort_by_key(|(typed, _)| typed.span().start);
        for (typed, value) in entries {
            let offset = typed.span().start;
            let plain = typed.get_ref().to_lowercase().replace('-', "_");
            let typed = text::excerpt(typed.get_ref());
            let Some(&key) = keys.iter().find(|&&key| key == plain) else {
                let (title, keys) = (&table.title, keys.join(", "));
                let cause = format!("unknown key `{typed}` in {title}; expected one of: {keys}");
                return Err(file.error(offset, &cause));
            };
            if table.get(key).is_some() {
                let cause = format!("`{typed}` is spelt another way above; write `{key}`");
                return Err(file.error(offset, &cause));
            }
            table.fields.push(Field { file, key, value });
        }
        Ok(table)
    }

    pub(crate) fn get(&self, key: &str) -> Option<Field<'a>> {
        self.fields.iter().copied().find(|field| field.key == key)
    }

    pub(crate) fn require(&self, key: &str) -> Result<Field<'a>> {
        self.get(key)
            .ok_or_else(|| self.error(&format!("{} is missing `{key}`", self.title)))
    }

    /// An error at the table's header.
    pub(crate) fn error(&self, cause: &str) -> Error {
        self.file.error(self.offset, cause)
    }
}

/// One key's value, read as the type that the caller expects.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field<'a> {
    file: &'a TomlFile,
    key: &'static str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    pub(crate) fn table(self, keys: &[&'static str]) -> Result<Table<'a>> {
        self.open(format!("[{}]", self.key), keys)
    }

    /// The `[[key]]` tables, in order.
    pub(crate) fn tables(self, keys: &[&'static str]) -> Result<Vec<Table<'a>>> {
        let title = format!("[[{}]]", self.key);
        let Some(items) = self.value.get_ref().as_array() else {
            return Err(self.expected(&format!("written as {title} sections")));
        };
        items
            .iter()
            .map(|value| Self { value, ..self }.open(title.clone(), keys))
            .collect()
    }

    fn open(self, title: String, keys: &[&'static str]) -> Result<Table<'a>> {
        match self.value.get_ref().as_table() {
            Some(entries) => Table::open(self.file, title, self.value.span().start, entries, keys),
            None => Err(self.expected(&format!("a {title} section"))),
        }
    }

    pub(crate) fn whole<T>(self, range: RangeInclusive<T>) -> Result<T>
    where
        T: Copy + PartialOrd + Into<u64> + TryFrom<i128>,
    {
        let integer = self.value.get_ref().as_integer();
        integer
            .and_then(|integer| i128::from_str_radix(integer.as_str(), integer.radix()).ok())
            .and_then(|number| T::try_from(number).ok())
            .filter(|number| range.contains(number))
            .ok_or_else(|| {
                let [low, high] = [range.start(), range.end()].map(|&end| text::number(end.into()));
                let hint = self.as_text().map_or("", |_| " without quotes");
                self.expected(&format!("a whole number from {low} to {high}{hint}"))
            })
    }

    pub(crate) fn duration(self) -> Result<Duration> {
        match self.value.get_ref() {
            DeValue::String(typed) => duration::parse(typed).map_err(|cause| self.error(&cause)),
            DeValue::Integer(integer) if integer.as_str() == "0" => Ok(Duration::ZERO),
            _ => Err(self.expected("a duration in quotes, such as \"25ms\"")),
        }
    }

    pub(crate) fn flag(self) -> Result<bool> {
        self.value
            .get_ref()
            .as_bool()
            .ok_or_else(|| self.expected("true or false"))
    }

    /// The value, if it is a string.
    pub(crate) fn as_text(self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    /// An error that says what the value must be, and quotes what it is.
    pub(crate) fn expected(self, what: &str) -> Error {
        let span = self.value.span();
        let found = text::excerpt(self.file.text.get(span.clone()).unwrap_or_default());
        self.file.error(
            span.start,
            &format!("`{}` must be {what}, not {found}", self.key),
        )
    }

    /// An error at the value.
    pub(crate) fn error(self, cause: &str) -> Error {
        self.file
            .error(self.value.span().start, &format!("`{}`: {cause}", self.key))
    }
}
