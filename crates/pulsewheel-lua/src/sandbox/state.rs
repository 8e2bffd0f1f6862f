//! Setting a state up: its libraries, its globals and its requests of the host.

use std::sync::{Arc, LazyLock};

use mlua::chunk::{Chunk, ChunkMode};
use mlua::{Function, HookTriggers, Lua, LuaOptions, MultiValue, StdLib, Table, Value};
use pulsewheel::__panics::catch;

use super::disposal::Disposal;
use super::door::{Request, knock};
use super::meter::{Meter, STRIDE};
use super::natives;
use crate::rules::Rules;
use crate::saved;
use crate::text::{root, words};

/// The prelude as bytecode without line numbers.
static PRELUDE: LazyLock<mlua::Result<Vec<u8>>> = LazyLock::new(|| {
    let lua = Lua::new();
    let prelude = lua.load(include_str!("prelude.lua")).into_function()?;
    Ok(prelude.dump(true))
});

/// What a call of the host's costs, in instructions.
const REQUEST_COST: u64 = 20;

/// Scripts older than these functions may use the names, as in `wait = (wait or 0) + 1`.
const LATER_NAMES: [&str; 4] = ["spawn", "wait", "signal", "checkpoint"];

pub(crate) struct Sandbox {
    /// The script's own globals. The libraries and the host's functions lie behind them.
    globals: Table,
    pub(crate) meter: Arc<Meter>,
    /// Lua's own.
    pub(super) xpcall: Function,
    pub(super) resume: Function,
    /// The prelude's functions of these names.
    pub(super) noted: Function,
    pub(super) close: Function,
    pub(super) hold: Function,
    pub(crate) lua: Lua,
    /// Only where ticks have limits, since the host's userdata is then dropped on another thread.
    _disposal: Option<Disposal>,
}

impl Sandbox {
    pub(crate) fn new(script: &str, rules: &Arc<Rules>, seed: [u64; 2]) -> mlua::Result<Sandbox> {
        let libraries =
            StdLib::COROUTINE | StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::UTF8;
        let lua = Lua::new_with(libraries, LuaOptions::default())?;
        let meter = Arc::new(Meter::new(&lua, format!("{script}.lua"), rules)?);

        let natives = natives::create(&lua, &meter, script)?;
        natives.set("is_timed", rules.call_share.is_some())?;
        for (table, name, request) in [
            (&natives, "wait", Request::Wait),
            (&natives, "received", Request::Received),
            (&natives, "checkpoint", Request::Checkpoint),
            (&lua.globals(), "after", Request::After),
            (&lua.globals(), "every", Request::Every),
            (&lua.globals(), "spawn", Request::Spawn),
            (&lua.globals(), "cancel", Request::Cancel),
            (&lua.globals(), "signal", Request::Signal),
        ] {
            table.set(name, requester(&lua, &meter, name, request)?)?;
        }
        let prelude = lua.load(PRELUDE.as_deref().map_err(Clone::clone)?);
        let prelude: Table = prelude.set_mode(ChunkMode::Binary).call(natives)?;
        let [first, second] = seed.map(u64::cast_signed);
        (prelude.get::<Function>("randomseed")?).call::<()>((first, second))?;

        let globals = lua.create_table()?;
        lua.globals().set("_G", &globals)?;
        let behind = lua.create_table_from([("__index", lua.globals())])?;
        behind.set("__metatable", false)?;
        globals.set_metatable(Some(behind))?;

        // Every coroutine inherits this hook.
        let own = Arc::clone(&meter);
        let triggers = HookTriggers::new().every_nth_instruction(STRIDE);
        lua.set_global_hook(triggers, move |lua, _| own.hook(lua))?;
        Ok(Sandbox {
            globals,
            meter,
            xpcall: prelude.get("xpcall")?,
            resume: prelude.get("resume")?,
            noted: prelude.get("noted")?,
            close: prelude.get("close")?,
            hold: prelude.get("hold")?,
            lua: lua.clone(),
            _disposal: rules.call_share.map(|_| Disposal::of(lua)),
        })
    }

    pub(crate) fn compile(&self, source: &[u8]) -> mlua::Result<Function> {
        let mut source = source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source);
        if source.starts_with(b"#") {
            // The line's end stays, and with it the numbering.
            let end = source.iter().position(|byte| b"\r\n".contains(byte));
            source = &source[end.unwrap_or(source.len())..];
        }
        let top_level = self.chunk(source).into_function()?;
        for name in LATER_NAMES
            .into_iter()
            .filter(|name| self.assigns(source, name))
        {
            self.lua.globals().raw_remove(name)?;
        }
        Ok(top_level)
    }

    /// Whether `source` assigns to this global anywhere. Lua's compiler can tell, of a constant.
    fn assigns(&self, source: &[u8], name: &str) -> bool {
        let declared = || [format!("local {name} <const> = nil; ").as_bytes(), source].concat();
        let complaint = format!("attempt to assign to const variable '{name}'");
        source
            .windows(name.len())
            .any(|word| word == name.as_bytes())
            && (self.chunk(&declared()).into_function())
                .is_err_and(|error| words(&error).contains(&complaint))
    }

    fn chunk<'a>(&self, source: &'a [u8]) -> Chunk<'a> {
        self.lua
            .load(source)
            .set_name(format!("={}", self.meter.file))
            .set_mode(ChunkMode::Text)
            .set_environment(self.globals.clone())
    }

    pub(crate) fn trigger(&self, name: &str) -> Option<Function> {
        match self.globals.raw_get(name) {
            Ok(Value::Function(function)) => Some(function),
            _ => None,
        }
    }

    /// Gives the script one of the host's functions, in place of any of ours with that name.
    pub(crate) fn offer(&self, name: &str, index: usize) -> mlua::Result<()> {
        let function = requester(&self.lua, &self.meter, name, Request::Registered(index))?;
        self.lua.globals().raw_set(name, function)
    }

    /// Whatever the script has in its global `saved`.
    pub(crate) fn saved(&self) -> Value {
        self.globals.raw_get("saved").unwrap_or_default()
    }

    /// Refills `saved` in place if there is one, since the script may hold it in a local.
    pub(crate) fn set_saved(&self, bytes: &[u8]) -> mlua::Result<()> {
        let table = match self.saved() {
            Value::Table(table) => table,
            _ => self.lua.create_table()?,
        };
        saved::refill(&self.lua, bytes, &table)?;
        self.globals.raw_set("saved", table)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // The state's functions keep the meter until they are freed.
        self.meter.holding.set(0);
    }
}

/// A function that makes a request of the running call. A failure is an error at the script's line.
fn requester(
    lua: &Lua,
    meter: &Arc<Meter>,
    name: &str,
    request: Request,
) -> mlua::Result<Function> {
    let (meter, name) = (Arc::clone(meter), name.to_owned());
    lua.create_function(move |lua, arguments: MultiValue| {
        meter.charge_little(lua, REQUEST_COST)?;
        let answer = knock(|door| unpanicked(|| door.answer(lua, request, arguments)));
        // The host may have been slow, or have run the script's code and ignored a limit.
        meter.charge(lua, 0)?;
        answer.map_err(|error| {
            let why = match root(&error) {
                mlua::Error::MemoryError(_) => return error,
                mlua::Error::RuntimeError(_) => words(&error),
                other => format!("bad call of '{name}': {other}"),
            };
            mlua::Error::runtime(format!("{}: {why}", meter.place(lua)))
        })
    })
}

pub(super) fn unpanicked<T>(work: impl FnOnce() -> mlua::Result<T>) -> mlua::Result<T> {
    catch(work)
        .unwrap_or_else(|panic| Err(mlua::Error::runtime(format!("the host panicked: {panic}"))))
}
