//! An event of the size that a game's enum usually has.

use crate::queues::Numbered;

/// Every word is written when it is armed and read when it comes back, so that no contender can
/// leave one out.
#[derive(Clone)]
pub(super) struct Order([u64; 3]);

const _: () = assert!(size_of::<Order>() == 24);

impl pulsewheel::Event for Order {}

impl Numbered for Order {}

impl From<u64> for Order {
    #[inline]
    fn from(number: u64) -> Order {
        Order([number; 3])
    }
}

impl From<Order> for u64 {
    #[inline]
    fn from(Order([first, second, third]): Order) -> u64 {
        first ^ second ^ third
    }
}
