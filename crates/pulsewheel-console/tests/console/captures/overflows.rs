use pulsewheel::pulse::profiler::ProfilerConfig;

use super::*;

fn moment_of(capture: &Value) -> &Value {
    let mut summaries = capture["pulses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["summary"]);
    summaries
        .find(|it| it["number"] == capture["moment"]["pulse"])
        .unwrap()
}

#[test]
fn an_overflow_is_captured_with_the_pulses_around_it() {
    let (folder, mut dungeon, _client) = watched_dungeon();
    dungeon.run(600, "think", 1);
    dungeon.run(1, "quake", 312);
    dungeon.run(300, "think", 1);

    let capture = captured(&folder, "overflow-312ms.capture");
    assert_eq!(moment_of(&capture)["number"], 601);
    assert_eq!(moment_of(&capture)["cause"]["name"], "quake");
    assert_eq!(capture["pulses"][0]["summary"]["number"], 122);
    assert_eq!(capture["pulses"].as_array().unwrap().len(), 600);
    drop(dungeon);
    assert_eq!(files(&folder, "").len(), 1);
}

#[test]
fn a_game_that_keeps_up_leaves_nothing() {
    let (folder, mut dungeon, _client) = watched_dungeon();
    dungeon.run(100, "think", 50);
    drop(dungeon);
    assert!(files(&folder, "").is_empty());
}

#[test]
fn an_overflow_in_the_very_last_pulse_is_written_as_the_game_ends() {
    let (folder, mut dungeon, _client) = watched_dungeon();
    dungeon.run(5, "think", 1);
    dungeon.run(1, "quake", 400);
    drop(dungeon);
    assert_eq!(
        moment_of(&captured(&folder, "400ms"))["cause"]["name"],
        "quake"
    );
}

#[test]
fn a_task_that_overflows_is_captured_though_no_pulse_follows() {
    let (folder, mut dungeon, _client) = watched_dungeon();
    dungeon.run(5, "think", 1);
    dungeon.run_task("payout", 900);
    let capture = captured(&folder, "900ms");
    assert_eq!(moment_of(&capture)["cause"]["name"], "payout");

    dungeon.run(2, "think", 1);
    drop(dungeon);
    assert_eq!(files(&folder, "").len(), 1);
}

#[test]
fn one_that_must_wait_its_turn_is_on_disk_meanwhile_until_a_worse_takes_its_place() {
    let (folder, config) = capturing();
    let console = Console::start(config).unwrap();
    for millis in [300, 301, 302, 303, 304] {
        Dungeon::named("crypt", &console).run(1, "quake", millis);
        captured(&folder, &format!("{millis}ms"));
    }
    drop(console);
    assert_eq!(
        (files(&folder, "").len(), files(&folder, "303ms").len()),
        (4, 0)
    );
}

#[test]
fn an_overflow_in_a_sprint_that_outruns_the_console_is_not_lost() {
    let (folder, mut dungeon, _client) = watched_dungeon();
    dungeon.run(5_000, "think", 1);
    dungeon.run(1, "quake", 400);
    dungeon.run(5_000, "think", 1);
    assert_eq!(moment_of(&captured(&folder, "400ms"))["number"], 5_001);
}

#[test]
fn a_loop_that_keeps_no_timelines_still_gets_that_of_its_overflow() {
    let (folder, config) = capturing();
    let mut dungeon = Dungeon::profiled(ProfilerConfig::default().recent_pulses(0));
    let _client = dungeon.watch(config);
    dungeon.run(1, "think", 1);
    dungeon.run(1, "quake", 400);
    dungeon.run(2, "think", 1);
    assert_eq!(
        moment_of(&captured(&folder, "400ms"))["cause"]["name"],
        "quake"
    );
}

#[test]
fn many_loops_that_overflow_and_leave_share_one_allowance_and_the_worst_is_kept() {
    let (folder, config) = capturing();
    let console = Console::start(config).unwrap();
    for number in 0..200 {
        let mut dungeon = Dungeon::named(&format!("../crypt {number}"), &console);
        dungeon.run(3, "quake", if number == 150 { 900 } else { 60 });
    }
    assert_eq!(captured(&folder, "900ms")["moment"]["loop"], "../crypt 150");
    drop(console);
    assert!(files(&folder, "").len() <= 6);
}
