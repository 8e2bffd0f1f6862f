//! Worker processes that compete on one queue, while one of them is killed and the server crashes:
//! directly, through a pooler, and with a standby that takes over.
//!
//! Neither blow is left to timing. Two gates, which are locks that the test holds, stop every worker
//! inside a transaction that has acknowledged a deadline and has yet to commit its effect.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::{env, io, process, thread};

use crate::cluster::{Pair, Pooler};
use crate::*;

const EFFECTS: i64 = 10_000;
const WORKERS: i64 = 4;

/// Set for the copies of this test that are the workers.
const WORKER_URL: &str = "PULSEWHEEL_TEST_WORKER_URL";

/// `effects` has no unique key, so that an effect applied twice would show.
const TABLES_AND_GATES: &str = "
    CREATE TABLE effects (key BIGINT, attempt BIGINT);
    CREATE SEQUENCE begun;
    CREATE FUNCTION pass_gates() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE place BIGINT := nextval('begun');
    BEGIN
        IF place > 2000 THEN PERFORM pg_advisory_xact_lock_shared(1); END IF;
        IF place > 5000 THEN PERFORM pg_advisory_xact_lock_shared(2); END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER gates AFTER INSERT ON effects FOR EACH ROW EXECUTE FUNCTION pass_gates();
    SELECT pg_advisory_lock(1), pg_advisory_lock(2)";

fn queue() -> Queue {
    // On a busy machine short leases run out often, and that must not bury anything.
    let queue = Queue::default().max_attempts(u32::MAX).unwrap();
    queue.lease(Duration::from_secs(3)).unwrap()
}

fn apply(queue: &Queue, store: &mut Store, delivery: &Delivery) -> Result<(), Error> {
    let mut transaction = store.postgres()?.transaction()?;
    queue.acknowledge(&mut transaction, delivery)?;
    let key: i64 = delivery.key().parse().unwrap();
    let attempt = i64::from(delivery.attempt());
    transaction.batch_execute(&format!("INSERT INTO effects VALUES ({key}, {attempt})"))?;
    Ok(transaction.commit()?)
}

/// Works until its input closes, so that it cannot outlive the test.
fn be_a_worker(url: &str) {
    // So that the server can say which process waits at a gate.
    let separator = if url.contains('?') { '&' } else { '?' };
    let url = format!("{url}{separator}application_name={}", process::id());
    let mut game = Game::start(Store::open(&url).unwrap(), queue());
    let input = thread::spawn(|| io::read_to_string(io::stdin()));
    while !input.is_finished() {
        for delivery in game.tick() {
            // One that fails is dropped, and so is delivered again.
            _ = game
                .worker
                .run(move |queue, store| apply(queue, store, &delivery));
        }
        thread::sleep(Duration::from_millis(10));
    }
}

fn spawn_worker(url: &str) -> Child {
    let test = "exactly_once::each_effect_is_applied_once_though_a_worker_and_the_server_crash";
    Command::new(env::current_exe().unwrap())
        .args([test, "--exact", "--ignored", "--nocapture"])
        .env(WORKER_URL, url)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap()
}

/// Returns how many effects have been committed by then, and the process of one that waits.
fn wait_at_gate(store: &mut Store, gate: u32, workers: i64) -> (i64, i64) {
    let waiting = format!(
        "FROM pg_locks JOIN pg_stat_activity USING (pid)
         WHERE locktype = 'advisory' AND objid = {gate} AND NOT granted"
    );
    eventually(&format!("{workers} workers wait at gate {gate}"), || {
        number(store, &format!("SELECT count(*) {waiting}")) == workers
    });
    let process = format!("SELECT min(application_name)::bigint {waiting}");
    let effects = number(store, "SELECT count(*) FROM effects");
    (effects, number(store, &process))
}

fn start_cluster() -> Cluster {
    // The gates must hold for as long as a busy machine needs.
    Cluster::start_with("lock_timeout = 10min", &[])
}

fn crash_and_recover(cluster: &Cluster) -> &Cluster {
    cluster.crash();
    cluster.start_again();
    assert!(cluster.log().contains("automatic recovery in progress"));
    cluster
}

/// The workers reach `cluster` by `url`, over at most `connections` at once. `crash` returns the
/// server that goes on.
fn each_effect_is_applied_once<'a>(
    cluster: &Cluster,
    url: &str,
    connections: i64,
    crash: impl FnOnce() -> &'a Cluster,
) {
    let mut store = cluster.open();
    script(&mut store, TABLES_AND_GATES);
    let deadlines = Vec::from_iter((0..EFFECTS).map(|key| due_now(key.to_string())));
    queue()
        .put_all(&mut store, &deadlines, IfExists::Keep)
        .unwrap();
    let mut workers = Vec::from_iter((0..WORKERS).map(|_| spawn_worker(url)));

    let (effects, waiting) = wait_at_gate(&mut store, 1, connections);
    assert_eq!(effects, 2_000);
    let victim = workers.iter().position(|it| i64::from(it.id()) == waiting);
    let mut victim = workers.remove(victim.unwrap());
    victim.kill().unwrap();
    assert_eq!(victim.wait().unwrap().signal(), Some(9));
    script(&mut store, "SELECT pg_advisory_unlock(1)");

    // The one that is missing was the victim's, and has been rolled back.
    let cut_short = connections.min(WORKERS - 1);
    assert_eq!(wait_at_gate(&mut store, 2, cut_short).0, 4_999);

    let mut store = crash().open();
    eventually("the queue is empty", || {
        queue().list(&mut store, "", 1).unwrap().is_empty()
    });
    for mut survivor in workers {
        assert_eq!(survivor.try_wait().unwrap(), None);
        // Waiting closes its input.
        assert!(survivor.wait().unwrap().success());
    }
    let counts = [
        "SELECT count(*) FROM effects",
        "SELECT count(DISTINCT key) FROM effects",
    ];
    assert_eq!(counts.map(|count| number(&mut store, count)), [EFFECTS; 2]);
    let redone = number(&mut store, "SELECT count(*) FROM effects WHERE attempt > 1");
    assert!(
        redone > cut_short,
        "the victim's and {cut_short} more were cut short, but {redone} came again"
    );
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn each_effect_is_applied_once_though_a_worker_and_the_server_crash() {
    if let Ok(url) = env::var(WORKER_URL) {
        return be_a_worker(&url);
    }
    let cluster = start_cluster();
    let crash = || crash_and_recover(&cluster);
    each_effect_is_applied_once(&cluster, &cluster.url(), WORKERS, crash);
}

#[test]
#[ignore = "needs PostgreSQL's server programs and PgBouncer"]
fn each_effect_is_applied_once_through_a_pooler_with_fewer_connections_than_workers() {
    let cluster = start_cluster();
    let pooler = Pooler::start(&cluster, 2);
    each_effect_is_applied_once(&cluster, &pooler.url(), 2, || crash_and_recover(&cluster));
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn each_effect_is_applied_once_across_the_promotion_of_a_standby() {
    let pair = Pair::around(start_cluster());
    each_effect_is_applied_once(&pair.primary, &pair.url(), WORKERS, || {
        pair.fail_over();
        &pair.standby
    });
}
