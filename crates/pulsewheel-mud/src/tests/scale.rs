//! A large world costs what happens in it. These tests count work, and time nothing.

use super::*;
use crate::rules::areas;

/// At this rate the boot makes 80 mobs and objects in a pulse.
const FAST: &str = "pulse.rate = 1000";
const TOWNS: &str = "area = [
    { name = 'first', theme = 'town', rooms = 9, mobs = 300, objects = 100 },
    { name = 'last', theme = 'town', rooms = 9, mobs = 9, objects = 9 },
]";

fn things(rig: &mut Rig) -> usize {
    rig.world().mobs.len() + rig.world().objects.len()
}

#[test]
fn the_boot_fills_a_share_of_the_world_in_each_pulse() {
    let mut rig = Rig::new(TOWNS, FAST);
    for expected in [80, 160, 240, 320, 400, 418, 418] {
        assert_eq!(things(&mut rig), expected);
        rig.run(1);
    }
}

#[test]
fn an_area_is_filled_once_and_at_once_for_a_player_who_is_ahead_of_the_boot() {
    let mut rig = Rig::new(TOWNS, FAST);
    let mut odin = rig.join("odin");
    assert_eq!(things(&mut rig), 400);
    let welcome = odin.heard();
    assert_has(&welcome, "A humming sword is here.");
    assert!(!welcome.contains("arrives"), "{welcome}");

    let three = "area = [{ name = 'first', rooms = 1 }, { name = 'vast', rooms = 9, mobs = 900 },
        { name = 'last', theme = 'town', rooms = 1, mobs = 1, objects = 1 }]";
    let mut rig = Rig::new(three, FAST);
    let mut odin = rig.join("odin");
    let seen = rig.play(&mut odin, "goto last;get sword");
    assert_has(&seen, "A town guard is here.");
    assert_has(&seen, "You get a humming sword.");
    assert!(things(&mut rig) < 900);
    rig.run(12);
    assert_eq!(things(&mut rig), 902, "the boot brings no second sword");
}

#[test]
fn only_mobs_and_objects_with_something_to_do_are_visited() {
    let mut rig = Rig::new(
        "area = [{ name = 'a', rooms = 1, objects = 4 }, { name = 'b', theme = 'town', rooms = 9, mobs = 8 }]",
        "",
    );
    let visited = |rig: &mut Rig| {
        let rosters = &rig.world().rosters;
        (rosters.mobs.len(), rosters.objects.len())
    };
    assert_eq!(visited(&mut rig), (2, 1), "the guards and the sword");
    let mut odin = rig.join("odin");
    rig.play(&mut odin, "get bread;east");
    assert_eq!(visited(&mut rig), (8, 2));

    rig.play(&mut odin, "west");
    let world = rig.world();
    areas::reset(world, world.atlas.area_ids().last().unwrap());
    rig.run(32);
    assert_eq!(visited(&mut rig).0, 2);
}

#[test]
fn mobs_of_a_popular_area_roam_with_nobody_there() {
    let mut rig = Rig::new(
        "area = [{ name = 'wood', theme = 'forest', popular = true, rooms = 9, mobs = 9 }]",
        "",
    );
    let places = |rig: &mut Rig| Vec::from_iter(rig.world().characters.values().map(|it| it.room));
    let start = places(&mut rig);
    rig.run(HOUR);
    assert_ne!(places(&mut rig), start);
}

#[test]
fn the_sample_room_runs_only_for_players_and_an_edited_one_runs_everywhere() {
    let mut rig = Rig::new("area = [{ name = 'a', theme = 'lake', rooms = 40 }]", "");
    rig.load_samples();
    let calls = |rig: &mut Rig, pulses| {
        let so_far = |rig: &mut Rig| {
            let mut all = rig.world().scripts.stats().into_iter();
            all.find(|it| it.name == "depths").unwrap().calls
        };
        let before = so_far(rig);
        rig.run(pulses);
        so_far(rig) - before
    };
    assert_eq!(calls(&mut rig, 160), 0);

    let mut divers = ["odin", "bob"].map(|name| rig.join(name));
    for diver in &mut divers {
        assert_has(&rig.play(diver, "west"), "The depths");
    }
    assert_eq!(calls(&mut rig, 32), 2, "once in a period, for both of them");
    assert_has(&divers[0].heard(), "Bubbles rise around you.");

    for trigger in ["onSpec", "onDiveUpdate"] {
        rig.script("depths", &format!("function {trigger}() end"));
        assert_eq!(calls(&mut rig, 32), 2 * 10);
    }
}
