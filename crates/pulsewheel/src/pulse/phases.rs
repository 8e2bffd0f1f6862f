//! One pulse, from the mailbox to the idle work. All of the host's code is called through
//! [`guarded`], which times it and stops its panics.

use std::cell::Cell;
use std::mem;
use std::time::Duration;

use super::between::Purpose;
use super::context::Running;
use super::pacing::Beat;
use super::profiler::{Category, Label, Profiler};
use super::registry::Role;
use super::taping::settle_as;
use super::witness::Witness;
use super::{Context, Priority, PulseLoop, TaskId};
use crate::deck::{self, Pass, Step};
use crate::maintenance::{Budget, Ended};
use crate::panics::{Panic, catch};
use crate::time::nanos;
use crate::{Host, Ticks};

/// The names of the loop's own parts.
pub(super) struct Labels {
    pub(super) mailbox: Label,
    events: Label,
    sweeps: Label,
    maintenance: Label,
}

impl Labels {
    pub(super) fn new(profiler: &mut Profiler) -> Labels {
        Labels {
            mailbox: profiler.label("mailbox", Category::Mailbox),
            events: profiler.label("events", Category::Events),
            sweeps: profiler.label("sweeps", Category::Sweeps),
            maintenance: profiler.label("maintenance", Category::Maintenance),
        }
    }
}

/// Runs `work` as a span. A panic that it returns has been counted and logged.
pub(super) fn guarded<H: Host, T>(
    context: &mut Context<H>,
    label: Label,
    work: impl FnOnce(&mut Context<H>) -> T,
) -> Result<T, Panic> {
    let (depth, group) = (context.profiler.depth(), context.running.group.clone());
    context.profiler.enter(label, context.clock.now());
    let result = catch(|| work(context));
    // A panic skips the ends of `in_group` and `measure`.
    context.running.group = group;
    while context.profiler.depth() > depth {
        context.profiler.exit(context.clock.now());
    }
    result.inspect_err(|panic| {
        context.profiler.caught(label, panic);
        deck::note_panics(1);
    })
}

/// Calls a registered task, sweep or piece of idle work. Returns when it asked to run again.
fn call<H: Host>(
    world: &mut H,
    context: &mut Context<H>,
    id: TaskId,
    stage: Option<(usize, Label)>,
) -> Option<Ticks> {
    let entry = context.registry.get_mut(id)?;
    let (stage, label) = stage.unwrap_or((0, entry.label));
    let mut call = entry.call.take()?;
    context.running = Running {
        id: Some(id),
        group: entry.group.clone(),
        stage,
        again: None,
    };
    _ = guarded(context, label, |context| call(world, context));
    context.settle(world, label);
    if let Some(entry) = context.registry.get_mut(id) {
        entry.call = Some(call);
    }
    mem::take(&mut context.running).again
}

impl<H: Host + 'static> PulseLoop<H> {
    /// Returns how long its work took.
    pub(super) fn run_pulse(
        &mut self,
        now: Duration,
        beat: &Beat,
        idle_until: Duration,
    ) -> Duration {
        let work = self.step(Step::Wait, |this| {
            this.run_phases(now, beat);
            this.run_between();
            let worked_until = this.context.clock.now();
            this.context.profiler.end_work(worked_until);
            this.context.pacer.finished(worked_until);
            this.run_idle(idle_until);
            let work = worked_until.saturating_sub(now);
            deck::with(|deck| deck.step.note_work(nanos(work)));
            work
        });
        // Saving the world for a new tape takes time, of which there is most to spare now.
        self.obey_order();
        self.context.profiler.end_pulse(self.context.clock.now());
        work
    }

    fn run_phases(&mut self, now: Duration, beat: &Beat) {
        let scheduler = self.world.scheduler();
        // From here on the tick is the loop's, and a task that tries to run or skip one cannot.
        scheduler.claim_tick(true);
        (self.context.tick, self.context.deadline) = (scheduler.now(), beat.deadline);
        self.context
            .profiler
            .begin_pulse(self.context.tick, now, beat.period, beat.late);
        self.context.registry.begin_pulse();
        // A restored scheduler may bring back the very tick that has just run.
        if self.last_tick.replace(self.context.tick) == Some(self.context.tick) {
            self.context.sweeps.resync();
        }

        _ = guarded(&mut self.context, self.labels.mailbox, |context| {
            context.mailbox.apply(self.world.scheduler())
        });
        self.context.settle(&mut self.world, self.labels.mailbox);
        self.run_tasks(Some(Priority::AUTO));
        self.run_events();
        self.run_sweeps();
        self.run_tasks(Some(Priority::IO_WRITE));
        let maintained_until = self.run_maintenance(now, beat);
        self.run_tasks(None);
        self.advance();
        let tail = self.context.clock.now().saturating_sub(maintained_until);
        self.maintenance_time.note_tail(tail, beat.period);
    }

    fn run_tasks(&mut self, end: Option<Priority>) {
        while let Some(id) = self.context.registry.next_ready(end) {
            let again = call(&mut self.world, &mut self.context, id, None);
            self.context.registry.requeue(id, again);
        }
    }

    fn run_events(&mut self) {
        let PulseLoop {
            world,
            context,
            handler,
            labels,
            ..
        } = self;
        let made_progress = Cell::new(false);
        let mut witness = Witness::before_pass(world.scheduler());
        // A handler that panics loses only its own event, and the pass is taken up again.
        let mut pass = |context: &mut Context<H>| {
            while let Some(fired) = world.scheduler().pull() {
                made_progress.set(true);
                if let Some(witness) = &mut witness {
                    witness.see(&fired, world.scheduler());
                }
                let wiring = context.job_wiring.as_ref();
                match wiring.and_then(|wiring| Some((wiring.run, (wiring.as_job)(&fired.event)?))) {
                    Some((run_job, job)) => {
                        run_job(world, context, job);
                    }
                    None => handler(world, fired, context),
                }
            }
        };
        while guarded(context, labels.events, &mut pass).is_err() && made_progress.take() {}
        if let Some(witness) = &mut witness {
            witness.settle(world.scheduler());
        }
        context.running = Running::default();
    }

    fn run_sweeps(&mut self) {
        let (world, tick) = (&mut self.world, self.context.tick);
        _ = guarded(&mut self.context, self.labels.sweeps, |context| {
            while let Some(due) = context.sweeps.next_due(tick) {
                let (id, stage) = (*due.payload, due.stage);
                let label = context.profiler.label(due.name, Category::Sweep);
                call(world, context, id, Some((stage, label)));
            }
            if let Some((label, group, work)) =
                context.quiet.release(tick, context.sweeps.is_quiet(tick))
            {
                context.running.group = group;
                _ = guarded(context, label, |context| work(world, context));
                context.settle(world, label);
                context.running = Running::default();
            }
        });
    }

    /// Returns when it ended, or should have.
    fn run_maintenance(&mut self, pulse_began: Duration, beat: &Beat) -> Duration {
        // A sprint's deadline has always passed, but it has no beat to fall behind.
        let deadline = match beat.late.is_zero() {
            true => pulse_began + beat.period,
            false => beat.deadline,
        };
        let began = self.context.clock.now();
        let time = (self.maintenance_time).given(deadline.saturating_sub(began), beat.period);
        let budget = Budget::time(time);
        _ = guarded(&mut self.context, self.labels.maintenance, |context| {
            if let Ended::Stalled(task) =
                context.maintenance.run_some(&mut self.world, budget).ended
                && let Some(suppressed) = self.stall_warnings.admit(nanos(context.clock.now()))
            {
                tracing::warn!(target: "pulsewheel::pulse", ?task, suppressed, "maintenance stalled on a follow-up that took no budget");
            }
        });
        self.context
            .settle(&mut self.world, self.labels.maintenance);
        self.context.clock.now().min(began + time)
    }

    fn advance(&mut self) {
        let PulseLoop { world, context, .. } = self;
        // Routines run inside the handler, and the scheduler has logged their panics.
        let panics = world.scheduler().claim_panics();
        (context.profiler).count_panics(self.labels.events, panics);
        if panics > 0 {
            deck::note_panics(panics);
            settle_as(world, &["a routine"]);
        }
        let scheduler = world.scheduler();
        scheduler.claim_tick(false);
        let report = scheduler.advance();
        deck::with(|deck| match deck.step {
            Step::Pulse(pass) if deck.is_replaying => scheduler.set_mean_cost(pass.mean_cost),
            _ => deck.step = Step::Pulse(Pass::new(&report, scheduler.mean_cost())),
        });
        context.tick = scheduler.now();
        context.registry.end_pulse();
        if let Some(wiring) = &context.job_wiring
            && let Err(corruption) = (wiring.watch)(&mut context.jobs, world)
        {
            tracing::error!(target: "pulsewheel::pulse", %corruption, "a job cannot be re-armed");
        }
        settle_as(world, &["the watch over jobs"]);
    }

    pub(super) fn run_between(&mut self) {
        for (purpose, work) in self.context.between.take() {
            let label = (self.context.profiler).label(purpose.name(), Category::Between);
            match purpose {
                Purpose::SnapshotOffTape => deck::off_tape(|| self.run_alone(label, work)),
                _ => self.run_alone(label, work),
            };
            self.context.settle(&mut self.world, label);
        }
    }

    /// For work between pulses, which may swap the scheduler. `None` if it panics.
    pub(crate) fn run_alone<T>(
        &mut self,
        label: Label,
        work: impl FnOnce(&mut H, &mut Context<H>) -> T,
    ) -> Option<T> {
        let result = guarded(&mut self.context, label, |context| {
            work(&mut self.world, context)
        });
        if let Some(wiring) = &self.context.job_wiring {
            (wiring.tidy)(&mut self.context.jobs, &mut self.world);
        }
        self.context.running = Running::default();
        self.context.tick = self.world.scheduler().now();
        result.ok()
    }

    pub(super) fn run_idle(&mut self, deadline: Duration) {
        self.idle_order.clone_from(&self.context.registry.idle);
        self.context.replay_switches(&mut self.world);
        for &id in &self.idle_order {
            if let Some(Role::Idle(share)) =
                self.context.registry.get_mut(id).map(|entry| entry.role)
            {
                self.context.deadline = share.until(self.context.clock.now(), deadline);
                call(&mut self.world, &mut self.context, id, None);
                self.context.replay_switches(&mut self.world);
            }
        }
    }
}
