//! `add`, `cancel`, `retry`, and naming the store.

use std::time::Duration;

use pulsewheel_durable::jiff::{SignedDuration, Timestamp};
use pulsewheel_durable::{Deadline, IfExists, Repeat};

use crate::{Fixture, deadlines, succeeded, text};

#[test]
fn add_replaces_unless_told_to_keep() {
    let store = Fixture::sqlite();
    let add = |payload| ["add", "ban", "--in", "3d", "--payload", payload];
    assert_eq!(store.run(&add("first")), "added \"ban\"\n");
    let due = store.list()[0]["due"].as_str().unwrap().to_owned();
    assert_eq!(
        store.run(&add("-2 gold")),
        format!("replaced \"ban\", which was due at {due}\n")
    );
    assert!(
        store
            .run(&[&add("third")[..], &["--keep"]].concat())
            .starts_with("kept")
    );
    let listed = store.list();
    assert_eq!(listed.len(), 1);
    assert_eq!(listed[0]["payload"], "-2 gold");
}

#[test]
fn delays_are_read_as_people_type_them() {
    let store = Fixture::sqlite();
    for (typed, seconds) in [
        ("90s", 90),
        ("90 S", 90),
        ("3d", 259_200),
        ("1h 30m", 5_400),
    ] {
        let before = Timestamp::now().as_second();
        store.run(&["add", "key", "--in", typed]);
        let due: Timestamp = store.list()[0]["due"].as_str().unwrap().parse().unwrap();
        let added = (due - SignedDuration::from_secs(seconds)).as_second();
        assert!(
            (before..=Timestamp::now().as_second()).contains(&added),
            "{typed}"
        );
    }
}

#[test]
fn a_time_is_shown_in_utc() {
    let store = Fixture::sqlite();
    for typed in ["2031-05-17T20:00:00+02:00", " 2031-05-17 18:00:00z "] {
        store.run(&["add", "key", "--at", typed]);
        assert_eq!(store.list()[0]["due"], "2031-05-17T18:00:00Z");
    }
}

#[test]
fn bad_input_is_refused_with_the_reason_and_stores_nothing() {
    let store = Fixture::sqlite();
    let (long_key, long_payload) = ("k".repeat(513), "p".repeat(65_537));
    for (args, reason) in [
        (
            &["add", "k", "--at", "2031-05-17T20:00:00"][..],
            "no offset",
        ),
        (&["add", "k", "--at", "tonight"], "write a time such as"),
        (&["add", "k", "--in", "90"], "a number and a unit"),
        (&["add", "k", "--in", "99999y"], "9999"),
        (&["add", "k"], "required"),
        (
            &["add", "k", "--in", "1s", "--at", "2031-05-17T20:00:00Z"],
            "cannot be used with",
        ),
        (&["add", "", "--in", "1s"], "key's length"),
        (&["add", &long_key, "--in", "1s"], "512"),
        (
            &["add", "k", "--in", "1s", "--payload", &long_payload],
            "65536",
        ),
        (&["take", "--lease", "1ms"], "lease"),
    ] {
        let refusal = store.refusal(args);
        assert!(refusal.contains(reason), "{refusal}");
    }
    assert!(store.list().is_empty());
}

#[test]
fn cancel_removes_a_key_once_even_if_it_looks_like_a_flag() {
    let store = Fixture::sqlite();
    store.run(&["add", "--in", "1h", "--", "--help"]);
    assert_eq!(
        store.run(&["cancel", "--", "--help"]),
        "cancelled \"--help\"\n"
    );
    assert!(
        store
            .refusal(&["cancel", "--", "--help"])
            .contains("no deadline \"--help\"")
    );
}

#[test]
fn only_a_dead_deadline_is_retried() {
    let store = Fixture::sqlite();
    store.run(&["add", "mail", "--in", "0s"]);
    assert!(store.refusal(&["retry", "male"]).contains("no deadline"));
    assert!(store.refusal(&["retry", "mail"]).contains("is waiting"));
    store.bury("no such player");
    assert_eq!(store.run(&["take"]), "");
    store.run(&["retry", "mail"]);
    assert_eq!(crate::key_of(&store.run(&["take"])), "mail");
}

#[test]
fn the_store_is_named_anywhere_or_by_the_variable_and_queues_are_apart() {
    let store = Fixture::sqlite();
    for (args, variable) in [
        (
            &["add", "--store", &store.address, "a", "--in", "1h"][..],
            "wrong",
        ),
        (
            &["add", "b", "--in", "1h", "--store", &store.address],
            "wrong",
        ),
        (
            &["--store", &store.address, "add", "c", "--in", "1h"],
            "wrong",
        ),
        (&["add", "d", "--in", "1h"], &store.address),
        (
            &["add", "e", "--in", "1h", "--queue", "other"],
            &store.address,
        ),
        (
            &["--queue", "other", "add", "f", "--in", "1h"],
            &store.address,
        ),
    ] {
        succeeded(
            deadlines(args)
                .env("PULSEWHEEL_STORE", variable)
                .output()
                .unwrap(),
        );
    }
    assert_eq!(store.list().len(), 4);
    assert!(text(deadlines(&["list"]).output().unwrap().stderr).contains("--store"));
}

#[test]
fn add_replaces_a_repeat_only_when_told_to() {
    let store = Fixture::sqlite();
    let (queue, mut connection) = store.open();
    let hourly = Deadline::repeating("reset", Repeat::every(Duration::from_hours(1)).unwrap());
    queue.put(&mut connection, &hourly, IfExists::Keep).unwrap();
    let before = store.list();
    assert!(
        store
            .refusal(&["add", "reset", "--in", "0s"])
            .contains("--replace")
    );
    assert_eq!(store.list(), before);
    assert!(
        store
            .run(&["add", "reset", "--in", "0s", "--replace"])
            .starts_with("replaced")
    );
    assert!(store.list()[0]["repeat"].is_null());
}

#[test]
fn retry_all_revives_every_dead_deadline_of_its_queue() {
    let store = Fixture::sqlite();
    store.put_due(3, b"");
    store.bury("one");
    store.bury("two");
    assert!(store.refusal(&["retry"]).contains("required"));
    assert!(
        store
            .refusal(&["retry", "key", "--all"])
            .contains("cannot be used with")
    );
    let elsewhere = [
        "retry",
        "--all",
        "--queue",
        "other",
        "--store",
        &store.address,
    ];
    assert_eq!(
        succeeded(deadlines(&elsewhere).output().unwrap()),
        "retried 0\n"
    );
    assert_eq!(store.run(&["retry", "--all"]), "retried 2\n");
    assert_eq!(store.run(&["take"]).lines().count(), 3);
}

#[test]
fn a_mistyped_path_is_reported_and_no_file_is_made() {
    let store = Fixture::sqlite();
    for (args, printed) in [
        (&["list"][..], Some("no deadlines\n")),
        (&["list", "--json"], Some("[]\n")),
        (&["take"], Some("")),
        (&["cancel", "key"], None),
        (&["retry", "key"], None),
        (&["retry", "--all"], None),
    ] {
        let output = store.command(args).output().unwrap();
        assert_eq!(output.status.success(), printed.is_some(), "{args:?}");
        assert_eq!(text(output.stdout), printed.unwrap_or_default());
        assert!(text(output.stderr).contains("game.db\" does not exist"));
        assert_eq!(store.folder.path().read_dir().unwrap().count(), 0);
    }
}
