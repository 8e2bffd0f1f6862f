use pulsewheel::Ticks;

use super::*;
use crate::rules::{affects, combat, daze};
use crate::world::{Affect, Thing, key};

#[test]
fn a_daze_suspends_a_cast_for_just_its_length() {
    let (mut rig, mut bob) = with_bob();
    rig.play(&mut bob, "cast bless");
    daze::set(rig.world(), bob.who, Ticks(19));
    assert_eq!(rig.until(&mut bob, "takes effect"), 8 + 20);
}

#[test]
fn a_cast_can_begin_on_the_pulse_after_a_daze_and_takes_its_usual_time() {
    let (mut rig, mut bob) = with_bob();
    daze::set(rig.world(), bob.who, Ticks(1));
    for _ in 0..2 {
        assert_has(&rig.play(&mut bob, "cast bless"), "too dazed");
    }
    assert_eq!(rig.casting_time(&mut bob), 8);
}

#[test]
fn a_later_daze_replaces_an_earlier_one_and_leaves_no_pause() {
    let (mut rig, mut bob) = with_bob();
    rig.play(&mut bob, "cast bless");
    for pulses in [200, 100, 4] {
        daze::set(rig.world(), bob.who, Ticks(pulses));
    }
    assert_eq!(rig.until(&mut bob, "takes effect"), 8 + 5);
}

#[test]
fn a_daze_that_is_cancelled_leaves_no_pause() {
    let (mut rig, mut bob) = with_bob();
    let world = rig.world();
    daze::set(world, bob.who, Ticks(200));
    let timer = world.find_timer(bob.who, key::DAZE).unwrap();
    world.scheduler.cancel(timer).unwrap();
    assert_eq!(rig.casting_time(&mut bob), 8);
}

#[test]
fn a_daze_is_not_saved_and_nor_is_its_pause() {
    let (mut rig, bob) = with_bob();
    daze::set(rig.world(), bob.who, Ticks(200));
    let mut rig = Rig::open(rig.close(), SMALL, "");
    let mut bob = rig.join("bob");
    assert_eq!(rig.casting_time(&mut bob), 8);
}

#[test]
fn haste_does_not_shorten_a_daze_and_a_daze_does_not_stop_affects() {
    let (mut rig, mut bob) = with_bob();
    for affect in Affect::ALL {
        affects::apply(rig.world(), bob.who, affect);
    }
    daze::set(rig.world(), bob.who, Ticks(240));
    assert_eq!(rig.until(&mut bob, "poison wears off"), 61);
    rig.run(178);
    assert_has(&rig.play(&mut bob, "cast bless"), "too dazed");
    assert_eq!(rig.until(&mut bob, "haste wears off"), 1);
}

#[test]
fn a_dazed_mob_strikes_no_blows_until_it_recovers() {
    let (mut rig, mut bob) = with_bob();
    let world = rig.world();
    let guard = world.mobs.keys().next().unwrap();
    world.characters[guard].vitals.health = 999;
    daze::set(world, guard, Ticks(36));
    combat::attack(world, bob.who, guard).unwrap();
    assert!((38..38 + 12).contains(&rig.until(&mut bob, "hits you")));
}

#[test]
fn a_script_that_dazes_one_who_is_gone_makes_no_owner() {
    let (mut rig, mut bob) = with_bob();
    let mut ann = rig.join("ann");
    rig.play(&mut ann, "quit");
    let gone = Thing::from(ann.who).key();
    let script = format!("function onSpec(me) set_daze({gone}, 5) tell(me, 'tried') end");
    rig.script("player", &script);
    rig.until(&mut bob, "Tried");
    assert_eq!(rig.world().find_owner(ann.who), None);
}
