//! What our transactions set, and for how long, on a database whose defaults do not suit them.

use std::collections::BTreeSet;
use std::thread;

use pulsewheel_durable::State;
use pulsewheel_durable::postgres::Client;

use crate::cluster::Pooler;
use crate::drill::make_every_call;
use crate::*;

/// It confirms a commit long before it writes it, and fails transactions that overlap.
fn unsuitable_cluster() -> Cluster {
    let settings = "default_transaction_isolation = serializable
                    synchronous_commit = off
                    wal_writer_delay = 10s";
    Cluster::start_with(settings, &[])
}

/// All that a session keeps from one transaction to the next.
fn session(client: &mut Client) -> BTreeSet<String> {
    let state = "SELECT format('%s = %s, by %s', name, setting, source) FROM pg_settings
                 UNION SELECT 'prepared: ' || statement FROM pg_prepared_statements
                 UNION SELECT 'cursor: ' || statement FROM pg_cursors WHERE is_holdable
                 UNION SELECT 'lock: ' || objid FROM pg_locks WHERE locktype = 'advisory'
                 UNION SELECT 'listening: ' || pg_listening_channels()
                 UNION SELECT 'temporary schema: ' || pg_my_temp_schema()
                 UNION SELECT 'process: ' || pg_backend_pid()";
    let rows = client.query_typed(state, &[]).unwrap();
    rows.iter().map(|row| row.get(0)).collect()
}

/// As a transaction of the game's own finds them.
fn settings<const N: usize>(store: &mut Store, names: [&str; N]) -> [String; N] {
    let mut transaction = store.postgres().unwrap().transaction().unwrap();
    names.map(|name| {
        let row = transaction.query_one("SELECT current_setting($1)", &[&name]);
        row.unwrap().get(0)
    })
}

#[test]
#[ignore = "needs PostgreSQL's server programs and PgBouncer"]
fn writes_through_a_pooler_survive_a_crash_on_a_connection_that_is_new_to_us() {
    let cluster = unsuitable_cluster();
    let pooler = Pooler::start(&cluster, 1);
    let queue = Queue::default().lease(Duration::from_hours(1)).unwrap();
    for url in [pooler.plain_url(), pooler.url()] {
        // A crash after each, since one durable commit saves all those before it.
        let state_after = |write: &mut dyn FnMut(&mut Store)| {
            let mut store = Store::open(&url).unwrap();
            pooler.replace_server_connections();
            write(&mut store);
            cluster.crash();
            cluster.start_again();
            let entry = queue.get(&mut cluster.open(), "ban").unwrap();
            entry.map(|entry| entry.state)
        };
        let put = state_after(&mut |store| {
            queue.put(store, &due_now("ban"), IfExists::Keep).unwrap();
        });
        assert_eq!(put, Some(State::Waiting), "{url}");
        let mut held = Vec::new();
        let claimed = state_after(&mut |store| held = queue.claim(store, 1).unwrap());
        assert!(matches!(claimed, Some(State::Claimed { .. })), "{url}");
        let acknowledged = state_after(&mut |store| queue.acknowledge(store, &held[0]).unwrap());
        assert_eq!(acknowledged, None, "{url}");
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs and PgBouncer"]
fn claimers_that_compete_through_a_pooler_meet_no_serialization_failure() {
    let (cluster, queue) = (unsuitable_cluster(), Queue::default());
    let pooler = Pooler::start(&cluster, 3);
    let keys = Vec::from_iter((0..600).map(|key| format!("{key:03}")));
    let deadlines = Vec::from_iter(keys.iter().map(due_now));
    let drain = |mut store: Store| {
        let mut taken = Vec::new();
        loop {
            let claimed = queue.claim(&mut store, 3).unwrap();
            if claimed.is_empty() {
                return taken;
            }
            let acknowledged = queue.acknowledge_all(&mut store, &claimed).unwrap();
            assert_eq!(acknowledged, claimed.len());
            taken.extend(claimed.iter().map(|delivery| delivery.key().to_owned()));
        }
    };
    for url in [pooler.plain_url(), pooler.url()] {
        let mut stores = [(); 4].map(|()| Store::open(&url).unwrap());
        queue
            .put_all(&mut stores[0], &deadlines, IfExists::Keep)
            .unwrap();
        pooler.replace_server_connections();
        let mut taken = thread::scope(|scope| {
            let claimers = stores.map(|store| scope.spawn(|| drain(store)));
            claimers.map(|claimer| claimer.join().unwrap()).concat()
        });
        taken.sort();
        assert_eq!(taken, keys, "{url}");
    }
    // Nor was one met and then hidden by another try.
    assert!(!cluster.log().contains("could not serialize"));
}

#[test]
#[ignore = "needs PostgreSQL's server programs and PgBouncer"]
fn told_of_a_pooler_we_leave_nothing_for_its_other_clients() {
    let cluster = unsuitable_cluster();
    let pooler = Pooler::start(&cluster, 1);
    let mut neighbour = pooler.client();
    let before = session(&mut neighbour);

    make_every_call(Store::open(&pooler.url()).unwrap());
    let mut reader = Store::open_read_only(&pooler.url()).unwrap().unwrap();
    assert_eq!(Queue::default().list(&mut reader, "", 1).unwrap(), []);

    let after = session(&mut neighbour);
    let changed = Vec::from_iter(before.symmetric_difference(&after));
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn without_a_pooler_the_games_own_transactions_keep_the_connections_settings() {
    const NAMES: [&str; 3] = [
        "transaction_isolation",
        "synchronous_commit",
        "lock_timeout",
    ];
    let (cluster, queue) = (unsuitable_cluster(), Queue::default());
    let mut store = cluster.open();
    assert_eq!(settings(&mut store, NAMES), ["read committed", "on", "10s"]);

    // A new connection has them too.
    cluster.shut_down();
    cluster.start_again();
    queue.get(&mut store, "ban").unwrap_err();
    assert_eq!(settings(&mut store, NAMES), ["read committed", "on", "10s"]);

    // What the game chooses for itself outlasts our calls.
    let choices = "SET default_transaction_isolation = 'repeatable read';
                   SET synchronous_commit = off; SET lock_timeout = 0";
    script(&mut store, choices);
    queue
        .put(&mut store, &due_now("ban"), IfExists::Keep)
        .unwrap();
    assert_eq!(queue.claim(&mut store, 1).unwrap().len(), 1);
    assert_eq!(settings(&mut store, NAMES), ["repeatable read", "off", "0"]);
}

#[test]
#[ignore = "needs PostgreSQL's server programs and PgBouncer"]
fn our_writes_keep_an_operators_stricter_commits_and_own_lock_timeout() {
    let settings = "synchronous_commit = remote_apply\nlock_timeout = 3min";
    let cluster = Cluster::start_with(settings, &[]);
    let pooler = Pooler::start(&cluster, 1);
    let mut watcher = cluster.open();
    let watch = "
        CREATE TABLE seen (settings TEXT);
        CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            INSERT INTO seen VALUES (current_setting('synchronous_commit') || ' ' || current_setting('lock_timeout'));
            RETURN NULL;
        END $$;
        CREATE TRIGGER watch AFTER INSERT OR UPDATE OR DELETE ON pulsewheel_deadlines EXECUTE FUNCTION watch()";
    script(&mut watcher, watch);
    for url in [cluster.url(), pooler.url()] {
        make_every_call(Store::open(&url).unwrap());
    }
    let seen = "SELECT string_agg(DISTINCT settings, ', ') FROM seen";
    let seen = watcher.postgres().unwrap().query_one(seen, &[]).unwrap();
    assert_eq!(seen.get::<_, &str>(0), "remote_apply 3min");
}
