//! What named loops share, so that a thousand of them do not cost a thousand times as much as one.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// On their way to the console, from all named loops together.
const MOST_UPDATES: usize = 16_384;
const MOST_PULSES: usize = 32_000;
const FEWEST_PULSES_EACH: usize = 32;
/// For each further so many loops, tables wait as long again.
const LOOPS_PER_TABLES_INTERVAL: usize = 200;

pub(crate) struct Crowd {
    size: AtomicUsize,
    room: Arc<Semaphore>,
}

impl Default for Crowd {
    fn default() -> Crowd {
        Crowd {
            size: 0.into(),
            room: Arc::new(Semaphore::new(MOST_UPDATES)),
        }
    }
}

impl Crowd {
    pub(crate) fn size(&self) -> usize {
        self.size.load(Ordering::Relaxed)
    }

    pub(crate) fn set_size(&self, size: usize) {
        self.size.store(size, Ordering::Relaxed);
    }

    /// One loop's share of the pulses that are kept.
    pub(crate) fn pulses_each(&self) -> usize {
        (MOST_PULSES / self.size().max(1)).max(FEWEST_PULSES_EACH)
    }

    pub(super) fn room_for_update(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.room).try_acquire_owned().ok()
    }

    /// Longer in a large crowd, and uneven, or loops that share a thread would all gather their
    /// tables in the same pulse.
    pub(super) fn tables_interval(&self, usual: Duration) -> Duration {
        let stretch = self.size().div_ceil(LOOPS_PER_TABLES_INTERVAL).max(1);
        usual.mul_f64(stretch as f64 * (0.5 + fastrand::f64() / 2.0))
    }
}
