//! One load of a script. It lasts until it is replaced and the last of its sleepers is cleaned up.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use pulsewheel::{Event, Owner, Scheduler};

use crate::graveyard::{Grave, Graveyard};
use crate::sandbox::{Remains, Sandbox};

/// The key of the one owner below which every version has a named child. Removing a child cannot
/// touch the host's timers, whatever keys it uses, and no count or id is likely to reach this one.
const SCRIPTS_KEY: u64 = 0xe7a3_5c19_b4d2_6f81;

pub(crate) struct Version {
    pub(crate) kind: String,
    /// Its script's place in the engine.
    pub(crate) script: usize,
    pub(crate) sandbox: Sandbox,
    pub(crate) timers: AtomicUsize,
    /// Once it is retired, the form of `saved` that it has handed on.
    pub(crate) bequest: Mutex<Option<Vec<u8>>>,
    /// The name of its owner.
    number: u64,
    /// It may be set in one of its own calls.
    retired: AtomicBool,
    graveyard: Weak<Graveyard<Version>>,
}

impl Version {
    pub(crate) fn new(
        name: &str,
        script: usize,
        sandbox: Sandbox,
        graveyard: &Arc<Graveyard<Version>>,
    ) -> Version {
        // One count for the process, so that two engines can share a scheduler.
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(SCRIPTS_KEY);
        Version {
            kind: format!("lua:{name}"),
            script,
            sandbox,
            timers: AtomicUsize::new(0),
            bequest: Mutex::default(),
            number: NEXT_NUMBER.fetch_add(1, Relaxed),
            retired: AtomicBool::new(false),
            graveyard: Arc::downgrade(graveyard),
        }
    }

    pub(crate) fn file(&self) -> &str {
        &self.sandbox.meter.file
    }

    pub(crate) fn timers(&self) -> usize {
        self.timers.load(Relaxed)
    }

    pub(crate) fn is_retired(&self) -> bool {
        self.retired.load(Relaxed)
    }

    /// Whether it is of the engine that has this graveyard.
    pub(crate) fn belongs_with(&self, graveyard: &Arc<Graveyard<Version>>) -> bool {
        std::ptr::eq(self.graveyard.as_ptr(), Arc::as_ptr(graveyard))
    }

    /// The owner with which all its timers die. The `last` one is checked, since the host may have
    /// swapped its scheduler for a restored one.
    pub(crate) fn owner<E: Event>(
        &self,
        scheduler: &mut Scheduler<E>,
        last: &mut Option<Owner>,
    ) -> Result<Owner, pulsewheel::Error> {
        if let Some(owner) = last.filter(|&owner| self.is(scheduler, owner)) {
            return Ok(owner);
        }
        let scripts = scheduler.add_owner(SCRIPTS_KEY);
        Ok(*last.insert(scheduler.add_child(scripts, self.number)?))
    }

    pub(crate) fn is<E: Event>(&self, scheduler: &Scheduler<E>, owner: Owner) -> bool {
        scheduler.child_name(owner) == Some(self.number)
    }

    /// Cancels its timers, and lets it arm no more.
    pub(crate) fn retire<E: Event>(&self, scheduler: &mut Scheduler<E>) {
        self.retired.store(true, Relaxed);
        let scripts = scheduler.find_owner(SCRIPTS_KEY);
        if let Some(owner) = scripts.and_then(|it| scheduler.find_child(it, self.number)) {
            _ = scheduler.remove_owner_with(owner, drop);
        }
    }

    /// Once the engine has gone, there is nothing to clean up with.
    pub(crate) fn bury(self: &Arc<Self>, remains: Remains, owner: Option<Owner>, stops: u8) {
        if let Some(graveyard) = self.graveyard.upgrade() {
            let grave = Grave {
                remains,
                owner,
                stops,
            };
            graveyard.bury(self, grave);
        }
    }
}
