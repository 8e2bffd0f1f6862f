//! Timing a pass and each of its handlers. Times are in nanoseconds, unless they are counts.

use std::mem;

use crate::time::Timebase;

/// A new sample has a weight of 1/16 in the mean.
const WEIGHT_BITS: u32 = 4;

/// So that the difference of two costs fits a signed number. It is 292 years.
const LONGEST_COST: u64 = i64::MAX as u64;

/// Longer laps are never ordinary.
const SECOND: u64 = 1_000_000_000;

#[derive(Debug)]
pub(super) struct Stopwatch {
    clock: Timebase,
    /// Counts: when the pass opened, and when the clock was last read.
    started: u64,
    last: u64,
    /// Counts: a lap that is shorter than the first and ends before the second is ordinary.
    ordinary_length: u64,
    ordinary_until: u64,
    /// The longest lap of this pass.
    slowest: u64,
    /// A moving average of all laps.
    mean: u64,
    has_mean: bool,
}

impl Stopwatch {
    pub(super) fn new(clock: Timebase) -> Stopwatch {
        Stopwatch {
            started: clock.origin(),
            last: clock.origin(),
            clock,
            ordinary_length: 0,
            ordinary_until: 0,
            slowest: 0,
            mean: 0,
            has_mean: false,
        }
    }

    pub(super) fn start(&mut self) {
        self.started = self.clock.not_before(self.last, self.clock.counts());
        (self.last, self.ordinary_length, self.slowest) = (self.started, 0, 0);
    }

    /// Notes that a handler has returned, and says whether the pass has now taken `limit`. The limit
    /// may rise during a pass, but not fall.
    #[inline(always)]
    pub(super) fn lap(&mut self, limit: &u64) -> bool {
        let reading = self.clock.counts();
        // A step back wraps, and so is not ordinary.
        let length = reading.wrapping_sub(self.last);
        if length >= self.ordinary_length {
            return self.notable_lap(reading, *limit);
        }
        if reading >= self.ordinary_until {
            return self.notable_lap(reading, *limit);
        }
        self.last = reading;
        self.add_to_mean(self.clock.nanos_in_few(length));
        false
    }

    /// The first of a pass, the slowest so far, or one at the limit.
    #[cold]
    fn notable_lap(&mut self, reading: u64, limit: u64) -> bool {
        let cost = self.move_to(reading).min(LONGEST_COST);
        self.start_mean(cost);
        self.add_to_mean(cost);
        self.slowest = self.slowest.max(cost);
        self.ordinary_length = self.clock.counts_in(self.slowest.min(SECOND)) + 1;
        self.ordinary_until = self.started.saturating_add(self.clock.counts_in(limit));
        self.elapsed() >= limit
    }

    #[inline(always)]
    fn add_to_mean(&mut self, cost: u64) {
        let change = (cost.cast_signed() - self.mean.cast_signed()) >> WEIGHT_BITS;
        self.mean = self.mean.wrapping_add_signed(change);
    }

    /// Starts the mean at `cost`, unless it has started.
    pub(super) fn start_mean(&mut self, cost: u64) {
        if !mem::replace(&mut self.has_mean, true) {
            self.mean = cost.min(LONGEST_COST);
        }
    }

    pub(super) fn set_mean(&mut self, mean: Option<u64>) {
        self.has_mean = false;
        mean.into_iter().for_each(|mean| self.start_mean(mean));
    }

    /// Reads the clock without counting a lap.
    #[inline]
    pub(super) fn read(&mut self) {
        self.move_to(self.clock.counts());
    }

    /// Returns how much time that added.
    #[inline]
    fn move_to(&mut self, reading: u64) -> u64 {
        let step = self.clock.not_before(self.last, reading) - self.last;
        self.last += step;
        self.clock.nanos_in(step)
    }

    /// From the start to the last reading.
    #[inline]
    pub(super) fn elapsed(&self) -> u64 {
        self.clock.nanos_in(self.last - self.started)
    }

    #[inline(always)]
    pub(super) fn last_counts(&self) -> u64 {
        self.last
    }

    pub(super) fn nanos_in(&self, counts: u64) -> u64 {
        self.clock.nanos_in(counts)
    }

    pub(super) fn last_reading(&self) -> u64 {
        self.clock.nanos_at(self.last)
    }

    /// The time now, which no pass is charged for.
    pub(super) fn clock_nanos(&self) -> u64 {
        self.clock.nanos()
    }

    pub(super) fn slowest(&self) -> u64 {
        self.slowest
    }

    pub(super) fn mean(&self) -> Option<u64> {
        self.has_mean.then_some(self.mean)
    }
}
