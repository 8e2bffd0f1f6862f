//! Scripts on a real scheduler. The world is a log of what they `say`, with the tick.

mod clean_up;
mod errors;
mod limits;
mod loading;
mod model;
mod patterns;
mod quests;
mod repeatable;
mod saving;
mod sequences;
mod shares;
mod timers;

use std::time::Duration;

use pulsewheel::{Config, Host, ManualClock, Owner, Scheduler};
use pulsewheel_lua::{Error, Limits, Scripts, Wake};

struct World {
    log: Vec<String>,
    scheduler: Scheduler<Wake>,
    scripts: Scripts<World>,
}

impl Host for World {
    type Event = Wake;

    fn scheduler(&mut self) -> &mut Scheduler<Wake> {
        &mut self.scheduler
    }
}

impl World {
    /// Time passes only when a script calls `work(milliseconds)`.
    fn with_limits(limits: Limits) -> World {
        let clock = ManualClock::new();
        let scripts = Scripts::with_clock(limits, clock.clone()).unwrap();
        let work = move |_: &mut World, milliseconds| {
            clock.advance(Duration::from_millis(milliseconds));
            Ok(())
        };
        scripts.register("work", work).unwrap();
        World::with_scripts(scripts)
    }

    fn with_scripts(scripts: Scripts<World>) -> World {
        let say = |world: &mut World, text: String| {
            world.log.push(format!("{text}@{}", world.scheduler.now()));
            Ok(())
        };
        scripts.register("say", say).unwrap();
        let scheduler =
            Scheduler::with_clock(Config::default().event_budget(0), ManualClock::new()).unwrap();
        World {
            log: Vec::new(),
            scheduler,
            scripts,
        }
    }

    fn running(source: &str) -> World {
        let mut world = World::with_limits(Limits::default());
        world.load(source).unwrap();
        world
    }

    fn load(&mut self, source: &str) -> Result<(), Error> {
        self.load_as("mob", source)
    }

    fn load_as(&mut self, name: &str, source: &str) -> Result<(), Error> {
        self.scripts.clone().load(self, name, source.as_bytes())
    }

    fn fire(&mut self, trigger: &str, owner: Option<Owner>) -> Result<bool, Error> {
        self.scripts.clone().fire(self, "mob", trigger, owner, ())
    }

    fn clean_up(&mut self) {
        self.scripts.clone().clean_up(self)
    }

    /// Runs ticks, and takes the log.
    fn ticks(&mut self, count: u64) -> String {
        for _ in 0..count {
            self.run_tick(|world, fired| _ = world.scripts.clone().wake(world, &fired.event));
        }
        self.scheduler.check_invariants().unwrap();
        std::mem::take(&mut self.log).join(" ")
    }
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, Error>, part: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(part), "no {part:?} in {message:?}");
}
