//! Encodes a value. It reads raw, so no code of the script's runs.

use std::ffi::c_void;

use mlua::{Table, Value};

use super::format::{DEEPEST, MAGIC, Token, VERSION};
use crate::text::{one_line, words};

/// The stored form of `saved`, or what in it cannot be saved.
pub(crate) fn encode_table(saved: &Value, most: usize) -> Result<Vec<u8>, String> {
    match saved.is_table() {
        true => encode("saved", saved, most),
        false => Err(format!("saved must be a table, not {}", saved.type_name())),
    }
}

/// The same form for any value, which an error calls `name`.
pub(crate) fn encode(name: &str, value: &Value, most: usize) -> Result<Vec<u8>, String> {
    let mut bytes = [MAGIC, &[VERSION]].concat();
    let mut writer = Writer {
        size: bytes.len(),
        most,
        tables: Vec::new(),
        keys: Vec::new(),
    };
    match writer.value(value, &mut bytes) {
        Ok(()) => Ok(bytes),
        Err(_) if writer.size > most => Err(format!("{name} is over the limit of {most} bytes")),
        Err(error) => {
            let path: String = writer.keys.iter().rev().map(step).collect();
            Err(one_line(&format!("{name}{path} {}", words(&error))))
        }
    }
}

struct Writer {
    size: usize,
    most: usize,
    /// The tables that are being written, from the outermost.
    tables: Vec<*const c_void>,
    /// After a failure, the keys that lead to it, from the innermost.
    keys: Vec<Value>,
}

impl Writer {
    fn value(&mut self, value: &Value, out: &mut Vec<u8>) -> mlua::Result<()> {
        match value {
            Value::Boolean(boolean) => self.token(Token::Boolean(*boolean), out),
            Value::Integer(integer) => self.token(Token::Integer(*integer), out),
            Value::Number(float) => self.token(Token::Float(*float), out),
            Value::String(text) => {
                let text = text.as_bytes();
                // What is longer than the limit fails anyway, and need not be copied.
                self.token(Token::Text(&text[..text.len().min(self.most)]), out)
            }
            Value::Table(table) => self.table(table, out),
            other => refuse(format!("is a {}, which cannot be saved", other.type_name())),
        }
    }

    fn table(&mut self, table: &Table, out: &mut Vec<u8>) -> mlua::Result<()> {
        if self.tables.contains(&table.to_pointer()) {
            return refuse("is a table that contains itself".into());
        }
        if self.tables.len() == DEEPEST {
            return refuse(format!("is more than {DEEPEST} tables deep"));
        }
        self.tables.push(table.to_pointer());
        let mut entries = Vec::new();
        table.for_each(|key: Value, value: Value| {
            if !(key.is_boolean() || key.is_integer() || key.is_number() || key.is_string()) {
                return refuse(format!(
                    "has a {} as a key, which cannot be saved",
                    key.type_name()
                ));
            }
            let mut entry = Vec::new();
            self.value(&key, &mut entry)?;
            self.value(&value, &mut entry)
                .inspect_err(|_| self.keys.push(key))?;
            entries.push(entry);
            Ok(())
        })?;
        self.tables.pop();
        entries.sort_unstable();
        self.token(Token::Table(entries.len() as u64), out)?;
        out.extend(entries.into_iter().flatten());
        Ok(())
    }

    fn token(&mut self, token: Token, out: &mut Vec<u8>) -> mlua::Result<()> {
        let before = out.len();
        *out = postcard::to_extend(&token, std::mem::take(out)).map_err(mlua::Error::runtime)?;
        self.size += out.len() - before;
        if self.size > self.most {
            refuse("is too large".into())
        } else {
            Ok(())
        }
    }
}

fn refuse(why: String) -> mlua::Result<()> {
    Err(mlua::Error::RuntimeError(why))
}

fn step(key: &Value) -> String {
    match key {
        Value::String(name) => format!(".{}", name.to_string_lossy()),
        other => format!("[{}]", other.to_string().unwrap_or_default()),
    }
}
