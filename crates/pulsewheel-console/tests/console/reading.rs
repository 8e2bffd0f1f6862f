use std::io::Write;
use std::process::{Command, Stdio};

use pulsewheel::pulse::Priority;

use crate::*;

fn slow_pulse(game: &Game) -> Value {
    game.json(&format!(
        "/page/pulses/{}",
        game.minute_long_pulse()["number"]
    ))
}

#[test]
fn status_follows_the_game() {
    let game = Game::start(any_port());
    eventually(|| (game.status("pulse") > 2).then_some(()));
    assert_eq!(game.status("pending"), 122);
    let overflows = game.status("overflows");
    game.slow_task("stuck", Priority::AUTO);
    eventually(|| (game.status("overflows") > overflows).then_some(()));
}

#[test]
fn a_slow_task_is_named_in_its_own_phase() {
    for (priority, phase) in [
        (Priority::IO_READ, 0),
        (Priority::ROUND, 3),
        (Priority::IO_WRITE, 5),
    ] {
        let game = Game::start(any_port());
        game.slow_task("culprit", priority);
        let summary = &slow_pulse(&game)["summary"];
        assert_eq!(
            (&summary["cause"]["category"], &summary["cause"]["name"]),
            (&json!("task"), &json!("culprit"))
        );
        assert!(
            summary["phases_ms"][phase].as_f64() >= Some(60_000.0),
            "{summary}"
        );
    }
}

#[test]
fn a_slow_event_is_named_by_its_kind() {
    let game = Game::start(any_port());
    eventually(|| (game.status("pulse") > 0).then_some(()));
    game.slow_event("earthquake");
    let cause = &slow_pulse(&game)["summary"]["cause"];
    assert_eq!(
        (&cause["category"], &cause["name"]),
        (&json!("kind"), &json!("earthquake"))
    );
}

#[test]
fn idle_work_that_holds_up_the_next_pulse_is_named() {
    let game = Game::start(any_port());
    game.slow_idle("saving");
    let summary = game.minute_long_pulse();
    assert_eq!(summary["cause"]["name"], "saving");
    assert!(summary["work_ms"].as_f64() < Some(60_000.0));
}

#[test]
fn every_pulse_is_shown_once_and_in_order() {
    let game = Game::start(any_port());
    game.order(json!({ "action": "speed", "factor": 10 }));
    eventually(|| (game.status("pulse") > 30).then_some(()));
    let last = game.freeze();
    let live = game.json("/page/live?after=10");
    let ticks = live["pulses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|pulse| pulse["tick"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(ticks), Vec::from_iter(10..last));
}

#[test]
fn the_trace_has_each_span_inside_its_pulse() {
    let game = Game::start(any_port());
    game.slow_task("culprit", Priority::AUTO);
    slow_pulse(&game);
    let trace = game.json("/api/trace");
    let slices = trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["ph"] == "X");
    let (mut pulse, mut longest) = (0.0..=0.0, (0.0, ""));
    for slice in slices {
        let (start, length) = (
            slice["ts"].as_f64().unwrap(),
            slice["dur"].as_f64().unwrap(),
        );
        if slice["name"] == "pulse" {
            assert!(start >= *pulse.end());
            pulse = start..=start + length;
        } else {
            assert!(
                pulse.contains(&start) && pulse.contains(&(start + length)),
                "{slice}"
            );
            if length > longest.0 {
                longest = (length, slice["name"].as_str().unwrap());
            }
        }
    }
    assert!(longest.0 >= 60e6 && longest.1 == "culprit", "{longest:?}");
}

#[test]
fn timers_are_found_by_kind_or_owner_a_page_at_a_time() {
    let game = Game::start(any_port());
    let keys = |page: &Value| {
        Vec::from_iter(
            page["timers"]
                .as_array()
                .unwrap()
                .iter()
                .map(|timer| timer["key"].clone()),
        )
    };
    let (mut found, mut path) = (
        Vec::new(),
        Some("/page/timers?kind=decay&most=50".to_owned()),
    );
    while let Some(page) = path.map(|path| game.json(&path)) {
        assert!(keys(&page).len() <= 50);
        found.extend(keys(&page));
        let escaped =
            |next: &str| String::from_iter(next.bytes().map(|byte| format!("%{byte:02X}")));
        path = page["next"]
            .as_str()
            .map(|next| format!("/page/timers?most=50&from={}", escaped(next)));
    }
    assert_eq!(
        found,
        Vec::from_iter((0..120).map(|key| json!(key.to_string())))
    );

    assert_eq!(keys(&game.json("/page/timers?owner=1001")), ["3", "4", "5"]);
    assert_eq!(keys(&game.json("/page/timers?owner=7")), [""; 0]);
    assert_eq!(
        game.send("/page/timers?owner=bob", &[], None),
        (400, "an owner's key is a whole number".into())
    );
}

#[test]
fn a_search_by_owner_covers_its_tree_and_says_how_each_timers_time_runs() {
    let game = Game::start(any_port());
    game.add_boss();
    let rows = |owner: u64| {
        let page = game.json(&format!("/page/timers?owner={owner}"));
        let fields = "kind owner owner_path effective_time_scale paused held pauses_tie holds_tie"
            .split(' ');
        let row = |timer: &Value| Value::from_iter(fields.clone().map(|it| timer[it].clone()));
        let mut rows = Vec::from_iter(page["timers"].as_array().unwrap().iter().map(row));
        rows.sort_by_key(Value::to_string);
        rows
    };
    let (boss, path) = (BOSS.to_string(), [PHASE.to_string(), "2".into()]);
    let bite = json!(["bite", "77", [], 1.0, true, false, false, false]);
    assert_eq!(
        rows(BOSS),
        [
            bite.clone(),
            json!(["cast", boss, [], 1.0, false, false, false, true]),
            json!(["cleave", boss, path, 1.125, false, true, false, false]),
            json!(["roar", boss, path, 1.125, false, true, false, false]),
            json!(["stun", boss, [], 1.0, false, false, true, false]),
        ]
    );
    assert_eq!(rows(77), [bite]);
}

#[test]
fn held_timers_are_counted_apart_from_paused_ones() {
    let game = Game::start(any_port());
    game.add_boss();
    assert_eq!(["held", "paused"].map(|it| game.status(it)), [2, 1]);
    let metrics = game.text("/metrics");
    assert!(
        metrics.contains("# TYPE pulsewheel_held_timers gauge\npulsewheel_held_timers 2\n"),
        "{metrics}"
    );
}

fn metrics_with_every_name(game: &Game) -> String {
    eventually(|| Some(game.text("/metrics")).filter(|text| text.contains("kind_window_seconds")))
}

#[test]
fn names_stay_inside_their_labels() {
    let metrics = metrics_with_every_name(&Game::start(any_port()));
    let key = MARKUP.replace('"', "\\\"") + "\\\\\\n";
    assert!(
        metrics.contains(&format!("\npulsewheel_job_enabled{{key=\"{key}\"}} 1\n")),
        "{metrics}"
    );
    assert!(metrics.contains("\npulsewheel_pending_timers 122\n"));
}

#[test]
#[ignore = "needs promtool"]
fn promtool_has_no_complaint() {
    let metrics = metrics_with_every_name(&Game::start(any_port()));
    let mut promtool = Command::new("promtool")
        .args(["check", "metrics"])
        .stdin(Stdio::piped())
        .spawn()
        .expect("promtool is installed");
    promtool
        .stdin
        .take()
        .unwrap()
        .write_all(metrics.as_bytes())
        .unwrap();
    assert!(promtool.wait().unwrap().success());
}
