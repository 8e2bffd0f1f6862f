//! What opening a SQLite file does to it, and to its folder.

use std::fs;
use std::path::Path;

use pulsewheel_durable::rusqlite::Connection;

use crate::*;

fn address(folder: &Path, name: &str) -> String {
    format!("sqlite://{}/{name}", folder.display())
}

fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    Vec::from_iter(files.map(|it| {
        (
            it.file_name().into_string().unwrap(),
            fs::read(it.path()).unwrap(),
        )
    }))
}

fn names(folder: &Path) -> Vec<String> {
    Vec::from_iter(contents(folder).into_iter().map(|(name, _)| name))
}

#[test]
fn looking_at_a_file_changes_nothing() {
    let samples = [
        ("CREATE TABLE recipes (name TEXT)", None),
        (include_str!("samples/v1.sqlite.sql"), Some(5)),
        (
            concat!(
                "PRAGMA journal_mode = wal;",
                include_str!("samples/v1.sqlite.sql")
            ),
            Some(5),
        ),
    ];
    for (script, deadlines) in samples {
        let folder = tempfile::tempdir().unwrap();
        let address = address(folder.path(), "game.db");
        assert!(Store::open_read_only(&address).unwrap().is_none());
        assert_eq!(contents(folder.path()), []);

        Connection::open(folder.path().join("game.db"))
            .unwrap()
            .execute_batch(script)
            .unwrap();
        let before = contents(folder.path());
        let list = |mut store| Queue::default().list(&mut store, "", 10).unwrap().len();
        assert_eq!(
            Store::open_read_only(&address).unwrap().map(list),
            deadlines
        );
        assert!(contents(folder.path()) == before);
    }
}

#[test]
fn opening_a_store_that_is_up_to_date_does_not_wait_for_a_writer() {
    let mut rig = Rig::sqlite();
    rig.put(Deadline::after("ban", seconds(1)));
    rig.script("BEGIN IMMEDIATE; DELETE FROM pulsewheel_deadlines");
    let read_only = Store::open_read_only(&rig.address).unwrap().unwrap();
    for mut store in [read_only, Store::open(&rig.address).unwrap()] {
        assert!(rig.queue.get(&mut store, "ban").unwrap().is_some());
    }
}

#[test]
fn the_option_to_create_is_understood_and_others_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let refused = [
        ("game.db?mode=memory", "\"mode=memory\""),
        ("game.db?mode=rwc&cache=shared", "\"cache\""),
        ("game.db?key=secret", "not \"key\""),
        ("game.db?vfs=a/b", "\"vfs\""),
    ];
    for (name, complaint) in refused {
        let error = Store::open(&address(folder.path(), name)).unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
    }
    Store::open(&address(folder.path(), "game.db?mode=rwc")).unwrap();
    assert_eq!(names(folder.path()), ["game.db"]);
}

#[test]
#[cfg(unix)]
fn a_question_mark_that_is_part_of_a_path_stays() {
    let folder = tempfile::tempdir().unwrap();
    let old = Connection::open(folder.path().join("game.db?mode=rwc")).unwrap();
    old.execute_batch(include_str!("samples/v1.sqlite.sql"))
        .unwrap();
    let mut store = Store::open(&address(folder.path(), "game.db?mode=rwc")).unwrap();
    assert!(
        Queue::default()
            .get(&mut store, "refund")
            .unwrap()
            .is_some()
    );

    fs::create_dir(folder.path().join("realm?id=3")).unwrap();
    for name in ["why?.db", "realm?id=3/game.db"] {
        Store::open(&address(folder.path(), name)).unwrap();
        assert!(folder.path().join(name).is_file(), "{name}");
    }
}
