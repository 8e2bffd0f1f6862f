//! A host that logs the tick of each call, and plays outcomes from a script.

use std::collections::VecDeque;

use pulsewheel::jobs::{Job, JobHealth, JobRun, Jobs, Outcome};
use pulsewheel::{Config, Event, EventId, Every, Host, ManualClock, Scheduler, Ticks};

pub(crate) const KEY: &str = "job";

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Action {
    Job(JobRun),
    Other,
}

impl Event for Action {
    fn kind(&self) -> &str {
        match self {
            Action::Job(run) => run.kind(),
            Action::Other => "other",
        }
    }
}

impl From<JobRun> for Action {
    fn from(run: JobRun) -> Action {
        Action::Job(run)
    }
}

impl pulsewheel::jobs::JobEvent for Action {
    fn as_job(&self) -> Option<&JobRun> {
        match self {
            Action::Job(run) => Some(run),
            Action::Other => None,
        }
    }
}

pub(crate) struct World {
    pub(crate) scheduler: Scheduler<Action>,
    pub(crate) calls: Vec<u64>,
    /// `None` panics. Past the end, every call is `Done`.
    pub(crate) script: VecDeque<Option<Outcome>>,
}

impl Host for World {
    type Event = Action;

    fn scheduler(&mut self) -> &mut Scheduler<Action> {
        &mut self.scheduler
    }
}

pub(crate) fn scripted(world: &mut World) -> Outcome {
    world.calls.push(world.scheduler.now().0);
    match world.script.pop_front() {
        Some(outcome) => outcome.unwrap_or_else(|| panic!("disk {} is\nfull", world.calls.len())),
        None => Outcome::Done,
    }
}

pub(crate) fn rate() -> Job {
    Job::new(KEY, Every::rate(Ticks(10)))
}

pub(crate) fn delay() -> Job {
    Job::new(KEY, Every::delay(Ticks(10)))
}

pub(crate) struct Rig {
    pub(crate) world: World,
    pub(crate) jobs: Jobs<World>,
}

impl Rig {
    pub(crate) fn around(scheduler: Scheduler<Action>) -> Rig {
        let world = World {
            scheduler,
            calls: Vec::new(),
            script: VecDeque::new(),
        };
        Rig {
            world,
            jobs: Jobs::new(),
        }
    }

    pub(crate) fn with_config(config: Config, job: Job) -> Rig {
        Rig::around(Scheduler::with_clock(config, ManualClock::new()).unwrap()).with(job)
    }

    pub(crate) fn new(job: Job) -> Rig {
        Rig::with_config(Config::default(), job)
    }

    pub(crate) fn with(mut self, job: Job) -> Rig {
        self.jobs.register(&mut self.world, job, scripted).unwrap();
        self
    }

    pub(crate) fn playing(mut self, outcomes: &[Outcome]) -> Rig {
        self.world.script.extend(outcomes.iter().copied().map(Some));
        self
    }

    /// Runs every tick before `end`, and returns the ticks of all calls so far.
    pub(crate) fn run_to(&mut self, end: u64) -> &[u64] {
        while self.world.scheduler.now().0 < end {
            self.world.run_tick(|world, fired| {
                if let Action::Job(run) = &fired.event {
                    self.jobs.run(world, run);
                }
            });
            self.watch();
        }
        &self.world.calls
    }

    /// Moves to `end` without handing anything out.
    pub(crate) fn stall_to(&mut self, end: u64) {
        while self.world.scheduler.now().0 < end {
            self.world.scheduler.advance();
            self.watch();
        }
    }

    pub(crate) fn watch(&mut self) {
        self.jobs.watch(&mut self.world).unwrap();
    }

    pub(crate) fn enable(&mut self, enabled: bool) {
        self.jobs
            .set_enabled(&mut self.world, KEY, enabled)
            .unwrap();
    }

    pub(crate) fn check(&self) {
        self.jobs.check_invariants(&self.world.scheduler).unwrap();
    }

    pub(crate) fn health(&self) -> JobHealth {
        self.jobs.health(KEY).unwrap()
    }

    pub(crate) fn next(&self) -> Option<u64> {
        self.health().next.map(|tick| tick.0)
    }

    pub(crate) fn successor(&self) -> (EventId, JobRun) {
        let mut runs = self
            .world
            .scheduler
            .pending()
            .filter_map(|(id, action)| match action {
                Action::Job(run) => Some((id, run.clone())),
                Action::Other => None,
            });
        runs.next().unwrap()
    }
}
