//! Snapshots and owner exports, through the public API.

mod bad_bytes;
mod exports;
mod samples;
mod snapshots;

use pulsewheel::{Config, Durability, Event, Every, ManualClock, Scheduler, Tick, Ticks, Timer};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Action {
    Say(String),
    Poison { damage: u32 },
    Swing,
    Think,
}

impl Event for Action {
    fn durability(&self) -> Durability {
        match self {
            Action::Swing => Durability::Ephemeral,
            Action::Think => Durability::Reconstructible,
            _ => Durability::Saved,
        }
    }
}

type World = Scheduler<Action>;

fn say(text: &str) -> Action {
    Action::Say(text.into())
}

fn after(ticks: u64) -> Timer {
    Timer::after(Ticks(ticks))
}

fn world() -> World {
    Scheduler::with_config(Config::unbounded()).unwrap()
}

fn restored(world: &World) -> World {
    let copy = World::restore(&world.snapshot().unwrap(), Config::unbounded()).unwrap();
    copy.check_invariants().unwrap();
    copy
}

/// Runs every tick before `end`, and returns the runs as `text@tick`.
fn run_until(world: &mut World, end: u64) -> String {
    let mut runs = Vec::new();
    loop {
        world.skip_idle(Tick(end));
        if world.now() >= Tick(end) {
            return runs.join(" ");
        }
        world.run_tick(|world, fired| match fired.event {
            Action::Say(text) => runs.push(format!("{text}@{}", world.now())),
            other => runs.push(format!("{other:?}@{}", world.now())),
        });
    }
}

/// Something of everything that a save holds. The samples of version 1 were made from it.
fn rich_world() -> World {
    let config = Config::default()
        .tag(7)
        .seed(3)
        .start_at(Tick(100))
        .event_budget(1)
        .catch_up_events(0);
    let mut world = Scheduler::with_clock(config, ManualClock::new()).unwrap();
    let [mage, orc, wand, gone, statue] = [1, 2, 3, 4, 5].map(|key| world.add_owner(key));
    world.remove_owner(gone).unwrap();
    world.pause_owner(statue).unwrap();
    for text in ["first", "late"] {
        world.schedule(after(0), say(text)).unwrap();
    }
    world
        .schedule(
            after(9).owner(mage).target(orc).tie(wand).urgent().key(8),
            say("cast"),
        )
        .unwrap();
    world
        .repeat(
            after(3).owner(mage),
            Every::delay(Ticks(3)).times(2),
            Action::Poison { damage: 4 },
        )
        .unwrap();
    let growls = Every::rate(Ticks(10)).spread().jitter(Ticks(2)).times(3);
    world
        .repeat(after(5).owner(orc), growls, say("growl"))
        .unwrap();
    world.schedule(after(6).owner(statue), say("wake")).unwrap();
    let paused = world
        .schedule(after(30).owner(mage).key(9), say("haste"))
        .unwrap();
    world.pause(paused).unwrap();
    world.schedule(Tick(1 << 50), say("doom")).unwrap();
    world.run_tick(|_, _| {});
    world
}

/// Timers that are late in every way, among ids that a shrink has thinned out. The sample of
/// version 2 was made from it.
fn late_world() -> World {
    let config = Config::unbounded().tag(7).start_at(Tick(100));
    let mut world = Scheduler::with_clock(config, ManualClock::new()).unwrap();
    let spike = Vec::from_iter((10..200).map(|key| world.add_owner(key)));
    for &owner in &spike {
        world.schedule(after(0).owner(owner), say("spark")).unwrap();
    }
    let statue = world.add_owner(1);
    let [_, delayed, paused] = [(2, "overdue"), (0, "delayed"), (1, "paused")]
        .map(|(delay, text)| world.schedule(after(delay), say(text)).unwrap());
    world.schedule(after(3).owner(statue), say("wake")).unwrap();
    for owner in spike {
        world.remove_owner(owner).unwrap();
    }
    (0..10).for_each(|_| _ = world.advance());
    world.delay_by(delayed, Ticks(4)).unwrap();
    world.pause(paused).unwrap();
    world.pause_owner(statue).unwrap();
    world.shrink_to_fit();
    world
}
