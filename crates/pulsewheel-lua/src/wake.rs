//! The event that a script's timers carry.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use mlua::{Function, Thread};
use parking_lot::Mutex;
use pulsewheel::{Durability, Event, Owner};

/// A script's timer. Give it to [`Scripts::wake`](crate::Scripts::wake) when it comes due.
///
/// Its kind is `lua:<script>`, and it is ephemeral. Dropping its last clone frees its coroutine.
#[derive(Clone, Debug)]
pub struct Wake(Arc<Armed>);

#[derive(Debug)]
struct Armed {
    version: Arc<Version>,
    owner: Option<Owner>,
    /// `None` once a one-shot has run, so that a clone cannot run it again.
    task: Mutex<Option<Task>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Task {
    Resume(Thread),
    Once(Function),
    Repeat(Function),
}

/// One load of a script, as its timers know it.
#[derive(Debug)]
pub(crate) struct Version {
    kind: String,
    /// The key of its scheduler owner.
    pub(crate) key: u64,
    timers: AtomicUsize,
}

const KIND_PREFIX: &str = "lua:";

impl Version {
    pub(crate) fn new(script: &str) -> Version {
        // One count for the process, so that two engines can share a scheduler.
        static NEXT_KEY: AtomicU64 = AtomicU64::new(u64::MAX);
        Version {
            kind: format!("{KIND_PREFIX}{script}"),
            key: NEXT_KEY.fetch_sub(1, Relaxed),
            timers: AtomicUsize::new(0),
        }
    }

    pub(crate) fn script(&self) -> &str {
        &self.kind[KIND_PREFIX.len()..]
    }

    pub(crate) fn timers(&self) -> usize {
        self.timers.load(Relaxed)
    }
}

impl Wake {
    pub(crate) fn new(version: &Arc<Version>, owner: Option<Owner>, task: Task) -> Wake {
        version.timers.fetch_add(1, Relaxed);
        Wake(Arc::new(Armed {
            version: Arc::clone(version),
            owner,
            task: Mutex::new(Some(task)),
        }))
    }

    pub(crate) fn version(&self) -> &Version {
        &self.0.version
    }

    pub(crate) fn owner(&self) -> Option<Owner> {
        self.0.owner
    }

    /// What to run. A one-shot stops counting here, so that a script at its cap can sleep again.
    pub(crate) fn take(&self) -> Option<Task> {
        let mut task = self.0.task.lock();
        if let Task::Repeat(_) = task.as_ref()? {
            return task.clone();
        }
        self.0.version.timers.fetch_sub(1, Relaxed);
        task.take()
    }
}

impl Drop for Armed {
    fn drop(&mut self) {
        if self.task.get_mut().is_some() {
            self.version.timers.fetch_sub(1, Relaxed);
        }
    }
}

impl Event for Wake {
    fn kind(&self) -> &str {
        &self.0.version.kind
    }

    fn durability(&self) -> Durability {
        Durability::Ephemeral
    }
}
