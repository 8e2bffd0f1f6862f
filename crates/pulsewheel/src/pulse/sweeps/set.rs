//! The sweeps of a server, and which of them is due.

use std::time::Duration;

use num_integer::gcd;

use super::entry::{Entry, NEVER, Progress};
use super::{Plan, PlanError, PlannedSweep, Sweep, planner};
use crate::time::{Rate, Tick};

/// Names a sweep in the [`Sweeps`] that it was added to. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SweepId(u64);

/// How sweeps stand as a tape begins: the last pulse, and for each that is planned, its name, its
/// offset, the stage that runs next, and the tick on which that is due.
#[cfg(feature = "serde")]
pub(crate) type Positions = (Option<u64>, Vec<(String, u64, usize, u64)>);

/// A stage to run now.
#[derive(Debug)]
#[non_exhaustive]
pub struct Due<'a, T> {
    /// Its sweep.
    pub id: SweepId,
    /// What was added with the sweep.
    pub payload: &'a T,
    /// Which stage this is, from 0.
    pub stage: usize,
    /// The stage's name.
    pub name: &'a str,
}

/// Sweeps, each with a payload, staggered so that they share as few pulses as they can.
///
/// Those added before the first pulse are planned together. A later one is fitted round the others,
/// which never move.
#[derive(Clone, Debug)]
pub struct Sweeps<T> {
    rate: Rate,
    /// In order of id.
    entries: Vec<Entry<T>>,
    next_id: u64,
    has_unplanned: bool,
    /// The pulse last asked about.
    pulse: Option<u64>,
    /// Entries before this have had their turn on this pulse, unless they wait for quiet.
    cursor: usize,
    heavy_ran: bool,
    /// Nothing is due before this tick.
    earliest: u64,
}

impl<T> Sweeps<T> {
    /// No sweeps yet. `rate` turns periods in seconds into pulses.
    pub fn new(rate: Rate) -> Sweeps<T> {
        Sweeps {
            rate,
            entries: Vec::new(),
            next_id: 0,
            has_unplanned: false,
            pulse: None,
            cursor: 0,
            heavy_ran: false,
            earliest: NEVER,
        }
    }

    /// Adds a sweep. One added during a pulse can first run on the next.
    pub fn add(&mut self, sweep: Sweep, payload: T) -> Result<SweepId, PlanError> {
        let every = sweep.checked_period(self.rate)?;
        let name = sweep.name();
        if self.entries.iter().any(|entry| entry.sweep.name() == name) {
            return Err(PlanError::DuplicateName { name: name.into() });
        }
        let stages: usize = self
            .entries
            .iter()
            .map(|entry| entry.sweep.stages.len())
            .sum();
        if stages + sweep.stages.len() > Sweep::MAX_STAGES {
            return Err(PlanError::Full { name: name.into() });
        }
        let wanted_wait = sweep.max_wait.map_or(0, |wait| wait.ticks(self.rate).0);
        let id = SweepId(self.next_id);
        self.next_id += 1;
        self.has_unplanned = true;
        self.entries.push(Entry {
            id,
            max_wait: wanted_wait.min(every - sweep.stages.len() as u64),
            sweep,
            payload,
            every,
            offset: None,
            stage: 0,
            due: NEVER,
        });
        Ok(id)
    }

    /// Removes a sweep, with any stages still to come, and returns its payload if it was there.
    pub fn remove(&mut self, id: SweepId) -> Option<T> {
        let index = self
            .entries
            .binary_search_by_key(&id, |entry| entry.id)
            .ok()?;
        self.cursor -= usize::from(index < self.cursor);
        Some(self.entries.remove(index).payload)
    }

    pub(crate) fn progress(&self, id: SweepId) -> Option<Progress> {
        let entry = self.entries.iter().find(|entry| entry.id == id);
        entry.map(Entry::progress)
    }

    pub(crate) fn take_over(&mut self, id: SweepId, removed: &[Progress]) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.id == id) {
            removed.iter().for_each(|old| entry.take_over(old));
            self.earliest = self.earliest.min(entry.due);
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn positions(&self) -> Positions {
        let position = |it: &Entry<T>| Some((it.sweep.name().into(), it.offset?, it.stage, it.due));
        (
            self.pulse,
            self.entries.iter().filter_map(position).collect(),
        )
    }

    /// Sweeps that it does not name, or that have changed too much, stay as they are.
    #[cfg(feature = "serde")]
    pub(crate) fn set_positions(&mut self, (pulse, positions): &Positions) {
        for &(ref name, offset, stage, due) in positions {
            if let Some(entry) = self.entries.iter_mut().find(|it| it.sweep.name() == name)
                && offset < entry.every
                && stage < entry.sweep.stages.len()
            {
                (entry.offset, entry.stage, entry.due) = (Some(offset), stage, due);
            }
        }
        (self.pulse, self.earliest) = (*pulse, 0);
    }

    /// How many sweeps there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The next stage to run on `tick`. Call it until `None` on every pulse.
    ///
    /// Stages come in the order their sweeps were added, and then those that waited for quiet, the
    /// longest waiting first. If the tick jumps, either way, sweeps keep their offsets and nothing is
    /// made up for. Nothing runs on `Tick(u64::MAX)`.
    #[inline]
    pub fn next_due(&mut self, tick: Tick) -> Option<Due<'_, T>> {
        if self.pulse != Some(tick.0) {
            self.begin(tick.0);
        }
        if tick.0 < self.earliest || tick.0 == NEVER {
            return None;
        }
        self.take(tick.0)
    }

    /// Whether no heavy sweep ran on `tick`. Ask once [`next_due`](Self::next_due) has said `None`.
    pub fn is_quiet(&self, tick: Tick) -> bool {
        !(self.heavy_ran && self.pulse == Some(tick.0))
    }

    /// Treats the next tick as a jump. It is needed only to play the latest pulse over again, which
    /// otherwise looks like more calls within it.
    pub fn resync(&mut self) {
        self.pulse = None;
    }

    /// The sweeps that have their offsets. Unlike [`plan`](Self::plan), it plans nothing and is cheap.
    pub fn list(&self) -> impl Iterator<Item = PlannedSweep> {
        let planned = self.entries.iter().filter(|entry| entry.offset.is_some());
        planned.map(Entry::listing)
    }

    /// Lists the sweeps and measures their peak. Any that were not yet planned are planned now, and
    /// keep those offsets.
    pub fn plan(&mut self) -> Plan {
        self.settle();
        let shapes: Vec<_> = self.entries.iter().map(Entry::shape).collect();
        let peak = planner::peak(&shapes);
        let mut periods = self.entries.iter().map(|entry| entry.every);
        Plan {
            sweeps: self.list().collect(),
            cycle: periods.try_fold(1, |cycle: u64, every| {
                cycle.checked_mul(every / gcd(cycle, every))
            }),
            peak: Duration::from_nanos(peak.at_most),
            peak_is_exact: peak.at_least == peak.at_most,
        }
    }

    #[inline]
    fn begin(&mut self, tick: u64) {
        if self.has_unplanned {
            self.settle();
        }
        if self
            .pulse
            .is_none_or(|last| last.checked_add(1) != Some(tick))
        {
            self.entries
                .iter_mut()
                .for_each(|entry| entry.resume_at(tick));
            self.earliest = tick;
        }
        (self.pulse, self.cursor, self.heavy_ran) = (Some(tick), 0, false);
    }

    /// Gives an offset to each sweep that has none.
    #[cold]
    fn settle(&mut self) {
        self.has_unplanned = false;
        let shapes: Vec<_> = self.entries.iter().map(Entry::shape).collect();
        let next_pulse = self.pulse.map_or(0, |last| last.saturating_add(1));
        for (entry, offset) in self.entries.iter_mut().zip(planner::offsets(&shapes)) {
            if entry.offset.replace(offset).is_none() {
                entry.start_from(next_pulse);
                self.earliest = self.earliest.min(entry.due);
            }
        }
    }

    fn take(&mut self, tick: u64) -> Option<Due<'_, T>> {
        let Some(index) = self.next_firm(tick).or_else(|| self.next_waiting(tick)) else {
            self.earliest = self
                .entries
                .iter()
                .map(|entry| entry.due)
                .min()
                .unwrap_or(NEVER);
            return None;
        };
        let entry = &mut self.entries[index];
        self.heavy_ran |= entry.sweep.heavy;
        let stage = entry.step(tick);
        Some(Due {
            id: entry.id,
            payload: &entry.payload,
            stage,
            name: &entry.sweep.stages[stage].name,
        })
    }

    fn next_firm(&mut self, tick: u64) -> Option<usize> {
        let rest = &self.entries[self.cursor..];
        let found = rest.iter().position(|entry| entry.must_run(tick));
        self.cursor += found.unwrap_or(rest.len());
        found.map(|_| self.cursor)
    }

    fn next_waiting(&self, tick: u64) -> Option<usize> {
        if self.heavy_ran {
            return None;
        }
        let waiting = self
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.due <= tick);
        waiting
            .min_by_key(|(_, entry)| entry.due)
            .map(|(index, _)| index)
    }
}
