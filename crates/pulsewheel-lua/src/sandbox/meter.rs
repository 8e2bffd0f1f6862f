//! Counts a call's instructions and time, and ends it when either is spent.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use mlua::{Function, Lua, Table, Value, VmState};
use parking_lot::Mutex;

use crate::Limits;

/// Instructions between two calls of the hook.
pub(super) const STRIDE: u32 = 100;

/// What is left to the running call.
pub(crate) struct Budget {
    instructions: u64,
    deadline: Instant,
    /// Why and where the call was ended.
    pub(crate) stopped: Option<String>,
}

pub(crate) struct Meter {
    pub(crate) file: String,
    limits: Limits,
    budget: Mutex<Option<Budget>>,
    /// Instructions of all the calls that have ended.
    spent: AtomicU64,
    /// Every metatable that the script has set, as weak keys.
    pub(super) metatables: Table,
    /// Their `__close` methods, while a stopped call unwinds.
    disarmed: Mutex<Option<Table>>,
    harmless: Function,
}

impl Meter {
    pub(super) fn new(lua: &Lua, file: String, limits: Limits) -> mlua::Result<Meter> {
        let metatables = lua.create_table()?;
        metatables.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
        Ok(Meter {
            file,
            limits,
            budget: Mutex::new(None),
            spent: AtomicU64::new(0),
            metatables,
            disarmed: Mutex::new(None),
            harmless: lua.globals().get("type")?,
        })
    }

    /// Starts a call, and returns the budget of the one that it interrupts.
    pub(crate) fn start(&self, deadline: Instant) -> Option<Budget> {
        self.budget.lock().replace(Budget {
            instructions: self.limits.instructions,
            deadline,
            stopped: None,
        })
    }

    /// Ends a call, and says why if a limit stopped it.
    pub(crate) fn finish(&self, outer: Option<Budget>) -> mlua::Result<Option<String>> {
        let budget = std::mem::replace(&mut *self.budget.lock(), outer);
        if let Some(disarmed) = self.disarmed.lock().take() {
            disarmed
                .for_each(|metatable: Table, close: Value| metatable.raw_set("__close", close))?;
        }
        let Some(Budget {
            instructions,
            stopped,
            ..
        }) = budget
        else {
            return Ok(None);
        };
        // One that was stopped, for whatever reason, counts as having used them all.
        let left = if stopped.is_some() { 0 } else { instructions };
        self.spent
            .fetch_add(self.limits.instructions - left, Relaxed);
        Ok(stopped)
    }

    /// It wraps round.
    pub(crate) fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    pub(super) fn left(&self) -> u64 {
        let budget = self.budget.lock();
        budget
            .as_ref()
            .map_or(self.limits.instructions, |budget| budget.instructions)
    }

    /// Yields where it can, since an error from mlua's hook overwrites the running function's
    /// locals. Lua ignores the yield inside a C call, so the next time it is an error.
    pub(super) fn hook(&self, lua: &Lua) -> mlua::Result<VmState> {
        match self.spend(lua, STRIDE.into())? {
            true => Ok(VmState::Continue),
            false => Ok(VmState::Yield),
        }
    }

    /// Pays for work that the hook cannot see. Fails if the call has been stopped.
    pub(crate) fn charge(&self, lua: &Lua, instructions: u64) -> mlua::Result<()> {
        match self.spend(lua, instructions)? {
            true => Ok(()),
            false => Err(self.unwind(lua)),
        }
    }

    pub(super) fn stop_for_memory(&self, lua: &Lua) -> mlua::Error {
        if let Some(budget) = &mut *self.budget.lock() {
            budget
                .stopped
                .get_or_insert_with(|| self.out_of_memory(&self.place(lua)));
        }
        self.unwind(lua)
    }

    pub(crate) fn out_of_memory(&self, place: &str) -> String {
        format!(
            "{place}: over the limit of {} bytes of memory",
            self.limits.memory
        )
    }

    /// The file and line of the innermost function of the script's own.
    pub(crate) fn place(&self, lua: &Lua) -> String {
        let mut frames =
            (0..16).map_while(|level| lua.inspect_stack(level, |at| at.current_line()));
        match frames.find_map(|line| line) {
            Some(line) => format!("{}:{line}", self.file),
            None => self.file.clone(),
        }
    }

    /// False when this stops the call, and an error when it was stopped already.
    fn spend(&self, lua: &Lua, instructions: u64) -> mlua::Result<bool> {
        let mut guard = self.budget.lock();
        let Some(budget) = &mut *guard else {
            return Ok(true);
        };
        if budget.stopped.is_some() {
            drop(guard);
            return Err(self.unwind(lua));
        }
        let limit = match budget.instructions.checked_sub(instructions) {
            None => format!("{} instructions", self.limits.instructions),
            Some(_) if Instant::now() > budget.deadline => {
                format!("{} ms", self.limits.time.as_millis())
            }
            Some(left) => {
                budget.instructions = left;
                return Ok(true);
            }
        };
        budget.stopped = Some(format!("{}: over the limit of {limit}", self.place(lua)));
        Ok(false)
    }

    /// The error that unwinds a stopped call. No `__close` may run on the way: mlua's hook closes
    /// the running function's variables while hooks are off, and a method could declare more.
    fn unwind(&self, lua: &Lua) -> mlua::Error {
        let mut disarmed = self.disarmed.lock();
        if disarmed.is_none() {
            *disarmed = self.disarm(lua).ok();
        }
        mlua::Error::runtime("the call was stopped")
    }

    fn disarm(&self, lua: &Lua) -> mlua::Result<Table> {
        // This must not fail for want of memory. The end of the call puts the limit back.
        lua.set_memory_limit(0)?;
        let methods = lua.create_table()?;
        self.metatables.for_each(|metatable: Table, _: bool| {
            let close: Value = metatable.raw_get("__close")?;
            if !close.is_nil() {
                methods.raw_set(&metatable, close)?;
                metatable.raw_set("__close", &self.harmless)?;
            }
            Ok(())
        })?;
        Ok(methods)
    }
}
