//! Finds the costliest pulse without walking the cycle, which may be astronomically long.
//!
//! By the Chinese remainder theorem, stages that meet in pairs all meet on some one pulse. So the peak
//! is the heaviest clique in the graph of which stages meet, found here by branch and bound.

use crate::pulse::sweeps::Sweep;

/// A set of stages, by number.
#[derive(Clone, Copy, Default)]
pub(super) struct Set([u64; Sweep::MAX_STAGES / 64]);

impl Set {
    pub(super) fn put(&mut self, stage: usize, present: bool) {
        let word = &mut self.0[stage / 64];
        *word = *word & !(1 << (stage % 64)) | u64::from(present) << (stage % 64);
    }

    pub(super) fn has(&self, stage: usize) -> bool {
        self.0[stage / 64] >> (stage % 64) & 1 == 1
    }

    pub(super) fn and(self, other: &Set) -> Set {
        Set(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    fn without(self, other: &Set) -> Set {
        Set(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(word * 64 + self.0[word].trailing_zeros() as usize)
    }
}

/// What is known of a peak, in nanoseconds.
#[derive(Clone, Copy)]
pub(crate) struct Peak {
    pub(crate) at_least: u64,
    pub(crate) at_most: u64,
}

/// Which stages meet, and what each costs.
pub(super) struct Graph {
    pub(super) meets: Vec<Set>,
    pub(super) costs: Vec<u64>,
}

impl Graph {
    /// The larger of `floor` and the peak of the stages `among`. It is exact unless `fuel` runs out.
    pub(super) fn peak(&self, among: Set, floor: u64, fuel: &mut u64) -> Peak {
        let mut peak = Peak {
            at_least: floor,
            at_most: floor,
        };
        self.grow(among, 0, &mut peak, fuel);
        peak.at_most = peak.at_most.max(peak.at_least);
        peak
    }

    fn grow(&self, mut among: Set, cost: u64, peak: &mut Peak, fuel: &mut u64) {
        peak.at_least = peak.at_least.max(cost);
        let bounds = self.bounds(among);
        *fuel = fuel.saturating_sub(bounds.len() as u64 + 1);
        for &(stage, bound) in bounds.iter().rev() {
            if cost + bound <= peak.at_least {
                return;
            }
            if *fuel == 0 {
                peak.at_most = peak.at_most.max(cost + bound);
                return;
            }
            among.put(stage, false);
            self.grow(
                among.and(&self.meets[stage]),
                cost + self.costs[stage],
                peak,
                fuel,
            );
        }
    }

    /// Each stage, with a bound on the peak of it and those before it. Stages are put in groups that
    /// never meet, and a pulse has at most one from each group.
    fn bounds(&self, mut left: Set) -> Vec<(usize, u64)> {
        let mut bounds = Vec::new();
        let mut earlier_groups = 0;
        while left.first().is_some() {
            let (mut apart, mut costliest) = (left, 0);
            while let Some(stage) = apart.first() {
                left.put(stage, false);
                apart.put(stage, false);
                apart = apart.without(&self.meets[stage]);
                costliest = costliest.max(self.costs[stage]);
                bounds.push((stage, earlier_groups + costliest));
            }
            earlier_groups += costliest;
        }
        bounds
    }
}
