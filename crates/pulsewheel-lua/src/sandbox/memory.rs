//! How much more memory a running script may take.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mlua::Lua;

use crate::rules::Rules;

/// One state's part of the engine's pool.
pub(crate) struct Holding {
    rules: Arc<Rules>,
    bytes: AtomicUsize,
}

/// The limit that a script will reach first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ceiling {
    Script(usize),
    Allocation(usize),
    Total(usize),
}

impl Holding {
    pub(super) fn new(rules: &Arc<Rules>) -> Holding {
        Holding {
            rules: Arc::clone(rules),
            bytes: AtomicUsize::new(0),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Only the holder of the engine's lock calls this, but for the drop.
    pub(crate) fn set(&self, bytes: usize) {
        let change = bytes.wrapping_sub(self.bytes());
        if change != 0 {
            self.bytes.store(bytes, Relaxed);
            self.rules.pool.fetch_add(change, Relaxed);
        }
    }

    /// Sets Lua's limit for the next stroke.
    pub(super) fn renew(&self, lua: &Lua) -> mlua::Result<Ceiling> {
        let (limits, used) = (&self.rules.limits, lua.used_memory());
        self.set(used);
        let others = self.rules.pool.load(Relaxed) - used;
        let mut lowest = (limits.memory, Ceiling::Script(limits.memory));
        if let Some(most) = limits
            .allocation
            .filter(|&it| used.saturating_add(it) < lowest.0)
        {
            lowest = (used + most, Ceiling::Allocation(most));
        }
        if let Some(most) = limits
            .total_memory
            .filter(|it| it.saturating_sub(others) < lowest.0)
        {
            lowest = (most.saturating_sub(others), Ceiling::Total(most));
        }
        // To Lua, zero is no limit.
        lua.set_memory_limit(lowest.0.max(1))?;
        Ok(lowest.1)
    }
}

impl Drop for Holding {
    fn drop(&mut self) {
        self.set(0);
    }
}

impl std::fmt::Display for Ceiling {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Ceiling::Script(bytes) => write!(f, "{bytes} bytes of memory"),
            Ceiling::Allocation(bytes) => write!(f, "{bytes} bytes of memory at one stroke"),
            Ceiling::Total(bytes) => write!(f, "{bytes} bytes of memory for all scripts"),
        }
    }
}
