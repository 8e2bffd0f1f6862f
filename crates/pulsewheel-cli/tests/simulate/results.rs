//! The figures are right, on the shipped workloads and on ones small enough to work out.

use serde_json::Value;

use crate::{BOOT_STORM, World, assert_says, simulate, succeeded};

#[test]
fn an_urgent_share_keeps_players_on_time_through_a_boot_storm() {
    let run = World::new(BOOT_STORM).json(&[]);
    assert_eq!(run["pulses"], 240);
    assert_eq!(run["ran"], 52_400);
    assert_eq!(run["kinds"]["player-command"]["ran"], 2_400);
    assert_eq!(run["kinds"]["player-command"]["max_late"], 0);
}

#[test]
fn without_an_urgent_share_players_wait_out_a_boot_storm() {
    let run = World::new(BOOT_STORM).json(&["--urgent-share", "0"]);
    assert_eq!(run["kinds"]["player-command"]["max_late"], 39);
    assert_says(&run["advice"], "--urgent-share 20");
}

#[test]
fn the_default_hour_keeps_up_only_on_catch_up_time() {
    let output = succeeded(simulate().arg("--json").output().unwrap());
    let run: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(run["pulses"], 14_400);
    assert!(
        (16_150_000..16_170_000).contains(&run["ran"].as_u64().unwrap()),
        "{run}"
    );
    assert!(run["max_late"].as_u64().unwrap() <= 4, "{run}");
    assert_eq!(run["verdict"], "keeps up only on catch-up time");
    assert_says(&run["causes"], "26.4 ms");
    assert_says(&run["causes"], "regen-wave");
}

#[test]
fn lateness_percentiles_are_exact() {
    // One event a pass, so they are 0, 1, 2... 1,999 pulses late.
    let world = World::with_loads(2000, &["kind = 'a', count = 2000"]);
    let run = world.json(&["--event-budget", "1", "--catch-up-events", "0"]);
    let kind = &run["kinds"]["a"];
    assert_eq!(
        [&kind["p50_late"], &kind["p99_late"], &kind["max_late"]],
        [999, 1979, 1999]
    );
    assert_eq!(run["max_backlog"], 1999);
    assert_eq!(run["passes"]["hit_event_limit"], 1999);
    assert_eq!(run["passes"]["used_catch_up"], 0);
}

#[test]
fn loads_of_one_kind_are_reported_together() {
    let loads = [
        "kind = 'a', count = 1, cost = '1ms'",
        "kind = 'b', count = 1, cost = '1ms'",
        "kind = 'a', count = 1, cost = '1ms', every = 5, first = 2",
    ];
    let kinds = &World::with_loads(10, &loads).json(&[])["kinds"];
    assert_eq!(kinds["a"]["ran"], 3);
    assert_eq!(kinds["a"]["time_share"], 0.75);
}

#[test]
fn a_kind_that_never_got_to_run_is_shown_as_waiting() {
    let loads = [
        "kind = 'storm', count = 5000, cost = '1ms'",
        "kind = 'starved', count = 3, every = 4, first = 2",
    ];
    let kind = &World::with_loads(22, &loads).json(&[])["kinds"]["starved"];
    assert_eq!(
        [&kind["ran"], &kind["waiting"], &kind["longest_wait"]],
        [0, 3, 20]
    );
    assert_eq!(kind["missed"], 15);
}

#[test]
fn results_repeat_exactly_for_one_seed() {
    let load = "kind = 'a', count = 480, every = 20, jitter = 5, first = 'spread', cost = '1ms'";
    let world = World::with_loads(200, &[load]);
    assert_eq!(world.json(&[]), world.json(&[]));
    assert_ne!(
        world.json(&[])["passes"],
        world.json(&["--seed", "7"])["passes"]
    );
}

#[test]
fn a_range_deals_first_runs_evenly() {
    let world = World::with_loads(200, &["kind = 'wake', count = 30, first = [100, 159]"]);
    for (pulses, ran) in [("100", 0), ("110", 5), ("130", 15), ("160", 30)] {
        assert_eq!(world.json(&["--pulses", pulses])["ran"], ran);
    }
}

#[test]
fn a_late_delay_waits_its_whole_interval_and_misses_nothing() {
    let play = |repeat: &str| {
        let load = format!("kind = 'think', count = 30, every = 10, first = 'spread', {repeat}");
        let flags = ["--events", "2", "--catch-up-events", "0"];
        World::with_loads(600, &[&load]).json(&flags)
    };
    let [delay, rate] = ["repeat = 'Delay'", "repeat = 'rate'"].map(play);
    assert_eq!([&delay["missed"], &delay["max_late"]], [0, 5]);
    assert_eq!(delay["verdict"], "falls behind");
    assert_eq!(rate, play("urgent = false"));
    assert_ne!(rate["missed"], 0);
}
