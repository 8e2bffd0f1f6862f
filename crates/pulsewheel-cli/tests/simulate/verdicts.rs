//! The verdict on workloads near its edges. Budgets are 25 ms and 4,000 events unless flags differ.

use crate::{BOOT_STORM, World, assert_says};

const LIMITS_OFF: [&str; 4] = ["--time-budget", "0", "--event-budget", "0"];

/// Repeats that need `millis` of each pulse.
fn steady(millis: u64, every: u64) -> String {
    let count = millis * 10 * every;
    format!("kind = 'mob', count = {count}, every = {every}, first = 'spread', cost = '100us'")
}

#[test]
fn a_light_load_keeps_up_with_nothing_to_explain() {
    let text = World::with_loads(100, &[&steady(10, 10)]).text(&[]);
    assert_says(&text, "Verdict: keeps up\n");
    assert!(
        !text.contains("Why") && !text.contains("What to try"),
        "{text}"
    );
}

#[test]
fn a_burst_that_drains_keeps_up_wherever_it_falls() {
    for first in [0, 100, 180] {
        let burst = format!("kind = 'burst', count = 200, first = {first}, cost = '1ms'");
        let run = World::with_loads(200, &[&steady(2, 2), &burst]).json(&[]);
        assert_ne!(run["missed"], 0);
        assert_eq!(run["verdict"], "keeps up", "burst at {first}");
        assert_says(&run["causes"], "200 events due together");
    }
}

#[test]
fn a_backlog_still_draining_at_the_end_says_so() {
    let run = World::new(BOOT_STORM).json(&["--pulses", "20"]);
    assert_eq!(run["verdict"], "keeps up");
    assert_says(&run["summary"], "still draining");
    assert_says(&run["advice"], "--pulses");
}

#[test]
fn repeats_starved_to_the_end_fall_behind() {
    let run = World::new(BOOT_STORM).json(&["--pulses", "20", "--urgent-share", "0"]);
    assert_eq!(run["verdict"], "falls behind");
    assert_says(&run["advice"], "--pulses");
}

#[test]
fn steady_overload_falls_behind_though_its_backlog_is_flat() {
    let run = World::with_loads(400, &[&steady(40, 4)]).json(&[]);
    assert!(run["max_backlog"].as_u64().unwrap() <= 1600);
    assert_eq!(run["verdict"], "falls behind");
    assert_says(&run["summary"], "miss runs");
}

#[test]
fn slight_overload_falls_behind_before_any_run_is_missed() {
    for pulses in [2, 100] {
        let run = World::with_loads(pulses, &[&steady(31, 200)]).json(&[]);
        assert_eq!(run["missed"], 0);
        assert_eq!(run["verdict"], "falls behind");
    }
}

#[test]
fn bursts_that_come_faster_than_they_drain_fall_behind() {
    let bursts: Vec<_> = (0..10)
        .map(|n| {
            format!(
                "kind = 'raid', count = 400, first = {}, cost = '1ms'",
                n * 10
            )
        })
        .collect();
    let bursts: Vec<_> = bursts.iter().map(String::as_str).collect();
    let run = World::with_loads(100, &bursts).json(&[]);
    assert_eq!(run["verdict"], "falls behind");
    assert_says(&run["summary"], "trends upward");
}

#[test]
fn waves_that_keep_costing_runs_fall_behind_wherever_the_run_ends() {
    let wave = "kind = 'wave', count = 300, every = 100, cost = '1ms'";
    for pulses in [205, 250, 299] {
        let run = World::with_loads(pulses, &[&steady(1, 2), wave]).json(&[]);
        assert_eq!(run["verdict"], "falls behind", "{pulses} pulses");
    }
}

#[test]
fn harmless_waves_keep_up_even_if_the_run_ends_in_one() {
    let world = World::with_loads(
        302,
        &["kind = 'wave', count = 300, every = 100, cost = '1ms'"],
    );
    assert_eq!(world.json(&[])["verdict"], "keeps up");
}

#[test]
fn load_between_the_base_and_catch_up_limits_needs_catch_up() {
    let world = World::with_loads(400, &[&steady(27, 20)]);
    let run = world.json(&[]);
    assert_eq!(run["verdict"], "keeps up only on catch-up time");
    assert_eq!(
        world.json(&["--catch-up-time", "0"])["verdict"],
        "falls behind"
    );
    assert_says(&run["advice"], "--time-budget 33ms");
    assert_eq!(
        world.json(&["--time-budget", "33ms"])["verdict"],
        "keeps up"
    );
}

#[test]
fn catch_up_events_count_as_catch_up() {
    let world = World::with_loads(
        200,
        &["kind = 'a', count = 2400, every = 20, first = 'spread'"],
    );
    let run = world.json(&["--event-budget", "100"]);
    assert_eq!(run["verdict"], "keeps up only on catch-up time");
    assert_says(&run["advice"], "--event-budget 144");
}

#[test]
fn a_handler_longer_than_the_budget_is_not_overload() {
    let run =
        World::with_loads(50, &["kind = 'save', count = 1, every = 1, cost = '100ms'"]).json(&[]);
    assert_eq!(run["verdict"], "keeps up");
}

#[test]
fn passes_that_always_outlast_the_pulse_fall_behind_though_nothing_is_late() {
    let run = World::with_loads(40, &[&steady(300, 1)]).json(&LIMITS_OFF);
    assert_eq!(run["max_late"], 0);
    assert_eq!(run["verdict"], "falls behind");
    assert_says(&run["summary"], "2 s behind real time");
}

#[test]
fn one_pass_that_outlasts_the_pulse_is_pointed_out() {
    let run = World::new(BOOT_STORM).json(&LIMITS_OFF);
    assert_eq!(run["verdict"], "keeps up");
    assert_says(&run["causes"], "1 pass outlasted the 250 ms pulse");
}
