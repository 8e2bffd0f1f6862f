//! What goes on while a player is away, and what they are told of it.

use std::time::{Duration, Instant};

use pulsewheel::Ticks;

use super::*;
use crate::rules::affects;
use crate::world::Affect;

const AWAY: &str = "While you were away:";

fn welcome(rig: &mut Rig, name: &str) -> String {
    rig.join(name).heard()
}

/// Its steps come from the database's thread, in real time.
fn end_auction(rig: &mut Rig) {
    let start = Instant::now();
    while rig.world().auction.is_some() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never ended");
        std::thread::sleep(Duration::from_millis(10));
        rig.run(1);
    }
}

#[test]
fn one_who_comes_back_in_a_fight_is_told_so() {
    let (mut rig, mut bob) = with_bob();
    rig.play(&mut bob, "kill guard");
    drop(bob);
    rig.run(12);
    assert_has(&welcome(&mut rig, "bob"), "You are fighting a town guard!");
}

#[test]
fn a_death_is_told_once_whether_the_link_was_lost_timed_out_or_silently_dead() {
    for (link_dead, is_noticed) in [(9_999, true), (90, true), (9_999, false)] {
        let mut rig = Rig::new(SMALL, &format!("limits.link_dead = {link_dead}"));
        let mut bob = rig.join("bob");
        rig.play(&mut bob, "kill guard");
        let _kept = (!is_noticed).then_some(bob);
        rig.run(100);
        assert_eq!(rig.world().players.is_empty(), link_dead == 90);
        let news = format!("{AWAY}\n  You fought a town guard.\n  A town guard killed you.\n");
        let told = welcome(&mut rig, "bob");
        assert_has(&told, &news);
        assert_has(&told, "You are a ghost.");
        assert!(!welcome(&mut rig, "bob").contains(AWAY));
    }
}

#[test]
fn a_win_and_a_death_by_no_ones_hand_are_told() {
    let (mut rig, mut bob) = with_bob();
    let mut ann = rig.join("ann");
    rig.play(&mut ann, "west");
    rig.play(&mut bob, "kill guard");
    rig.world().characters[bob.who].vitals.level = 50;
    drop((ann, bob));
    rig.run(HOUR);
    assert_has(&welcome(&mut rig, "bob"), "You killed a town guard.");
    assert_has(&welcome(&mut rig, "ann"), "You died.");
}

#[test]
fn what_came_before_a_command_is_not_news() {
    let (mut rig, mut bob) = with_bob();
    rig.play(&mut bob, "kill guard");
    rig.until(&mut bob, "You die");
    rig.play(&mut bob, "quit");
    assert!(!welcome(&mut rig, "bob").contains(AWAY));
}

#[test]
fn only_the_latest_ten_pieces_of_news_are_kept() {
    let (mut rig, bob) = with_bob();
    (0..100).for_each(|number| rig.world().note(bob.who, format!("News {number}.")));
    let told = welcome(&mut rig, "bob");
    assert_has(&told, &format!("{AWAY}\n  News 90.\n"));
    assert_eq!(told.matches("News").count(), 10);
}

#[test]
fn an_auctions_end_is_told_to_the_seller_the_buyer_and_the_outbid() {
    let mut rig = Rig::new(SMALL, "");
    let [mut bob, mut eve, mut ann] = ["bob", "eve", "ann"].map(|name| rig.join(name));
    rig.play(&mut bob, "get sword;auction sword;quit");
    rig.play(&mut eve, "bid 20;quit");
    // From the next bid on, the steps are short.
    rig.world().config.every.auction.0 = pulsewheel::Cadence::pulses(1);
    rig.play(&mut ann, "bid 30");
    drop(ann);
    end_auction(&mut rig);
    for (name, news) in [
        ("bob", "You sold a humming sword to Ann for 30 gold."),
        ("ann", "You bought a humming sword for 30 gold."),
        ("eve", "You were outbid for a humming sword"),
    ] {
        assert_has(&welcome(&mut rig, name), news);
    }
}

#[test]
fn a_seller_is_told_that_nobody_bid() {
    let mut rig = Rig::new(SMALL, "every.auction = 1");
    let mut bob = rig.join("bob");
    rig.play(&mut bob, "get sword;auction sword;quit");
    end_auction(&mut rig);
    assert_has(&welcome(&mut rig, "bob"), "Nobody bid for a humming sword");
}

#[test]
fn affects_stand_still_while_the_link_is_lost_and_after_it_times_out() {
    for link_dead in [9_999, 100] {
        let mut rig = Rig::new(SMALL, &format!("limits.link_dead = {link_dead}"));
        let mut bob = rig.join("bob");
        rig.play(&mut bob, "look");
        for affect in Affect::ALL {
            affects::apply(rig.world(), bob.who, affect);
        }
        drop(bob);
        rig.run(2 * HOUR);
        let mut bob = rig.join("bob");
        assert_eq!(rig.until(&mut bob, "poison wears off"), 60);
        assert_eq!(rig.casting_time(&mut bob), 4);
        assert_eq!(rig.until(&mut bob, "haste wears off"), 180 - 5);
    }
}

#[test]
fn a_dose_that_comes_while_the_link_is_lost_waits_too() {
    let (mut rig, mut bob) = with_bob();
    rig.play(&mut bob, "cast haste");
    let who = bob.who;
    drop(bob);
    rig.run(2 * HOUR);
    let left = affects::remaining(rig.world(), who, Affect::Haste);
    assert_eq!(left, Some(Ticks(240)));
}

#[test]
fn haste_that_stands_still_adds_no_damage() {
    let dealt = [false, true].map(|is_hasted| {
        let mut rig = Rig::new(SMALL, "every.regeneration = '1000h'");
        let mut bob = rig.join("bob");
        rig.play(&mut bob, "kill guard");
        if is_hasted {
            affects::apply(rig.world(), bob.who, Affect::Haste);
        }
        drop(bob);
        rig.run(36);
        let world = rig.world();
        let guard = world.characters[world.mobs.keys().next().unwrap()].vitals;
        guard.most() - guard.health
    });
    assert!(dealt[0] > 0);
    assert_eq!(dealt[1], dealt[0]);
}
