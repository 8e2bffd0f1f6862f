//! A hint of where a routine is in memory.

use crate::storage::{CACHE_LINE, prefetch_address};

/// Where a routine's two allocations are, so that they can be asked for ahead of its turn. It is
/// only a hint: a second one that is over 2 GB from the first is lost.
#[derive(Clone, Copy, Debug, Default)]
#[repr(Rust, packed(4))]
pub(crate) struct Footprint {
    first: usize,
    to_second: i32,
}

impl Footprint {
    pub(crate) fn new(first: usize, second: usize) -> Footprint {
        let to_second = second.wrapping_sub(first) as i32;
        Footprint { first, to_second }
    }

    #[inline(always)]
    pub(super) fn prefetch(self) {
        let Footprint { first, to_second } = self;
        let second = first.wrapping_add_signed(to_second as isize);
        // What a turn touches of the first can straddle three lines.
        for (start, lines) in [(first, 3), (second, 2)] {
            (0..lines).for_each(|line| prefetch_address(start.wrapping_add(line * CACHE_LINE)));
        }
    }
}
