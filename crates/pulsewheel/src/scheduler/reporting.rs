//! Where work that runs on a timer tells of its panics, whether or not there is a loop.

use std::time::Duration;

use super::{Event, Scheduler};
use crate::panics::{Panic, Source};

impl<E: Event> Scheduler<E> {
    /// Counts a panic, and logs it within the limit. A loop adds the count to its profiler's.
    #[cold]
    pub(crate) fn report_panic(&mut self, source: Source, name: &str, panic: Panic) {
        let (tick, now) = (self.now(), self.pass.stopwatch.clock_nanos());
        let observer = &mut self.observer;
        observer.unclaimed_panics += 1;
        (observer.panics).note(source, name, &panic, Some(tick), Duration::from_nanos(now));
    }

    /// How many panics have been reported since the last call.
    pub(crate) fn claim_panics(&mut self) -> u64 {
        std::mem::take(&mut self.observer.unclaimed_panics)
    }
}
