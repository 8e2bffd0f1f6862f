//! `list`, and how keys and payloads are shown.

use std::time::Duration;

use pulsewheel_durable::{Deadline, IfExists, Repeat};
use serde_json::{Value, json};

use crate::Fixture;

#[test]
fn every_row_is_listed_once_across_pages() {
    for count in [0, 256, 10_001] {
        let store = Fixture::sqlite();
        let keys = store.put_due(count, b"");
        let listed = store.list();
        assert_eq!(
            Vec::from_iter(listed.iter().map(|row| row["key"].as_str().unwrap())),
            keys
        );
        assert_eq!(store.run(&["list"]).lines().count(), count + 1);
    }
}

#[test]
fn state_attempts_error_and_repeat_are_shown() {
    let store = Fixture::sqlite();
    store.put_due(1, b"sword");
    store.bury("no buyer");
    let (queue, mut connection) = store.open();
    let hourly = Deadline::repeating("reset", Repeat::every(Duration::from_hours(1)).unwrap());
    queue.put(&mut connection, &hourly, IfExists::Keep).unwrap();

    let dead: Value = serde_json::from_str(&store.run(&["list", "--dead", "--json"])).unwrap();
    let expected = json!([{
        "key": "due:00000", "due": "1970-01-01T00:00:00Z", "payload": "sword",
        "state": "dead", "attempts": 1, "last_error": "no buyer", "repeat": null,
    }]);
    assert_eq!(dead, expected);
    assert_eq!(
        store.list()[1]["repeat"],
        "every PT1H; after downtime: once"
    );
    let table = store.run(&["list"]);
    for words in [
        "dead",
        "waiting",
        "last error: no buyer",
        "repeat: every PT1H",
    ] {
        assert!(table.contains(words), "{table}");
    }
}

#[test]
fn a_binary_payload_is_shown_without_loss() {
    let store = Fixture::sqlite();
    store.put_due(1, b"\xff\\xff");
    assert!(store.run(&["list"]).contains(r#""\xff\\xff""#));
    assert_eq!(store.list()[0]["payload_base64"], "/1x4ZmY=");
    assert!(
        store
            .run(&["take"])
            .contains(r#""payload_base64":"/1x4ZmY=""#)
    );
}

#[test]
fn keys_and_payloads_stay_text() {
    let store = Fixture::sqlite();
    let odd = "é'; DROP TABLE x;--\"\n\u{1b}[2J\u{7f}\u{9b}\u{202e}";
    let outputs = [
        store.run(&["add", odd, "--in", "0s", "--payload", odd]),
        store.run(&["list"]),
        store.run(&["list", "--json"]),
        store.refusal(&["list", odd]),
        store.run(&["take"]),
        store.refusal(&["cancel", odd]),
    ];
    for output in &outputs {
        assert!(
            !output.contains(['\u{1b}', '\u{7f}', '\u{9b}', '\u{202e}']),
            "{output:?}"
        );
    }
    let taken: Value = serde_json::from_str(&outputs[4]).unwrap();
    assert_eq!([&taken["key"], &taken["payload"]], [odd, odd]);
}
