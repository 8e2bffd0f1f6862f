//! What is kept under a script's name, and outlives its versions: its table and its costs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use mlua::Value;
use pulsewheel::Tick;

use crate::sandbox::Sandbox;
use crate::stats::Throttle;
use crate::{Error, ScriptStats, saved};

pub(crate) struct Script {
    pub(crate) loaded: Option<Arc<Sandbox>>,
    /// The latest form of `saved` that could be encoded.
    pub(crate) saved: Vec<u8>,
    /// Whether a call has run since then.
    touched: bool,
    /// Whether the host has yet to collect it.
    uncollected: bool,
    /// The last tick on which a trigger ran, and the instructions of that tick's triggers.
    triggers: (Tick, u64),
    stats: ScriptStats,
    log: Throttle<5>,
}

impl Script {
    pub(crate) fn new(name: &str) -> Script {
        Script {
            loaded: None,
            saved: saved::EMPTY.into(),
            touched: false,
            uncollected: false,
            triggers: (Tick(0), 0),
            stats: ScriptStats {
                name: name.into(),
                ..ScriptStats::default()
            },
            log: Throttle::default(),
        }
    }

    pub(crate) fn count_call(&mut self, time: Duration) {
        self.touched = true;
        self.stats.calls += 1;
        self.stats.time += time;
        self.stats.worst = self.stats.worst.max(time);
    }

    /// The instructions that its triggers have used on tick `now`.
    pub(crate) fn spent_on(&mut self, now: Tick) -> &mut u64 {
        if self.triggers.0 != now {
            self.triggers = (now, 0);
        }
        &mut self.triggers.1
    }

    pub(crate) fn count_error(&mut self, error: &Error) {
        self.stats.errors += 1;
        self.stats.last_error = Some(error.to_string());
    }

    pub(crate) fn report(&mut self, error: &Error) {
        self.count_error(error);
        if let Some(suppressed) = self.log.admit(Instant::now()) {
            let suppressed = (suppressed > 0).then_some(suppressed);
            tracing::warn!(target: "pulsewheel_lua", script = self.stats.name, suppressed, "{error}");
        }
    }

    pub(crate) fn stats(&self) -> Option<ScriptStats> {
        let sandbox = self.loaded.as_ref()?;
        Some(ScriptStats {
            timers: sandbox.version.timers(),
            memory: sandbox.lua.used_memory(),
            ..self.stats.clone()
        })
    }

    /// Brings `saved` up to date with the table in Lua, if that can be encoded.
    pub(crate) fn encode(&mut self, most: usize) {
        let Some(sandbox) = self.loaded.as_ref().filter(|_| self.touched) else {
            return;
        };
        self.touched = false;
        let table = sandbox
            .globals
            .raw_get("saved")
            .map_err(|error| error.to_string());
        match table.and_then(|table| saved::encode(&table, most)) {
            Ok(bytes) => {
                self.uncollected |= bytes != self.saved;
                self.saved = bytes;
            }
            Err(why) => self.report(&Error::Script(format!("{}: {why}", sandbox.meter.file))),
        }
    }

    pub(crate) fn collect(&mut self, most: usize) -> Option<Vec<u8>> {
        self.encode(most);
        std::mem::take(&mut self.uncollected).then(|| self.saved.clone())
    }

    pub(crate) fn restore(&mut self, bytes: &[u8]) -> mlua::Result<()> {
        if let Some(sandbox) = &self.loaded {
            give_table(sandbox, bytes)?;
        }
        (self.saved, self.touched, self.uncollected) = (bytes.into(), false, false);
        Ok(())
    }
}

/// Refills `saved` in place if there is one, since the script may hold it in a local.
pub(crate) fn give_table(sandbox: &Sandbox, bytes: &[u8]) -> mlua::Result<()> {
    let table = match sandbox.globals.raw_get("saved")? {
        Value::Table(table) => table,
        _ => sandbox.lua.create_table()?,
    };
    table.clear()?;
    saved::decode(&sandbox.lua, bytes, &table)?;
    sandbox.globals.raw_set("saved", table)
}
