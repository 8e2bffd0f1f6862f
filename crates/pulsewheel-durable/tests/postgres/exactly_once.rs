//! Worker processes that compete on one queue, while one of them is killed and the server crashes.
//!
//! Neither blow is left to timing. Two gates, which are locks that the test holds, stop every worker
//! inside a transaction that has acknowledged a deadline and has yet to commit its effect.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::{env, io, thread};

use crate::*;

const EFFECTS: i64 = 10_000;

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
    transaction.execute("INSERT INTO effects VALUES ($1, $2)", &[&key, &attempt])?;
    Ok(transaction.commit()?)
}

/// Works until its input closes, so that it cannot outlive the test.
fn be_a_worker(url: &str) {
    let mut game = Game::start(Store::open(url).unwrap(), queue());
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

fn spawn_worker(cluster: &Cluster) -> Child {
    let this_test =
        "exactly_once::each_effect_is_applied_once_though_a_worker_and_the_server_crash";
    Command::new(env::current_exe().unwrap())
        .args([this_test, "--exact", "--ignored", "--nocapture"])
        .env(WORKER_URL, cluster.url())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap()
}

/// Returns how many effects have been committed by then.
fn wait_at_gate(store: &mut Store, gate: u32, workers: i64) -> i64 {
    let waiting = format!(
        "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = {gate} AND NOT granted"
    );
    eventually(&format!("{workers} workers wait at gate {gate}"), || {
        number(store, &waiting) == workers
    });
    number(store, "SELECT count(*) FROM effects")
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn each_effect_is_applied_once_though_a_worker_and_the_server_crash() {
    if let Ok(url) = env::var(WORKER_URL) {
        return be_a_worker(&url);
    }
    // The gates must hold for as long as a busy machine needs.
    let cluster = Cluster::start_with("lock_timeout = 10min", &[]);
    let mut store = cluster.open();
    script(&mut store, TABLES_AND_GATES);
    let deadlines = Vec::from_iter((0..EFFECTS).map(|key| due_now(key.to_string())));
    queue()
        .put_all(&mut store, &deadlines, IfExists::Keep)
        .unwrap();
    let [mut victim, survivors @ ..] = [(); 4].map(|()| spawn_worker(&cluster));

    assert_eq!(wait_at_gate(&mut store, 1, 4), 2_000);
    victim.kill().unwrap();
    assert_eq!(victim.wait().unwrap().signal(), Some(9));
    script(&mut store, "SELECT pg_advisory_unlock(1)");

    // The one that is missing was the victim's, and has been rolled back.
    assert_eq!(wait_at_gate(&mut store, 2, 3), 4_999);
    cluster.crash();
    cluster.start_again();
    assert!(cluster.log().contains("automatic recovery in progress"));

    let mut store = cluster.open();
    eventually("the queue is empty", || {
        queue().list(&mut store, "", 1).unwrap().is_empty()
    });
    for mut survivor in survivors {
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
    assert!(redone >= 4, "four were cut short, but {redone} came again");
}
