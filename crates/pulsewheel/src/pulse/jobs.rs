//! The loop's jobs: adding those that get the context, and calling them all.

use std::any::Any;

use super::Context;
use super::context::Running;
use super::phases::guarded;
use super::profiler::{Category, Label};
use super::registry::Role;
use crate::deck::{self, Entry, NO_TAPE};
use crate::jobs::{Job, JobError, JobEvent, JobRun, Jobs, Outcome, Registered, function_of};
use crate::{Corruption, Host, Scheduler};

/// Set once jobs are used, so that only those who use them need an event type that can hold one.
pub(super) struct JobWiring<H: Host> {
    pub(super) as_job: fn(&H::Event) -> Option<&JobRun>,
    pub(super) run: fn(&mut H, &mut Context<H>, &JobRun),
    pub(super) watch: fn(&mut Jobs<H>, &mut H) -> Result<(), Corruption>,
    pub(super) tidy: fn(&mut Jobs<H>, &mut H),
    pub(super) check: CheckJobs<H>,
    set_enabled: SetEnabled<H>,
}

type SetEnabled<H> = fn(&mut Jobs<H>, &mut H, &str, bool) -> Result<(), JobError>;
type CheckJobs<H> = fn(&Jobs<H>, &Scheduler<<H as Host>::Event>) -> Result<(), Corruption>;

impl<H: Host + 'static> Context<H> {
    /// [`Jobs::register`], for a job that is lent the context as a task is, and that joins the
    /// current [group](Self::in_group). Only the loop can call it: under [`Jobs::run`] it fails.
    ///
    /// Through [`jobs_mut`](Self::jobs_mut) it may register, switch and remove any job. If it
    /// disables or removes itself, that stands, whatever outcome it returns.
    pub fn add_job(
        &mut self,
        world: &mut H,
        job: Job,
        mut call: impl FnMut(&mut H, &mut Context<H>) -> Outcome + Send + 'static,
    ) -> Result<Registered, JobError>
    where
        H::Event: JobEvent,
    {
        let (function, group) = (function_of(&call), self.running.group.clone());
        let work = Box::new(move |world: &mut H, lent: &mut dyn Any| {
            let context = lent.downcast_mut();
            call(
                world,
                context.expect("only a loop can run a job from `add_job`"),
            )
        });
        (self.jobs_mut()).insert(world.scheduler(), job, work, function, group)
    }

    /// The periodic jobs. The loop runs them and their watchdog; their runs never reach the handler.
    pub fn jobs_mut(&mut self) -> &mut Jobs<H>
    where
        H::Event: JobEvent,
    {
        self.job_wiring = Some(JobWiring {
            as_job: H::Event::as_job,
            run: run_job,
            watch: Jobs::watch,
            tidy: Jobs::tidy,
            check: Jobs::check_invariants,
            set_enabled: Jobs::set_enabled,
        });
        &mut self.jobs
    }

    /// The periodic jobs, to read their health.
    pub fn jobs(&self) -> &Jobs<H> {
        &self.jobs
    }

    /// [`Jobs::set_enabled`], for tools that work with any event type.
    pub fn set_job_enabled(
        &mut self,
        world: &mut H,
        key: &str,
        enabled: bool,
    ) -> Result<(), JobError> {
        match self.idle_work_on_tape() {
            Some(label) => self.switch_job_on_tape(world, label, key, enabled),
            None => self.switch_job(world, key, enabled),
        }
    }

    fn switch_job(&mut self, world: &mut H, key: &str, enabled: bool) -> Result<(), JobError> {
        let wiring = self
            .job_wiring
            .as_ref()
            .ok_or_else(|| JobError::Unknown(key.into()))?;
        (wiring.set_enabled)(&mut self.jobs, world, key, enabled)
    }

    fn idle_work_on_tape(&mut self) -> Option<Label> {
        let entry = self.registry.get_mut(self.running.id?)?;
        (deck::current() != NO_TAPE && matches!(entry.role, Role::Idle(_))).then_some(entry.label)
    }

    /// Idle work is where tools such as the console carry out an operator's orders. A replay has
    /// neither, so the tape itself switches the job.
    fn switch_job_on_tape(
        &mut self,
        world: &mut H,
        tool: Label,
        key: &str,
        enabled: bool,
    ) -> Result<(), JobError> {
        self.settle(world, tool);
        if deck::is_replaying() {
            self.replay_switches(world);
            let known = self.jobs.health(key).map(drop);
            return known.ok_or_else(|| JobError::Unknown(key.into()));
        }
        self.switch_job(world, key, enabled)?;
        let timers = world.scheduler().timers();
        deck::with(|deck| {
            deck.write(Entry::JobSwitched(key.into(), enabled));
            deck.rebase(timers);
        });
        Ok(())
    }

    pub(super) fn replay_switches(&mut self, world: &mut H) {
        let is_switch = |entry: &Entry| matches!(entry, Entry::JobSwitched(..));
        while let Some(Some(Entry::JobSwitched(key, enabled))) =
            deck::with(|deck| deck.read_if(is_switch))
        {
            let switched = self.switch_job(world, &key, enabled);
            let timers = world.scheduler().timers();
            deck::with(|deck| match switched {
                Ok(()) => deck.rebase(timers),
                Err(_) => deck.fail(format!("lacks the job {key:?}, which the tape switches")),
            });
        }
    }
}

fn run_job<H: Host<Event: JobEvent> + 'static>(
    world: &mut H,
    context: &mut Context<H>,
    run: &JobRun,
) {
    let Some(mut call) = context.jobs.begin(world.scheduler(), run) else {
        return;
    };
    let label = context.profiler.label(run.key(), Category::Job);
    context.running.group = call.group.take();
    let ended = guarded(context, label, |context| (call.work)(world, context));
    context.running = Running::default();
    let ended = ended.map_err(|panic| panic.message);
    context.jobs.finish(world.scheduler(), run, call, ended);
}
