//! Counts a call's instructions, time and memory, and ends it when one of them is spent.

use std::sync::Arc;

use mlua::{Lua, Table, VmState};
use parking_lot::Mutex;

use super::closers::Closers;
use super::memory::{Ceiling, Holding};
use crate::rules::{Nanos, Rules, millis};
use crate::text::place;

/// Instructions between two calls of the hook.
pub(super) const STRIDE: u32 = 100;

/// What is left to the running call.
pub(crate) struct Budget {
    instructions: u64,
    /// Of the outermost call, whose time the nested ones share.
    started: Nanos,
    /// The end of its share of the tick, once that is near.
    last_moment: Option<Nanos>,
    ceiling: Ceiling,
    stop: Option<Stop>,
    /// Where the error that is ending it was raised.
    line: Option<usize>,
}

/// Why and where a call was ended.
pub(crate) struct Stop {
    pub(crate) why: String,
    /// All scripts' memory ran out, which may be another's fault.
    pub(crate) is_shared: bool,
}

/// What a call that has ended leaves on the meter.
pub(crate) struct Reading {
    pub(crate) instructions: u64,
    pub(crate) stop: Option<Stop>,
    /// The `<close>` values that a stop has passed over.
    pub(crate) unclosed: Option<Table>,
}

pub(crate) struct Meter {
    pub(crate) file: String,
    pub(crate) holding: Holding,
    rules: Arc<Rules>,
    budget: Mutex<Option<Budget>>,
    pub(super) closers: Closers,
}

impl Meter {
    pub(super) fn new(lua: &Lua, file: String, rules: &Arc<Rules>) -> mlua::Result<Meter> {
        Ok(Meter {
            file,
            holding: Holding::new(rules),
            rules: Arc::clone(rules),
            budget: Mutex::new(None),
            closers: Closers::new(lua)?,
        })
    }

    /// Starts a call, and returns the budget of the one that it interrupts.
    pub(super) fn start(&self, lua: &Lua, started: Nanos) -> mlua::Result<Option<Budget>> {
        let limits = &self.rules.limits;
        let budget = Budget {
            instructions: limits.instructions,
            started,
            last_moment: None,
            ceiling: self.holding.renew(lua)?,
            stop: None,
            line: None,
        };
        Ok(self.budget.lock().replace(budget))
    }

    pub(super) fn finish(&self, lua: &Lua, outer: Option<Budget>) -> mlua::Result<Reading> {
        let (limits, is_nested) = (&self.rules.limits, outer.is_some());
        let budget = std::mem::replace(&mut *self.budget.lock(), outer);
        let Budget {
            instructions, stop, ..
        } = budget.expect("it was started");
        // The limit holds only while the script runs, so that a full one can still be saved.
        lua.set_memory_limit(0)?;
        self.holding.set(lua.used_memory());
        let (left, unclosed) = match stop {
            // One that was stopped, for whatever reason, counts as having used them all.
            Some(_) => (0, self.closers.rearm()?),
            None => (instructions, None),
        };
        if is_nested {
            self.holding.renew(lua)?;
        }
        Ok(Reading {
            instructions: limits.instructions - left,
            stop,
            unclosed,
        })
    }

    pub(super) fn left(&self) -> u64 {
        let budget = self.budget.lock();
        (budget.as_ref()).map_or(self.rules.limits.instructions, |it| it.instructions)
    }

    /// Whether the running call has used half of its instructions or of its time.
    pub(crate) fn is_half_spent(&self, now: Nanos) -> bool {
        let Rules {
            limits,
            time,
            call_share,
            ..
        } = &*self.rules;
        let time = call_share.map_or(*time, |share| share.min(*time));
        self.budget.lock().as_ref().is_some_and(|budget| {
            budget.instructions <= limits.instructions / 2
                || now.saturating_sub(budget.started) >= time / 2
        })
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
        if let Some(budget) = &mut *self.budget.lock()
            && budget.stop.is_none()
            && budget.instructions >= instructions
        {
            budget.instructions -= instructions;
            return Ok(());
        }
        self.charge(lua, instructions)
    }

    /// For when Lua has been refused memory.
    pub(super) fn note_no_memory(&self, lua: &Lua) {
        if let Some(budget) = &mut *self.budget.lock() {
            let ceiling = budget.ceiling;
            budget.stop.get_or_insert_with(|| Stop {
                is_shared: matches!(ceiling, Ceiling::Total(_)),
                ..self.over(lua, ceiling)
            });
        }
    }

    pub(super) fn note_line(&self, lua: &Lua) {
        if let Some(budget) = &mut *self.budget.lock() {
            budget.line = line(lua);
        }
    }

    pub(super) fn noted_line(&self) -> Option<usize> {
        self.budget.lock().as_ref()?.line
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

    /// False when this stops the call, and an error when it was stopped already.
    fn spend(&self, lua: &Lua, instructions: u64) -> mlua::Result<bool> {
        let (limits, mut guard) = (&self.rules.limits, self.budget.lock());
        let Some(budget) = &mut *guard else {
            return Ok(true);
        };
        if budget.stop.is_some() {
            drop(guard);
            return Err(self.unwind(lua));
        }
        if budget.instructions < instructions {
            let limit = format_args!("{} instructions", limits.instructions);
            budget.stop = Some(self.over(lua, limit));
        } else if let Some(time) = budget.overrun(&self.rules) {
            budget.stop = Some(self.over(lua, format_args!("{} ms", millis(time))));
        } else {
            budget.instructions -= instructions;
            if limits.allocation.or(limits.total_memory).is_some() {
                budget.ceiling = self.holding.renew(lua)?;
            }
        }
        Ok(budget.stop.is_none())
    }

    fn over(&self, lua: &Lua, limit: impl std::fmt::Display) -> Stop {
        Stop {
            why: format!("{}: over the limit of {limit}", self.place(lua)),
            is_shared: false,
        }
    }
}

impl Budget {
    /// The limit of time that the call has passed, if any.
    ///
    /// A share of a tick is short enough for one stall of the machine to use it up, and a call that
    /// is stopped may have been a mob's whole life. So its last quarter counts from when we first
    /// see that it has begun.
    fn overrun(&mut self, rules: &Rules) -> Option<Nanos> {
        let now = rules.clock.nanos();
        let taken = now.saturating_sub(self.started);
        if taken > rules.time {
            return Some(rules.time);
        }
        let share = rules.call_share?;
        if self.last_moment.is_none() && taken > share - share / 4 {
            self.last_moment = Some(now + share / 4);
        }
        (now > self.last_moment?).then_some(share)
    }
}

fn line(lua: &Lua) -> Option<usize> {
    let mut frames = (0..16).map_while(|level| lua.inspect_stack(level, |at| at.current_line()));
    frames.find_map(|line| line)
}
