//! One sweep of a running set: where it is in its period.

use super::planner::Shape;
use super::{PlannedStage, PlannedSweep, Sweep, SweepId};
use crate::time::nanos;

/// A tick that never comes.
pub(super) const NEVER: u64 = u64::MAX;

#[derive(Clone, Debug)]
pub(super) struct Entry<T> {
    pub(super) id: SweepId,
    pub(super) sweep: Sweep,
    pub(super) payload: T,
    pub(super) every: u64,
    pub(super) max_wait: u64,
    /// `None` until it is planned.
    pub(super) offset: Option<u64>,
    /// The stage that runs next, and the tick on which that comes due.
    pub(super) stage: usize,
    pub(super) due: u64,
}

/// Where a sweep had got to, for its successor after a reload.
pub(crate) struct Progress(Entry<()>);

impl<T> Entry<T> {
    pub(super) fn progress(&self) -> Progress {
        Progress(Entry {
            id: self.id,
            sweep: self.sweep.clone(),
            payload: (),
            every: self.every,
            max_wait: self.max_wait,
            offset: self.offset,
            stage: self.stage,
            due: self.due,
        })
    }

    /// Goes on where `old` left off, if it is the same sweep on the same beat.
    pub(super) fn take_over(&mut self, Progress(old): &Progress) {
        let outline = |sweep: &Sweep| (sweep.stages.len(), sweep.offset);
        if (self.sweep.name(), self.every) == (old.sweep.name(), old.every)
            && outline(&self.sweep) == outline(&old.sweep)
            && old.offset.is_some()
        {
            (self.offset, self.stage, self.due) = (old.offset, old.stage, old.due);
        }
    }

    /// How far into its period the sweep is on `tick`.
    fn phase(&self, tick: u64) -> u64 {
        (tick % self.every + self.every - self.offset.unwrap_or(0)) % self.every
    }

    /// Awaits the first start that is not before `tick`.
    pub(super) fn start_from(&mut self, tick: u64) {
        self.stage = 0;
        self.due = tick.saturating_add((self.every - self.phase(tick)) % self.every);
    }

    /// Carries on from `tick` as if every earlier stage had run on time.
    pub(super) fn resume_at(&mut self, tick: u64) {
        let phase = self.phase(tick);
        if phase < self.sweep.stages.len() as u64 && phase <= tick {
            (self.stage, self.due) = (phase as usize, tick);
        } else {
            self.start_from(tick);
        }
    }

    /// Whether it runs on `tick` even if that is not quiet.
    pub(super) fn must_run(&self, tick: u64) -> bool {
        let wait = if self.stage == 0 { self.max_wait } else { 0 };
        self.due.saturating_add(wait) <= tick
    }

    /// Moves past the stage that runs on `tick`, and returns it.
    pub(super) fn step(&mut self, tick: u64) -> usize {
        let stage = self.stage;
        if stage + 1 < self.sweep.stages.len() {
            (self.stage, self.due) = (stage + 1, tick + 1);
        } else {
            self.start_from(tick + 1);
        }
        stage
    }

    pub(super) fn shape(&self) -> Shape {
        Shape {
            every: self.every,
            offset: self.offset.or(self.sweep.offset),
            costs: self
                .sweep
                .stages
                .iter()
                .map(|stage| nanos(stage.cost))
                .collect(),
        }
    }

    pub(super) fn listing(&self) -> PlannedSweep {
        let offset = self.offset.unwrap_or(0);
        let stages = self
            .sweep
            .stages
            .iter()
            .zip(offset..)
            .map(|(stage, offset)| PlannedStage {
                name: stage.name.clone(),
                offset: offset % self.every,
                cost: stage.cost,
            });
        PlannedSweep {
            name: self.sweep.name().into(),
            every: self.every,
            offset,
            pinned: self.sweep.offset.is_some(),
            heavy: self.sweep.heavy,
            max_wait: self.max_wait,
            stages: stages.collect(),
        }
    }
}
