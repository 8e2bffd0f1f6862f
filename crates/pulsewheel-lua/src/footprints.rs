//! Where each sleeper is in memory, so that it can be asked for a few wakes ahead of its own. With
//! many sleepers, waiting for memory is otherwise a third of a wake. These are only hints.

use pulsewheel::__speed::{CACHE_LINE, prefetch_address};
use pulsewheel::{Event, EventId, Scheduler};

/// A coroutine's state, its stack and its frames are made one after another, and mostly lie so.
const LINES_OF_A_COROUTINE: usize = 20;

/// By the slot of the sleeper's timer: the addresses of its `Wake` and of its coroutine.
#[derive(Default)]
pub(crate) struct Footprints(Vec<[usize; 2]>);

impl Footprints {
    #[inline]
    pub(crate) fn note(&mut self, timer: EventId, wake: usize, coroutine: usize) {
        let slot = timer.to_bits() as u32 as usize;
        if slot >= self.0.len() {
            self.0.resize(slot + 1, [0; 2]);
        }
        self.0[slot] = [wake, coroutine];
    }

    #[inline]
    pub(crate) fn prefetch<E: Event>(&self, scheduler: &Scheduler<E>) {
        let [near, far] = scheduler.upcoming_slots().map(|slot| slot as usize);
        prefetch_address(self.0.as_ptr().wrapping_add(far).addr());
        if let Some(&[wake, coroutine]) = self.0.get(near) {
            for (start, lines) in [(wake, 3), (coroutine, LINES_OF_A_COROUTINE)] {
                (0..lines).for_each(|line| prefetch_address(start + line * CACHE_LINE));
            }
        }
    }
}
