//! Finds the shape of a count over time: a few slabs that lie on each other, with the noise left out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Two stretches differ if one rate for both is this much less likely, as a natural logarithm.
/// Random arrivals then show a false burst about once in 20,000 pulses.
const EVIDENCE: f64 = 10.0;

/// Events that fall evenly on a range of pulses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slab {
    pub(super) start: usize,
    pub(super) width: usize,
    pub(super) events: f64,
}

impl Slab {
    pub(super) fn end(&self) -> usize {
        self.start + self.width
    }

    pub(super) fn pulses(&self) -> Range<i64> {
        self.start as i64..self.end() as i64
    }

    pub(super) fn height(&self) -> f64 {
        self.events / self.width as f64
    }

    /// The events of both, over all the pulses from the first to the last.
    pub(super) fn joined(&self, other: &Slab) -> Slab {
        let start = self.start.min(other.start);
        Slab {
            start,
            width: self.end().max(other.end()) - start,
            events: self.events + other.events,
        }
    }

    /// The evidence that these neighbours are Poisson processes with different rates.
    fn contrast(&self, next: &Slab) -> f64 {
        let likelihood = |slab: &Slab| slab.events * slab.height().max(f64::MIN_POSITIVE).ln();
        (likelihood(self) + likelihood(next) - likelihood(&self.joined(next))).max(0.0)
    }
}

/// Slabs that add up to `counts`, in order of their starts. A higher `weight` finds finer detail.
pub(super) fn slabs(counts: &[f64], weight: f64) -> Vec<Slab> {
    let least_contrast = EVIDENCE / weight;
    // Each is higher than the one before.
    let mut stairs: Vec<Slab> = Vec::new();
    let mut slabs = Vec::new();
    for mut step in steps(counts, least_contrast) {
        while let Some(top) = stairs
            .pop_if(|top| top.height() > step.height() || top.contrast(&step) < least_contrast)
        {
            if top.contrast(&step) < least_contrast {
                step = top.joined(&step);
                continue;
            }
            let below = stairs.last_mut().filter(|it| it.height() > step.height());
            let floor = below.unwrap_or(&mut step);
            let events = floor.height() * top.width as f64;
            add_peak(&mut slabs, top, top.events - events);
            *floor = floor.joined(&Slab { events, ..top });
        }
        stairs.push(step);
    }
    let mut floor = 0.0;
    for stair in stairs {
        let width = counts.len() - stair.start;
        let events = (stair.height() - floor) * width as f64;
        slabs.push(Slab {
            width,
            events,
            ..stair
        });
        floor = stair.height();
    }
    slabs.retain(|slab| slab.events > 1e-6);
    slabs.sort_by_key(|slab| (slab.start, Reverse(slab.width)));
    slabs
}

/// A peak with sloping sides comes layer by layer, from the top. Narrow layers make one slab.
fn add_peak(slabs: &mut Vec<Slab>, place: Slab, events: f64) {
    let mut layer = Slab { events, ..place };
    let is_its_top = |top: &mut Slab| top.start >= place.start && place.width <= 2 * top.width + 2;
    if let Some(top) = slabs.pop_if(is_its_top) {
        let heavier = if top.events > events { top } else { layer };
        layer = Slab {
            events: top.events + events,
            ..heavier
        };
    }
    slabs.push(layer);
}

/// Cuts `counts` into steps, by joining the most alike neighbours until all differ clearly.
fn steps(counts: &[f64], least_contrast: f64) -> Vec<Slab> {
    // A step is kept at its start, and `starts` leads there from its last pulse.
    let mut steps: Vec<Option<Slab>> = vec![None; counts.len()];
    let mut starts = vec![0; counts.len()];
    let mut start = 0;
    for equal in counts.chunk_by(|a, b| a == b) {
        let (width, events) = (equal.len(), equal.iter().sum());
        steps[start] = Some(Slab {
            start,
            width,
            events,
        });
        starts[start + width - 1] = start;
        start += width;
    }
    let pair = |steps: &[Option<Slab>], start: usize| {
        let step = steps[start]?;
        let next = (*steps.get(step.end())?)?;
        let contrast = step.contrast(&next);
        // Floats that are not negative have the order of their bits.
        (contrast < least_contrast).then_some(Reverse((
            contrast.abs().to_bits(),
            start,
            next.start,
        )))
    };
    let mut pairs = BinaryHeap::from_iter((0..counts.len()).filter_map(|it| pair(&steps, it)));
    while let Some(best @ Reverse((_, start, next))) = pairs.pop() {
        if pair(&steps, start) == Some(best)
            && let (Some(step), Some(next)) = (steps[start], steps[next].take())
        {
            steps[start] = Some(step.joined(&next));
            starts[next.end() - 1] = start;
            pairs.extend(pair(&steps, start));
            pairs.extend(start.checked_sub(1).and_then(|it| pair(&steps, starts[it])));
        }
    }
    steps.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(count: impl Fn(usize) -> f64) -> Vec<(usize, usize, f64)> {
        let slabs = slabs(&Vec::from_iter((0..600).map(count)), 1.0);
        let rounded = |slab: &Slab| (slab.start, slab.width, slab.events.round());
        slabs.iter().map(rounded).collect()
    }

    #[test]
    fn noise_is_one_slab() {
        assert_eq!(found(|pulse| (9 + pulse % 3) as f64), [(0, 600, 6_000.0)]);
    }

    #[test]
    fn a_burst_and_a_step_lie_on_the_flow_below() {
        let count = |pulse| match pulse {
            100 => 510.0,
            400.. => 30.0,
            _ => 10.0,
        };
        let expected = [(0, 600, 6_000.0), (100, 1, 500.0), (400, 200, 4_000.0)];
        assert_eq!(found(count), expected);
    }
}
