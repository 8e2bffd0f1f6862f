//! A deadline's whole life, in three durable commits for each batch, against one plain insert.

use std::time::Duration;

use pulsewheel_durable::{Deadline, IfExists, Queue, Store};

use super::{execute, open};
use crate::harness::Bound::AtLeast;
use crate::harness::{Contender, Figure, Report, Scale, Tally, cost_ratio_named};

const BATCH: u64 = 500;
const PAYLOAD: [u8; 64] = [7; 64];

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
    let mut report = cost_ratio_named(&name, cases, |ratio| ratio);
    let rate = 1e9 / report.value(&format!("{name}_deadline_ns"));
    report.add(Figure::new(format!("{store}_deadlines"), rate, "/s").required(AtLeast(5_000.0)));
    report
}

fn batched(
    name: &'static str,
    batches: u64,
    mut store: Store,
    work: fn(&mut Store, &[String]),
) -> Contender {
    let mut keys = (0_u64..).map(|number| format!("auction:{number:09}"));
    Contender::new(name, move || {
        for _ in 0..batches {
            work(
                &mut store,
                &Vec::from_iter(keys.by_ref().take(BATCH as usize)),
            );
        }
        Tally::of(batches * BATCH)
    })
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
