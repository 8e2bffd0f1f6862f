//! The calls that have ended and have yet to be cleaned up. A timer may be dropped anywhere, so
//! this is apart from the engine's lock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use pulsewheel::Owner;

use crate::queues::Queues;
use crate::sandbox::Remains;

pub(crate) struct Grave {
    pub(crate) remains: Remains,
    pub(crate) owner: Option<Owner>,
    /// How many of its clean-ups a limit has stopped.
    pub(crate) stops: u8,
}

/// With a queue for each version `V` of a script.
pub(crate) struct Graveyard<V> {
    graves: Mutex<Queues<V, Grave>>,
    /// Every call asks, and a lock would cost it more.
    is_occupied: AtomicBool,
}

impl<V> Graveyard<V> {
    pub(crate) fn new() -> Self {
        Graveyard {
            graves: Mutex::default(),
            is_occupied: AtomicBool::new(false),
        }
    }

    pub(crate) fn is_occupied(&self) -> bool {
        self.is_occupied.load(Relaxed)
    }

    pub(crate) fn bury(&self, version: &Arc<V>, grave: Grave) {
        self.with(|graves| graves.push(version, grave));
    }

    pub(crate) fn with<T>(&self, work: impl FnOnce(&mut Queues<V, Grave>) -> T) -> T {
        let mut graves = self.graves.lock();
        let result = work(&mut graves);
        self.is_occupied.store(!graves.is_empty(), Relaxed);
        result
    }
}
