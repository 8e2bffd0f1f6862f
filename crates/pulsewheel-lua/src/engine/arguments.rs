//! Reads the arguments of our Lua functions, and words a refusal as Lua's own functions do.

use mlua::{Function, Value};
use pulsewheel::Ticks;

use crate::signals::{self, Name};

/// A function's name, and the position of one of its arguments.
#[derive(Clone, Copy)]
pub(super) struct Argument(pub(super) &'static str, pub(super) u8);

impl Argument {
    pub(super) fn pulses(self, value: &Value, least: u64) -> mlua::Result<Ticks> {
        let whole = match *value {
            Value::Integer(pulses) => u64::try_from(pulses).ok(),
            Value::Number(pulses) if pulses >= 0.0 && pulses.fract() == 0.0 => Some(pulses as u64),
            _ => None,
        };
        whole
            .filter(|&pulses| pulses >= least)
            .map(Ticks)
            .ok_or_else(|| self.expected(&format!("{least} or more whole pulses"), value))
    }

    pub(super) fn function(self, value: Value) -> mlua::Result<Function> {
        match value {
            Value::Function(function) => Ok(function),
            other => Err(self.expected("function", &other)),
        }
    }

    pub(super) fn signal_name(self, value: &Value) -> mlua::Result<Name> {
        let text = value
            .as_string()
            .ok_or_else(|| self.expected("string", value))?;
        signals::name(&text.as_bytes()).map_err(mlua::Error::RuntimeError)
    }

    /// Whether the options of a repeat let its calls overlap. Like any spare argument, one that is
    /// no table is ignored.
    pub(super) fn overlap(self, options: &Value) -> mlua::Result<bool> {
        match options
            .as_table()
            .map(|it| it.raw_get("overlap"))
            .transpose()?
        {
            None | Some(Value::Nil) => Ok(true),
            Some(Value::Boolean(overlap)) => Ok(overlap),
            Some(other) => Err(self.expected("true or false for `overlap`", &other)),
        }
    }

    pub(super) fn expected(self, expected: &str, value: &Value) -> mlua::Error {
        let Argument(function, position) = self;
        let got = match value {
            Value::Integer(number) => number.to_string(),
            Value::Number(number) => format!("{number:?}"),
            other => other.type_name().to_owned(),
        };
        mlua::Error::runtime(format!(
            "bad argument #{position} to '{function}' ({expected} expected, got {got})"
        ))
    }
}
