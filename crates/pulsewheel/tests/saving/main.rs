//! Snapshots and owner exports, through the public API.

mod bad_bytes;
mod changed_events;
mod changed_rates;
mod exports;
mod own_time;
mod samples;
mod snapshots;

use std::time::Duration;

use pulsewheel::{
    Config, Durability, Error, Event, Every, Loader, ManualClock, Rate, Scheduler, SnapshotError,
    Tick, Ticks, TimeScale, Timer,
};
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

const ACTIONS: u64 = 1;
const BUFFS: u64 = 2;
const PHASE: u64 = 3;

fn rate(per_second: u32) -> Rate {
    Rate::new(per_second).unwrap()
}

/// A hasted, stunned mage and a casting boss in a fast dungeon. The samples of snapshot 3 and of
/// export 2, which is of the mage, were made from it.
fn dungeon_world() -> World {
    let config = Config::unbounded().tag(7).rate(rate(20));
    let mut world = Scheduler::with_clock(config, ManualClock::new()).unwrap();
    let [mage, boss, dungeon] = [1, 2, 3].map(|key| world.add_owner(key));
    for entity in [boss, mage] {
        world.set_parent(entity, Some(dungeon)).unwrap();
    }
    let [actions, buffs] = [ACTIONS, BUFFS].map(|name| world.add_child(mage, name).unwrap());
    let abilities = world.add_child(boss, ACTIONS).unwrap();
    let phase = world.add_child(abilities, PHASE).unwrap();
    (world.set_time_scale(dungeon, TimeScale::percent(110))).unwrap();
    (world.set_time_scale(actions, TimeScale::percent(137))).unwrap();
    let timers = [
        (after(30).owner(actions).target(boss).key(8), "fireball"),
        (after(12).owner(buffs).pausing(actions), "stun"),
        (after(2).owner(phase), "cleave"),
        (after(20).owner(boss).holding(abilities), "cast"),
    ];
    for (timer, text) in timers {
        world.schedule(timer, say(text)).unwrap();
    }
    let bites = Every::period(Duration::from_millis(330), rate(20)).beats(6);
    (world.repeat(after(7).owner(buffs), bites, say("bite"))).unwrap();
    (0..5).for_each(|_| _ = world.run_tick(|_, _| {}));
    world.hold_owner(buffs).unwrap();
    world.elapse(mage, Ticks(16)).unwrap();
    world
}
