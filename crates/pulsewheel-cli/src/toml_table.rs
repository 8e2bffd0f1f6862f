//! Typed values from a TOML file. A table is opened with the list of keys that it may hold, so a
//! misspelt key is never ignored.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Error, Result};
use pulsewheel_toml::TomlFile;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{duration, text};

/// Parses `file` and gives `read` its top level, which may hold only `keys`.
pub(crate) fn parse<T>(
    file: &TomlFile,
    keys: &[&'static str],
    read: impl FnOnce(&Table<'_>) -> Result<T>,
) -> Result<T> {
    let root = file.root()?;
    read(&Table::open(
        file,
        "the file".into(),
        0,
        root.get_ref(),
        keys,
    )?)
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
            let Some(&key) = keys.iter().find(|&&key| key == typed.get_ref()) else {
                let (shown, title, keys) =
                    (file.quote(typed.span()), &table.title, keys.join(", "));
                let cause = format!("unknown key `{shown}` in {title}; expected one of: {keys}");
                return Err(file.error(typed.span().start, cause));
            };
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

    /// Whether the value is this word, in any letter case.
    pub(crate) fn is_word(self, word: &str) -> bool {
        (self.as_text()).is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
    }

    /// The items, if the value is an array.
    pub(crate) fn as_list(self) -> Option<Vec<Self>> {
        let items = self.value.get_ref().as_array()?;
        Some(items.iter().map(|value| Self { value, ..self }).collect())
    }

    /// An error that says what the value must be, and quotes what it is.
    pub(crate) fn expected(self, what: &str) -> Error {
        let span = self.value.span();
        let found = self.file.quote(span.clone());
        self.file.error(
            span.start,
            format!("`{}` must be {what}, not {found}", self.key),
        )
    }

    /// An error at the value.
    pub(crate) fn error(self, cause: &str) -> Error {
        self.file
            .error(self.value.span().start, format!("`{}`: {cause}", self.key))
    }
}
