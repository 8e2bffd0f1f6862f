//! The Rust functions on which the prelude builds its library. Scripts cannot reach them.

use std::sync::Arc;
use std::time::Instant;

use mlua::{Function, Lua, LuaString, Table, Value};
use parking_lot::Mutex;

use super::meter::Meter;
use super::pattern::Search;
use crate::stats::Throttle;
use crate::text::{one_line, root, without_prelude, words};

pub(super) fn create(lua: &Lua, meter: &Arc<Meter>, script: &str) -> mlua::Result<Table> {
    let natives = lua.create_table()?;
    natives.set("metatables", &meter.closers.metatables)?;

    let own = Arc::clone(meter);
    // The cast saturates, and makes a negative cost nothing.
    let charge = move |lua: &Lua, cost: f64| own.charge(lua, cost as u64);
    natives.set("charge", lua.create_function(charge)?)?;

    let own = Arc::clone(meter);
    natives.set(
        "caught",
        lua.create_function(move |lua, error| caught(lua, &own, error))?,
    )?;

    let own = Arc::clone(meter);
    let refuse = move |lua: &Lua, why: String| -> mlua::Result<()> {
        Err(mlua::Error::runtime(format!("{}: {why}", own.place(lua))))
    };
    natives.set("refuse", lua.create_function(refuse)?)?;

    let own = Arc::clone(meter);
    // What these raise is the script's own.
    let relays = [lua.globals().get("error")?, lua.globals().get("xpcall")?];
    let locate = move |lua: &Lua, error| locate(lua, &own, &relays, error);
    natives.set("locate", lua.create_function(locate)?)?;

    let own = Arc::clone(meter);
    let note_line = move |lua: &Lua, (): ()| {
        own.note_line(lua);
        Ok(())
    };
    natives.set("note_line", lua.create_function(note_line)?)?;

    let own = Arc::clone(meter);
    let search = move |lua: &Lua, query| own.charge(lua, search_cost(lua, query, own.left())?);
    natives.set("search", lua.create_function(search)?)?;

    let (script, throttle) = (script.to_owned(), Mutex::new(Throttle::<100>::default()));
    let log = move |_: &Lua, text: LuaString| {
        if let Some(suppressed) = throttle.lock().admit(Instant::now()) {
            let line = one_line(&text.to_string_lossy());
            let suppressed = (suppressed > 0).then_some(suppressed);
            tracing::info!(target: "pulsewheel_lua::print", script, suppressed, "{line}");
        }
        Ok(())
    };
    natives.set("log", lua.create_function(log)?)?;
    Ok(natives)
}

/// What a script sees of an error that it has caught. It cannot catch a limit.
fn caught(lua: &Lua, meter: &Meter, error: Value) -> mlua::Result<Value> {
    meter.charge(lua, 20)?;
    if is_for_memory(&error) {
        meter.note_no_memory(lua);
        return Err(meter.unwind(lua));
    }
    match &error {
        Value::Error(error) => lua.create_string(words(error)).map(Value::String),
        _ => Ok(error),
    }
}

pub(super) fn is_for_memory(error: &Value) -> bool {
    match error {
        Value::String(text) => *text == "not enough memory",
        Value::Error(error) => matches!(root(error), mlua::Error::MemoryError(_)),
        _ => false,
    }
}

/// Lua gives an error the line of the function that raised it, or that called the library function
/// that did. Where that is the prelude, this gives it the script's line.
fn locate(
    lua: &Lua,
    meter: &Meter,
    relays: &[Function],
    error: LuaString,
) -> mlua::Result<LuaString> {
    // Below this function and the message handler.
    const RAISER: usize = 2;
    let is_prelude = |level| {
        lua.inspect_stack(level, |at| {
            at.current_line().is_none() && at.source().what != "C"
        })
    };
    let is_library =
        |at: &mlua::debug::Debug| at.source().what == "C" && !relays.contains(&at.function());
    let level = RAISER + usize::from(lua.inspect_stack(RAISER, is_library) == Some(true));
    if is_prelude(level) != Some(true) {
        return Ok(error);
    }
    let place = meter.place(lua);
    lua.create_string([place.as_bytes(), b": ", without_prelude(&error.as_bytes())].concat())
}

/// The string function's name, the text, the pattern, the start, and what is particular to the
/// function: `find`'s `plain`, or `gsub`'s replacement and count.
type Query = (LuaString, Value, Value, Value, Value, Value);

fn search_cost(lua: &Lua, query: Query, allowed: u64) -> mlua::Result<u64> {
    let (function, text, pattern, start, extra, count) = query;
    let (Some(text), Some(pattern)) = (lua.coerce_string(text)?, lua.coerce_string(pattern)?)
    else {
        // Lua refuses these arguments, in its own words.
        return Ok(0);
    };
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    let from = match lua.coerce_integer(start)?.unwrap_or(1) {
        start @ 1.. => usize::try_from(start - 1).unwrap_or(usize::MAX),
        0 => 0,
        back => usize::try_from(back.saturating_add(text.len() as i64)).unwrap_or(0),
    };
    let mut search = Search::new(&text, &pattern, allowed);
    let mut cost = pattern.len() as u64 / 16;
    match &*function.as_bytes() {
        b"find" if is_true(&extra) || !pattern.iter().any(|byte| b"^$*+?.([%-".contains(byte)) => {
            search.plain(from)
        }
        b"gmatch" => search.matches(from, false, |_| true),
        b"gsub" => {
            let mut left = lua.coerce_integer(count)?.unwrap_or(i64::MAX);
            let each = extra
                .as_string()
                .map_or(0, |with| with.as_bytes().len() as u64 / 4);
            search.matches(0, true, |_| {
                (left, cost) = (left.saturating_sub(1), cost + each);
                left > 0
            });
        }
        _ => search.matches(from, true, |_| false),
    }
    Ok(cost + search.steps)
}

fn is_true(value: &Value) -> bool {
    !matches!(value, Value::Nil | Value::Boolean(false))
}
