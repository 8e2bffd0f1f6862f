//! A loop at 20 pulses a second on a manual clock, which runs only when a test says so.

use pulsewheel::pulse::profiler::ProfilerConfig;
use pulsewheel::pulse::{Context, PulseConfig, PulseLoop};
use pulsewheel::{Event, Fired, ManualClock, Rate, Scheduler, Ticks};

use crate::*;

#[derive(Clone)]
pub(crate) struct Work {
    pub(crate) kind: &'static str,
    pub(crate) millis: u64,
}

impl Event for Work {
    fn kind(&self) -> &str {
        self.kind
    }
}

pub(crate) type World = Scheduler<Work>;

pub(crate) struct Dungeon(pub(crate) PulseLoop<World>, ManualClock);

impl Dungeon {
    pub(crate) fn new() -> Dungeon {
        Dungeon::profiled(ProfilerConfig::default())
    }

    pub(crate) fn profiled(profiler: ProfilerConfig) -> Dungeon {
        let config = PulseConfig::default().rate(Rate::new(20).unwrap());
        let clock = ManualClock::new();
        let spent = clock.clone();
        let handler = move |_: &mut World, fired: Fired<Work>, _: &mut _| {
            spent.advance(Duration::from_millis(fired.event.millis));
        };
        Dungeon(
            PulseLoop::with_clock(config.profiler(profiler), clock.clone(), |it| it, handler)
                .unwrap(),
            clock,
        )
    }

    pub(crate) fn named(name: &str, console: &Console) -> Dungeon {
        let mut dungeon = Dungeon::new();
        console.attach_named(name, dungeon.context()).unwrap();
        dungeon
    }

    /// Makes it the one loop of a new console.
    pub(crate) fn watch(&mut self, config: ConsoleConfig) -> Client {
        let console = Console::start(config).unwrap();
        let client = Client::of(&console);
        console.attach(self.context());
        client
    }

    pub(crate) fn context(&mut self) -> &mut Context<World> {
        self.0.parts().1
    }

    pub(crate) fn arm(&mut self, kind: &'static str, millis: u64) {
        let world = self.0.parts().0;
        world.schedule(Ticks(0), Work { kind, millis }).unwrap();
    }

    /// Runs a pulse that has one task.
    pub(crate) fn run_task(&mut self, name: &str, millis: u64) {
        let (task, clock) = (pulsewheel::pulse::Task::once(name), self.1.clone());
        let spend = move |_: &mut World, _: &mut _| clock.advance(Duration::from_millis(millis));
        self.context().add_task(task, spend).unwrap();
        self.0.pulse();
    }

    /// Runs pulses that have one event each.
    pub(crate) fn run(&mut self, pulses: u64, kind: &'static str, millis: u64) {
        for _ in 0..pulses {
            self.arm(kind, millis);
            self.0.pulse();
        }
    }
}
