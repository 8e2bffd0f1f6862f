//! Captures, as a live run keeps them and as `simulate` plays them.

use crate::live::{Live, wait_until};
use crate::*;

/// A world whose only file is the capture of a spike, under the name `world.toml`.
fn capture() -> World {
    let source = World::new(
        "pulse = { rate = 50, pulses = 100000 }
        budget = { time = 0, events = 100, catch_up_events = 0 }
        load = [
            { kind = 'think', count = 5, every = 1 },
            { kind = 'storm', count = 400, first = 10, cost = '300us' },
        ]",
    );
    let _live = Live::start(&source, &["--captures", "kept/here"]);
    let mut found = None;
    wait_until(|| {
        let files = fs::read_dir(source.0.path().join("kept/here"));
        let paths = files.into_iter().flatten().map(|it| it.unwrap().path());
        let captures = paths.filter(|path| path.extension().is_some_and(|it| it == "capture"));
        found = captures.max();
        found.is_some()
    });
    World::new(fs::read(found.unwrap()).unwrap())
}

#[test]
fn a_live_run_keeps_its_spike_and_simulate_plays_it_with_any_budget() {
    let world = capture();
    let report = world.json(&[]);
    assert_eq!(report["workload"], "world.toml");
    assert_eq!(report["budget"]["events"], 100);
    assert_eq!(report["kinds"]["storm"]["ran"], 400);
    assert!((280..=330).contains(&report["max_backlog"].as_u64().unwrap()));

    let fixed = world.json(&["--events", "0", "--pulses", "77", "--seed", "3"]);
    assert_eq!([&fixed["max_backlog"], &fixed["pulses"]], [0, 77]);
    assert_says(&world.html(), "storm");
    assert_says(&world.error(&["--html", "world.toml"]), "is the input file");

    let whole = world.read("world.toml");
    let resaved = World::new(format!("\u{feff}\r\n{whole}\r\n"));
    assert_eq!(resaved.json(&[]), report);
    let wide = format!("\u{feff}{whole}");
    let wide = World::new(Vec::from_iter(
        wide.encode_utf16().flat_map(u16::to_le_bytes),
    ));
    assert_eq!(wide.json(&[]), report);
    let error = World::new(&whole[..whole.len() / 2]).error(&[]);
    assert_says(&error, "cannot read world.toml as a capture");
}

#[test]
fn json_that_is_no_capture_is_refused_as_that() {
    let report = World::new(BOOT_STORM).text(&["--json"]);
    let error = World::new(report).error(&[]);
    assert_says(&error, "cannot read world.toml as a capture");
}

#[test]
fn only_a_live_run_keeps_captures() {
    assert_says(
        &World::new(BOOT_STORM).error(&["--captures", "kept"]),
        "--live",
    );
}

#[test]
fn a_folder_that_cannot_be_made_is_refused_before_the_run() {
    let flags = ["--live", "--http", "0", "--captures", "world.toml/kept"];
    let error = World::new(BOOT_STORM).error(&flags);
    assert_says(&error, "cannot keep captures in world.toml/kept");
}

#[test]
fn each_capture_is_announced_in_plain_text() {
    let world = World::new(
        "pulse = { rate = 50, pulses = 2 }\nload = [{ kind = 'storm', count = 1, cost = '60ms' }]",
    );
    let run = world
        .command(&["--live", "--http", "0", "--captures", "kept"])
        .output();
    let log = String::from_utf8(run.unwrap().stderr).unwrap();
    assert_says(&log, "INFO a capture was written file=");
}
