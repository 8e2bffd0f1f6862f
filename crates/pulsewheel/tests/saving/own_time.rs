//! Trees, holds, scales and restraining timers, in snapshots and exports.

use pulsewheel::Owner;

use crate::*;

/// A player with its actions and its buffs.
fn player(world: &mut World, key: u64) -> [Owner; 3] {
    let player = world.add_owner(key);
    let [actions, buffs] = [ACTIONS, BUFFS].map(|name| world.add_child(player, name).unwrap());
    [player, actions, buffs]
}

#[test]
fn a_stun_or_a_cast_that_is_not_saved_does_not_outlive_the_restart() {
    for restrain in [Timer::pausing, Timer::holding] {
        let mut world = world();
        let [_, actions, buffs] = player(&mut world, 1);
        (world.schedule(after(5).owner(actions), say("shout"))).unwrap();
        (world.schedule(restrain(after(50).owner(buffs), actions), Action::Swing)).unwrap();
        assert_eq!(run_until(&mut restored(&world), 99), "shout@5");
    }
}

#[test]
fn an_export_takes_named_children_but_no_owner_with_a_key_and_nothing_inherited() {
    let mut here = world();
    let [mage, actions, buffs] = player(&mut here, 1);
    let [pet, dungeon] = [2, 3].map(|key| here.add_owner(key));
    here.set_parent(pet, Some(actions)).unwrap();
    here.set_parent(mage, Some(dungeon)).unwrap();
    here.set_time_scale(dungeon, TimeScale::percent(300))
        .unwrap();
    here.set_time_scale(mage, TimeScale::percent(200)).unwrap();
    here.pause_owner(dungeon).unwrap();
    here.pause_owner(buffs).unwrap();
    here.hold_owner(actions).unwrap();
    here.schedule(after(9).owner(pet), say("bark")).unwrap();
    for (owner, text) in [(mage, "rest"), (actions, "cast"), (buffs, "fade")] {
        (here.schedule(after(10).owner(owner).key(4), say(text))).unwrap();
    }

    let mut there = world();
    let mage = there.add_owner(7);
    (there.import_owner(
        mage,
        &here.export_owner(here.find_owner(1).unwrap()).unwrap(),
    ))
    .unwrap();
    there.check_invariants().unwrap();
    assert_eq!((there.health().owners, there.parent(mage)), (3, None));
    assert_eq!(run_until(&mut there, 20), "rest@5");
    let [_, actions, buffs] = player(&mut there, 7);
    there.release_owner(actions).unwrap();
    there.resume_owner(buffs).unwrap();
    assert_eq!(run_until(&mut there, 99), "cast@20 fade@25");
}

#[test]
fn a_stun_travels_with_its_owner_and_finds_another_entitys_part() {
    let mut here = world();
    let [mage, ..] = player(&mut here, 1);
    let [_, victim, _] = player(&mut here, 2);
    (here.schedule(after(10).owner(mage).pausing(victim), say("stun"))).unwrap();
    let bytes = here.export_owner(mage).unwrap();

    let mut there = world();
    let [mage, _] = [1, 2].map(|key| there.add_owner(key));
    let imported = there.import_owner(mage, &bytes).unwrap();
    assert_eq!(imported.orphans[0].missing, 2, "its actions are not here");

    let [_, victim, _] = player(&mut there, 2);
    there.schedule(after(3).owner(victim), say("flee")).unwrap();
    there.import_owner(mage, &bytes).unwrap();
    assert_eq!(run_until(&mut there, 99), "stun@10 flee@13");
}

#[test]
fn one_part_can_be_exported_and_its_links_follow_the_entity_to_a_new_key() {
    let mut here = world();
    let [mage, actions, buffs] = player(&mut here, 1);
    let stun = after(10).owner(buffs).target(mage).pausing(actions);
    here.schedule(stun, say("stun")).unwrap();
    here.schedule(after(1).owner(actions), say("cast")).unwrap();

    let mut there = world();
    let [mage, actions, new_buffs] = player(&mut there, 7);
    let imported = there.import_owner(new_buffs, &here.export_owner(buffs).unwrap());
    let info = there.info(imported.unwrap().timers[0]).unwrap();
    assert_eq!(
        [info.owner, info.target, info.tie],
        [new_buffs, mage, actions].map(Some)
    );
    assert_eq!(there.len(), 1);
}

#[test]
fn a_refused_import_makes_no_child() {
    let mut here = world();
    let [mage, _, buffs] = player(&mut here, 1);
    let dungeon = here.add_owner(2);
    here.schedule(after(5).owner(mage).key(4), say("rest"))
        .unwrap();
    (here.schedule(after(5).owner(buffs).pausing(dungeon), say("time stop"))).unwrap();
    let bytes = here.export_owner(mage).unwrap();

    type Obstacle = fn(&mut World, Owner) -> Error;
    let obstacles: [Obstacle; 3] = [
        |world, mage| {
            let holder = world.schedule(after(1).owner(mage).key(4), Action::Swing);
            Error::Duplicate(holder.unwrap())
        },
        |world, mage| {
            world.set_parent(mage, world.find_owner(2)).unwrap();
            Error::StopsItself
        },
        |world, mage| {
            let root = world.add_owner(3);
            let deep = (0..14).fold(root, |parent, _| world.add_child(parent, 0).unwrap());
            world.set_parent(mage, Some(deep)).unwrap();
            Error::BadParent
        },
    ];
    for obstacle in obstacles {
        let mut there = world();
        let [mage, _] = [1, 2].map(|key| there.add_owner(key));
        let (expected, before) = (obstacle(&mut there, mage), there.snapshot());
        assert_eq!(there.import_owner(mage, &bytes), Err(expected.into()));
        assert_eq!(there.snapshot(), before);
    }
}

#[test]
fn a_repeat_keeps_its_fraction_of_a_tick_through_any_number_of_moves() {
    let mut world = world();
    let mage = world.add_owner(1);
    world.set_time_scale(mage, TimeScale::percent(137)).unwrap();
    (world.repeat(after(20).owner(mage), Every::rate(Ticks(20)), say(""))).unwrap();
    let mut beats = 0;
    for _ in 0..2_001 {
        let mage = world.find_owner(1).unwrap();
        let bytes = world.export_owner(mage).unwrap();
        world.remove_owner(mage).unwrap();
        let mage = world.add_owner(1);
        world.import_owner(mage, &bytes).unwrap();
        beats += world.run_tick(|_, _| {}).ran;
    }
    assert_eq!(beats, 137);
}

#[test]
fn late_timers_that_are_imported_in_a_handler_keep_their_order_whatever_their_fractions() {
    let mut here = world();
    let [mage, actions, _] = player(&mut here, 1);
    here.set_time_scale(actions, TimeScale::percent(130))
        .unwrap();
    here.schedule(after(1).owner(mage), say("first")).unwrap();
    here.schedule(after(4).owner(actions), say("second"))
        .unwrap();
    (0..9).for_each(|_| _ = here.advance());

    let mut there = world();
    assert!(there.next_due().is_none());
    let owner = there.add_owner(1);
    there
        .import_owner(owner, &here.export_owner(mage).unwrap())
        .unwrap();
    there.advance();
    assert_eq!(there.health().debt.count, 0);
    assert_eq!(run_until(&mut there, 9), "first@1 second@1");
}
