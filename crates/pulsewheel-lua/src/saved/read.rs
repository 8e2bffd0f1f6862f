//! Checks stored bytes, and turns them back into a table.

use mlua::{Lua, Table, Value};

use super::format::{DEEPEST, MAGIC, Token, VERSION};

/// Says what is wrong with `bytes`, if [`decode`] could not read them.
pub(crate) fn check(bytes: &[u8], most: usize) -> Result<(), String> {
    let mut rest = match bytes.strip_prefix(MAGIC) {
        Some([VERSION, rest @ ..]) => rest,
        Some([version, ..]) => {
            return Err(format!(
                "its format is version {version}, but this release reads {VERSION}"
            ));
        }
        _ => return Err("it is not a saved table".into()),
    };
    if bytes.len() > most {
        return Err(format!(
            "it has {} bytes, over the limit of {most}",
            bytes.len()
        ));
    }
    let whole = match next(&mut rest) {
        Some(Token::Table(entries)) => skip(&mut rest, entries, 1).is_some() && rest.is_empty(),
        _ => false,
    };
    match whole {
        true => Ok(()),
        false => Err(format!(
            "it is damaged near byte {}",
            bytes.len() - rest.len()
        )),
    }
}

/// The value in bytes that we have encoded, or that have passed [`check`].
pub(crate) fn decode(lua: &Lua, bytes: &[u8]) -> mlua::Result<Value> {
    value(lua, &mut &bytes[MAGIC.len() + 1..])
}

/// [`decode`], into a table that exists.
pub(crate) fn refill(lua: &Lua, bytes: &[u8], table: &Table) -> mlua::Result<()> {
    let mut rest = &bytes[MAGIC.len() + 1..];
    table.clear()?;
    match next(&mut rest) {
        Some(Token::Table(entries)) => fill(lua, &mut rest, entries, table),
        _ => Err(damaged()),
    }
}

fn next<'a>(rest: &mut &'a [u8]) -> Option<Token<'a>> {
    let token;
    (token, *rest) = postcard::take_from_bytes(rest).ok()?;
    Some(token)
}

fn skip(rest: &mut &[u8], entries: u64, depth: usize) -> Option<()> {
    (depth <= DEEPEST).then_some(())?;
    for _ in 0..entries {
        match next(rest)? {
            Token::Table(_) => return None,
            Token::Float(key) if key.is_nan() => return None,
            _ => {}
        }
        if let Token::Table(entries) = next(rest)? {
            skip(rest, entries, depth + 1)?;
        }
    }
    Some(())
}

fn fill(lua: &Lua, rest: &mut &[u8], entries: u64, table: &Table) -> mlua::Result<()> {
    (0..entries).try_for_each(|_| table.raw_set(value(lua, rest)?, value(lua, rest)?))
}

fn value(lua: &Lua, rest: &mut &[u8]) -> mlua::Result<Value> {
    Ok(match next(rest).ok_or_else(damaged)? {
        Token::Boolean(boolean) => Value::Boolean(boolean),
        Token::Integer(integer) => Value::Integer(integer),
        Token::Float(float) => Value::Number(float),
        Token::Text(text) => Value::String(lua.create_string(text)?),
        Token::Table(entries) => {
            let table = lua.create_table()?;
            fill(lua, rest, entries, &table)?;
            Value::Table(table)
        }
    })
}

fn damaged() -> mlua::Error {
    mlua::Error::runtime("the saved table is damaged")
}
