//! pulsewheel, through its public API.

use pulsewheel::{Config, Event, EventId, Scheduler, Ticks};

use super::{Cancel, Queue};

/// Our name in reports.
pub(crate) const OURS: &str = "pulsewheel";

pub(crate) type Ours = Scheduler<u64>;

/// An event that stands for the number by which a workload knows it.
pub(crate) trait Numbered: Event + Clone + From<u64> + Into<u64> + 'static {}

impl Numbered for u64 {}

pub(crate) fn scheduler(config: Config) -> Ours {
    scheduler_of(config)
}

pub(crate) fn scheduler_of<E: Event>(config: Config) -> Scheduler<E> {
    Scheduler::with_config(config).expect("the benchmark's settings are in range")
}

impl<E: Numbered> Queue for Scheduler<E> {
    const NAME: &'static str = OURS;
    type Id = EventId;

    #[inline(always)]
    fn schedule(&mut self, delay: u64, event: u64) -> EventId {
        Scheduler::schedule(self, Ticks(delay), event.into()).expect("there is room")
    }

    #[inline]
    fn tick(&mut self, mut handler: impl FnMut(&mut Self, u64)) {
        while let Some(fired) = self.next_due() {
            handler(self, fired.event.into());
        }
        self.advance();
    }
}

impl<E: Numbered> Cancel for Scheduler<E> {
    #[inline(always)]
    fn cancel(&mut self, id: EventId) -> u64 {
        Scheduler::cancel(self, id)
            .expect("the timer is pending")
            .into()
    }
}
