//! The distribution of some lengths of time, in nanoseconds.

use std::time::Duration;

use hdrhistogram::{Counter, Histogram};

use super::Summary;

/// The histograms' range. A longer span counts as the longest, in percentiles only.
const FINEST: u64 = 16;
const LONGEST: u64 = 60_000_000_000;

/// Histograms are most of a small loop's memory. Each covers its whole range from the first call, so
/// that a spike allocates nothing, with counters no wider than the calls need.
#[derive(Debug, Default)]
enum Counts {
    #[default]
    Unused,
    Narrow(Histogram<u32>),
    Wide(Histogram<u64>),
}

fn histogram<C: Counter>() -> Histogram<C> {
    Histogram::new_with_bounds(FINEST, LONGEST, 2).expect("the bounds are valid")
}

#[derive(Debug, Default)]
pub(super) struct Timings {
    counts: Counts,
    total: u64,
    worst: u64,
}

impl Timings {
    #[inline]
    pub(super) fn record(&mut self, length: u64) {
        match &mut self.counts {
            Counts::Narrow(counts) if counts.len() < u32::MAX.into() => {
                counts.saturating_record(length);
            }
            _ => self.count_first_or_wide(length),
        }
        self.total = self.total.saturating_add(length);
        self.worst = self.worst.max(length);
    }

    #[cold]
    fn count_first_or_wide(&mut self, length: u64) {
        match &mut self.counts {
            Counts::Unused => {
                let mut narrow = histogram();
                narrow.saturating_record(length);
                self.counts = Counts::Narrow(narrow);
            }
            Counts::Narrow(narrow) => {
                let mut wide = histogram();
                for step in narrow.iter_recorded() {
                    wide.saturating_record_n(
                        step.value_iterated_to(),
                        step.count_at_value().into(),
                    );
                }
                wide.saturating_record(length);
                self.counts = Counts::Wide(wide);
            }
            Counts::Wide(wide) => wide.saturating_record(length),
        }
    }

    pub(super) fn calls(&self) -> u64 {
        match &self.counts {
            Counts::Unused => 0,
            Counts::Narrow(counts) => counts.len(),
            Counts::Wide(counts) => counts.len(),
        }
    }

    fn at(&self, quantile: f64) -> Duration {
        let length = match &self.counts {
            Counts::Unused => 0,
            Counts::Narrow(counts) => counts.value_at_quantile(quantile),
            Counts::Wide(counts) => counts.value_at_quantile(quantile),
        };
        Duration::from_nanos(length.min(self.worst))
    }

    pub(super) fn summary(&self) -> Summary {
        Summary {
            calls: self.calls(),
            total: Duration::from_nanos(self.total),
            p50: self.at(0.5),
            p90: self.at(0.9),
            p99: self.at(0.99),
            worst: Duration::from_nanos(self.worst),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_goes_on_past_what_a_narrow_counter_holds() {
        let mut narrow = histogram();
        narrow.saturating_record_n(1_007, u32::MAX - 1);
        let mut timings = Timings {
            counts: Counts::Narrow(narrow),
            ..Timings::default()
        };
        (0..9).for_each(|_| timings.record(1_007));
        timings.record(5_000_000);

        let Counts::Wide(wide) = &timings.counts else {
            panic!("it was not widened");
        };
        assert_eq!(wide.count_at(1_007), u64::from(u32::MAX) + 8);
        let summary = timings.summary();
        assert_eq!(summary.calls, u64::from(u32::MAX) + 9);
        assert_eq!(summary.p99, Duration::from_nanos(1_007));
    }
}
