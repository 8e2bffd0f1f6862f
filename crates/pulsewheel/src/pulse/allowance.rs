//! How long maintenance may take in one pulse: what is left once the output has been allowed for,
//! between a floor and the configured time.

use std::time::Duration;

/// The share of a pulse that maintenance gets however late the loop is: 1 ms at 4 a second.
const FLOOR: u32 = 250;
/// The share that is left free, for an output that is a little slower than any of late.
const MARGIN: u32 = 50;
/// The share that the output is taken to need until it has been measured.
const FIRST_GUESS: u32 = 10;
/// The estimate sheds this share of itself on each pulse.
const DECAY: u32 = 32;

#[derive(Debug)]
pub(super) struct Allowance {
    most: Duration,
    /// The longest that recent pulses went on after maintenance should have stopped. That is the
    /// output, and the last piece of maintenance, which is not interrupted.
    tail: Option<Duration>,
}

impl Allowance {
    pub(super) fn new(most: Duration) -> Allowance {
        Allowance { most, tail: None }
    }

    pub(super) fn given(&self, time_left: Duration, period: Duration) -> Duration {
        let reserve = self.tail.unwrap_or(period / FIRST_GUESS) + period / MARGIN;
        let spare = time_left.saturating_sub(reserve);
        spare.max(period / FLOOR).min(self.most)
    }

    /// A stall counts as one period at most, so that it is soon forgotten.
    pub(super) fn note_tail(&mut self, tail: Duration, period: Duration) {
        let remembered = self.tail.map_or(Duration::ZERO, |old| old - old / DECAY);
        self.tail = Some(tail.max(remembered).min(period));
    }
}
