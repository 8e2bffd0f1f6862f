//! One figure a pulse, kept in bounded room however long the run is. It is never told how long that
//! will be, since a live run can end at any pulse.

use std::ops::Range;

/// About one for each pixel of a plot.
const MAX_BUCKETS: usize = 480;
/// A run of up to this many pulses is kept pulse by pulse until it ends.
const MAX_GRAINS: usize = 1 << 15;

/// Neighbouring pulses, summed up without losing their peak.
#[derive(Clone, Debug)]
pub(super) struct Bucket {
    pub(super) pulses: Range<u64>,
    pub(super) max: u64,
    min: u64,
    sum: u128,
}

impl Bucket {
    pub(super) fn mean(&self) -> f64 {
        self.sum as f64 / self.width() as f64
    }

    fn width(&self) -> u64 {
        self.pulses.end - self.pulses.start
    }

    fn absorb(&mut self, next: &Bucket) {
        self.pulses.end = next.pulses.end;
        self.max = self.max.max(next.max);
        self.min = self.min.min(next.min);
        self.sum += next.sum;
    }
}

/// Makes one bucket of each `group`.
fn merged(buckets: &[Bucket], group: usize) -> Vec<Bucket> {
    let merge = |group: &[Bucket]| {
        let mut whole = group[0].clone();
        group[1..].iter().for_each(|next| whole.absorb(next));
        whole
    };
    buckets.chunks(group).map(merge).collect()
}

#[derive(Debug, Default)]
pub(super) struct Timeline {
    /// For a plot. It is empty until the [`end`](Self::end).
    pub(super) buckets: Vec<Bucket>,
    pub(super) max: u64,
    /// The first pulse that reached `max`.
    pub(super) max_at: u64,
    pub(super) last: u64,
    /// Fine buckets, which are merged in pairs whenever there are too many.
    grains: Vec<Bucket>,
    mergers: u32,
}

impl Timeline {
    pub(super) fn pulses(&self) -> u64 {
        self.grains.last().map_or(0, |grain| grain.pulses.end)
    }

    pub(super) fn pulses_per_bucket(&self) -> u64 {
        self.buckets.first().map_or(1, Bucket::width)
    }

    /// Adds the next pulse's value.
    pub(super) fn push(&mut self, value: u64) {
        let pulse = self.pulses();
        if pulse == (MAX_GRAINS as u64) << self.mergers {
            self.grains = merged(&self.grains, 2);
            self.mergers += 1;
        }
        let next = Bucket {
            pulses: pulse..pulse + 1,
            max: value,
            min: value,
            sum: value.into(),
        };
        match self.grains.last_mut() {
            Some(grain) if grain.width() < 1 << self.mergers => grain.absorb(&next),
            _ => self.grains.push(next),
        }
        if value > self.max {
            (self.max, self.max_at) = (value, pulse);
        }
        self.last = value;
    }

    /// There are no more pulses.
    pub(super) fn end(&mut self) {
        self.buckets = merged(&self.grains, self.grains.len().div_ceil(MAX_BUCKETS).max(1));
    }

    /// Whether the floor rose in each of the last two quarters, by half in all, and past `noise`.
    pub(super) fn trends_upward(&self, noise: u64) -> bool {
        let [Some(second), Some(third), Some(fourth)] = [1, 2, 3].map(|it| self.floor(it)) else {
            return false;
        };
        second < third && third < fourth && fourth - second > second / 2 && fourth > noise
    }

    /// The lowest value in a quarter of the run. Waves that drain do not raise it.
    fn floor(&self, quarter: u64) -> Option<u64> {
        let is_in = |grain: &&Bucket| grain.pulses.start * 4 / self.pulses() == quarter;
        self.grains.iter().filter(is_in).map(|it| it.min).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timeline(pulses: u64, value: impl Fn(u64) -> u64) -> Timeline {
        let mut timeline = Timeline::default();
        (0..pulses).for_each(|pulse| timeline.push(value(pulse)));
        timeline.end();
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
    fn buckets_are_sized_by_the_pulses_that_were_played() {
        for (pulses, width) in [(1, 1), (40, 1), (481, 2), (14_400, 30), (70_001, 148)] {
            let timeline = timeline(pulses, |pulse| pulse);
            assert_eq!(timeline.pulses_per_bucket(), width);
            assert_eq!(timeline.buckets.len() as u64, pulses.div_ceil(width));
            for (index, bucket) in (0..).zip(&timeline.buckets) {
                let (first, end) = (index * width, pulses.min((index + 1) * width));
                assert_eq!((bucket.pulses.clone(), bucket.max), (first..end, end - 1));
                assert_eq!(bucket.mean(), (first + end - 1) as f64 / 2.0);
            }
            assert_eq!(timeline.trends_upward(0), pulses >= 4);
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
