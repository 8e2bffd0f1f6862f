//! Asking the pass for room to go on.
//!
//! A turn counts as an event, so one checkpoint that was waiting goes on without asking again. Any
//! others beside it must ask. That one is the longest to have waited, so that none starves.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::turn::Turn;

/// The most times in a row that a checkpoint of the latest turn has been refused. It is atomic
/// only because its task is shared.
#[derive(Default)]
pub(super) struct Refusals(AtomicU32);

/// How many refusals earn it, until it has been taken.
pub(super) struct FreeStep(Cell<Option<u32>>);

impl Refusals {
    #[inline]
    pub(super) fn begin_turn(&self) -> FreeStep {
        let most = self.0.load(Relaxed);
        self.0.store(0, Relaxed);
        FreeStep(Cell::new(Some(most.max(1))))
    }

    #[inline]
    pub(super) fn any(&self) -> bool {
        self.0.load(Relaxed) > 0
    }
}

impl Turn<'_> {
    /// Whether a checkpoint may go on. If not, that is added to its `refusals`. It gives `None` if
    /// the world is borrowed.
    pub(super) fn admits(&self, refusals: &mut u32) -> Option<bool> {
        let FreeStep(price) = &self.free_step;
        if price.get().is_some_and(|price| *refusals >= price) {
            price.set(None);
            return Some(true);
        }
        let goes_on = self.link.extend_turn(self)?;
        if !goes_on {
            *refusals = refusals.saturating_add(1);
            self.task.refusals.0.fetch_max(*refusals, Relaxed);
        }
        Some(goes_on)
    }
}
