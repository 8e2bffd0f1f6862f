//! Servers that start together on an empty database.

use std::thread;

use pulsewheel_durable::postgres::{Client, NoTls};

use crate::*;

const OPENERS: i64 = 8;

/// Counts migrations, even those rolled back, and holds them up while the test has its lock.
const WATCH: &str = "
    CREATE SEQUENCE migrations;
    CREATE FUNCTION watch() RETURNS event_trigger LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM nextval('migrations'), pg_advisory_xact_lock_shared(1);
    END $$;
    CREATE EVENT TRIGGER watch ON ddl_command_start WHEN TAG IN ('CREATE INDEX') EXECUTE FUNCTION watch();
    SELECT pg_advisory_lock(1)";

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn stores_that_open_a_fresh_database_at_once_migrate_it_once() {
    // With this default, one that had waited its turn would not see the tables made meanwhile.
    let cluster = Cluster::start_with("default_transaction_isolation = serializable", &[]);
    let mut watcher = Client::connect(&cluster.url(), NoTls).unwrap();
    watcher.batch_execute(WATCH).unwrap();

    let openers = Vec::from_iter((0..OPENERS).map(|key| {
        let url = cluster.url();
        thread::spawn(move || {
            let deadline = due_now(key.to_string());
            Queue::default().put(&mut Store::open(&url)?, &deadline, IfExists::Keep)
        })
    }));
    eventually("all are opening it", || {
        let waiting = watcher.query_one("SELECT count(*) FROM pg_locks WHERE NOT granted", &[]);
        waiting.unwrap().get::<_, i64>(0) == OPENERS
    });
    drop(watcher);
    for opener in openers {
        assert_eq!(opener.join().unwrap().unwrap(), Put::Added);
    }

    let mut store = cluster.open();
    let counts = [
        "SELECT last_value FROM migrations WHERE is_called",
        "SELECT count(*) FROM pulsewheel_schema",
        "SELECT count(*) FROM pulsewheel_deadlines",
    ];
    assert_eq!(
        counts.map(|count| number(&mut store, count)),
        [1, 1, OPENERS]
    );
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn an_upgrade_that_waits_for_a_reader_lets_running_games_write() {
    let cluster = Cluster::start();
    let (mut backup, mut old_game) = (cluster.client(), cluster.client());
    backup
        .batch_execute(include_str!("../stores/samples/v1.postgres.sql"))
        .unwrap();
    backup
        .batch_execute("BEGIN; TABLE pulsewheel_deadlines")
        .unwrap();

    let url = cluster.url();
    let upgrade = thread::spawn(move || Store::open(&url).map(drop));
    eventually("the upgrade waits", || {
        !old_game
            .query("SELECT FROM pg_locks WHERE NOT granted", &[])
            .unwrap()
            .is_empty()
    });
    let write = "SET lock_timeout = '8s'; UPDATE pulsewheel_deadlines SET attempts = 1";
    old_game.batch_execute(write).unwrap();
    backup.batch_execute("COMMIT").unwrap();
    upgrade.join().unwrap().unwrap();
}
