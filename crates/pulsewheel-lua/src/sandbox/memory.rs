//! How much more memory a running script may take.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mlua::Lua;

use super::budget::Ceiling;
use crate::rules::Rules;

/// One state's part of the engine's pool.
pub(crate) struct Holding {
    rules: Arc<Rules>,
    bytes: AtomicUsize,
}

impl Holding {
    pub(super) fn new(rules: &Arc<Rules>) -> Holding {
        Holding {
            rules: Arc::clone(rules),
            bytes: AtomicUsize::new(0),
        }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// No two threads call this at once.
    #[inline]
    pub(crate) fn set(&self, bytes: usize) {
        let change = bytes.wrapping_sub(self.bytes());
        if change != 0 {
            self.bytes.store(bytes, Relaxed);
            self.rules.pool.fetch_add(change, Relaxed);
        }
    }

    /// Sets Lua's limit for the next stroke. Gives it, and the limit that it replaces.
    #[inline]
    pub(super) fn renew(&self, lua: &Lua) -> (Ceiling, usize) {
        let (limits, used) = (&self.rules.limits, lua.used_memory());
        self.set(used);
        let others = self.rules.pool.load(Relaxed) - used;
        let mut lowest = (limits.memory, Ceiling::Script(limits.memory));
        if let Some(most) = limits.allocation
            && used.saturating_add(most) < lowest.0
        {
            lowest = (used + most, Ceiling::Allocation(most));
        }
        if let Some(most) = limits.total_memory
            && most.saturating_sub(others) < lowest.0
        {
            lowest = (most.saturating_sub(others), Ceiling::Total(most));
        }
        // To Lua, zero is no limit.
        (lowest.1, set_limit(lua, lowest.0.max(1)))
    }

    /// For the end of a call.
    #[inline]
    pub(super) fn release(&self, lua: &Lua, outer_limit: usize) {
        set_limit(lua, outer_limit);
        self.set(lua.used_memory());
    }
}

#[inline]
pub(super) fn set_limit(lua: &Lua, bytes: usize) -> usize {
    let outer = lua.set_memory_limit(bytes);
    outer.expect("a state that mlua has made has its allocator")
}
