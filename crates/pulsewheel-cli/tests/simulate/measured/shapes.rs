//! Games whose workload file should be plain to see.

use std::time::Duration;

use pulsewheel::diagnostics::AnalyticsConfig;
use pulsewheel::{Config, Every, Ticks};

use super::*;

fn add_mobs(game: &mut Game, count: u64, interval: u64, micros: u64) {
    let (every, act) = (Every::rate(Ticks(interval)), Act::new("mob", micros));
    (0..count).for_each(|_| game.realm.repeat(0, every.spread(), &act));
}

fn add_rearming(game: &mut Game, count: u64, interval: u64, micros: u64) {
    let mut act = Act::new("think", micros);
    act.again = Some((interval, interval));
    (0..count).for_each(|index| game.realm.once(index % interval, &act));
}

#[test]
fn a_plain_game_gives_the_file_that_its_author_would_write() {
    let config = Config::default().event_budget(3_000).urgent_share(15);
    let mut game = Game::new(config.catch_up_time(Duration::from_micros(2_500)), 0);
    add_mobs(&mut game, 2_000, 40, 30);
    add_rearming(&mut game, 300, 10, 20);
    let (wave, mut command) = (Act::new("wave", 25), Act::new("command", 5));
    (0..1_500).for_each(|_| game.realm.repeat(70, Every::rate(Ticks(200)), &wave));
    command.urgent = true;
    game.each_tick(move |realm, _| realm.burst(2, &command));
    game.job(Every::rate(Ticks(250)), &Act::new("save", 4_000));
    game.realm.once(1_000_000, &Act::new("doom", 1));
    game.run(600);

    let played = Played::of(&game);
    assert_eq!(played.file, include_str!("plain-game.toml"));
    played.assert_matches(&game);
    played.assert_backlog_of(&game);

    let spread = played.file.replace("first = 70", "first = \"spread\"");
    assert_eq!(Played::with(spread, &[]).figure("max_backlog"), 0);
}

#[test]
fn played_for_longer_it_goes_on_as_the_game_does() {
    let mut game = Game::usual();
    add_mobs(&mut game, 137, 90, 30);
    add_rearming(&mut game, 45, 7, 20);
    game.job(Every::rate(Ticks(150)), &Act::new("save", 4_000));
    game.each_tick(|realm, tick| {
        let count = realm.dice.u64(..8);
        realm.burst(count, &Act::new("command", 5));
        realm.burst(400 * u64::from(tick % 110 == 30), &Act::new("wave", 25));
        realm.burst(900 * u64::from(tick == 222), &Act::new("storm", 40));
    });
    game.run(400);
    let file = game.workload();
    game.run(2_600);
    Played::with(file, &["--pulses", "3000"]).assert_matches(&game);
}

#[test]
fn intervals_that_are_longer_than_the_stretch_are_found_among_the_pending_timers() {
    let mut game = Game::usual();
    add_mobs(&mut game, 3_000, 1_000, 30);
    add_rearming(&mut game, 1_400, 700, 20);
    let reset = Act::new("reset", 0);
    (0..500).for_each(|_| game.realm.repeat(900, Every::rate(Ticks(2_000)), &reset));
    game.run(200);
    let played = Played::of(&game);
    played.assert_matches(&game);
    assert_says(&played.file, "count = 500\nevery = 2000\nfirst = 900\n");
    assert_says(&played.file, "not known: none has run");

    game.run(2_800);
    Played::with(played.file, &["--pulses", "3000"]).assert_matches(&game);
}

#[test]
fn an_overloaded_game_gives_what_it_asked_for_and_not_what_it_got() {
    let mut game = Game::usual();
    add_mobs(&mut game, 1_000, 4, 100);
    add_rearming(&mut game, 2_000, 10, 150);
    game.run(300);

    let played = Played::of(&game);
    played.assert_matches(&game);
    assert_eq!(played.report["verdict"], "falls behind");
    let demand = played.report["demand"]["time_ms"].as_f64().unwrap();
    assert!((54.0..56.0).contains(&demand), "{}", played.file);
}

#[test]
fn a_storm_that_has_barely_begun_to_run_is_there_in_full() {
    let mut game = Game::usual();
    add_mobs(&mut game, 5_000, 50, 30);
    game.run(300);
    game.realm.burst(20_000, &Act::new("storm", 100));
    game.run(3);

    let played = Played::of(&game);
    played.assert_matches(&game);
    played.assert_backlog_of(&game);
}

#[test]
fn a_flood_that_has_just_begun_goes_on() {
    let mut game = Game::usual();
    add_mobs(&mut game, 500, 10, 30);
    game.run(500);
    game.each_tick(|realm, _| realm.burst(600, &Act::new("flood", 100)));
    game.run(40);

    let played = Played::of(&game);
    played.assert_matches(&game);
    played.assert_backlog_of(&game);
    let longer = Played::with(played.file, &["--pulses", "1500"]);
    assert_eq!(longer.report["verdict"], "falls behind");
}

#[test]
fn one_slow_call_is_not_lost_in_the_mean() {
    let mut game = Game::usual();
    add_mobs(&mut game, 500, 10, 30);
    game.run(500);
    game.realm.burst(1, &Act::new("mob", 400_000));
    game.run(1);

    let played = Played::of(&game);
    played.assert_matches(&game);
    let longest = played.report["max_pass_ms"].as_f64().unwrap();
    assert!((400.0..403.0).contains(&longest), "{}", played.file);
}

#[test]
fn handlers_that_have_turned_slow_stay_slow() {
    let mut game = Game::usual();
    add_mobs(&mut game, 4_000, 20, 50);
    game.run(500);
    game.realm.slowdown = 5;
    game.run(60);

    let played = Played::of(&game);
    played.assert_matches(&game);
    played.assert_backlog_of(&game);
}

#[test]
fn costs_that_waver_all_the_time_leave_one_load_for_each_kind() {
    let mut game = Game::usual();
    add_mobs(&mut game, 4_000, 20, 40);
    add_rearming(&mut game, 1_000, 25, 50);
    game.each_tick(|realm, _| realm.slowdown = realm.dice.u32(1..=3));
    game.run(600);

    let played = Played::of(&game);
    played.assert_matches(&game);
    assert!(game.deepest_backlog > 0);
    assert_eq!(
        played.file.matches("[[load]]").count(),
        2,
        "{}",
        played.file
    );
}

#[test]
fn kinds_beyond_the_limit_of_the_analytics_are_one_kind() {
    let mut game = Game::usual();
    let few_kinds = AnalyticsConfig::default().max_kinds(2);
    game.realm.scheduler.start_analytics(few_kinds).unwrap();
    for number in 0..10 {
        let act = Act::new(&format!("spell {number}"), 10);
        game.realm.repeat(0, Every::rate(Ticks(1)), &act);
    }
    game.run(100);

    let played = Played::of(&game);
    let ran = ["spell 0", "spell 1", "(other)"].map(|kind| &played.report["kinds"][kind]["ran"]);
    let pulses = played.figure("pulses");
    assert_eq!(ran, [pulses, pulses, 8 * pulses]);
}

#[test]
fn any_number_of_kinds_and_shapes_fits_in_a_file() {
    let mut game = Game::usual();
    let many_kinds = AnalyticsConfig::default().max_kinds(4_096);
    game.realm.scheduler.start_analytics(many_kinds).unwrap();
    game.each_tick(|realm, _| {
        for _ in 0..10 {
            let act = Act::new(&format!("quest {}", realm.dice.u32(..1_500)), 1);
            realm.burst(8, &act);
        }
    });
    game.run(600);

    let played = Played::of(&game);
    let ran = played.figure("ran");
    assert!(ran.abs_diff(80 * played.figure("pulses")) * 10 < ran);
}

#[test]
fn any_name_stays_a_name_of_its_own() {
    let long = "long".repeat(40);
    let whole = [
        "a\"\n[[load]]\\",
        "\u{1b}[2J\u{202e}\u{7f}",
        "(other)",
        "ünï",
    ];
    let changed = ["", " ", &format!("{long} 1"), &format!("{long} 2")];
    let mut game = Game::usual();
    for name in whole.iter().chain(&changed) {
        game.realm
            .repeat(0, Every::rate(Ticks(1)), &Act::new(name, 1));
    }
    game.run(10);

    let played = Played::of(&game);
    let kinds = played.report["kinds"].as_object().unwrap();
    assert_eq!(kinds.len(), 8);
    assert!(kinds.values().all(|kind| kind["ran"] == 10));
    assert!(whole.iter().all(|&name| kinds.contains_key(name)));
    assert!(!played.file.contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn a_game_with_no_events_gives_a_file_that_plays_none() {
    let mut game = Game::usual();
    game.run(10);
    assert_eq!(Played::of(&game).figure("ran"), 0);
}
