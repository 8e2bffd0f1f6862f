//! A game on a manual clock, with a real console. It keeps its own log of what ran.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use pulsewheel::jobs::{Job, JobEvent, JobRun, Jobs, Outcome};
use pulsewheel::routine::Routine;
use pulsewheel::{Config, Event, Every, Host, ManualClock, Rate, Scheduler, Ticks, Timer};
use pulsewheel_console::{Console, ConsoleConfig};

use crate::agent;

pub(super) const RATE: u32 = 20;

/// What one event does.
#[derive(Clone, Debug)]
pub(super) struct Act {
    pub(super) kind: String,
    pub(super) cost: Duration,
    pub(super) urgent: bool,
    /// It arms itself again after a number of ticks in this range.
    pub(super) again: Option<(u64, u64)>,
}

impl Act {
    pub(super) fn new(kind: &str, micros: u64) -> Act {
        Act {
            kind: kind.to_owned(),
            cost: Duration::from_micros(micros),
            urgent: false,
            again: None,
        }
    }

    fn timer(&self, after: u64) -> Timer {
        let timer = Timer::after(Ticks(after));
        if self.urgent { timer.urgent() } else { timer }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Act(Act),
    Job(JobRun),
    Routine(Routine<Realm>),
}

impl Event for Action {
    fn kind(&self) -> &str {
        match self {
            Action::Act(act) => &act.kind,
            Action::Job(run) => run.kind(),
            Action::Routine(routine) => routine.kind(),
        }
    }
}

impl From<JobRun> for Action {
    fn from(run: JobRun) -> Action {
        Action::Job(run)
    }
}

impl From<Routine<Realm>> for Action {
    fn from(routine: Routine<Realm>) -> Action {
        Action::Routine(routine)
    }
}

impl JobEvent for Action {
    fn as_job(&self) -> Option<&JobRun> {
        match self {
            Action::Job(run) => Some(run),
            _ => None,
        }
    }
}

/// Events and their milliseconds, by kind.
pub(super) type Figures = BTreeMap<String, (f64, f64)>;

pub(super) struct Realm {
    pub(super) scheduler: Scheduler<Action>,
    pub(super) dice: Rng,
    /// Every handler takes this many times its cost.
    pub(super) slowdown: u32,
    clock: ManualClock,
    /// One for each tick.
    log: Vec<Figures>,
}

impl Host for Realm {
    type Event = Action;

    fn scheduler(&mut self) -> &mut Scheduler<Action> {
        &mut self.scheduler
    }
}

impl Realm {
    pub(super) fn once(&mut self, after: u64, act: &Act) {
        let event = Action::Act(act.clone());
        self.scheduler.schedule(act.timer(after), event).unwrap();
    }

    pub(super) fn burst(&mut self, count: u64, act: &Act) {
        (0..count).for_each(|_| self.once(0, act));
    }

    pub(super) fn repeat(&mut self, after: u64, every: Every, act: &Act) {
        let (timer, event) = (act.timer(after), Action::Act(act.clone()));
        self.scheduler.repeat(timer, every, event).unwrap();
    }

    pub(super) fn routine(&mut self, after: u64, sleep: u64, act: &Act) {
        let (timer, name, act) = (act.timer(after), act.kind.clone(), act.clone());
        let spawned = self.scheduler.spawn(timer, name, |cx| async move {
            loop {
                cx.with(|realm: &mut Realm| realm.spend(&act));
                cx.sleep(Ticks(sleep)).await;
            }
        });
        spawned.unwrap();
    }

    fn spend(&mut self, act: &Act) {
        let cost = act.cost * self.slowdown;
        self.clock.advance(cost);
        let figures = self.log.last_mut().unwrap();
        let (events, time) = figures.entry(act.kind.clone()).or_default();
        (*events, *time) = (*events + 1.0, *time + cost.as_secs_f64() * 1e3);
    }
}

type Source = Box<dyn FnMut(&mut Realm, u64)>;

pub(super) struct Game {
    pub(super) realm: Realm,
    pub(super) deepest_backlog: u64,
    jobs: Jobs<Realm>,
    sources: Vec<Source>,
    console: Console,
}

impl Game {
    pub(super) fn new(config: Config, seed: u64) -> Game {
        let clock = ManualClock::new();
        let mut realm = Realm {
            scheduler: Scheduler::with_clock(config.seed(seed), clock.clone()).unwrap(),
            dice: Rng::with_seed(seed),
            slowdown: 1,
            clock,
            log: Vec::new(),
        };
        let config = ConsoleConfig::default().address(([127, 0, 0, 1], 0));
        let mut console = Console::start(config.rate(Rate::new(RATE).unwrap())).unwrap();
        console.publish(&mut realm.scheduler);
        Game {
            realm,
            deepest_backlog: 0,
            jobs: Jobs::new(),
            sources: Vec::new(),
            console,
        }
    }

    /// With 25 ms for a pass.
    pub(super) fn usual() -> Game {
        Game::new(Config::for_rate(Rate::new(RATE).unwrap()), 0)
    }

    /// `source` is called before each pass, with its tick.
    pub(super) fn each_tick(&mut self, source: impl FnMut(&mut Realm, u64) + 'static) {
        self.sources.push(Box::new(source));
    }

    pub(super) fn job(&mut self, every: Every, act: &Act) {
        let (job, act) = (Job::new(&act.kind, every), act.clone());
        let work = move |realm: &mut Realm| {
            realm.spend(&act);
            Outcome::Done
        };
        self.jobs.register(&mut self.realm, job, work).unwrap();
    }

    pub(super) fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            let tick = self.realm.scheduler.now().0;
            (self.sources.iter_mut()).for_each(|source| source(&mut self.realm, tick));
            self.realm.log.push(Figures::new());
            let report = self.realm.run_tick(|realm, fired| match &fired.event {
                Action::Act(act) => {
                    realm.spend(act);
                    if let Some((least, most)) = act.again {
                        let after = realm.dice.u64(least..=most);
                        realm.once(after, act);
                    }
                }
                Action::Job(run) => self.jobs.run(realm, run),
                Action::Routine(routine) => routine.resume(realm, &fired),
            });
            self.deepest_backlog = self.deepest_backlog.max(report.deferred);
            self.console.publish(&mut self.realm.scheduler);
            // A request makes the console catch up. This game would otherwise outrun it.
            if tick % 50 == 49 {
                self.get("/api/status");
            }
        }
    }

    pub(super) fn workload(&self) -> String {
        self.get("/api/workload")
    }

    /// What ran in the latest ticks.
    pub(super) fn figures(&self, ticks: u64) -> Figures {
        let mut sums = Figures::new();
        for (kind, (events, time)) in self.realm.log.iter().rev().take(ticks as usize).flatten() {
            let sum = sums.entry(kind.clone()).or_default();
            *sum = (sum.0 + events, sum.1 + time);
        }
        sums
    }

    fn get(&self, path: &str) -> String {
        let url = format!("http://{}{path}", self.console.address());
        let mut response = agent().get(url).call().unwrap();
        response.body_mut().read_to_string().unwrap()
    }
}
