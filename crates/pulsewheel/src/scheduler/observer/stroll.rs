//! A walk that meets each of a number of slots once, in an order of which any part is a fair sample.

/// Strides of this share of the whole leave the most even gaps.
const GOLDEN_SECTION: f64 = 0.618_033_988_749_895;

#[derive(Clone, Debug, Default)]
pub(crate) struct Stroll {
    pub(crate) slots: u32,
    pub(crate) steps_taken: u32,
    stride: u64,
    at: u64,
}

impl Stroll {
    pub(crate) fn new(slots: u32, start: u64) -> Stroll {
        let golden = (f64::from(slots) * GOLDEN_SECTION) as u64;
        let meets_all = |&stride: &u64| slots == 0 || common_divisor(stride, slots.into()) == 1;
        Stroll {
            slots,
            steps_taken: 0,
            stride: (golden..).find(meets_all).unwrap_or(1),
            at: start % u64::from(slots.max(1)),
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.steps_taken == self.slots
    }
}

impl Iterator for Stroll {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        (!self.is_over()).then(|| {
            self.steps_taken += 1;
            self.at = (self.at + self.stride) % u64::from(self.slots);
            self.at as u32
        })
    }
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::Stroll;

    #[test]
    fn each_slot_is_met_once() {
        for slots in (0..200).chain([4_096, 30_030]) {
            let mut met = Vec::from_iter(Stroll::new(slots, 77));
            met.sort_unstable();
            assert!(met.into_iter().eq(0..slots), "{slots} slots");
        }
    }
}
