//! What a loop's tape may know of its scheduler.

use super::{Event, Scheduler};
use crate::deck::{TapeId, Timers};

impl<E: Event> Scheduler<E> {
    #[inline]
    pub(crate) fn timers(&self) -> Timers {
        Timers {
            armed: self.agenda.next_sequence,
            pending: self.len() as u64,
        }
    }

    /// The tag of its ids, and the state of its jitter.
    #[cfg(feature = "serde")]
    pub(crate) fn tag_and_dice(&self) -> (u32, u64) {
        (self.relations.tag.0, self.dealer.random_state)
    }

    pub(crate) fn mean_cost(&self) -> Option<u64> {
        self.pass.stopwatch.mean()
    }

    pub(crate) fn set_mean_cost(&mut self, nanos: Option<u64>) {
        self.pass.stopwatch.set_mean(nanos);
    }

    /// The name of a routine that has been woken from outside `tape` since the last call. One that
    /// has ended since may have ended by it, so it counts too.
    pub(crate) fn take_stray_wake(&self, tape: TapeId) -> Option<&str> {
        let strays = self.all_wakes().filter_map(|it| it.inbox.take_stray(tape));
        let routine = self
            .timers
            .get(strays.max()?)
            .filter(|it| it.1.is_routine());
        Some(routine.map_or("(ended)", |(.., event)| event.kind()))
    }
}
