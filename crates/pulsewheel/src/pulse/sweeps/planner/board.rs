//! Sweeps placed so far, and what placing another would do to the load.
//!
//! Two stages meet if and only if their offsets agree modulo the greatest common divisor of their
//! periods, and then they meet once in the least common multiple.

use std::ops::Range;

use num_integer::{gcd, lcm};

use super::Shape;
use super::clique::{Graph, Peak, Set};

/// Offsets tried for one sweep. It is more than there can be stages, so long periods find a free pulse.
const MAX_OFFSETS: u64 = 2048;
/// Overlaps that repeat at least this often are summed before they are spread over the offsets.
const SHORT: usize = 16;

pub(super) struct Board<'a> {
    pub(super) shapes: &'a [Shape],
    pub(super) offsets: Vec<Option<u64>>,
    /// The numbers of each sweep's stages.
    stages: Vec<Range<usize>>,
    /// For each sweep, the divisor it shares with each earlier one.
    divisors: Vec<Vec<u64>>,
    graph: Graph,
    placed: Set,
}

/// An offset to try, and how uneven it makes the load.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) offset: u64,
    /// What it adds to the mean square of the load, up to terms that no offset changes.
    pub(super) overlap: f64,
}

impl<'a> Board<'a> {
    /// A board with the pinned sweeps on it.
    pub(super) fn new(shapes: &'a [Shape]) -> Board<'a> {
        let (mut costs, mut stages, mut divisors) = (Vec::new(), Vec::new(), Vec::new());
        for (sweep, shape) in shapes.iter().enumerate() {
            stages.push(costs.len()..costs.len() + shape.costs.len());
            costs.extend(&shape.costs);
            let earlier = shapes[..sweep].iter();
            divisors.push(earlier.map(|other| gcd(shape.every, other.every)).collect());
        }
        let meets = vec![Set::default(); costs.len()];
        let mut board = Board {
            shapes,
            offsets: vec![None; shapes.len()],
            stages,
            divisors,
            graph: Graph { meets, costs },
            placed: Set::default(),
        };
        for (sweep, shape) in shapes.iter().enumerate() {
            if let Some(offset) = shape.offset {
                board.place(sweep, offset);
            }
        }
        board
    }

    /// The greatest common divisor of two different sweeps' periods.
    pub(super) fn divisor(&self, one: usize, other: usize) -> u64 {
        self.divisors[one.max(other)][one.min(other)]
    }

    /// Every placed stage: its sweep, number and offset, and the divisor it shares with `sweep`, which is
    /// not placed.
    fn others(&self, sweep: usize) -> impl Iterator<Item = (usize, usize, u64, u64)> {
        let placed = self.offsets.iter().enumerate();
        placed
            .filter_map(|(other, offset)| Some((other, (*offset)?)))
            .flat_map(move |(other, offset)| {
                let divisor = self.divisor(sweep, other);
                let stages = self.stages[other].clone().zip(offset..);
                stages.map(move |(stage, offset)| (other, stage, offset, divisor))
            })
    }

    /// The placed stages that a stage of `sweep` would meet at `offset`.
    fn met(&self, sweep: usize, offset: u64) -> Set {
        let mut met = Set::default();
        self.others(sweep).for_each(|(_, stage, theirs, divisor)| {
            met.put(
                stage,
                divisor == 1 || offset.abs_diff(theirs).is_multiple_of(divisor),
            );
        });
        met
    }

    pub(super) fn place(&mut self, sweep: usize, offset: u64) {
        for (stage, offset) in self.stages[sweep].clone().zip(offset..) {
            let met = self.met(sweep, offset);
            for (other, meets) in self.graph.meets.iter_mut().enumerate() {
                meets.put(stage, met.has(other));
            }
            self.graph.meets[stage] = met;
            self.placed.put(stage, true);
        }
        self.offsets[sweep] = Some(offset);
    }

    pub(super) fn lift(&mut self, sweep: usize) {
        self.offsets[sweep] = None;
        for stage in self.stages[sweep].clone() {
            self.placed.put(stage, false);
        }
    }

    pub(super) fn peak(&self, fuel: &mut u64) -> Peak {
        self.graph.peak(self.placed, 0, fuel)
    }

    /// The larger of `floor` and the costliest pulse that `sweep` would run on at `offset`, or a bound
    /// on that if `fuel` runs out.
    pub(super) fn peak_with(&self, sweep: usize, offset: u64, floor: u64, fuel: &mut u64) -> u64 {
        let stages = self.shapes[sweep].costs.iter().zip(offset..);
        stages.fold(floor, |peak, (&cost, offset)| {
            *fuel = fuel.saturating_sub(self.graph.costs.len() as u64 / 4);
            let met = self.met(sweep, offset);
            cost + self
                .graph
                .peak(met, peak.saturating_sub(cost), fuel)
                .at_most
        })
    }

    /// For each meeting that `sweep` can avoid, gives `each` the first offset at which it happens, the
    /// step to the next such offset, and its overlap.
    fn meetings(&self, sweep: usize, mut each: impl FnMut(u64, u64, f64)) {
        let shape = &self.shapes[sweep];
        for (other, stage, theirs, divisor) in
            self.others(sweep).filter(|&(.., divisor)| divisor > 1)
        {
            let apart = (self.shapes[other].every / divisor) as f64 * shape.every as f64;
            for (&cost, delay) in shape.costs.iter().zip(0..) {
                // Even sweeps said to cost nothing are better apart.
                let overlap = cost.max(1) as f64 * self.graph.costs[stage].max(1) as f64 / apart;
                each(
                    (theirs + divisor - delay % divisor) % divisor,
                    divisor,
                    overlap,
                );
            }
        }
    }

    /// The [`Choice::overlap`] of one offset.
    pub(super) fn overlap(&self, sweep: usize, offset: u64) -> f64 {
        let mut sum = 0.0;
        self.meetings(sweep, |first, divisor, overlap| {
            if offset % divisor == first {
                sum += overlap;
            }
        });
        sum
    }

    /// The offsets of `sweep` that the placed sweeps can tell apart, evenest first.
    pub(super) fn choices(&self, sweep: usize, fuel: &mut u64) -> Vec<Choice> {
        let shape = &self.shapes[sweep];
        let distinct = self.others(sweep).fold(1, |distinct, (.., divisor)| {
            if distinct >= MAX_OFFSETS {
                distinct
            } else {
                lcm(distinct, divisor)
            }
        });
        let mut overlaps = vec![0.0; distinct.min(MAX_OFFSETS) as usize];
        let mut short = [[0.0; SHORT]; SHORT + 1];
        self.meetings(sweep, |first, divisor, overlap| {
            if divisor <= SHORT as u64 {
                short[divisor as usize][first as usize] += overlap;
            } else if first < MAX_OFFSETS {
                let step = divisor.min(MAX_OFFSETS) as usize;
                let hit = overlaps.iter_mut().skip(first as usize).step_by(step);
                hit.for_each(|sum| *sum += overlap);
            }
        });
        for (divisor, sums) in short
            .iter()
            .enumerate()
            .filter(|(_, sums)| **sums != [0.0; SHORT])
        {
            let repeated = sums[..divisor].iter().cycle();
            overlaps
                .iter_mut()
                .zip(repeated)
                .for_each(|(sum, overlap)| *sum += overlap);
        }
        *fuel = fuel
            .saturating_sub((overlaps.len() + self.graph.costs.len() * shape.costs.len()) as u64);
        let choices = overlaps.into_iter().zip(0..);
        let mut choices: Vec<_> = choices
            .map(|(overlap, offset)| Choice { offset, overlap })
            .collect();
        choices.sort_by(|one, other| one.overlap.total_cmp(&other.overlap));
        choices
    }
}
