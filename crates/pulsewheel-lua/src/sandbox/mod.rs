//! One version of one script, in a Lua state of its own.
//!
//! Separate states keep scripts' globals, libraries and memory apart, and let a failed reload be
//! thrown away whole.

mod meter;
mod natives;
mod pattern;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use mlua::chunk::ChunkMode;
use mlua::{Function, HookTriggers, Lua, LuaOptions, MultiValue, StdLib, Table, Value};
use parking_lot::Mutex;

use crate::Limits;
use crate::call::Request;
use crate::text::{root, split};
use crate::wake::Version;
use meter::{Meter, STRIDE};

/// The prelude as bytecode without line numbers.
static PRELUDE: LazyLock<mlua::Result<Vec<u8>>> = LazyLock::new(|| {
    let lua = Lua::new();
    let prelude = lua.load(include_str!("prelude.lua")).into_function()?;
    Ok(prelude.dump(true))
});

/// What a call of the host's costs, in instructions.
const REQUEST_COST: u64 = 20;

pub(crate) struct Sandbox {
    pub(crate) version: Arc<Version>,
    /// The script's own globals. The libraries and the host's functions lie behind them.
    pub(crate) globals: Table,
    pub(crate) meter: Arc<Meter>,
    /// The function through which the running call reaches the host that it has borrowed.
    pub(crate) door: Arc<Mutex<Option<Function>>>,
    /// Set when the script is unloaded, which may happen in one of its own calls.
    pub(crate) retired: AtomicBool,
    pub(crate) lua: Lua,
}

impl Sandbox {
    pub(crate) fn new(script: &str, limits: Limits) -> mlua::Result<Sandbox> {
        let libraries =
            StdLib::COROUTINE | StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::UTF8;
        let lua = Lua::new_with(libraries, LuaOptions::default())?;
        let sandbox = Sandbox {
            version: Arc::new(Version::new(script)),
            globals: lua.create_table()?,
            meter: Arc::new(Meter::new(&lua, format!("{script}.lua"), limits)?),
            door: Arc::default(),
            retired: AtomicBool::new(false),
            lua,
        };
        let Sandbox {
            lua,
            globals,
            meter,
            ..
        } = &sandbox;

        let natives = natives::create(lua, meter, script)?;
        natives.set("sleep", sandbox.request("sleep", Request::SLEEP)?)?;
        let prelude = PRELUDE.as_deref().map_err(Clone::clone)?;
        lua.load(prelude)
            .set_mode(ChunkMode::Binary)
            .call::<()>(natives)?;
        sandbox.offer("after", Request::AFTER)?;
        sandbox.offer("every", Request::EVERY)?;
        sandbox.offer("cancel", Request::CANCEL)?;

        lua.globals().set("_G", globals)?;
        let behind = lua.create_table_from([("__index", lua.globals())])?;
        behind.set("__metatable", false)?;
        globals.set_metatable(Some(behind))?;

        // Every coroutine inherits this hook.
        let meter = Arc::clone(meter);
        let triggers = HookTriggers::new().every_nth_instruction(STRIDE);
        lua.set_global_hook(triggers, move |lua, _| meter.hook(lua))?;
        Ok(sandbox)
    }

    pub(crate) fn compile(&self, source: &[u8]) -> mlua::Result<Function> {
        let mut source = source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source);
        if source.starts_with(b"#") {
            // The line's end stays, and with it the numbering.
            let end = source.iter().position(|byte| b"\r\n".contains(byte));
            source = &source[end.unwrap_or(source.len())..];
        }
        self.lua
            .load(source)
            .set_name(format!("={}", self.meter.file))
            .set_mode(ChunkMode::Text)
            .set_environment(self.globals.clone())
            .into_function()
    }

    pub(crate) fn trigger(&self, name: &str) -> Option<Function> {
        match self.globals.raw_get(name) {
            Ok(Value::Function(function)) => Some(function),
            _ => None,
        }
    }

    /// Gives the script a global function that makes a request of the host.
    pub(crate) fn offer(&self, name: &str, request: usize) -> mlua::Result<()> {
        self.lua
            .globals()
            .raw_set(name, self.request(name, request)?)
    }

    fn request(&self, name: &str, request: usize) -> mlua::Result<Function> {
        let (door, meter) = (Arc::clone(&self.door), Arc::clone(&self.meter));
        let name = name.to_owned();
        self.lua.create_function(move |lua, arguments: MultiValue| {
            meter.charge(lua, REQUEST_COST)?;
            let door = door.lock().clone();
            let door = door.ok_or_else(|| mlua::Error::runtime("no call is running"))?;
            let answer = door.call::<MultiValue>((request, arguments));
            // The host may have run the script's code, and ignored that a limit stopped it.
            meter.charge(lua, 0)?;
            answer.map_err(|error| {
                let why = match root(&error) {
                    mlua::Error::MemoryError(_) => return error,
                    mlua::Error::RuntimeError(_) => split(&error).0,
                    other => format!("bad call of '{name}': {other}"),
                };
                mlua::Error::runtime(format!("{}: {why}", meter.place(lua)))
            })
        })
    }
}
