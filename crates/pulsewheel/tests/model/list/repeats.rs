//! The model's repeats: their beats, their counts and their spread.

use pulsewheel::{Error, EventId};

use super::{List, steps};
use crate::spec::{Count, EverySpec, TICK};

/// What a run tells of its repeat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beat {
    pub(crate) missed: u64,
    pub(crate) last: bool,
}

impl List {
    pub(super) fn admit_every(&self, every: EverySpec) -> Result<(), Error> {
        let interval = every.interval(self.rate).ok_or(Error::NoRate)?;
        if interval == 0 || every.runs_left() == Some(0) {
            return Err(Error::ZeroInterval);
        }
        Ok(())
    }

    pub(crate) fn set_every(&mut self, id: EventId, every: EverySpec) -> Result<(), Error> {
        let index = self.index(id)?;
        self.admit_every(every)?;
        let old = self.entries[index].every.as_mut();
        *old.ok_or(Error::NotRepeating)? = every;
        Ok(())
    }

    /// Counts the run that is being handed out, and arms the next if there is one.
    pub(crate) fn count_run(&mut self, index: usize) -> Beat {
        let last = |missed| Beat { missed, last: true };
        let entry = &mut self.entries[index];
        let Some(every) = &mut entry.every else {
            return last(0);
        };
        let interval = every.interval(self.rate).unwrap();
        let since_beat = match every.keeps_phase() {
            true => i128::from(entry.late) * entry.standing.scale - entry.work,
            false => 0,
        };
        let missed = u64::try_from(since_beat / interval).unwrap_or(u64::MAX);
        match &mut every.count {
            Count::Endless => {}
            Count::Times(1) => return last(0),
            Count::Times(left) => *left -= 1,
            Count::Beats(left) if missed >= u64::from(*left - 1) => {
                return last((*left - 1).into());
            }
            Count::Beats(left) => *left -= 1 + missed as u32,
        }
        self.arm(index, interval - since_beat % interval);
        Beat {
            missed,
            last: false,
        }
    }

    /// The ticks from the end of `work` to the phase that is next for this repeat's interval.
    pub(super) fn deal_spread(&mut self, every: EverySpec, work: i128) -> u64 {
        if !every.spread {
            return 0;
        }
        let interval = steps(every.interval(self.rate).unwrap(), TICK);
        let start = self.now.saturating_add(steps(work, TICK));
        let own = start % interval;
        let dealt = self
            .last_phases
            .get(&interval)
            .map_or(own, |last| (last + 1) % interval);
        self.last_phases.insert(interval, dealt);
        let wait = if dealt >= own {
            dealt - own
        } else {
            interval - (own - dealt)
        };
        // A tick that is derived saturates.
        wait.min(u64::MAX - start)
    }
}
