//! Speeds, stuns, casts, `Disabled` and the hierarchy.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_pulsewheel::EntityTimeScale;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::pulsewheel::Error;

use crate::game::{Game, note, plugin, speed};

#[test]
fn speed_reaches_timers_old_and_new_until_it_is_removed() {
    let mut game = Game::new();
    let mage = game.spawn();
    game.after(mage, Ticks(20), "old");
    game.frame(10);
    game.entity(mage).insert(speed(200));
    game.after(mage, Ticks(4), "new");
    game.after(mage, Ticks(30), "long");
    assert_eq!(game.frame(10), "new@12 old@15");
    game.entity(mage).remove::<EntityTimeScale>();
    assert_eq!(game.frame(20), "long@30");
}

#[test]
fn a_change_inside_a_resource_scope_is_not_lost() {
    let mut game = Game::new();
    let mage = game.spawn();
    game.after(mage, Ticks(10), "cast");
    (game.0.world_mut())
        .resource_scope(|world, _: Mut<Timers>| _ = world.entity_mut(mage).insert(speed(200)));
    assert_eq!(game.frame(20), "cast@5");
}

#[test]
fn a_stun_is_one_timer_whoever_owns_it() {
    for owner in [Some(0), Some(1), None] {
        let mut game = Game::new();
        let entities @ [orc, _] = [game.spawn(), game.spawn()];
        game.after(orc, Ticks(3), "swing");
        let stun = Delay::ticks(5).pausing(orc);
        let stun = owner.map_or(stun, |it: usize| stun.owner(entities[it]));
        game.timers().trigger_after(stun, note("ends")).unwrap();
        game.timers().resume_entity(orc);
        assert!(game.timers().entity_is_paused(orc));
        assert_eq!(game.frame(20), "ends@5 swing@8", "{owner:?}");
        assert!(!game.timers().entity_is_paused(orc));
    }
}

#[test]
fn stuns_overlap_and_end_with_a_cancel_or_a_despawn() {
    let mut game = Game::new();
    let [orc, rogue] = [game.spawn(), game.spawn()];
    game.after(orc, Ticks(1), "swing");
    game.after(orc, Delay::ticks(2).pausing(orc), "short");
    let long = game.after(orc, Delay::ticks(99).pausing(orc), "");
    game.after(orc, Delay::ticks(99).pausing(orc).target(rogue), "");
    assert_eq!(game.frame(5), "short@2");
    game.timers().cancel(long);
    assert_eq!(game.frame(5), "");
    game.entity(rogue).despawn();
    assert_eq!(game.frame(5), "swing@11");
}

#[test]
fn a_cast_holds_its_casters_other_timers_and_runs_in_its_time() {
    let mut game = Game::new();
    let mage = game.0.world_mut().spawn(speed(200)).id();
    game.after(mage, Ticks(2), "swing");
    game.after(mage, Delay::ticks(10).holding(mage), "cast");
    game.frame(2);
    assert!(game.timers().entity_is_held(mage));
    game.timers().pause_entity(mage);
    game.frame(10);
    game.timers().resume_entity(mage);
    assert_eq!(game.frame(10), "cast@15 swing@16");
}

#[test]
fn an_owner_named_beside_entity_commands_counts_for_a_stun_too() {
    let mut game = Game::new();
    let [orc, wand] = [game.spawn(), game.spawn()];
    game.after(orc, Delay::ticks(9).pausing(orc).owner(wand), "");
    game.entity(wand).despawn();
    assert!(!game.timers().entity_is_paused(orc));
}

#[test]
fn a_disabled_entitys_timers_wait_only_if_asked() {
    for (plugin, expected) in [
        (plugin(), "rest@10"),
        (plugin().pause_disabled(), "rest@27"),
    ] {
        let mut game = Game::with_plugin(plugin);
        let orc = game.spawn();
        game.after(orc, Ticks(10), "rest");
        let mut log = game.frame(3);
        game.entity(orc).insert(Disabled).insert(Disabled);
        log += &game.frame(1);
        game.timers().resume_entity(orc);
        log += &game.frame(16);
        game.entity(orc).remove::<Disabled>();
        assert_eq!(log + &game.frame(20), expected);
    }
}

#[test]
fn an_entity_that_was_disabled_first_is_paused_and_so_is_its_stun() {
    let mut game = Game::with_plugin(plugin().pause_disabled());
    let orc = game.0.world_mut().spawn(Disabled).id();
    let delay = Delay::ticks(2).owner(orc);
    game.timers().trigger_after(delay, note("swing")).unwrap();
    game.timers()
        .trigger_after(delay.pausing(orc), note("stun"))
        .unwrap();
    assert_eq!(game.frame(10), "");
    game.entity(orc).remove::<Disabled>();
    assert_eq!(game.frame(10), "stun@12 swing@14");
}

#[test]
fn time_follows_the_hierarchy_only_if_asked() {
    for (plugin, expected) in [
        (plugin(), "bite@20"),
        (plugin().follow_hierarchy(), "bite@13"),
    ] {
        let mut game = Game::with_plugin(plugin);
        let world = game.0.world_mut();
        let dungeon = world.spawn(speed(200)).id();
        let room = world.spawn(ChildOf(dungeon)).id();
        let rat = world.spawn((ChildOf(room), speed(200))).id();
        game.after(rat, Ticks(40), "bite");
        game.timers().pause_entity(dungeon);
        game.frame(3);
        game.timers().resume_entity(dungeon);
        assert_eq!(game.frame(30), expected);
    }
}

#[test]
fn a_child_that_moves_takes_its_new_parents_time_and_outlives_the_old() {
    let mut game = Game::with_plugin(plugin().follow_hierarchy().pause_disabled());
    let world = game.0.world_mut();
    let [asleep, awake] = [world.spawn(Disabled).id(), world.spawn_empty().id()];
    let rat = world.spawn(ChildOf(asleep)).id();
    game.every(rat, Ticks(2), "bite");
    assert_eq!(game.frame(5), "");
    game.entity(rat).insert(ChildOf(awake));
    game.entity(asleep).despawn();
    assert_eq!(game.frame(3), "bite@7");
    game.timers().pause_entity(awake);
    game.entity(rat).remove::<ChildOf>();
    assert_eq!(game.frame(2), "bite@9");
}

#[test]
fn a_stun_can_pause_one_part_of_an_entity_but_not_from_below() {
    let mut game = Game::with_plugin(plugin().follow_hierarchy());
    let orc = game.spawn();
    let actions = game.0.world_mut().spawn(ChildOf(orc)).id();
    game.after(actions, Ticks(2), "swing");
    game.after(orc, Ticks(2), "poison");
    game.after(orc, Delay::ticks(3).pausing(actions), "ends");
    let from_below = Delay::ticks(1).owner(actions).pausing(orc);
    assert_eq!(
        game.timers().trigger_after(from_below, note("")),
        Err(Error::StopsItself)
    );
    assert_eq!(game.frame(9), "poison@2 ends@3 swing@5");
}

#[test]
fn a_tree_that_is_too_deep_is_cut_near_its_leaves() {
    let mut game = Game::with_plugin(plugin().follow_hierarchy());
    let mut line = vec![game.spawn()];
    for above in 0..20 {
        line.push(game.0.world_mut().spawn(ChildOf(line[above])).id());
    }
    game.after(line[20], Ticks(1), "leaf");
    game.after(line[14], Ticks(1), "fifteenth");
    game.timers().pause_entity(line[0]);
    assert_eq!(game.frame(3), "leaf@1");
    game.entity(line[0]).despawn();
    assert_eq!(game.timers().health().owners, 0);
}

#[test]
fn a_parent_and_a_child_can_swap_in_one_step() {
    for flip in [false, true] {
        let mut game = Game::with_plugin(plugin().follow_hierarchy());
        let entities = [game.spawn(), game.spawn()];
        for entity in entities {
            game.after(entity, Ticks(5), "");
        }
        let [rider, horse] = [flip, !flip].map(|it| entities[usize::from(it)]);
        game.entity(rider).insert(ChildOf(horse));
        game.frame(1);
        game.entity(rider).remove::<ChildOf>();
        game.entity(horse).insert(ChildOf(rider));
        game.timers().pause_entity(rider);
        assert_eq!(game.frame(9), "");
    }
}

#[test]
fn a_new_child_that_stuns_its_parent_follows_it_once_the_stun_is_over() {
    let mut game = Game::with_plugin(plugin().follow_hierarchy());
    let orc = game.spawn();
    let imp = game.0.world_mut().spawn(ChildOf(orc)).id();
    game.after(imp, Delay::ticks(2).pausing(orc), "ends");
    game.after(imp, Ticks(6), "bite");
    assert_eq!(game.frame(4), "ends@2");
    game.timers().pause_entity(orc);
    assert_eq!(game.frame(9), "");
}

#[test]
fn a_parent_that_is_stripped_keeps_its_children() {
    let mut game = Game::with_plugin(plugin().follow_hierarchy());
    let orc = game.spawn();
    let axe = game.0.world_mut().spawn(ChildOf(orc)).id();
    game.after(axe, Ticks(1), "swing");
    game.entity(orc).retain::<Children>();
    game.timers().pause_entity(orc);
    assert_eq!(game.frame(9), "");
}
