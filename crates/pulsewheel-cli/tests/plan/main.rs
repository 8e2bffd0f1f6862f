//! Runs `pulsewheel plan` as a user would.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};

const DREAMLAND: &str = include_str!("../../workloads/dreamland-sweeps.toml");

fn plan(contents: &str, flags: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), contents).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_pulsewheel"));
    command
        .current_dir(&folder)
        .args(["plan", "s.toml"])
        .args(flags)
        .output()
        .unwrap()
}

fn text(contents: &str, flags: &[&str]) -> String {
    let output = plan(contents, flags);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn report(contents: &str) -> Value {
    serde_json::from_str(&text(contents, &["--json"])).unwrap()
}

/// Sweep `n`, counted from 0, is on line `n + 2`.
fn file(sweeps: &[impl AsRef<str>]) -> String {
    let lines: String = sweeps
        .iter()
        .map(|sweep| format!("{{ {} }},\n", sweep.as_ref()))
        .collect();
    format!("sweep = [\n{lines}]")
}

#[test]
fn dreamland_has_at_most_two_sweeps_a_pulse_and_187_pulses_shared() {
    let report = report(DREAMLAND);
    let listed: toml::Table = DREAMLAND.parse().unwrap();
    let offset = |name: &toml::Value| report["offsets"][name.as_str().unwrap()].as_i64().unwrap();
    let mut load = vec![0; 11_760];
    for sweep in listed["sweep"].as_array().unwrap() {
        let (every, ours) = (sweep["every"].as_integer().unwrap(), offset(&sweep["name"]));
        if let Some(leader) = sweep.get("follows") {
            assert_eq!(ours, (offset(leader) + 1) % every);
        }
        (ours..11_760)
            .step_by(every as usize)
            .for_each(|pulse| load[pulse as usize] += 1);
    }
    let shared = load.iter().filter(|&&sweeps| sweeps > 1).count();
    assert_eq!(load.iter().max(), Some(&2));
    assert!(shared <= 187, "{shared}");
    assert_eq!(report["shared_pulses"], shared);
}

#[test]
fn json_keeps_the_fields_of_version_1() {
    let sample: Value = serde_json::from_str(include_str!("dreamland.v1.json")).unwrap();
    let report = report(DREAMLAND);
    for (key, value) in sample.as_object().unwrap() {
        assert_eq!(&report[key], value, "{key}");
    }
}

#[test]
fn the_text_has_both_peaks_and_a_picture() {
    let sweeps = [
        "name='a', every=4, cost='2 MS', offset=1",
        "name='b', every=4, follows='a'",
    ];
    let text = text(&file(&sweeps), &[]);
    assert!(text.contains("Peak: 2 ms (exact), against 3 ms"), "{text}");
    assert!(text.contains("0 ·█▄·"), "{text}");
}

#[test]
fn a_file_saved_on_windows_gives_the_same_plan() {
    let windows = format!("\u{feff}{}", DREAMLAND.replace('\n', "\r\n"));
    assert_eq!(report(&windows), report(DREAMLAND));
}

#[test]
fn a_pin_on_a_follower_places_its_whole_forked_chain() {
    let report = report(&file(&[
        "name='b', every=8, follows='a', offset=0",
        "name='c', every=8, follows='A'",
        "name='a', every=8",
    ]));
    assert_eq!(report["offsets"], json!({ "a": 7, "b": 0, "c": 0 }));
    assert_eq!(report["peak_ms"], 2.0);
}

#[test]
fn a_chain_longer_than_its_period_wraps() {
    let report = report(&file(&[
        "name='a', every=2, offset=1",
        "name='b', every=2, follows='a'",
        "name='c', every=2, follows='b'",
    ]));
    assert_eq!(report["offsets"], json!({ "a": 1, "b": 0, "c": 1 }));
}

#[test]
fn a_cycle_too_long_to_walk_is_said_to_be() {
    let sweeps: Vec<_> = (100..300)
        .map(|every| format!("name='s{every}', every={every}"))
        .collect();
    let text = text(&file(&sweeps), &[]);
    assert!(
        text.contains("more than 2^64 pulses") && text.contains("Of the first 500,000 pulses"),
        "{text}"
    );
}

#[test]
fn names_cannot_steer_the_terminal() {
    assert!(!text(&file(&[r#"name="\u001b[2J", every=1"#]), &[]).contains('\u{1b}'));
}

#[test]
fn mistakes_are_named_with_their_line() {
    let too_many: Vec<_> = (0..1025).map(|n| format!("name='s{n}', every=9")).collect();
    let a = "name='a', every=4";
    let cases = [
        (String::new(), "1: there are no sweeps"),
        (file(&[a, a]), "3: `name`: duplicate name"),
        (
            file(&["name='a', every=0"]),
            "2: `every` must be a whole number from 1",
        ),
        (
            file(&["name='a', every=4, offset=4"]),
            "2: `offset` must be a whole number from 0 to 3",
        ),
        (
            file(&["name='a', every=4, cost='2h'"]),
            "2: `cost` must be at most 1 h",
        ),
        (
            file(&[a, "name='b', every=4, follows='x'"]),
            "3: `follows`: unknown sweep \"x\"",
        ),
        (
            file(&[a, "name='b', every=8, follows='a'"]),
            "3: `follows`: \"b\" has a period of 8",
        ),
        (
            file(&["name='a', every=4, follows='a'"]),
            "2: `follows`: circular chain: a -> a",
        ),
        (
            file(&[
                "name='a', every=4, follows='b'",
                "name='b', every=4, follows='a'",
            ]),
            "2: `follows`: circular chain: a -> b -> a",
        ),
        (
            file(&[
                "name='a', every=4, offset=0",
                "name='b', every=4, follows='a', offset=2",
            ]),
            "3: `offset`: \"b\" cannot be at 2",
        ),
        (
            file(&too_many),
            "1026: this is over the limit of 1,024 sweeps",
        ),
    ];
    for (contents, expected) in cases {
        let output = plan(&contents, &[]);
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{error}");
        assert!(error.contains(&format!("s.toml:{expected}")), "{error}");
    }
}
