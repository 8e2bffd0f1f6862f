//! All of the loop that a task may touch. It has no way to run a pulse.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::between::{Between, Once, Purpose};
use super::jobs::JobWiring;
use super::pacing::{Control, Pacer};
use super::profiler::{Category, Label, Profiler};
use super::registry::{Call, Entry, Registry, Role};
use super::sweeps::{Plan, PlannedSweep, QuietQueue, Sweep, Sweeps};
use super::taping::Taping;
use super::{Error, Idle, Priority, PulseConfig, Remote, Task, TaskId};
use crate::deck::{self, Question};
use crate::jobs::Jobs;
use crate::mailbox::Mailbox;
use crate::maintenance::{Maintenance, Policy};
use crate::time::nanos;
use crate::{Cadence, Clock, ConfigError, Corruption, Host, Rate, Tick, Ticks};

/// Everything in a [`PulseLoop`](super::PulseLoop) but the world. Tasks, sweeps, jobs and the
/// event handler are lent it, and [`PulseLoop::parts`](super::PulseLoop::parts) lends it for
/// setting up.
///
/// | To | Call |
/// |---|---|
/// | add work | [`add_task`](Self::add_task), [`add_sweep`](Self::add_sweep), [`add_idle`](Self::add_idle), [`when_quiet`](Self::when_quiet), [`add_job`](Self::add_job) |
/// | remove it | [`remove`](Self::remove), [`jobs_mut`](Self::jobs_mut), [`in_group`](Self::in_group), [`remove_group`](Self::remove_group), [`replace_group`](Self::replace_group) |
/// | act between pulses | [`request_reload`](Self::request_reload), [`request_snapshot`](Self::request_snapshot) |
/// | reach other threads | [`mailbox`](Self::mailbox), [`control`](Self::control), [`remote`](Self::remote) |
/// | record a tape | `start_recording` and `stop_recording`, with the `serde` feature |
/// | see where time goes | [`profiler`](Self::profiler), [`pacer`](Self::pacer), [`measure`](Self::measure) |
pub struct Context<H: Host> {
    pub(super) clock: Arc<dyn Clock>,
    pub(super) pacer: Pacer,
    pub(crate) profiler: Profiler,
    pub(super) registry: Registry<H>,
    pub(super) sweeps: Sweeps<TaskId>,
    pub(super) quiet: QuietQueue<(Label, Option<Arc<str>>, Once<H>)>,
    pub(super) between: Between<H>,
    pub(super) mailbox: Mailbox<H::Event>,
    pub(super) maintenance: Maintenance<H>,
    pub(super) jobs: Jobs<H>,
    pub(super) job_wiring: Option<JobWiring<H>>,
    pub(super) running: Running,
    pub(crate) taping: Taping<H>,
    pub(super) tick: Tick,
    /// When the work that is running should be done.
    pub(super) deadline: Duration,
    rate: Rate,
}

/// What is running now.
#[derive(Default)]
pub(super) struct Running {
    pub(super) id: Option<TaskId>,
    pub(super) group: Option<Arc<str>>,
    pub(super) stage: usize,
    pub(super) again: Option<Ticks>,
}

impl<H: Host + 'static> Context<H> {
    pub(super) fn new(config: &PulseConfig, clock: Arc<dyn Clock>) -> Result<Self, ConfigError> {
        Ok(Context {
            pacer: Pacer::new(config.rate, config.overrun),
            profiler: Profiler::growing(config.profiler.clone())?,
            registry: Registry::new(),
            sweeps: Sweeps::new(config.rate),
            quiet: QuietQueue::new(config.quiet_wait.ticks(config.rate)),
            between: Between::new(),
            mailbox: Mailbox::with_limits(config.mailbox)?,
            maintenance: Maintenance::with_clock(Policy::Coalescing, Arc::clone(&clock)),
            jobs: Jobs::as_on_tape(
                config
                    .replaying
                    .as_ref()
                    .and_then(|it| it.enabled_jobs.clone()),
            ),
            job_wiring: None,
            running: Running::default(),
            taping: Taping::default(),
            tick: Tick(0),
            deadline: Duration::ZERO,
            rate: config.rate,
            clock,
        })
    }

    /// Adds a task. Inside a pulse, it joins that pulse if its priority is still to come.
    pub fn add_task(
        &mut self,
        task: Task,
        call: impl FnMut(&mut H, &mut Context<H>) + Send + 'static,
    ) -> Result<TaskId, Error> {
        let Task {
            name,
            priority,
            every,
            after,
        } = task;
        let every = every.map(|cadence| cadence.ticks(self.rate));
        if every == Some(Ticks(0)) {
            return Err(Error::ZeroInterval(name));
        }
        let turn = self.registry.first_turn(priority, after.ticks(self.rate));
        if priority == Priority::INITIAL && turn.0 > 0 {
            return Err(Error::MissedFirstPulse(name));
        }
        Ok(self.insert(
            &name,
            Category::Task,
            Role::Task {
                priority,
                every,
                turn,
            },
            Box::new(call),
        ))
    }

    /// Adds a sweep, on the pulses that are least busy unless it is pinned. `call` runs for each of
    /// its [stages](Self::stage).
    pub fn add_sweep(
        &mut self,
        sweep: Sweep,
        call: impl FnMut(&mut H, &mut Context<H>) + Send + 'static,
    ) -> Result<TaskId, Error> {
        let name = sweep.name().to_owned();
        let role = Role::Sweep(self.sweeps.add(sweep, self.registry.next_id())?);
        Ok(self.insert(&name, Category::Sweep, role, Box::new(call)))
    }

    /// Adds work for the time after each pulse, behind any added before. `call` is called once each
    /// time, and should work while [`has_time`](Self::has_time), or until it has nothing to do.
    pub fn add_idle(
        &mut self,
        idle: Idle,
        call: impl FnMut(&mut H, &mut Context<H>) + Send + 'static,
    ) -> TaskId {
        self.insert(
            &idle.name,
            Category::Idle,
            Role::Idle(idle.share),
            Box::new(call),
        )
    }

    fn insert(&mut self, name: &str, category: Category, role: Role, call: Call<H>) -> TaskId {
        let label = self.profiler.label(name, category);
        self.registry.insert(Entry {
            label,
            role,
            group: self.running.group.clone(),
            call: Some(call),
        })
    }

    /// Queues work such as an area's reset. One piece runs on each pulse that has no heavy sweep,
    /// or once it has waited for [`PulseConfig::quiet_wait`].
    pub fn when_quiet(
        &mut self,
        name: &str,
        call: impl FnOnce(&mut H, &mut Context<H>) + Send + 'static,
    ) {
        let label = self.profiler.label(name, Category::Sweep);
        self.quiet.push(
            self.tick,
            (label, self.running.group.clone(), Box::new(call)),
        );
    }

    /// Removes a task, a sweep or idle work, and says whether it was there. It will not run again,
    /// not even later in this pulse. A task may remove itself.
    pub fn remove(&mut self, id: TaskId) -> bool {
        let entry = self.registry.remove(id);
        if let Some(Entry {
            role: Role::Sweep(sweep),
            ..
        }) = entry
        {
            self.sweeps.remove(sweep);
        }
        entry.is_some()
    }

    /// The task, sweep or idle work that is running.
    pub fn task_id(&self) -> Option<TaskId> {
        self.running.id
    }

    /// Which stage of the running sweep this is, from 0.
    pub fn stage(&self) -> usize {
        self.running.stage
    }

    /// Sets the next run of the running task, one pulse away at the least. Anything but a task
    /// ignores it, and so does an initial one. Call it first, so that a panic cannot end the chain.
    pub fn again_after(&mut self, delay: Cadence) {
        self.running.again = Some(delay.ticks(self.rate));
    }

    /// Calls `reload` once this pulse is over, when nothing is half done. It is the place to swap a
    /// plugin, a script or the scheduler itself.
    pub fn request_reload(
        &mut self,
        reload: impl FnOnce(&mut H, &mut Context<H>) + Send + 'static,
    ) {
        self.between.push(Purpose::Reload, Box::new(reload));
    }

    /// Calls `save` once this pulse and its reloads are over, when the scheduler's pass is closed
    /// and a snapshot can be taken.
    pub fn request_snapshot(
        &mut self,
        save: impl FnOnce(&mut H, &mut Context<H>) + Send + 'static,
    ) {
        self.between.push(Purpose::Snapshot, Box::new(save));
    }

    /// The tick of the pulse that is running, or else of the next.
    pub fn now(&self) -> Tick {
        self.tick
    }

    /// Pulses a second.
    pub fn rate(&self) -> Rate {
        self.rate
    }

    /// For idle work, what is left of its share. For anything else, the time until the next pulse
    /// is due.
    pub fn time_left(&self) -> Duration {
        let live = || nanos(self.deadline.saturating_sub(self.clock.now()));
        Duration::from_nanos(deck::count(Question::TimeLeft, live))
    }

    /// Whether any [time is left](Self::time_left).
    pub fn has_time(&self) -> bool {
        deck::decide(Question::HasTime, || self.clock.now() < self.deadline)
    }

    /// Profiles part of a task under a name of its own.
    pub fn measure<T>(&mut self, name: &str, block: impl FnOnce(&mut Self) -> T) -> T {
        let label = self.profiler.label(name, Category::Block);
        self.profiler.enter(label, self.clock.now());
        let result = block(self);
        self.profiler.exit(self.clock.now());
        result
    }

    /// Checks the world's scheduler, and the jobs on it. It visits every timer.
    pub fn check_invariants(&self, world: &mut H) -> Result<(), Corruption> {
        let scheduler = world.scheduler();
        scheduler.check_invariants()?;
        self.job_wiring
            .as_ref()
            .map_or(Ok(()), |wiring| (wiring.check)(&self.jobs, scheduler))
    }

    /// The maintenance that each pulse drains before its output. To change its policy, assign another.
    pub fn maintenance_mut(&mut self) -> &mut Maintenance<H> {
        &mut self.maintenance
    }

    /// The maintenance, to read its counters.
    pub fn maintenance(&self) -> &Maintenance<H> {
        &self.maintenance
    }

    /// The mailbox that is applied at the start of each pulse, for its senders and its totals.
    pub fn mailbox(&self) -> &Mailbox<H::Event> {
        &self.mailbox
    }

    /// The mailbox, to [`clear`](Mailbox::clear) it when the scheduler is swapped. Assigning a new
    /// one would close every sender of the old.
    pub fn mailbox_mut(&mut self) -> &mut Mailbox<H::Event> {
        &mut self.mailbox
    }

    /// A handle that freezes, steps, speeds up or stops the loop, from here or from another thread.
    pub fn control(&self) -> Control {
        self.pacer.control()
    }

    /// A handle that asks for reloads and snapshots from another thread.
    pub fn remote(&self) -> Remote<H> {
        self.between.remote.clone()
    }

    /// The pacer, for its count of dropped pulses and its drift.
    pub fn pacer(&self) -> &Pacer {
        &self.pacer
    }

    /// The sweeps and their offsets. Any that were not yet planned are planned now, so add them all
    /// first.
    pub fn plan(&mut self) -> Plan {
        self.sweeps.plan()
    }

    /// The sweeps that have been planned so far.
    pub fn sweeps(&self) -> impl Iterator<Item = PlannedSweep> {
        self.sweeps.list()
    }

    /// The times and panics of each task and sweep, and the timelines of recent and slow pulses.
    pub fn profiler(&self) -> &Profiler {
        &self.profiler
    }

    /// Has the profiler forget its worst pulses, such as those of a slow boot.
    pub fn clear_worst_pulses(&mut self) {
        self.profiler.clear_worst();
    }
}

impl<H: Host> fmt::Debug for Context<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("tick", &self.tick)
            .field("rate", &self.rate)
            .finish_non_exhaustive()
    }
}
