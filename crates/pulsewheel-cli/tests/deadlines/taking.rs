//! `take`, with readers and stores that come and go.

use std::io::{self, BufRead, BufReader, Read};
use std::process::Stdio;

use rustix::process::Signal;

use crate::{Fixture, Process, key_of, text};

#[test]
fn take_prints_all_that_is_due_once_and_ends() {
    let store = Fixture::sqlite();
    let keys = store.put_due(100, b"");
    store.run(&["add", "later", "--in", "1h"]);
    assert_eq!(
        Vec::from_iter(store.run(&["take"]).lines().map(key_of)),
        keys
    );
    assert_eq!(store.run(&["take"]), "");
    assert_eq!(store.list().len(), 1);
}

#[test]
fn a_closed_pipe_acknowledges_nothing_and_leaves_no_claim() {
    let store = Fixture::sqlite();
    store.put_due(40, &[b'x'; 65_536]);
    let before = store.list();
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let output = store
        .command(&["take", "--follow"])
        .stdout(writer)
        .output()
        .unwrap();
    assert!(!output.status.success());
    assert!(text(output.stderr).contains("still due"));
    assert!(store.list() == before);
}

#[test]
fn a_signal_gets_past_a_stalled_reader_and_releases_what_was_not_printed() {
    let store = Fixture::sqlite();
    store.put_due(40, &[b'x'; 65_536]);
    let mut command = store.command(&["take", "--follow"]);
    let mut process = Process(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut reader = BufReader::new(process.0.stdout.take().unwrap());
    let mut printed = String::new();
    reader.read_line(&mut printed).unwrap();
    process.ends_cleanly_on(Signal::TERM);
    reader.read_to_string(&mut printed).unwrap();

    let left = store.list();
    assert_eq!(printed.matches('\n').count() + left.len(), 40);
    assert!(
        left.iter()
            .all(|row| row["state"] == "waiting" && row["attempts"] == 0)
    );
}

#[test]
fn follow_takes_later_deadlines_until_a_signal() {
    for signal in [Signal::INT, Signal::TERM] {
        let store = Fixture::sqlite();
        let mut follower = store.follow();
        for key in ["first", "second"] {
            store.run(&["add", key, "--in", "100ms"]);
            assert_eq!(follower.next_key(), key);
        }
        follower.process.ends_cleanly_on(signal);
        assert!(store.list().is_empty());
    }
}

#[test]
fn follow_outlasts_a_failing_store() {
    let store = Fixture::sqlite();
    store.run(&["add", "before", "--in", "0s"]);
    let mut follower = store.follow();
    assert_eq!(follower.next_key(), "before");

    let (_, mut connection) = store.open();
    let mut rename = |from, to| {
        let sqlite = connection.sqlite().unwrap();
        sqlite
            .execute_batch(&format!("ALTER TABLE {from} RENAME TO {to}"))
            .unwrap();
    };
    rename("pulsewheel_deadlines", "away");
    follower.says("waiting for the store");
    rename("away", "pulsewheel_deadlines");
    follower.says("the store is back");

    store.run(&["add", "after", "--in", "0s"]);
    assert_eq!(follower.next_key(), "after");
    follower.process.ends_cleanly_on(Signal::TERM);
}

#[test]
fn follow_warns_of_a_call_that_is_stuck() {
    let store = Fixture::sqlite();
    let keys = store.put_due(1, b"");
    let (_, mut connection) = store.open();
    let writer = connection.sqlite().unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut follower = store.follow();
    follower.says("waiting for the store: it has not answered");
    writer.execute_batch("ROLLBACK").unwrap();
    follower.says("the store is back");
    assert_eq!(follower.next_key(), keys[0]);
    follower.process.ends_cleanly_on(Signal::TERM);
}

#[test]
fn the_help_warns_that_take_competes_with_the_game() {
    let help = Fixture::sqlite().run(&["take", "--help"]);
    assert!(
        help.contains("a game on the same queue never gets"),
        "{help}"
    );
}
