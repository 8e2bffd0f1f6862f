//! The load on each pulse of the cycle, or of its start if the cycle is too long to walk.

use std::time::Duration;

use super::file::Listed;

const MAX_PULSES: u64 = 500_000;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pulse {
    pub(super) sweeps: u64,
    pub(super) nanos: u64,
}

#[derive(Debug)]
pub(super) struct Load {
    pub(super) pulses: Vec<Pulse>,
    pub(super) is_whole_cycle: bool,
}

impl Load {
    pub(super) fn walk(sweeps: &[Listed<'_>], offsets: &[u64], cycle: Option<u64>) -> Self {
        let whole = cycle.filter(|&cycle| cycle <= MAX_PULSES);
        let length = whole.unwrap_or(MAX_PULSES);
        let mut pulses = vec![Pulse::default(); length as usize];
        for (sweep, &offset) in sweeps.iter().zip(offsets) {
            let nanos = sweep.cost.as_nanos() as u64;
            let runs = pulses.iter_mut().skip(offset.min(length) as usize);
            for pulse in runs.step_by(sweep.every.min(length) as usize) {
                pulse.sweeps += 1;
                pulse.nanos += nanos;
            }
        }
        Self {
            pulses,
            is_whole_cycle: whole.is_some(),
        }
    }

    pub(super) fn peak(&self) -> Duration {
        Duration::from_nanos(
            self.pulses
                .iter()
                .map(|pulse| pulse.nanos)
                .max()
                .unwrap_or(0),
        )
    }

    pub(super) fn most_sweeps(&self) -> u64 {
        self.pulses
            .iter()
            .map(|pulse| pulse.sweeps)
            .max()
            .unwrap_or(0)
    }

    /// How many pulses have more than one sweep.
    pub(super) fn shared(&self) -> u64 {
        self.pulses.iter().filter(|pulse| pulse.sweeps > 1).count() as u64
    }
}
