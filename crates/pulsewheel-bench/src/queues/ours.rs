//! pulsewheel, through its public API.

use pulsewheel::{Config, EventId, Scheduler, Ticks};

use super::{Cancel, Queue};

/// Our name in reports.
pub(crate) const OURS: &str = "pulsewheel";

pub(crate) type Ours = Scheduler<u64>;

pub(crate) fn scheduler(config: Config) -> Ours {
    Scheduler::with_config(config).expect("the benchmark's settings are in range")
}

impl Queue for Ours {
    const NAME: &'static str = OURS;
    type Id = EventId;

    #[inline(always)]
    fn schedule(&mut self, delay: u64, event: u64) -> EventId {
        Scheduler::schedule(self, Ticks(delay), event).expect("there is room")
    }

    #[inline]
    fn tick(&mut self, mut handler: impl FnMut(&mut Self, u64)) {
        while let Some(fired) = self.next_due() {
            handler(self, fired.event);
        }
        self.advance();
    }
}

impl Cancel for Ours {
    #[inline(always)]
    fn cancel(&mut self, id: EventId) -> u64 {
        Scheduler::cancel(self, id).expect("the timer is pending")
    }
}
