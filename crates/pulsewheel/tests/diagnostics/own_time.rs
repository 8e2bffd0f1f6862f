use pulsewheel::diagnostics::{AnalyticsConfig, Query};
use pulsewheel::{Config, Ticks, TimeScale, Timer};

use crate::support::Game;

fn after(ticks: u64) -> Timer {
    Timer::after(Ticks(ticks))
}

#[test]
fn time_held_is_no_debt_and_is_left_out_of_lateness() {
    let mut game = Game::limited(1).analysed(AnalyticsConfig::default());
    let boss = game.s.add_owner(1);
    game.s.hold_owner(boss).unwrap();
    for kind in ["cleave", "stomp"] {
        game.arm(after(2).owner(boss), kind, 0);
    }
    game.ticks(30);
    let health = game.s.health();
    assert_eq!((health.held, health.paused, health.debt.count), (2, 0, 0));
    assert!(health.to_string().contains("2 pending, 0 paused, 2 held"));
    assert!((game.list(Query::all()).iter()).all(|it| it.held && it.late == Ticks(0)));

    game.s.release_owner(boss).unwrap();
    let mut lateness = Vec::new();
    for _ in 0..2 {
        game.s.run_tick(|_, fired| lateness.push(fired.late.0));
    }
    assert_eq!(lateness, [28, 29]);
    let buckets = game.analytics().all.lateness.buckets();
    assert_eq!(
        buckets.map(|(_, count)| count),
        [1, 1, 0, 0, 0],
        "the budget made one late"
    );
}

#[test]
fn a_listing_says_which_part_a_timer_is_of_and_what_it_does() {
    let mut game = Game::new(Config::default());
    let [dungeon, mage] = [1, 2].map(|key| game.s.add_owner(key));
    game.s.set_parent(mage, Some(dungeon)).unwrap();
    let [actions, effects] = [7, 8].map(|name| game.s.add_child(mage, name).unwrap());
    game.s
        .set_time_scale(dungeon, TimeScale::percent(200))
        .unwrap();
    game.s
        .set_time_scale(actions, TimeScale::percent(125))
        .unwrap();
    game.arm(after(10).owner(actions), "cast", 0);
    game.arm(after(10).owner(effects).holding(actions), "silence", 0);
    game.arm(after(10).owner(effects).pausing(actions), "stun", 0);
    let lines = game.list(Query::all().owner(dungeon));
    assert_eq!(
        Vec::from_iter(lines.iter().map(ToString::to_string)),
        [
            r#""cast" due at tick 4, ordinary, sequence 0, paused, held, at 250%, owner 2/7"#,
            r#""silence" due at tick 5, ordinary, sequence 1, at 200%, owner 2/8, holding 2"#,
            r#""stun" due at tick 5, ordinary, sequence 2, at 200%, owner 2/8, pausing 2"#,
        ]
    );
    assert_eq!(game.list(Query::all().owner(actions)).len(), 1);
}

#[test]
fn a_listing_gives_an_owners_path_from_the_top_down() {
    let mut game = Game::new(Config::default());
    let mage = game.s.add_owner(2);
    let actions = game.s.add_child(mage, 7).unwrap();
    let left_hand = game.s.add_child(actions, 1).unwrap();
    game.arm(after(10).owner(left_hand), "cast", 0);
    assert_eq!(game.list(Query::all())[0].owner_path, [7, 1]);
}

#[test]
fn a_zone_too_large_for_one_call_is_listed_whole_in_pages() {
    let mut game = Game::new(Config::default());
    let zone = game.s.add_owner(u64::MAX);
    for key in 0..12_000 {
        let mob = game.s.add_owner(key);
        if key % 2 == 0 {
            game.s.set_parent(mob, Some(zone)).unwrap();
        }
        game.arm(after(9).owner(mob), "think", 0);
    }
    let query = Query::all().owner(zone).page_size(4_096);
    assert!(game.s.inspect(&query).next.is_some());
    let keys = game.list(query).into_iter().map(|it| it.owner_key.unwrap());
    assert!(keys.eq((0..12_000).step_by(2)));
}
