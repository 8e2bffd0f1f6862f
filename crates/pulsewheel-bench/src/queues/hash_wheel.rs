//! hierarchical_hash_wheel_timer's bare wheel. With no ids and no order among ties it is no rival,
//! but it shows how little a timer can cost.

use std::time::Duration;

use hierarchical_hash_wheel_timer::wheels::quad_wheel::QuadWheelWithOverflow;

use super::Queue;

#[derive(Default)]
pub(crate) struct HashWheel {
    wheel: QuadWheelWithOverflow<u64>,
    /// The wheel gives up a tick's events on arriving at it; they wait here for their turn.
    due: Vec<u64>,
}

impl Queue for HashWheel {
    const NAME: &'static str = "floor";
    type Id = ();

    #[inline(always)]
    fn schedule(&mut self, delay: u64, event: u64) {
        self.wheel
            .insert_with_delay(event, Duration::from_millis(delay))
            .expect("the delay is not zero");
    }

    #[inline]
    fn tick(&mut self, mut handler: impl FnMut(&mut Self, u64)) {
        for event in std::mem::take(&mut self.due) {
            handler(self, event);
        }
        self.due = self.wheel.tick();
    }
}
