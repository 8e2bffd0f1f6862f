//! Which commands make or upgrade tables, and which leave a database as they found it.

use std::fs;
use std::path::PathBuf;

use pulsewheel_durable::rusqlite::Connection;

use crate::{Fixture, text};

fn file(store: &Fixture) -> PathBuf {
    store.folder.path().join("game.db")
}

fn with_script(script: &str) -> Fixture {
    let store = Fixture::sqlite();
    Connection::open(file(&store))
        .unwrap()
        .execute_batch(script)
        .unwrap();
    store
}

fn finds_no_tables(store: &Fixture, words: &str) {
    for (args, succeeds) in [
        (&["list"][..], true),
        (&["take"], true),
        (&["cancel", "key"], false),
        (&["retry", "key"], false),
        (&["retry", "--all"], false),
        (&["pause", "key"], false),
        (&["resume", "key"], false),
        (&["trigger", "key"], false),
    ] {
        let output = store.command(args).output().unwrap();
        let message = text(output.stderr);
        assert!(message.contains(words), "{args:?}: {message}");
        assert_eq!(output.status.success(), succeeds, "{args:?}");
    }
}

fn upgrade_makes_the_tables_once(store: &Fixture) {
    assert!(store.run(&["upgrade"]).starts_with("made the tables"));
    assert!(
        store
            .run(&["upgrade"])
            .starts_with("the tables are current")
    );
    assert_eq!(store.run(&["retry", "--all"]), "retried 0\n");
}

#[test]
fn an_unrelated_file_is_left_as_it_is() {
    let store = with_script("CREATE TABLE players (name TEXT)");
    let before = fs::read(file(&store)).unwrap();
    finds_no_tables(&store, "game.db\" has no tables of deadlines");
    assert!(fs::read(file(&store)).unwrap() == before);
    assert_eq!(store.folder.path().read_dir().unwrap().count(), 1);
    upgrade_makes_the_tables_once(&store);
}

#[test]
fn list_reads_an_old_store_as_it_is_and_upgrade_keeps_its_deadlines() {
    let store = with_script(include_str!(
        "../../../pulsewheel-durable/tests/stores/samples/v1.sqlite.sql"
    ));
    let before = fs::read(file(&store)).unwrap();
    let listed = store.list();
    assert!(!listed.is_empty());
    assert!(fs::read(file(&store)).unwrap() == before);
    assert!(
        store
            .run(&["upgrade"])
            .starts_with("upgraded the tables from version 1 to ")
    );
    assert_eq!(store.list(), listed);
}

#[test]
fn list_does_not_wait_for_a_writer() {
    let store = Fixture::sqlite();
    store.put_due(3, b"");
    let writer = Connection::open(file(&store)).unwrap();
    writer
        .execute_batch("BEGIN IMMEDIATE; DELETE FROM pulsewheel_deadlines")
        .unwrap();
    assert_eq!(store.list().len(), 3);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn another_search_path_gets_no_tables_until_it_is_upgraded() {
    let url = std::env::var("PULSEWHEEL_TEST_POSTGRES")
        .expect("PULSEWHEEL_TEST_POSTGRES must hold a URL");
    let schema = format!("command_{:x}", fastrand::u64(..));
    let separator = if url.contains('?') { '&' } else { '?' };
    let store = Fixture {
        address: format!("{url}{separator}options=-csearch_path%3D{schema}"),
        ..Fixture::sqlite()
    };
    let mut admin = pulsewheel_durable::Store::open(&url).unwrap();
    let admin = admin.postgres().unwrap();
    admin
        .batch_execute(&format!("CREATE SCHEMA {schema}"))
        .unwrap();
    finds_no_tables(&store, "no tables of deadlines on the search_path");
    upgrade_makes_the_tables_once(&store);
    admin
        .batch_execute(&format!("DROP SCHEMA {schema} CASCADE"))
        .unwrap();
}
