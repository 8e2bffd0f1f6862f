//! A store that is opened only to be read.

use pulsewheel_durable::State;

use crate::cluster::{PASSWORD, Pair};
use crate::*;

const VERSION_1: &str = include_str!("../stores/samples/v1.postgres.sql");

/// Holds the lock of a migration and of every row, in a transaction that goes on.
const WRITE: &str = "BEGIN; SELECT pg_advisory_xact_lock(8103502244211779692);
                     UPDATE pulsewheel_schema SET version = version;
                     UPDATE pulsewheel_deadlines SET attempts = attempts + 1";

/// Any write, even one that is rolled back, takes an id.
fn next_transaction_id(cluster: &Cluster) -> String {
    let next = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text";
    cluster.client().query_one(next, &[]).unwrap().get(0)
}

fn assert_reads_the_sample(url: &str) {
    let mut store = Store::open_read_only(url).unwrap().unwrap();
    let queue = Queue::default();
    let listed = queue.list(&mut store, "", 10).unwrap();
    let keys = Vec::from_iter(listed.iter().map(|entry| &entry.key));
    assert_eq!(keys, ["auction:17", "hourly", "refund", "reset", "siege"]);
    let dead = queue.get(&mut store, "refund").unwrap().unwrap();
    assert_eq!((dead.state, dead.attempts), (State::Dead, 10));
    assert_eq!(queue.list_dead(&mut store, "", 10).unwrap(), [dead]);
    assert!(queue.time_until_ready(&mut store).unwrap().is_some());
    queue
        .put(&mut store, &due_now("ban"), IfExists::Keep)
        .unwrap_err();
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn reading_needs_only_select_changes_nothing_and_waits_for_no_writer() {
    let cluster = Cluster::start_with("autovacuum = off", &[]);
    let mut owner = cluster.client();
    let reader = format!(
        "CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}';
         GRANT SELECT ON pulsewheel_deadlines, pulsewheel_schema TO reader;
         CREATE SCHEMA elsewhere; GRANT USAGE ON SCHEMA elsewhere TO reader"
    );
    owner.batch_execute(VERSION_1).unwrap();
    owner.batch_execute(&reader).unwrap();
    // The owner could change things, so only its restraint keeps it from doing so.
    let urls = [cluster.url_for("reader", "postgres"), cluster.url()];

    for version in [1, 2] {
        let stored = owner.query_one("SELECT version FROM pulsewheel_schema", &[]);
        assert_eq!(stored.unwrap().get::<_, i64>(0), version);
        let before = next_transaction_id(&cluster);
        for url in &urls {
            assert_reads_the_sample(url);
            let elsewhere = format!("{url}?options=-csearch_path%3Delsewhere");
            assert!(Store::open_read_only(&elsewhere).unwrap().is_none());
        }
        assert_eq!(next_transaction_id(&cluster), before, "version {version}");

        owner.batch_execute(WRITE).unwrap();
        urls.iter().for_each(|url| assert_reads_the_sample(url));
        owner.batch_execute("ROLLBACK").unwrap();
        // This upgrades it.
        cluster.open();
    }

    // Tables that are current need no lock to be opened for writing, either.
    owner.batch_execute(WRITE).unwrap();
    let put = Queue::default().put(&mut cluster.open(), &due_now("ban"), IfExists::Keep);
    assert_eq!(put.unwrap(), Put::Added);
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_standby_can_be_read_before_and_after_an_upgrade() {
    // A commit is then confirmed only once the standby shows it.
    let primary = Cluster::start_with("synchronous_commit = remote_apply", &[]);
    let Pair { primary, standby } = Pair::around(primary);
    assert!(Store::open_read_only(&standby.url()).unwrap().is_none());
    primary.client().batch_execute(VERSION_1).unwrap();
    assert_reads_the_sample(&standby.url());
    primary.open();
    assert_reads_the_sample(&standby.url());
}
