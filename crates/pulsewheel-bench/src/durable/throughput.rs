//! A deadline's whole life, in three durable commits for each batch, against one plain insert.

use std::ops::Range;
use std::time::Duration;

use pulsewheel_durable::{Deadline, IfExists, Queue, Store};

use super::{BATCH, PAYLOAD, execute, open};
use crate::harness::Bound::{AtLeast, AtMost};
use crate::harness::{Contender, Figure, Report, Scale, Tally, cost_ratio_named};

pub(super) fn run(store: &str, address: &str, scale: Scale) -> Report {
    let batches = scale.of(20);
    let mut plain = open(address);
    execute(
        &mut plain,
        "CREATE TABLE plain (key TEXT PRIMARY KEY, due BIGINT, payload BYTEA)",
    );
    let cases = [
        batched("plain", batches, plain, insert),
        batched("deadline", batches, open(address), put_claim_acknowledge),
    ];
    let name = format!("{store}_vs_inserts");
    let mut report = cost_ratio_named(&name, cases, |ratio| {
        ratio.required(AtMost(12.0)).aim(AtMost(6.0))
    });
    let rate = 1e9 / report.value(&format!("{name}_deadline_ns"));
    report.add(Figure::new(format!("{store}_deadlines"), rate, "/s").required(AtLeast(5_000.0)));
    report
}

/// While another client holds a snapshot, PostgreSQL can clear away nothing that has finished.
pub(super) fn under_a_snapshot(address: &str, scale: Scale) -> Report {
    let cases = [("free", false), ("held", true)].map(|(name, holds)| {
        let (address, batches) = (address.to_owned(), scale.of(120));
        Contender::new(name, move || {
            let (mut store, mut other) = (open(&address), open(&address));
            execute(&mut store, "TRUNCATE pulsewheel_deadlines");
            if holds {
                execute(
                    &mut other,
                    "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1",
                );
            }
            in_batches(&mut store, 0..batches, put_claim_acknowledge)
        })
    });
    cost_ratio_named("postgres_old_snapshot", cases, |ratio| {
        ratio.required(AtMost(1.25))
    })
}

fn batched(
    name: &'static str,
    batches: u64,
    mut store: Store,
    work: fn(&mut Store, &[String]),
) -> Contender {
    let mut done = 0;
    Contender::new(name, move || {
        done += batches;
        in_batches(&mut store, done - batches..done, work)
    })
}

fn in_batches(store: &mut Store, batches: Range<u64>, work: fn(&mut Store, &[String])) -> Tally {
    for batch in batches.clone() {
        let numbers = batch * BATCH..(batch + 1) * BATCH;
        work(
            store,
            &Vec::from_iter(numbers.map(|number| format!("auction:{number:09}"))),
        );
    }
    Tally::of((batches.end - batches.start) * BATCH)
}

fn put_claim_acknowledge(store: &mut Store, keys: &[String]) {
    let queue = Queue::default();
    let due_now = |key: &String| Deadline::after(key, Duration::ZERO).payload(PAYLOAD);
    let deadlines = Vec::from_iter(keys.iter().map(due_now));
    let finished = queue
        .put_all(store, &deadlines, IfExists::Replace)
        .and_then(|_| queue.claim(store, keys.len()))
        .and_then(|claimed| queue.acknowledge_all(store, &claimed));
    assert_eq!(finished.expect("the store works"), keys.len());
}

/// Each database's quickest ordinary way: a prepared statement in a transaction, or one of arrays.
fn insert(store: &mut Store, keys: &[String]) {
    if let Ok(sqlite) = store.sqlite() {
        let transaction = sqlite.transaction().expect("the store works");
        let mut statement = transaction
            .prepare_cached("INSERT INTO plain VALUES (?1, 0, ?2)")
            .expect("the SQL is sound");
        for key in keys {
            statement.execute((key, PAYLOAD)).expect("the key is new");
        }
        drop(statement);
        return transaction.commit().expect("the store works");
    }
    let statement = "INSERT INTO plain SELECT unnest($1::TEXT[]), 0, $2";
    let postgres = store.postgres().expect("the server is there");
    postgres
        .execute(statement, &[&keys, &&PAYLOAD[..]])
        .expect("the keys are new");
}
