//! Counts a call's instructions, time and memory, and ends it when one of them is spent.

use std::cell::RefCell;
use std::sync::Arc;

use mlua::{Lua, VmState};
use scoped_tls_hkt::scoped_thread_local;

use super::budget::{Allowance, Budget, Ceiling, Stop};
use super::closers::Closers;
use super::memory::Holding;
use crate::rules::{Nanos, Rules, millis};
use crate::text::place;

/// Instructions between two calls of the hook.
pub(super) const STRIDE: u32 = 100;

pub(crate) struct Meter {
    pub(crate) file: String,
    pub(crate) holding: Holding,
    pub(super) closers: Closers,
    rules: Arc<Rules>,
}

/// The innermost call on this thread, and the meter of its script.
struct Running(*const Meter, RefCell<Budget>);

scoped_thread_local!(static RUNNING: Running);

impl Meter {
    pub(super) fn new(lua: &Lua, file: String, rules: &Arc<Rules>) -> mlua::Result<Meter> {
        Ok(Meter {
            file,
            holding: Holding::new(rules),
            closers: Closers::new(lua)?,
            rules: Arc::clone(rules),
        })
    }

    /// Runs a call. Gives the instructions that it has used, and why if a limit stopped it.
    #[inline]
    pub(super) fn run(
        &self,
        lua: &Lua,
        allowance: Allowance,
        call: impl FnOnce(),
    ) -> (u64, Option<Box<Stop>>) {
        let (ceiling, outer_limit) = self.holding.renew(lua);
        let running = Running(
            self,
            RefCell::new(Budget::new(&self.rules, allowance, ceiling)),
        );
        RUNNING.set(&running, call);
        // The limit holds only while the script runs, so that a full one can still be saved.
        self.holding.release(lua, outer_limit);
        let Budget {
            instructions, stop, ..
        } = running.1.into_inner();
        // One that was stopped, for whatever reason, counts as having used them all.
        let left = if stop.is_some() { 0 } else { instructions };
        (self.rules.limits.instructions - left, stop)
    }

    pub(super) fn left(&self) -> u64 {
        let left = self.with_budget(|budget| budget.instructions);
        left.unwrap_or(self.rules.limits.instructions)
    }

    /// Whether the running call has used half of its instructions or of its time.
    pub(crate) fn is_half_spent(&self, now: Nanos) -> bool {
        self.with_budget(|budget| budget.is_half_spent(&self.rules, now)) == Some(true)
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

    /// [`charge`](Self::charge), with no look at the time or the memory.
    pub(super) fn charge_little(&self, lua: &Lua, instructions: u64) -> mlua::Result<()> {
        let paid = self.with_budget(|budget| {
            let left = budget.instructions.checked_sub(instructions);
            (left.filter(|_| budget.stop.is_none())).map(|left| budget.instructions = left)
        });
        (paid.flatten()).map_or_else(|| self.charge(lua, instructions), Ok)
    }

    /// For when Lua has been refused memory.
    pub(super) fn note_no_memory(&self, lua: &Lua) {
        self.with_budget(|budget| {
            if budget.stop.is_none() {
                let is_shared = matches!(budget.ceiling, Ceiling::Total(_));
                budget.stop = self.over(lua, budget.ceiling, is_shared);
            }
        });
    }

    pub(super) fn note_line(&self, lua: &Lua) {
        self.with_budget(|budget| budget.line = line(lua));
    }

    pub(super) fn noted_line(&self) -> Option<usize> {
        self.with_budget(|budget| budget.line)?
    }

    /// The file and line of the innermost function of the script's own.
    pub(super) fn place(&self, lua: &Lua) -> String {
        place(&self.file, line(lua))
    }

    /// The error that unwinds a stopped call.
    pub(super) fn unwind(&self, lua: &Lua) -> mlua::Error {
        let failure = self.closers.disarm(lua).err();
        failure.unwrap_or_else(|| mlua::Error::runtime("the call was stopped"))
    }

    /// `None` if the host is running a function of the script's by itself.
    fn with_budget<T>(&self, work: impl FnOnce(&mut Budget) -> T) -> Option<T> {
        let own = |Running(meter, budget): &Running| {
            std::ptr::eq(*meter, self).then(|| work(&mut budget.borrow_mut()))
        };
        RUNNING.is_set().then(|| RUNNING.with(own))?
    }

    /// False when this stops the call, and an error when it was stopped already.
    fn spend(&self, lua: &Lua, instructions: u64) -> mlua::Result<bool> {
        let limits = &self.rules.limits;
        let goes_on = self.with_budget(|budget| {
            if budget.stop.is_some() {
                return Err(self.unwind(lua));
            }
            if budget.instructions < instructions {
                let limit = format_args!("{} instructions", limits.instructions);
                budget.stop = self.over(lua, limit, false);
            } else if let Some(time) = budget.overrun(&self.rules) {
                budget.stop = self.over(lua, format_args!("{} ms", millis(time)), false);
            } else {
                budget.instructions -= instructions;
                if limits.allocation.or(limits.total_memory).is_some() {
                    (budget.ceiling, _) = self.holding.renew(lua);
                }
            }
            Ok(budget.stop.is_none())
        });
        goes_on.unwrap_or(Ok(true))
    }

    #[cold]
    fn over(&self, lua: &Lua, limit: impl std::fmt::Display, is_shared: bool) -> Option<Box<Stop>> {
        let why = format!("{}: over the limit of {limit}", self.place(lua));
        let thread = lua.current_thread();
        Some(Box::new(Stop {
            why,
            is_shared,
            thread,
        }))
    }
}

fn line(lua: &Lua) -> Option<usize> {
    let mut frames = (0..16).map_while(|level| lua.inspect_stack(level, |at| at.current_line()));
    frames.find_map(|line| line)
}
