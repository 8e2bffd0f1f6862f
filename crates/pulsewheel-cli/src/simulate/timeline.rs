//! One figure a pulse, summed up in buckets and quarters that are sized by the run's length.
//!
//! If that is known at the start, the room is bounded. A live run can end at any pulse, so its
//! figures are held until it has.

use std::ops::Range;

/// About one for each pixel of a plot.
const MAX_BUCKETS: u64 = 480;

/// Neighbouring pulses, summed up without losing their peak.
#[derive(Clone, Debug)]
pub(super) struct Bucket {
    pub(super) pulses: Range<u64>,
    pub(super) max: u64,
    sum: u128,
}

impl Bucket {
    pub(super) fn mean(&self) -> f64 {
        self.sum as f64 / (self.pulses.end - self.pulses.start) as f64
    }
}

#[derive(Debug, Default)]
pub(super) struct Timeline {
    /// The run's length. Until that is known, the figures are `held`.
    pulses: Option<u64>,
    held: Vec<u64>,
    pub(super) buckets: Vec<Bucket>,
    pub(super) max: u64,
    /// The first pulse that reached `max`.
    pub(super) max_at: u64,
    pub(super) last: u64,
    /// The lowest value in each quarter of the run. Waves that drain do not raise it.
    floors: [Option<u64>; 4],
}

impl Timeline {
    pub(super) fn new(pulses: Option<u64>) -> Self {
        Self {
            pulses,
            ..Self::default()
        }
    }

    pub(super) fn pulses_per_bucket(&self) -> u64 {
        self.pulses.unwrap_or(1).div_ceil(MAX_BUCKETS)
    }

    /// Adds the next pulse's value.
    pub(super) fn push(&mut self, value: u64) {
        self.last = value;
        let Some(pulses) = self.pulses else {
            return self.held.push(value);
        };
        let pulse = self.buckets.last().map_or(0, |bucket| bucket.pulses.end);
        if pulse.is_multiple_of(self.pulses_per_bucket()) {
            self.buckets.push(Bucket {
                pulses: pulse..pulse,
                max: 0,
                sum: 0,
            });
        }
        if let Some(bucket) = self.buckets.last_mut() {
            bucket.pulses.end += 1;
            bucket.max = bucket.max.max(value);
            bucket.sum += u128::from(value);
        }
        if value > self.max {
            (self.max, self.max_at) = (value, pulse);
        }
        let floor = &mut self.floors[(pulse * 4 / pulses) as usize];
        *floor = Some(floor.map_or(value, |floor| floor.min(value)));
    }

    /// There are no more pulses.
    pub(super) fn end(&mut self) {
        self.pulses.get_or_insert(self.held.len() as u64);
        for value in std::mem::take(&mut self.held) {
            self.push(value);
        }
    }

    /// Whether the floor rose in each of the last two quarters, by half in all, and past `noise`.
    pub(super) fn trends_upward(&self, noise: u64) -> bool {
        let [_, Some(second), Some(third), Some(fourth)] = self.floors else {
            return false;
        };
        second < third && third < fourth && fourth - second > second / 2 && fourth > noise
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timeline(pulses: u64, value: impl Fn(u64) -> u64) -> Timeline {
        let mut timeline = Timeline::new(Some(pulses));
        (0..pulses).for_each(|pulse| timeline.push(value(pulse)));
        timeline
    }

    #[test]
    fn a_long_run_keeps_a_single_peak_in_bounded_room() {
        let timeline = timeline(100_003, |pulse| if pulse == 77_777 { 900 } else { 1 });
        assert!(timeline.buckets.len() as u64 <= MAX_BUCKETS);
        let peak = timeline
            .buckets
            .iter()
            .find(|bucket| bucket.max == 900)
            .unwrap();
        assert!(peak.pulses.contains(&77_777));
        assert_eq!(timeline.max_at, 77_777);
    }

    #[test]
    fn a_run_of_unknown_length_ends_as_one_that_was_planned_so() {
        for pulses in [1, 40, 481, 14_400] {
            let mut open = Timeline::new(None);
            (0..pulses).for_each(|pulse| open.push(pulse % 77 + pulse));
            open.end();
            let planned = timeline(pulses, |pulse| pulse % 77 + pulse);
            assert_eq!(format!("{open:?}"), format!("{planned:?}"));
        }
    }

    #[test]
    fn only_a_rising_floor_is_a_trend() {
        assert!(timeline(400, |pulse| pulse + pulse % 7 * 50).trends_upward(10));
        assert!(!timeline(400, |pulse| pulse % 50 * pulse).trends_upward(10));
        assert!(!timeline(400, |pulse| 1000 - pulse).trends_upward(10));
        assert!(!timeline(400, |pulse| pulse / 100).trends_upward(10));
    }
}
