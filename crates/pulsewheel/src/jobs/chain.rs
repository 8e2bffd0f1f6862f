//! One job's chain of one-shots: when each successor is due, and what to do when one is lost.

use std::sync::Arc;

use super::run::{Phase, Runs, Ticket};
use super::saved::SavedRun;
use super::{Failure, Job, JobEvent, JobHealth, JobRun, JobStatus, Outcome};
use crate::scheduler::Standing;
use crate::{Corruption, EventId, Scheduler, Tick, Timer};

#[derive(Debug)]
enum State {
    /// With the deadline and phase of a saved run, if one waits for the job to be enabled.
    Disabled(Option<(Tick, Phase)>),
    /// It has used up its `times`. A rollback can undo that, as it cannot a host's disabling.
    Finished {
        /// The scheduler was swapped since, and the host may have pulled a run of this job from it.
        is_adrift: bool,
    },
    Armed(EventId, JobRun),
    /// The successor was refused.
    Unarmed(Phase),
    /// Its call is being made, and is to arm the successor.
    Running,
    /// The scheduler was swapped for one with no run of this job, or one that the host has pulled.
    Adrift,
}

#[derive(Debug)]
pub(super) struct Chain {
    pub(super) job: Job,
    state: State,
    /// Whether a call is being made, whatever that has done to the state.
    is_called: bool,
    serial: u64,
    runs: Runs,
    /// The successor's deadline, and whether it was paused, when it was last seen.
    seen: (Tick, bool),
    /// `enabled` and `next` are derived from the state when it is read.
    counts: JobHealth,
    last_failure: Option<Failure>,
}

/// When a pending timer is due, even a late one, and whether it is paused. One that must still wait
/// counts at the tick on which it may run.
fn look_at<E: JobEvent>(scheduler: &Scheduler<E>, id: EventId) -> (Tick, bool) {
    let state = scheduler.describe(id.handle.index).state;
    let (timing, frozen) = (state.countdown.timing, state.standing == Standing::Frozen);
    match frozen || timing.runs_at > scheduler.now() {
        true => (timing.runs_at, frozen),
        false => (timing.deadline() + state.countdown.fine.time_held, false),
    }
}

impl Chain {
    /// Starts a job, or takes up its saved run.
    pub(super) fn new<E: JobEvent>(
        scheduler: &mut Scheduler<E>,
        job: Job,
        is_enabled: bool,
        saved: Option<SavedRun>,
    ) -> Chain {
        let mut chain = Chain {
            state: if is_enabled {
                State::Adrift
            } else {
                State::Disabled(None)
            },
            job,
            is_called: false,
            serial: 0,
            runs: Runs::default(),
            seen: (Tick(0), false),
            counts: JobHealth::default(),
            last_failure: None,
        };
        match saved {
            Some(saved) => chain.adopt(scheduler, saved),
            None if chain.is_enabled() => chain.start(scheduler),
            None => {}
        }
        chain
    }

    /// The chain of a job that takes over from this one. With another definition it adopts the
    /// pending run, as after a restore.
    pub(super) fn redefined<E: JobEvent>(self, scheduler: &mut Scheduler<E>, job: Job) -> Chain {
        if self.job == job {
            return self;
        }
        let pending = self.successor(scheduler);
        let saved = match (self.state, pending) {
            (State::Armed(_, run), Some(id)) => Some(SavedRun::Pending(id, run)),
            _ => None,
        };
        let is_enabled = job.enabled;
        Chain::new(scheduler, job, is_enabled, saved)
    }

    pub(super) fn is_running(&self) -> bool {
        matches!(self.state, State::Running)
    }

    pub(super) fn is_enabled(&self) -> bool {
        !matches!(self.state, State::Disabled(_) | State::Finished { .. })
    }

    /// The id of its successor, if that is pending.
    pub(super) fn successor<E: JobEvent>(&self, scheduler: &Scheduler<E>) -> Option<EventId> {
        match &self.state {
            State::Armed(id, run) if JobRun::pending(scheduler, *id) == Some(run) => Some(*id),
            _ => None,
        }
    }

    /// Makes a saved run the successor. As with `set_every`, the run keeps its deadline, and a new
    /// definition applies after it.
    pub(super) fn adopt<E: JobEvent>(&mut self, scheduler: &mut Scheduler<E>, saved: SavedRun) {
        let (serial, mut phase) = (saved.run().0.serial, saved.run().0.phase);
        self.serial = serial;
        if let State::Finished { .. } = self.state {
            self.state = State::Adrift;
        }
        let (deadline, paused) = match saved {
            SavedRun::Owed(deadline, _) => (deadline, false),
            SavedRun::Pending(id, run) => {
                self.seen = look_at(scheduler, id);
                let fits = scheduler
                    .info(id)
                    .is_some_and(|info| info.urgent == self.job.urgent);
                // The saved phase is in ticks of the old rate.
                let was_rescaled = scheduler.was_rescaled(id);
                if was_rescaled {
                    (phase.due, phase.offset) = (self.seen.0, 0);
                }
                if self.is_enabled() && fits && !was_rescaled {
                    self.state = State::Armed(id, run);
                    return;
                }
                drop(scheduler.cancel(id));
                self.seen
            }
        };
        if !self.is_enabled() {
            self.state = State::Disabled(Some((deadline, phase)));
            return;
        }
        self.arm(scheduler, deadline, phase);
        if let State::Armed(id, _) = self.state
            && paused
        {
            self.seen.1 = scheduler.pause(id).is_ok();
        }
    }

    /// Forgets all that concerned the scheduler which the host has swapped out.
    pub(super) fn cut_adrift(&mut self) {
        self.state = match self.state {
            State::Disabled(_) => State::Disabled(None),
            State::Finished { .. } => State::Finished { is_adrift: true },
            _ => State::Adrift,
        };
    }

    pub(super) fn count_duplicate(&mut self) {
        self.counts.duplicates += 1;
    }

    pub(super) fn enable<E: JobEvent>(&mut self, scheduler: &mut Scheduler<E>) {
        match self.state {
            State::Disabled(Some((deadline, phase))) => self.arm(scheduler, deadline, phase),
            State::Disabled(None) | State::Finished { .. } => self.start(scheduler),
            _ => {}
        }
    }

    pub(super) fn disable<E: JobEvent>(&mut self, scheduler: &mut Scheduler<E>) {
        if let Some(id) = self.successor(scheduler) {
            drop(scheduler.cancel(id));
        }
        if !matches!(self.state, State::Disabled(_)) {
            self.state = State::Disabled(None);
        }
    }

    /// Whether `run` is the current one and has left the scheduler. If so, its call begins.
    pub(super) fn begin<E: JobEvent>(&mut self, scheduler: &Scheduler<E>, run: &JobRun) -> bool {
        let current = match &self.state {
            State::Armed(_, current) => current == run && self.successor(scheduler).is_none(),
            State::Adrift => true,
            State::Finished { is_adrift } => *is_adrift,
            State::Disabled(_) | State::Unarmed(_) | State::Running => false,
        };
        if current {
            self.serial = run.0.serial;
            (self.state, self.is_called) = (State::Running, true);
            self.counts.calls += 1;
        }
        current
    }

    /// Records how the call of `run` ended, or its panic's message, and arms the successor unless
    /// the call has disabled or restarted its own job.
    pub(super) fn finish<E: JobEvent>(
        &mut self,
        scheduler: &mut Scheduler<E>,
        run: &JobRun,
        ended: Result<Outcome, String>,
    ) {
        if !std::mem::take(&mut self.is_called) {
            // The call removed its job, and registered this one under the same key.
            return;
        }
        let now = scheduler.now();
        let (outcome, panic) = match ended {
            Ok(outcome) => (outcome, None),
            Err(message) => (
                Outcome::RetryAfter(self.job.every.interval()),
                Some(message),
            ),
        };
        match outcome {
            Outcome::ContinueAfter(_) => self.counts.slices += 1,
            Outcome::RetryAfter(_) => {
                self.counts.failures += 1;
                self.last_failure = Some(Failure { at: now, panic });
            }
            Outcome::Done | Outcome::NextAfter(_) => self.counts.completed += 1,
        }
        if self.is_running() {
            // For the watchdog to find, if the host's `From<JobRun>` panics.
            self.state = State::Unarmed(run.0.phase);
            self.arm_after(scheduler, run.0.phase, outcome);
        }
    }

    fn arm_after<E: JobEvent>(
        &mut self,
        scheduler: &mut Scheduler<E>,
        mut phase: Phase,
        outcome: Outcome,
    ) {
        let now = scheduler.now();
        phase.begun = true;
        match outcome {
            Outcome::ContinueAfter(wait) | Outcome::RetryAfter(wait) => {
                self.arm(scheduler, now + wait, phase);
            }
            Outcome::Done | Outcome::NextAfter(_) => {
                phase.completed = phase.completed.saturating_add(1);
                if self.is_used_up(phase.completed) {
                    self.state = State::Finished { is_adrift: false };
                } else if let Outcome::NextAfter(wait) = outcome {
                    self.arm_run(scheduler, (now + wait, 0), phase.completed);
                } else {
                    self.arm_next_beat(scheduler, phase, now);
                }
            }
        }
    }

    /// Looks at the successor, and replaces it if it is gone.
    pub(super) fn watch<E: JobEvent>(
        &mut self,
        scheduler: &mut Scheduler<E>,
    ) -> Result<(), Corruption> {
        if let Some(id) = self.successor(scheduler) {
            self.seen = look_at(scheduler, id);
            return Ok(());
        }
        self.check_id(scheduler)?;
        match &self.state {
            State::Disabled(_) | State::Finished { .. } | State::Running => return Ok(()),
            State::Armed(_, run) => self.recover(scheduler, run.0.phase),
            State::Unarmed(phase) => self.recover(scheduler, *phase),
            State::Adrift => self.start(scheduler),
        }
        if matches!(self.state, State::Armed(..)) {
            self.counts.rearms += 1;
            // A host that drops every run would otherwise get a warning on every tick.
            if self.counts.rearms.is_power_of_two() {
                let (job, rearms) = (&self.job.key, self.counts.rearms);
                tracing::warn!(?job, rearms, "a job lost its next run, and was re-armed");
            }
        }
        Ok(())
    }

    /// Fails if the successor's id leads to some other event.
    pub(super) fn check_id<E: JobEvent>(&self, scheduler: &Scheduler<E>) -> Result<(), Corruption> {
        if let State::Armed(id, run) = &self.state
            && let Some(event) = scheduler.get(*id)
            && event.as_job() != Some(run)
        {
            return Err(Corruption(format!(
                "{id:?} should be the next run of job {:?}, but is another event, of kind {:?}",
                self.job.key,
                event.kind()
            )));
        }
        Ok(())
    }

    pub(super) fn health(&self) -> JobHealth {
        JobHealth {
            enabled: self.is_enabled(),
            next: matches!(self.state, State::Armed(..)).then_some(self.seen.0),
            ..self.counts
        }
    }

    pub(super) fn status(&self) -> JobStatus {
        let (running, paused) = match &self.state {
            State::Armed(_, run) => (run.0.phase.begun, self.seen.1),
            _ => (self.is_running(), false),
        };
        JobStatus {
            key: self.job.key.to_string(),
            interval: self.job.every.interval(),
            urgent: self.job.urgent,
            running,
            paused,
            health: self.health(),
            last_failure: self.last_failure.clone(),
        }
    }

    fn start<E: JobEvent>(&mut self, scheduler: &mut Scheduler<E>) {
        let first = self.job.first.unwrap_or_default();
        let (wanted, floor) = (scheduler.now() + first, scheduler.earliest());
        let first = scheduler.dealer().first_run(self.job.every, wanted, floor);
        self.arm_run(scheduler, first, 0);
    }

    fn recover<E: JobEvent>(&mut self, scheduler: &mut Scheduler<E>, phase: Phase) {
        let floor = scheduler.earliest();
        if !self.job.every.keeps_phase() {
            self.arm(scheduler, floor, phase);
        } else if phase.due >= floor {
            self.arm(scheduler, phase.due, phase);
        } else {
            // Counting from the floor gives one answer before and after `advance`.
            self.arm_next_beat(scheduler, phase, Tick(floor.0 - 1));
        }
    }

    fn arm_next_beat<E: JobEvent>(&mut self, scheduler: &mut Scheduler<E>, last: Phase, now: Tick) {
        let (next, offset) =
            scheduler
                .dealer()
                .next_run(self.job.every, (last.due, last.offset), now);
        self.counts.missed = self.counts.missed.saturating_add(next.missed);
        if !self.job.every.counts_beats() {
            return self.arm_run(scheduler, (next.deadline, offset), last.completed);
        }
        match last.completed.saturating_add(next.missed) {
            beats if self.is_used_up(beats) => self.state = State::Finished { is_adrift: false },
            beats => self.arm_run(scheduler, (next.deadline, offset), beats),
        }
    }

    fn is_used_up(&self, completed: u64) -> bool {
        let count = self.job.every.runs_left();
        count.is_some_and(|count| completed >= count.into())
    }

    /// Arms the first call of a new run.
    fn arm_run<E: JobEvent>(
        &mut self,
        scheduler: &mut Scheduler<E>,
        (due, offset): (Tick, i64),
        completed: u64,
    ) {
        let due = due.max(scheduler.earliest()).min(Tick::LAST_DEADLINE);
        self.arm(
            scheduler,
            due,
            Phase {
                due,
                offset,
                completed,
                begun: false,
            },
        );
    }

    fn arm<E: JobEvent>(&mut self, scheduler: &mut Scheduler<E>, deadline: Tick, phase: Phase) {
        self.serial = self.serial.wrapping_add(1);
        let run = self.runs.issue(Ticket {
            key: Arc::clone(&self.job.key),
            serial: self.serial,
            phase,
        });
        let mut timer = Timer::at(deadline.min(Tick::LAST_DEADLINE));
        timer.urgent = self.job.urgent;
        match scheduler.schedule_essential(timer, run.clone().into()) {
            Ok(id) => {
                self.seen = look_at(scheduler, id);
                self.state = State::Armed(id, run);
            }
            Err(_) => {
                self.counts.schedule_failures += 1;
                self.state = State::Unarmed(phase);
            }
        }
    }
}
