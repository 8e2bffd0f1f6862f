//! Saving an entity's timers, and loading them in another world.

use std::time::Duration;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::pulsewheel::{Config, Error, SnapshotError};
use bevy_time::Time;
use serde::{Deserialize, Serialize};

use crate::game::{Game, Note, plugin, speed};

#[derive(Event, Clone, MapEntities, Serialize, Deserialize)]
struct Other(u8);

/// Its entities have other ids than those of a game with another `crowd`.
fn game(crowd: usize) -> (Game, [Entity; 2]) {
    let mut game = Game::with_plugin(plugin().pause_disabled()).mourning();
    game.0.register_saved_timer_event::<Note>("note");
    (0..crowd).for_each(|_| _ = game.spawn());
    let entities = [game.spawn(), game.spawn()];
    (game, entities)
}

/// A mage with one timer of each sort, three steps in. The sample is a save of it.
fn fight() -> (Game, [Entity; 2]) {
    let (mut game, [mage, orc]) = game(0);
    game.every(
        mage,
        Delay::time(Duration::from_millis(125)).times(4).key(7),
        "poison",
    );
    game.frame(3);
    game.after(mage, Delay::ticks(2).pausing(mage), "stun");
    let fireball = Note("fireball".into(), Some(orc));
    game.commands(|it| {
        it.entity(mage)
            .trigger_after(Delay::ticks(3).target(orc), fireball)
    });
    game.after(mage, Delay::ticks(4).target(orc), "echo");
    (game, [mage, orc])
}

const REST_OF_FIGHT: &str = "stun@2 poison@3 poison@4 fireball@5 lost:echo poison@7 poison@9";

#[test]
fn timers_go_on_in_another_world_with_their_entities_mapped() {
    let (mut old, [mage, orc]) = fight();
    old.commands(|it| {
        it.entity(mage).trigger_after(Ticks(1), Other(0));
        it.entity(mage)
            .spawn_routine(Ticks(1), "left out", async |_| {});
    });
    let bytes = old.timers().export_entity(mage).unwrap();

    let (mut new, [new_orc, new_mage]) = game(0);
    (new.timers()
        .import_entity(new_mage, &bytes, |it| (it == orc).then_some(new_orc)))
    .unwrap();
    assert_eq!(new.timers().health().pending, 4);
    assert!(new.timers().find(new_mage, 7).is_some());
    assert_eq!(new.frame(20), REST_OF_FIGHT);
    assert!(new.0.world().get_entity(new_orc).is_err());
}

#[test]
fn the_sample_of_version_1_loads() {
    let (mut game, [mage, orc]) = game(5);
    let sample = include_bytes!("v1.timers");
    game.timers()
        .import_entity(mage, sample, |_| Some(orc))
        .unwrap();
    assert_eq!(game.frame(20), REST_OF_FIGHT);
}

#[test]
fn timers_whose_target_is_not_here_are_cancelled() {
    let (mut old, [mage, _]) = fight();
    let bytes = old.timers().export_entity(mage).unwrap();
    // The old target's id is a bystander's here.
    let (mut new, [mage, _]) = game(0);
    new.timers().import_entity(mage, &bytes, |_| None).unwrap();
    assert_eq!(new.frame(3), "lost:fireball lost:echo stun@2");
}

#[test]
fn they_keep_their_real_length_at_another_rate() {
    let thirtieth = 1.0 / 30.0;
    for (saved, loaded, ticks) in [
        (0.05, 1.0 / 64.0, 38_400),
        (thirtieth / 2.0, thirtieth, 18_000),
        (0.016, 1.0 / 64.0, 38_400),
        (2.0, 0.4, 1_500),
    ] {
        let [mut old, mut new] =
            [saved, loaded].map(|it| game(0).0.stepping(Time::from_seconds(it)));
        let [mage, _] = [old.spawn(), new.spawn()];
        old.after(mage, Delay::time(Duration::from_secs(600)).key(1), "curse");
        let bytes = old.timers().export_entity(mage).unwrap();
        let mut timers = new.timers();
        timers.import_entity(mage, &bytes, |_| None).unwrap();
        assert_eq!(
            timers.remaining(timers.find(mage, 1).unwrap()),
            Some(Ticks(ticks))
        );
    }
}

#[test]
fn a_loaded_timer_replaces_the_holder_of_its_key() {
    for is_cast in [false, true] {
        let (mut old, [mage, _]) = fight();
        let bytes = old.timers().export_entity(mage).unwrap();
        let (mut new, [mage, orc]) = game(0);
        let holder = Delay::ticks(1).key(7);
        new.after(
            mage,
            if is_cast {
                holder.holding(mage)
            } else {
                holder
            },
            "holder",
        );
        new.timers()
            .import_entity(mage, &bytes, |_| Some(orc))
            .unwrap();
        assert_eq!(new.frame(20), REST_OF_FIGHT);
    }
}

#[test]
fn pauses_are_saved_but_speed_and_being_disabled_are_the_components() {
    for disabled_here in [false, true] {
        let (mut old, [mage, _]) = game(0);
        old.after(mage, Ticks(4), "curse");
        old.timers().pause_entity(mage);
        old.entity(mage).insert(speed(200));
        (!disabled_here).then(|| old.entity(mage).insert(Disabled).id());
        old.frame(1);
        let bytes = old.timers().export_entity(mage).unwrap();

        let (mut new, [mage, _]) = game(0);
        disabled_here.then(|| new.entity(mage).insert(Disabled).id());
        new.after(mage, Ticks(99), "");
        new.timers().import_entity(mage, &bytes, |_| None).unwrap();
        new.frame(1);
        new.entity(mage).remove::<Disabled>();
        assert_eq!(new.frame(9), "");
        new.timers().resume_entity(mage);
        assert_eq!(new.frame(9), "curse@14");
    }
}

#[test]
fn an_entity_with_no_timers_saves_and_loads() {
    let (mut game, [mage, orc]) = game(0);
    let bytes = game.timers().export_entity(mage).unwrap();
    assert_eq!(game.timers().import_entity(orc, &bytes, |_| None), Ok(()));
}

#[test]
fn a_failed_load_says_why_and_arms_nothing() {
    let (mut old, [mage, _]) = fight();
    old.0.register_saved_timer_event::<Other>("other");
    old.commands(|it| it.entity(mage).trigger_after(Ticks(1), Other(0)));
    let bytes = old.timers().export_entity(mage).unwrap();

    let (mut new, [mage, orc]) = game(0);
    let mut refusal = |bytes: &[u8]| {
        new.timers()
            .import_entity(mage, bytes, |_| Some(orc))
            .unwrap_err()
    };
    let message = refusal(&bytes).to_string();
    assert!(
        message.contains("\"other\": no saved type has this name"),
        "{message}"
    );
    assert!(matches!(refusal(b"orc"), SnapshotError::WrongFormat { .. }));
    for at in 0..bytes.len() {
        assert!(matches!(
            refusal(&bytes[..at]),
            SnapshotError::Truncated { .. }
        ));
    }
    assert!(!new.timers().entity_is_paused(mage));
    assert_eq!(new.frame(20), "");
}

#[test]
fn a_load_that_would_not_fit_leaves_the_holders_of_its_keys() {
    let (mut old, [mage, _]) = fight();
    let bytes = old.timers().export_entity(mage).unwrap();
    let mut new = Game::with_config(Config::unbounded().max_pending(3));
    new.0.register_saved_timer_event::<Note>("note");
    let mage = new.spawn();
    new.after(mage, Delay::ticks(1).key(7), "holder");
    assert_eq!(
        new.timers().import_entity(mage, &bytes, Some),
        Err(Error::Full.into())
    );
    assert_eq!(new.frame(20), "holder@1");
}

#[test]
#[should_panic(expected = "cannot be saved as \"note\", since another type is")]
fn two_types_cannot_share_a_name() {
    game(0).0.0.register_saved_timer_event::<Other>("note");
}
