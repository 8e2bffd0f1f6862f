//! How hard a loop has worked in the last ten seconds, however few of its pulses are kept.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const SLICE: Duration = Duration::from_secs(1);
const WINDOW: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Default)]
pub(crate) struct Strain {
    pub(super) work_ms: f64,
    pub(super) period_ms: f64,
    pub(crate) worst_ms: f64,
    pub(crate) overflowed: bool,
}

impl Strain {
    /// Work over the time that was allowed for it.
    pub(crate) fn load(&self) -> f64 {
        match self.period_ms > 0.0 {
            true => self.work_ms / self.period_ms,
            false => 0.0,
        }
    }

    fn and(self, other: Strain) -> Strain {
        Strain {
            work_ms: self.work_ms + other.work_ms,
            period_ms: self.period_ms + other.period_ms,
            worst_ms: self.worst_ms.max(other.worst_ms),
            overflowed: self.overflowed || other.overflowed,
        }
    }
}

/// Slices of time by when they began, the oldest first.
#[derive(Default)]
pub(super) struct Lately(VecDeque<(Instant, Strain)>);

impl Lately {
    pub(super) fn add(&mut self, at: Instant, strain: Strain) {
        match self.0.back_mut() {
            Some((began, slice)) if at - *began < SLICE => *slice = slice.and(strain),
            _ => {
                self.0.retain(|&(began, _)| at - began < WINDOW);
                self.0.push_back((at, strain));
            }
        }
    }

    pub(super) fn total(&self, now: Instant) -> Strain {
        let slices = self.0.iter().filter(|&&(began, _)| now - began < WINDOW);
        slices.fold(Strain::default(), |total, &(_, slice)| total.and(slice))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overflow_counts_for_ten_seconds() {
        let (start, mut lately) = (Instant::now(), Lately::default());
        for pulse in 0..400 {
            let work_ms = if pulse == 100 { 210.0 } else { 10.0 };
            let strain = Strain {
                work_ms,
                period_ms: 50.0,
                worst_ms: work_ms,
                overflowed: pulse == 100,
            };
            let now = start + Duration::from_millis(50) * pulse;
            lately.add(now, strain);
            let total = lately.total(now);
            assert_eq!(total.overflowed, (100..300).contains(&pulse), "{pulse}");
            assert_eq!(total.load() > 0.2, total.worst_ms == 210.0, "{pulse}");
            assert!(lately.0.len() <= 10);
        }
        assert_eq!(lately.total(start + 3 * WINDOW).load(), 0.0);
    }
}
