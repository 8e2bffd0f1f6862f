use super::*;
use crate::rules::areas;
use crate::world::AreaId;

fn first_area(rig: &mut Rig) -> AreaId {
    rig.world().atlas.area_ids().next().unwrap()
}

/// The age at which the first area is queued for its reset.
fn due_at(rig: &mut Rig) -> u32 {
    let id = first_area(rig);
    let (world, context) = rig.game.parts();
    world.atlas[id].age = 0;
    while !world.atlas[id].awaits_reset {
        areas::age(world, context);
    }
    world.atlas[id].age
}

#[test]
fn an_area_is_due_at_3_when_left_15_when_occupied_and_31_when_empty() {
    assert_eq!(due_at(&mut Rig::new(SMALL, "")), 31);

    let mut rig = Rig::new(SMALL, "");
    let _bob = rig.join("bob");
    assert_eq!(due_at(&mut rig), 15);

    let mut rig = Rig::new(SMALL, "");
    let mut bob = rig.join("bob");
    rig.play(&mut bob, "east");
    assert_eq!(due_at(&mut rig), 3);
}

#[test]
fn after_a_reset_a_popular_area_is_13_and_any_other_is_young_and_perhaps_empty() {
    let mut rig = Rig::new(
        "area = [{ name = 'a', rooms = 1 }, { name = 'b', rooms = 1 }, { name = 'c', rooms = 1, popular = true }]",
        "",
    );
    let _bob = rig.join("bob");
    for _ in 0..20 {
        let world = rig.world();
        world
            .atlas
            .area_ids()
            .for_each(|id| areas::reset(world, id));
        let states = rig
            .world()
            .atlas
            .areas
            .iter()
            .map(|area| (area.age, area.is_empty));
        assert!(matches!(
            Vec::from_iter(states)[..],
            [(0..=3, false), (0..=3, true), (13, false)]
        ));
    }
}

#[test]
fn five_areas_due_at_once_reset_on_the_next_five_quiet_pulses() {
    let five =
        String::from_iter((0..5).map(|name| format!("[[area]]\nname = '{name}'\nrooms = 1\n")));
    let mut rig = Rig::new(&five, "");
    let (world, context) = rig.game.parts();
    world.atlas.areas.iter_mut().for_each(|area| area.age = 30);
    areas::age(world, context);
    for left in (0..5).rev() {
        let sweeps = loop {
            rig.run(1);
            let pulse = rig.game.context().profiler().recent().next_back().unwrap();
            let sweeps = pulse
                .spans
                .into_iter()
                .filter(|span| span.category == pulsewheel::pulse::profiler::Category::Sweep);
            let names = Vec::from_iter(sweeps.map(|span| span.name));
            if names.is_empty() || names.contains(&"area reset".into()) {
                break names;
            }
        };
        assert_eq!(sweeps, ["area reset"]);
        assert_eq!(
            rig.world()
                .atlas
                .areas
                .iter()
                .filter(|area| area.awaits_reset)
                .count(),
            left
        );
    }
}

#[test]
fn a_reset_brings_back_only_what_has_gone() {
    let mut rig = Rig::new(SMALL, "every.areas = 4");
    let mut bob = rig.join("bob");
    rig.play(&mut bob, "get sword");
    rig.run(HOUR);
    let room = rig.play(&mut bob, "look");
    assert_eq!(
        ["sword is here", "bread is here", "guard is here"].map(|part| room.matches(part).count()),
        [1; 3]
    );
}

#[test]
fn mobs_roam_only_where_a_player_has_been() {
    let mut rig = Rig::new(
        "area = [{ name = 'a', rooms = 1 }, { name = 'wood', rooms = 9, mobs = 9 }]",
        "",
    );
    let places = |rig: &mut Rig| {
        let world = rig.world();
        Vec::from_iter(world.mobs.keys().map(|mob| world.characters[mob].room))
    };
    let (start, mut odin) = (places(&mut rig), rig.join("odin"));
    rig.run(HOUR);
    assert_eq!(places(&mut rig), start);
    rig.play(&mut odin, "east");
    rig.run(HOUR);
    assert_ne!(places(&mut rig), start);
}

#[test]
fn every_room_can_be_reached_and_every_exit_stays_in_the_world() {
    let sizes = String::from_iter(
        (1..40).map(|rooms| format!("[[area]]\nname = '{rooms}'\nrooms = {rooms}\n")),
    );
    let atlas = Atlas::read(&TomlFile::new("sizes", sizes)).unwrap();
    let (mut seen, mut edge) = (
        std::collections::BTreeSet::new(),
        vec![atlas.areas[0].first_room],
    );
    while let Some(room) = edge.pop() {
        if seen.insert(room) {
            edge.extend(atlas.exits(room).map(|(_, to)| to));
            assert!(
                atlas
                    .exits(room)
                    .all(|(_, to)| atlas.exits(to).any(|(_, back)| back == room))
            );
        }
    }
    assert_eq!(seen.len(), atlas.room_ids().count());
}
