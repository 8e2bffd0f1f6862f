use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use pulsewheel::pulse::profiler::Category;

use super::*;
use crate::rules::regeneration;

const DAY: u64 = 24 * HOUR;

type Counts = Arc<Mutex<BTreeMap<String, u64>>>;

/// Gives every script every trigger, each of which counts itself as `script.trigger`.
fn count_triggers(rig: &mut Rig) -> Counts {
    let counts = Counts::default();
    let theirs = Arc::clone(&counts);
    let count = move |_: &mut World, name: String| {
        *theirs.lock().unwrap().entry(name).or_default() += 1;
        Ok(())
    };
    rig.world().scripts.register("count", count).unwrap();
    for script in ["guard", "sword", "player", "depths", "plague", "town"] {
        let triggers = [
            "onSpec",
            "onDiveUpdate",
            "onFight",
            "onArea",
            "onUpdate",
            "hourly",
        ];
        let define = |trigger| format!("function {trigger}() count('{script}.{trigger}') end\n");
        rig.script(script, &String::from_iter(triggers.map(define)));
    }
    counts
}

fn calls(rig: &Rig, name: &str, category: Category) -> u64 {
    rig.game
        .context()
        .profiler()
        .report()
        .label(name, category)
        .unwrap()
        .time
        .calls
}

/// Where a period does not divide the span, its offset decides whether there is one more.
#[track_caller]
fn assert_every(what: &str, count: u64, period: u64, span: u64) {
    assert!(
        (span / period..=span.div_ceil(period)).contains(&count),
        "{what} ran {count} times"
    );
}

#[test]
fn a_game_day_has_each_cadences_count() {
    let mut rig = Rig::new(SMALL, "");
    let mut odin = rig.join("odin");
    rig.play(&mut odin, "get sword; hold sword; kill guard");
    let world = rig.world();
    world
        .characters
        .values_mut()
        .for_each(|fighter| (fighter.vitals.level, fighter.vitals.health) = (1_000, u32::MAX - 1));
    let guard = world.mobs.keys().next().unwrap();
    world.characters[guard].vitals.level = 10_000_000;
    world.characters[odin.who].vitals.mana = 0;
    regeneration::start(world, odin.who);
    world
        .plagued
        .insert(world.atlas.room_ids().nth(2).unwrap(), 1_000);
    // To the end of an hour, so that each roster is at the start of its period.
    rig.run(HOUR - rig.game.context().now().0);

    let sweeps = [
        ("combat", 12),
        ("players", 16),
        ("diving", 16),
        ("room saving", 20),
        ("tracking", 28),
        ("room affects", 49),
        ("weather", 240),
        ("object timers", 240),
        ("room timers", 240),
        ("characters", 240),
        ("areas", 440),
    ];
    let before = sweeps.map(|(name, _)| calls(&rig, name, Category::Sweep));
    let (mana, date) = (
        rig.world().characters[odin.who].vitals.mana,
        rig.world().calendar.time(),
    );
    let counts = count_triggers(&mut rig);
    for _ in 0..24 {
        rig.run(HOUR);
        odin.heard();
    }

    for ((name, period), before) in sweeps.into_iter().zip(before) {
        assert_every(
            name,
            calls(&rig, name, Category::Sweep) - before,
            period,
            DAY,
        );
    }
    for name in [
        "commands",
        "dead mobs",
        "lost links",
        "aggression",
        "output",
    ] {
        assert_eq!(calls(&rig, name, Category::Task), HOUR + DAY, "{name}");
    }
    assert_eq!(calls(&rig, "boot", Category::Task), 1);
    assert_eq!(
        rig.world().characters[odin.who].vitals.mana - mana,
        (DAY / 4) as u32
    );
    assert_eq!(
        rig.game
            .context()
            .jobs()
            .health("autosave")
            .unwrap()
            .completed,
        (HOUR + DAY) / 180
    );
    let today = rig.world().calendar.time();
    assert_eq!((today.hour, today.day), (date.hour, (date.day + 1) % 35));

    let mut counts = counts.lock().unwrap().clone();
    for (trigger, period) in [
        ("guard.onSpec", 16),
        ("player.onSpec", 16),
        ("sword.onSpec", 16),
        ("depths.onSpec", 16),
        ("depths.onDiveUpdate", 16),
        ("plague.onSpec", 16),
        ("guard.onFight", 12),
        ("player.onFight", 12),
        ("sword.onFight", 12),
        ("plague.onUpdate", 49),
        ("guard.onArea", 240),
        ("player.onArea", 240),
        ("sword.onArea", 240),
        ("town.onUpdate", 440),
    ] {
        let count = counts.remove(trigger).unwrap_or(0);
        // The town's reset brings a second sword during the day.
        let things = if matches!(trigger, "sword.onSpec" | "sword.onArea") {
            2
        } else {
            1
        };
        assert!(
            (DAY / period..=things * DAY.div_ceil(period)).contains(&count),
            "{trigger} ran {count} times"
        );
    }
    assert_eq!(counts, BTreeMap::new(), "no other trigger fires");
}

#[test]
fn with_nobody_there_scripts_keep_their_cadence_and_the_hourly_task_comes() {
    let mut rig = Rig::new(SMALL, "");
    rig.run(HOUR - 1);
    let counts = count_triggers(&mut rig);
    rig.run(60 * HOUR);
    let counts = counts.lock().unwrap();
    for script in ["guard", "sword"] {
        let count = |trigger| counts[&format!("{script}.{trigger}")];
        assert_eq!(
            [count("onSpec"), count("onArea"), count("hourly")],
            [900, 60, 1]
        );
    }
}

#[test]
fn the_tick_has_four_stages_on_consecutive_pulses() {
    let rig = Rig::new(SMALL, "");
    let tick = rig
        .game
        .context()
        .sweeps()
        .find(|sweep| sweep.name == "weather")
        .unwrap();
    let stages = Vec::from_iter(
        tick.stages
            .iter()
            .map(|stage| (&*stage.name, (stage.offset + HOUR - tick.offset) % HOUR)),
    );
    assert_eq!(
        stages,
        [
            ("weather", 0),
            ("object timers", 1),
            ("room timers", 2),
            ("characters", 3)
        ]
    );
}

#[test]
fn intervals_come_from_the_config_and_those_in_seconds_follow_the_rate() {
    let rig = Rig::new(SMALL, "pulse.rate = 8\nevery.diving = '5 pulses'");
    let every = |name| {
        rig.game
            .context()
            .sweeps()
            .find(|sweep| sweep.name == name)
            .unwrap()
            .every
    };
    assert_eq!(["diving", "tracking", "combat"].map(every), [5, 56, 12]);
}
