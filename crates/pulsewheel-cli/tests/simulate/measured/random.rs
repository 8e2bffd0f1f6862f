//! Games that are drawn from a seed, with every way of arming a timer.

use std::time::Duration;

use fastrand::Rng;
use pulsewheel::{Config, Every, Rate, Ticks};

use super::game::RATE;
use super::*;

/// Adds a kind that asks for about `micros` of each pulse.
fn add_kind(game: &mut Game, dice: &mut Rng, number: usize, micros: u64) {
    let interval = [3, 7, 10, 16, 40, 90][dice.usize(..6)];
    let count = dice.u64(1..=12) * interval + dice.u64(..interval);
    let style = dice.usize(..12);
    let mut act = Act::new(&format!("style {style}, kind {number}"), 0);
    act.cost = Duration::from_micros(micros * interval) / count as u32;
    act.urgent = dice.u8(..6) == 0;
    let (rate, delay) = (Every::rate(Ticks(interval)), Every::delay(Ticks(interval)));
    let (phase, jitter) = (dice.u64(..interval), Ticks(dice.u64(..=interval / 4)));
    let together = dice.u8(..3) == 0;
    let firsts = (0..count).map(|_| {
        if together {
            phase
        } else {
            dice.u64(..interval)
        }
    });
    let (firsts, realm) = (Vec::from_iter(firsts).into_iter(), &mut game.realm);
    match style {
        0 => firsts.for_each(|_| realm.repeat(0, rate.spread().jitter(jitter), &act)),
        1 => firsts.for_each(|first| realm.repeat(first, rate, &act)),
        2 => firsts.for_each(|first| realm.repeat(first, rate.jitter(jitter), &act)),
        3 => firsts.for_each(|first| realm.repeat(first, delay.jitter(jitter), &act)),
        4 | 5 => {
            let leeway = if style == 4 { 0 } else { interval / 2 };
            act.again = Some((interval - leeway, interval + leeway));
            firsts.for_each(|first| realm.once(first, &act));
        }
        6 => firsts.for_each(|first| realm.routine(first, interval, &act)),
        7 => {
            act.cost = Duration::from_micros((micros * interval).min(8_000));
            game.job(if together { delay } else { rate }, &act);
        }
        8 => game.each_tick(move |realm, _| {
            for _ in 0..(realm.dice.u64(..=2 * count) + realm.dice.u64(..interval)) / interval {
                let after = realm.dice.u64(..5);
                realm.once(after, &act);
            }
        }),
        9 => game.each_tick(move |realm, tick| {
            if tick % interval == phase {
                realm.burst(count, &act);
            }
        }),
        10 => game.each_tick(move |realm, _| {
            if realm.dice.u64(..interval) == 0 {
                let size = realm.dice.u64(count / 2..=count * 3 / 2);
                realm.burst(size, &act);
            }
        }),
        _ => game.each_tick(move |realm, _| {
            for _ in 0..(count + realm.dice.u64(..5 * interval)) / (5 * interval) {
                realm.repeat(interval, rate.times(5), &act);
            }
        }),
    }
}

/// A game whose kinds ask for about this percentage of the time budget.
fn game(seed: u64, percent: u64) -> Game {
    let mut dice = Rng::with_seed(seed);
    let config = Config::for_rate(Rate::new(RATE).unwrap()).urgent_share(20 * dice.u8(..3));
    let mut game = Game::new(config, seed);
    let kinds = dice.usize(3..7);
    for number in 0..kinds {
        add_kind(&mut game, &mut dice, number, 250 * percent / kinds as u64);
    }
    if dice.bool() {
        let (when, size) = (dice.u64(..400), dice.u64(500..3_000));
        game.each_tick(move |realm, tick| {
            realm.burst(size * u64::from(tick == when), &Act::new("storm", 40));
        });
    }
    game.run([420, 900, 1_500][dice.usize(..3)]);
    game
}

/// At least `least_share` of all the games' kinds must be played to within the tolerances.
/// `PULSEWHEEL_SEEDS` sets the number of games, for a longer search.
fn check_games(percent: u64, least_share: f64) {
    let games = std::env::var("PULSEWHEEL_SEEDS").map_or(16, |games| games.parse().unwrap());
    let (mut kinds, mut right, mut failures) = (0, 0, String::new());
    for seed in 0..games {
        let game = game(seed * 1_000_u64 + percent, percent);
        let played = Played::of(&game);
        let real = game.figures(played.figure("pulses"));
        let errors = played.errors(&real);
        (kinds, right) = (kinds + real.len(), right + real.len() - errors.len());
        if !errors.is_empty() {
            failures += &format!("SEED {seed}: {errors:?}\n{}\n", played.file);
        }
    }
    println!("At {percent}% of the budget, {right} of {kinds} kinds were played faithfully.");
    assert!(right as f64 >= least_share * kinds as f64, "{failures}");
}

#[test]
fn games_with_room_to_spare_are_played_faithfully() {
    check_games(30, 1.0);
}

/// How often a short interval comes round under a backlog depends on that backlog's every turn.
#[test]
fn games_near_their_budget_are_played_faithfully() {
    check_games(90, 0.99);
}

#[test]
fn overloaded_games_are_played_faithfully() {
    check_games(170, 0.95);
}
