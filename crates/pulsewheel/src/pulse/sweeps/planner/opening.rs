//! Keeps unavoidable meetings away from the first pulses.
//!
//! Sweeps with coprime periods all meet once a cycle whatever their offsets, so the planner sees no
//! difference between offsets. Left at zero they would meet at boot, and not in a thousand years.

use num_integer::{gcd, lcm};

use super::Shape;

/// How many pulses count as the opening.
const PULSES: u64 = 2048;

/// Moves each `free` sweep to the offset, of those that meet the very same stages, that is least
/// crowded in the opening.
pub(super) fn thin_out(shapes: &[Shape], free: &[usize], offsets: &mut [u64]) {
    let mut load = vec![0_u64; PULSES as usize];
    for shape in shapes {
        if let Some(offset) = shape.offset {
            runs(shape, offset).for_each(|(pulse, cost)| load[pulse] += cost);
        }
    }
    for &sweep in free {
        let shape = &shapes[sweep];
        let others = shapes
            .iter()
            .enumerate()
            .filter(|&(other, _)| other != sweep);
        let step = others.fold(1, |step, (_, other)| {
            lcm(step, gcd(shape.every, other.every))
        });
        let alike =
            std::iter::successors(Some(offsets[sweep] % step), |offset| Some(offset + step));
        let crowding = |&offset: &u64| {
            let (mut most, mut sum, mut count) = (0, 0, 0);
            for (pulse, _) in runs(shape, offset) {
                (most, sum, count) = (
                    load[pulse].max(most),
                    sum + u128::from(load[pulse]),
                    count + 1,
                );
            }
            // The mean, since later offsets have fewer runs in the opening.
            (most, sum / count.max(1))
        };
        let best = alike
            .take_while(|&offset| offset < shape.every.min(PULSES))
            .min_by_key(crowding);
        offsets[sweep] = best.unwrap_or(offsets[sweep]);
        runs(shape, offsets[sweep]).for_each(|(pulse, cost)| load[pulse] += cost);
    }
}

/// The pulses of the opening on which a stage runs, with its cost.
fn runs(shape: &Shape, offset: u64) -> impl Iterator<Item = (usize, u64)> {
    let starts = (offset..PULSES).step_by(shape.every.min(PULSES) as usize);
    starts.flat_map(|start| {
        (start as usize..PULSES as usize).zip(shape.costs.iter().map(|&cost| cost.max(1)))
    })
}
