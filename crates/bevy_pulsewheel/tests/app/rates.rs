//! Repeats whose intervals are not whole steps.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_pulsewheel::prelude::*;
use bevy_time::{Fixed, Time};

use crate::game::{Game, Log, Note, note, speed};

fn millis(millis: u64) -> Delay {
    Delay::time(Duration::from_millis(millis))
}

/// The triggers from tick 0 to `last_tick`.
fn triggers(time: Time<Fixed>, interval: Delay, last_tick: u32) -> usize {
    let mut game = Game::new().stepping(time);
    game.timers().trigger_every(interval, note("")).unwrap();
    game.frame(last_tick + 1).matches('@').count()
}

#[test]
fn a_duration_triggers_once_for_each_beat() {
    let at_64 =
        |interval, seconds: u32| triggers(Time::from_hz(64.0), millis(interval), seconds * 64);
    assert_eq!(
        [at_64(100, 10), at_64(10, 10), at_64(20, 100)],
        [100, 1_000, 5_000]
    );
    assert_eq!(triggers(Time::from_hz(60.0), millis(25), 600), 400);
}

#[test]
fn so_it_does_when_a_second_is_no_whole_number_of_steps() {
    assert_eq!(triggers(Time::from_seconds(0.03), millis(100), 1_000), 300);
    assert_eq!(triggers(Time::from_seconds(2.0), millis(500), 10), 40);
    assert_eq!(triggers(Time::from_hz(2_000.0), millis(1), 100), 50);
}

#[test]
fn each_beat_comes_on_the_first_step_that_is_not_early() {
    for seed in 0..30 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (hertz, interval, times) = (dice.u64(1..200), dice.u64(1..300), dice.u64(1..40));
        let at_once = dice.bool();
        let mut game = Game::new().stepping(Time::from_hz(hertz as f64));
        let delay = millis(interval).times(times as u32);
        let delay = if at_once {
            delay.first_at_once()
        } else {
            delay
        };
        game.commands(|it| it.trigger_every(delay, note("")));
        let tick_of = |beat: u64| ((beat + u64::from(!at_once)) * interval * hertz).div_ceil(1_000);
        let expected = Vec::from_iter((0..times).map(|beat| format!("@{}", tick_of(beat))));
        assert_eq!(
            game.frame(tick_of(times) as u32 + 2),
            expected.join(" "),
            "seed {seed}"
        );
        assert_eq!(game.timers().health().pending, 0);
    }
}

#[test]
fn haste_beyond_a_beat_a_step_triggers_each() {
    let mut game = Game::new();
    let orc = game.0.world_mut().spawn(speed(250)).id();
    game.every(orc, Ticks(1), "");
    assert_eq!(game.frame(3), "@1 @1 @2 @2 @2");
}

#[test]
fn the_rest_of_a_steps_beats_stop_at_a_despawn_or_a_stun() {
    let mut game = Game::new();
    let [doomed, stunned] = [game.spawn(), game.spawn()];
    game.commands(|it| {
        it.entity(doomed)
            .trigger_every(millis(10), Note("fatal".into(), Some(doomed)))
    });
    assert_eq!(game.frame(3), "fatal@1");

    game.0
        .add_observer(move |_: On<Note>, mut timers: ResMut<Timers>| timers.pause_entity(stunned));
    game.every(stunned, millis(10), "swing");
    assert_eq!(game.frame(3), "swing@4");
}

#[test]
fn beyond_a_thousand_beats_in_a_step_the_rest_are_missed() {
    let mut game = Game::new();
    game.0
        .add_observer(|_: On<Note>, timers: Res<Timers>, mut log: ResMut<Log>| {
            let missed = timers.firing().unwrap().missed;
            log.0
                .extend((missed > 0).then(|| format!("missed {missed}")));
        });
    let id = game.commands(|it| it.trigger_every(Duration::from_micros(10), note("")));
    let log = game.frame(2);
    assert_eq!(log.matches('@').count(), 1_000);
    assert!(log.contains("missed 4000"));

    game.timers().cancel(id);
    game.commands(|it| it.trigger_every(Duration::from_nanos(1), note("")));
    assert_eq!(game.frame(2).matches('@').count(), 1_000);
}
