//! Ghosts, and who is rewarded for a kill.

use super::*;
use crate::rules::{combat, wounds};

const REWARD: &str = "You find 25 gold.";

fn guard(rig: &mut Rig) -> CharacterId {
    rig.world().mobs.keys().next().unwrap()
}

/// No round comes, so the guard dies only of what the test does. It has one point of health.
fn with_a_dying_guard() -> (Rig, Client, Client) {
    let config = "every.regeneration = '1000h'\nevery.combat = 5000";
    let mut rig = Rig::new(SMALL, config);
    // Past the first round.
    rig.run(HOUR);
    let (ann, bob, guard) = (rig.join("ann"), rig.join("bob"), guard(&mut rig));
    rig.world().characters[guard].vitals.health = 1;
    (rig, ann, bob)
}

fn kills(rig: &mut Rig, client: &Client) -> u32 {
    rig.world().players[&client.who].sheet.kills
}

#[test]
fn one_who_dies_in_the_first_room_is_out_of_the_fight() {
    for (command, answer) in [("east", "The edge of the trees"), ("quit", "Farewell.")] {
        let (mut rig, mut bob) = with_bob();
        rig.play(&mut bob, "kill guard");
        rig.until(&mut bob, "You die");
        rig.run(36);
        let heard = bob.heard();
        assert!(!heard.contains("hit"), "{heard}");
        assert!(rig.world().fights.is_empty());
        assert_has(&rig.play(&mut bob, command), answer);
    }
}

#[test]
fn a_ghost_has_no_way_into_a_fight() {
    let (mut rig, mut bob) = with_bob();
    let guard = guard(&mut rig);
    wounds::hurt(rig.world(), bob.who, 999, None);
    for command in ["kill guard", "bash guard", "cast bolt guard"] {
        bob.typed.try_send(command.into()).unwrap();
        rig.until(&mut bob, "Ghosts take no part");
    }
    assert!(combat::attack(rig.world(), guard, bob.who).is_err());
    assert!(rig.world().fights.is_empty());
}

#[test]
fn a_fight_and_a_hunt_do_not_wait_for_a_ghost_to_be_flesh() {
    let (mut rig, _, mut bob) = with_a_dying_guard();
    let guard = guard(&mut rig);
    rig.play(&mut bob, "kill guard");
    let world = rig.world();
    world.hunts.insert(guard, bob.who);
    wounds::hurt(world, bob.who, 999, None);
    assert!(world.fights.is_empty() && world.hunts.is_empty());
}

#[test]
fn the_sword_of_one_who_has_just_died_does_not_bite() {
    let (mut rig, mut bob) = with_bob();
    rig.script("player", "function onFight(me) hurt(me, 999) end");
    rig.script("sword", "function onFight(_, foe) hurt(foe, 999) end");
    rig.play(&mut bob, "get sword;hold sword;kill guard");
    rig.until(&mut bob, "You die");
    assert_eq!(rig.world().mobs.len(), 1);
}

#[test]
fn a_swords_kill_rewards_its_bearer_even_after_a_sleep() {
    for pause in ["", "sleep(2)"] {
        let (mut rig, mut ann, mut bob) = with_a_dying_guard();
        let guard = crate::world::Thing::from(guard(&mut rig)).key();
        rig.play(&mut ann, "kill guard");
        rig.play(&mut bob, "get sword");
        let script = format!("function onSpec() {pause} hurt({guard}, 1) end");
        rig.script("sword", &script);
        rig.until(&mut bob, REWARD);
        assert_eq!([&ann, &bob].map(|it| kills(&mut rig, it)), [0, 1]);
    }
}

#[test]
fn a_kill_by_any_other_script_rewards_the_mobs_opponent() {
    let (mut rig, mut ann, _bob) = with_a_dying_guard();
    rig.play(&mut ann, "kill guard");
    rig.script("guard", "function onSpec(me) hurt(me, 1) end");
    rig.run(32);
    let heard = ann.heard();
    assert!(heard.contains(REWARD) && !heard.contains("hit"), "{heard}");
}

#[test]
fn poison_rewards_whoever_gave_the_last_dose_wherever_they_are() {
    let (mut rig, mut ann, mut bob) = with_a_dying_guard();
    rig.play(&mut ann, "cast poison guard");
    rig.play(&mut bob, "cast poison guard");
    rig.until(&mut bob, "takes effect");
    assert_has(&rig.play(&mut bob, "flee"), "You flee");
    rig.until(&mut bob, REWARD);
    assert_eq!([&ann, &bob].map(|it| kills(&mut rig, it)), [0, 1]);
}

#[test]
fn a_ghost_wins_nothing_by_its_poison() {
    let (mut rig, _ann, mut bob) = with_a_dying_guard();
    rig.play(&mut bob, "cast poison guard");
    rig.until(&mut bob, "takes effect");
    wounds::hurt(rig.world(), bob.who, 999, None);
    rig.until(&mut bob, "A town guard is dead!");
    assert_eq!(kills(&mut rig, &bob), 0);
}
