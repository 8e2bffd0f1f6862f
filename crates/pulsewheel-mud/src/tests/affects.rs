use std::fs::{self, File};

use pulsewheel::Ticks;

use super::*;
use crate::rules::{affects, wounds};
use crate::world::{Affect, key};

/// So that health shows all the damage that was dealt.
const NO_HEALING: &str = "every.regeneration = '1000h'";

fn health(rig: &mut Rig, client: &Client) -> u32 {
    rig.world().characters[client.who].vitals.health
}

fn haste_left(rig: &mut Rig, client: &Client) -> Option<Ticks> {
    affects::remaining(rig.world(), client.who, Affect::Haste)
}

/// Makes the character's timers late, as a backlog would.
fn lag(rig: &mut Rig, client: &Client, pulses: u64) {
    let owner = rig.world().owner(client.who);
    rig.world().scheduler.hold_owner(owner).unwrap();
    rig.run(pulses);
    rig.world().scheduler.release_owner(owner).unwrap();
}

fn open_old_save(config: &str) -> Rig {
    let folder = TempDir::new().unwrap();
    for part in [
        include_str!("../store/v1.sql"),
        include_str!("affected.v1.sql"),
    ] {
        sql(&folder).execute_batch(part).unwrap();
    }
    Rig::open(folder, SMALL, config)
}

#[test]
fn haste_halves_casts_for_its_whole_time_and_no_longer() {
    let (mut rig, mut bob) = with_bob();
    assert_eq!(rig.casting_time(&mut bob), 8);
    rig.play(&mut bob, "cast haste");
    rig.until(&mut bob, "haste take hold");
    assert_eq!(rig.casting_time(&mut bob), 4);
    assert_eq!(rig.until(&mut bob, "The haste wears off."), 240 - 5);
    assert_eq!(rig.casting_time(&mut bob), 8);
}

#[test]
fn a_second_haste_renews_the_time_and_adds_no_speed() {
    let (mut rig, mut bob) = with_bob();
    for casting_time in [8, 4, 4] {
        rig.play(&mut bob, "cast haste");
        assert_eq!(rig.until(&mut bob, "haste take hold"), casting_time);
    }
    assert_eq!(rig.until(&mut bob, "The haste wears off."), 240);
    assert_eq!(rig.casting_time(&mut bob), 8);
}

#[test]
fn a_cast_slows_down_when_haste_ends_in_the_middle_of_it() {
    let (mut rig, mut bob) = with_bob();
    affects::apply(rig.world(), bob.who, Affect::Haste);
    rig.run(238);
    assert_eq!(rig.casting_time(&mut bob), 2 + 4);
}

#[test]
fn haste_outlasts_a_death_and_still_ends() {
    let (mut rig, mut bob) = with_bob();
    affects::apply(rig.world(), bob.who, Affect::Haste);
    wounds::hurt(rig.world(), bob.who, 999, None);
    assert_eq!(rig.casting_time(&mut bob), 4);
    rig.until(&mut bob, "The haste wears off.");
    assert_eq!(rig.casting_time(&mut bob), 8);
}

#[test]
fn haste_keeps_its_speed_through_a_quit_and_a_restart() {
    let (mut rig, mut bob) = with_bob();
    affects::apply(rig.world(), bob.who, Affect::Haste);
    rig.play(&mut bob, "quit");
    let mut bob = rig.join("bob");
    assert_eq!(rig.casting_time(&mut bob), 4);

    let mut rig = Rig::open(rig.close(), SMALL, "");
    let mut bob = rig.join("bob");
    assert_eq!(rig.casting_time(&mut bob), 4);
    rig.until(&mut bob, "The haste wears off.");
    assert_eq!(rig.casting_time(&mut bob), 8);
}

#[test]
fn a_speed_that_was_saved_without_its_haste_does_not_come_back() {
    let (mut rig, mut bob) = with_bob();
    let world = rig.world();
    affects::apply(world, bob.who, Affect::Haste);
    let haste = world.find_timer(bob.who, key::HASTE).unwrap();
    world.scheduler.cancel(haste).unwrap();
    rig.play(&mut bob, "quit");
    let mut bob = rig.join("bob");
    assert_eq!(rig.casting_time(&mut bob), 8);
}

#[test]
fn poison_deals_the_same_by_the_same_pulse_under_lag() {
    for late_by in [0, 40] {
        let mut rig = Rig::new(SMALL, NO_HEALING);
        let mut bob = rig.join("bob");
        affects::apply(rig.world(), bob.who, Affect::Haste);
        affects::apply(rig.world(), bob.who, Affect::Poison);
        lag(&mut rig, &bob, late_by);
        assert_eq!(late_by + rig.until(&mut bob, "poison wears off"), 61);
        assert_eq!(health(&mut rig, &bob), 30 - 10);
    }
}

#[test]
fn a_second_poison_renews_the_bites_and_keeps_the_beat() {
    let mut rig = Rig::new(SMALL, NO_HEALING);
    let mut bob = rig.join("bob");
    affects::apply(rig.world(), bob.who, Affect::Poison);
    rig.until(&mut bob, "The poison burns.");
    rig.run(5);
    affects::apply(rig.world(), bob.who, Affect::Poison);
    assert_eq!(rig.until(&mut bob, "The poison burns."), 7);
    assert_eq!(rig.until(&mut bob, "poison wears off"), 4 * 12);
    assert_eq!(health(&mut rig, &bob), 30 - 12);
}

#[test]
fn affects_keep_their_real_length_at_another_rate() {
    let (mut rig, bob) = with_bob();
    for affect in Affect::ALL {
        affects::apply(rig.world(), bob.who, affect);
    }
    let mut rig = Rig::open(rig.close(), SMALL, "pulse.rate = 8");
    let mut bob = rig.join("bob");
    assert_eq!(rig.until(&mut bob, "poison wears off"), 2 * 60);
    assert_eq!(rig.casting_time(&mut bob), 4);
    assert_eq!(rig.until(&mut bob, "haste wears off"), 2 * 180 - 5);
}

#[test]
fn an_old_saves_haste_gains_its_speed_and_keeps_its_time() {
    let mut rig = open_old_save("");
    let mut bob = rig.join("bob");
    assert_eq!(rig.casting_time(&mut bob), 4);
    assert_eq!(rig.until(&mut bob, "The haste wears off."), 139 - 5);
    assert_eq!(rig.casting_time(&mut bob), 8);
}

#[test]
fn an_old_saves_poison_deals_its_last_bites_however_late() {
    let mut rig = open_old_save(NO_HEALING);
    let mut ann = rig.join("ann");
    let before = health(&mut rig, &ann);
    lag(&mut rig, &ann, 100);
    assert_eq!(rig.until(&mut ann, "poison wears off"), 1);
    assert_eq!(before - health(&mut rig, &ann), 4 * 2);
}

#[test]
fn one_who_was_dazed_in_an_old_save_is_free() {
    let mut rig = open_old_save("");
    let mut eve = rig.join("eve");
    assert_eq!(rig.casting_time(&mut eve), 8);
}

#[test]
fn an_old_save_loads_without_a_warning_and_then_has_a_rate() {
    let mut rig = open_old_save("");
    let path = rig.folder.path().join("log");
    let log = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::WARN)
        .with_writer(File::create(&path).unwrap());
    let bob = tracing::subscriber::with_default(log.finish(), || rig.join("bob"));
    assert_eq!(fs::read_to_string(path).unwrap(), "");
    assert_eq!(haste_left(&mut rig, &bob), Some(Ticks(138)));

    let mut rig = Rig::open(rig.close(), SMALL, "pulse.rate = 8");
    let bob = rig.join("bob");
    assert_eq!(haste_left(&mut rig, &bob), Some(Ticks(2 * 138 - 1)));
}
