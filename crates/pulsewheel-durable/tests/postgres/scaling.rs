//! The work that the server does for each deadline, by its own counters. It must not grow with the
//! backlog or with the dead rows that cannot yet be removed, whatever the planner believes.

use std::ops::Range;

use pulsewheel_durable::postgres::Transaction;

use crate::*;

const BATCH: usize = 500;
const BACKLOG: usize = 100_000;

/// For one call. A search through the backlog is far over one or the other.
const MOST_ROWS: i64 = 20 * BATCH as i64;
const MOST_BLOCKS: i64 = 40 * BATCH as i64;

/// What has been read of our table and its indexes.
#[derive(Clone, Copy, Debug)]
struct Work {
    rows: i64,
    blocks: i64,
}

impl Work {
    fn so_far(store: &mut Store) -> Work {
        script(store, "SELECT pg_stat_force_next_flush()");
        let rows = "SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = ours.relid)::bigint
                    FROM pg_stat_user_tables AS ours WHERE relname = 'pulsewheel_deadlines'";
        let blocks = "SELECT heap_blks_read + heap_blks_hit + idx_blks_read + idx_blks_hit
                      FROM pg_statio_user_tables WHERE relname = 'pulsewheel_deadlines'";
        Work {
            rows: number(store, rows),
            blocks: number(store, blocks),
        }
    }

    fn of<T>(store: &mut Store, call: impl FnOnce(&mut Store) -> T) -> (Work, T) {
        let before = Work::so_far(store);
        let result = call(store);
        let after = Work::so_far(store);
        let work = Work {
            rows: after.rows - before.rows,
            blocks: after.blocks - before.blocks,
        };
        (work, result)
    }
}

fn start_cluster() -> Cluster {
    Cluster::start_with("autovacuum = off", &[])
}

fn key(number: usize) -> String {
    format!("deadline:{number:06}")
}

fn put(queue: &Queue, store: &mut Store, numbers: Range<usize>) {
    let deadlines = Vec::from_iter(numbers.map(key).map(due_now));
    let stored = queue.put_all(store, &deadlines, IfExists::Keep).unwrap();
    assert_eq!(stored, deadlines.len());
}

#[track_caller]
fn cheaply<T>(store: &mut Store, call: impl FnOnce(&mut Store) -> Result<T, Error>) -> T {
    let (work, result) = Work::of(store, call);
    assert!(work.blocks > 0, "the server is not counting");
    assert!(
        work.rows <= MOST_ROWS && work.blocks <= MOST_BLOCKS,
        "{work:?} for at most {BATCH} deadlines"
    );
    result.unwrap()
}

/// Makes `call` in a transaction of the game's own, whose settings it must leave as they were.
fn in_the_games_transaction<T>(
    store: &mut Store,
    call: impl FnOnce(&mut Transaction) -> Result<T, Error>,
) -> Result<T, Error> {
    let settings = |transaction: &mut Transaction| {
        let rows = transaction.query("SELECT name || ' = ' || setting FROM pg_settings", &[]);
        Vec::<String>::from_iter(rows.unwrap().iter().map(|row| row.get(0)))
    };
    let mut transaction = store.postgres()?.transaction()?;
    // Not the default, so that a reset would show.
    transaction.batch_execute("SET LOCAL enable_bitmapscan = off")?;
    let before = settings(&mut transaction);
    let result = call(&mut transaction)?;
    let mut changed = settings(&mut transaction);
    changed.retain(|setting| !before.contains(setting));
    assert!(changed.is_empty(), "{changed:?}");
    transaction.commit()?;
    Ok(result)
}

/// Puts a backlog that the statistics know nothing of, and works on the start of it.
fn assert_a_backlog_is_not_searched(store: &mut Store) {
    let queue = Queue::named("backlog").unwrap();
    put(&queue, store, 0..BACKLOG);

    let wait = cheaply(store, |store| queue.time_until_ready(store));
    assert_eq!(wait, Some(Duration::ZERO));
    let claimed = cheaply(store, |store| queue.claim(store, BATCH));
    assert_eq!(cheaply(store, |store| queue.renew(store, &claimed)), BATCH);
    assert_eq!(
        cheaply(store, |store| queue.release(store, &claimed)),
        BATCH
    );
    let claimed = cheaply(store, |store| queue.claim(store, BATCH));
    cheaply(store, |store| {
        queue.fail(store, &claimed[0], "no such player")
    });
    let done = cheaply(store, |store| queue.acknowledge_all(store, &claimed));
    assert_eq!(done, BATCH - 1);

    let last = key(BACKLOG - 1);
    assert!(cheaply(store, |store| queue.get(store, &last)).is_some());
    assert!(cheaply(store, |store| queue.cancel(store, &last)));
    let listed = cheaply(store, |store| queue.list(store, "", BATCH));
    assert_eq!(listed.len(), BATCH);

    let claimed = cheaply(store, |store| {
        in_the_games_transaction(store, |ours| queue.claim(ours, BATCH))
    });
    cheaply(store, |store| {
        in_the_games_transaction(store, |ours| queue.acknowledge(ours, &claimed[0]))
    });
    let done = cheaply(store, |store| {
        in_the_games_transaction(store, |ours| queue.acknowledge_all(ours, &claimed))
    });
    assert_eq!(done, BATCH - 1);
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_backlog_is_not_searched_when_the_statistics_are_of_another_queue() {
    let cluster = start_cluster();
    let mut store = cluster.open();
    put(&Queue::default(), &mut store, 0..5_000);
    script(&mut store, "VACUUM ANALYZE pulsewheel_deadlines");
    assert_a_backlog_is_not_searched(&mut store);
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_backlog_is_not_searched_when_the_statistics_say_that_there_are_no_rows() {
    let cluster = start_cluster();
    let mut store = cluster.open();
    put(&Queue::default(), &mut store, 0..5_000);
    script(&mut store, "DELETE FROM pulsewheel_deadlines");
    script(&mut store, "ANALYZE pulsewheel_deadlines");
    let empty_pages = "SELECT relpages::bigint FROM pg_class WHERE relname = 'pulsewheel_deadlines' AND reltuples = 0";
    assert!(number(&mut store, empty_pages) > 0);
    assert_a_backlog_is_not_searched(&mut store);
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_backlog_is_not_searched_when_there_are_no_statistics() {
    let cluster = start_cluster();
    assert_a_backlog_is_not_searched(&mut cluster.open());
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn dead_rows_that_an_old_snapshot_keeps_are_not_read_again_and_again() {
    const THIRD: usize = 20_000;
    let (cluster, queue) = (start_cluster(), Queue::default());
    let (mut store, mut report) = (cluster.open(), cluster.client());
    let hold = "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM pulsewheel_deadlines";
    report.batch_execute(hold).unwrap();

    let [first, _, last] = [0, THIRD, 2 * THIRD].map(|start| {
        let pass = |store: &mut Store| {
            for start in (start..start + THIRD).step_by(BATCH) {
                put(&queue, store, start..start + BATCH);
                let claimed = queue.claim(store, BATCH).unwrap();
                assert_eq!(queue.acknowledge_all(store, &claimed).unwrap(), BATCH);
            }
        };
        Work::of(&mut store, pass).0
    });
    // Searches from the front would read five times the rows. The margin is for a store's looks
    // behind its bookmark, whose number depends on the machine.
    assert!(
        last.rows < 3 * first.rows && 2 * last.blocks < 3 * first.blocks,
        "{first:?} at first, and {last:?} at last"
    );
}
