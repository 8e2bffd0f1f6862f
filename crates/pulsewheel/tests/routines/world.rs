//! A world in which routines note what they do, and when.

use std::sync::{Arc, Mutex};

pub(crate) use pulsewheel::routine::{Cx, Routine, Signal};
pub(crate) use pulsewheel::{
    Config, Error, EventId, Host, ManualClock, Owner, PassReport, Scheduler, Stop, Tick, Ticks,
    TimeScale, Timer,
};

/// Its durability is the default, which would save a routine.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Action {
    Routine(Routine<World>),
    Say(String),
}

impl pulsewheel::Event for Action {
    fn kind(&self) -> &str {
        match self {
            Action::Routine(routine) => routine.kind(),
            Action::Say(_) => "say",
        }
    }
}

impl From<Routine<World>> for Action {
    fn from(routine: Routine<World>) -> Action {
        Action::Routine(routine)
    }
}

pub(crate) struct World {
    pub(crate) scheduler: Scheduler<Action>,
    pub(crate) clock: ManualClock,
    pub(crate) orc: Owner,
    pub(crate) log: Vec<(u64, String)>,
}

impl Host for World {
    type Event = Action;

    fn scheduler(&mut self) -> &mut Scheduler<Action> {
        &mut self.scheduler
    }
}

impl World {
    pub(crate) fn new() -> World {
        World::with(Config::unbounded())
    }

    pub(crate) fn with(config: Config) -> World {
        let clock = ManualClock::new();
        World::around(Scheduler::with_clock(config, clock.clone()).unwrap(), clock)
    }

    pub(crate) fn around(mut scheduler: Scheduler<Action>, clock: ManualClock) -> World {
        World {
            orc: scheduler.add_owner(1),
            scheduler,
            clock,
            log: Vec::new(),
        }
    }

    /// Due at once, and the orc's.
    pub(crate) fn orcs(&self) -> Timer {
        Timer::after(Ticks(0)).owner(self.orc)
    }

    pub(crate) fn start<F>(&mut self, body: impl FnOnce(Cx<World>) -> F) -> EventId
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.scheduler.spawn(self.orcs(), "prowl", body).unwrap()
    }

    pub(crate) fn say(&mut self, text: impl ToString) {
        self.log.push((self.scheduler.now().0, text.to_string()));
    }

    pub(crate) fn handle(&mut self, fired: pulsewheel::Fired<Action>) {
        match &fired.event {
            Action::Routine(routine) => routine.resume(self, &fired),
            Action::Say(text) => self.say(text),
        }
    }

    pub(crate) fn tick(&mut self) -> PassReport {
        let report = self.run_tick(World::handle);
        self.scheduler.check_invariants().unwrap();
        report
    }

    /// Runs the ticks before this one.
    pub(crate) fn run_to(&mut self, tick: u64) {
        while self.scheduler.now() < Tick(tick) {
            self.tick();
        }
    }

    /// Each line with its tick, as `3 growl, 5 bite`.
    pub(crate) fn said(&self) -> String {
        Vec::from_iter(self.log.iter().map(|(tick, text)| format!("{tick} {text}"))).join(", ")
    }
}

pub(crate) fn say(cx: Cx<World>, text: impl ToString) {
    cx.with(|world| world.say(text));
}

pub(crate) async fn say_after(cx: Cx<World>, ticks: u64, text: &str) {
    cx.sleep(Ticks(ticks)).await;
    say(cx, text);
}

/// Does something to the orc, from inside a routine.
pub(crate) fn to_orc<T>(
    cx: Cx<World>,
    act: impl FnOnce(&mut Scheduler<Action>, Owner) -> Result<T, Error>,
) {
    cx.with(|world| drop(act(&mut world.scheduler, world.orc).unwrap()));
}

/// The guards that have been dropped, and whether each had the world.
#[derive(Clone, Default)]
pub(crate) struct Drops(Arc<Mutex<Vec<(&'static str, bool)>>>);

pub(crate) struct Guard(Cx<World>, &'static str, Drops);

impl Drops {
    pub(crate) fn guard(&self, cx: Cx<World>, name: &'static str) -> Guard {
        Guard(cx, name, self.clone())
    }

    pub(crate) fn seen(&self) -> Vec<(&'static str, bool)> {
        self.0.lock().unwrap().clone()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let had_world = self.0.try_with(|world| world.say(self.1)).is_some();
        self.2.0.lock().unwrap().push((self.1, had_world));
    }
}
