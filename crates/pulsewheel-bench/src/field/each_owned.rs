//! pulsewheel, with an owner for each event.

use pulsewheel::{EventId, Scheduler, Ticks, Timer};

use super::order::Order;
use crate::queues::{OURS, Queue};

pub(super) struct EachOwned(pub(super) Scheduler<Order>);

impl Queue for EachOwned {
    const NAME: &'static str = OURS;
    type Id = EventId;

    fn schedule(&mut self, delay: u64, event: u64) -> EventId {
        let timer = Timer::after(Ticks(delay)).owner(self.0.add_owner(event));
        self.0.schedule(timer, event.into()).expect("there is room")
    }

    fn tick(&mut self, mut handler: impl FnMut(&mut Self, u64)) {
        while let Some(fired) = self.0.next_due() {
            handler(self, fired.event.into());
        }
        self.0.advance();
    }

    /// A handler has its owner at hand, and need not look it up.
    #[inline]
    fn tick_repeating(
        &mut self,
        mut interval: impl FnMut(u64) -> Option<u64>,
        mut renamed: impl FnMut(u64, EventId),
    ) {
        while let Some(fired) = self.0.next_due() {
            let event = fired.event.into();
            if let Some((delay, owner)) = interval(event).zip(fired.owner) {
                let timer = Timer::after(Ticks(delay)).owner(owner);
                let id = self.0.schedule(timer, event.into());
                renamed(event, id.expect("the owner lives"));
            }
        }
        self.0.advance();
    }
}
