//! Durable deadlines, on SQLite and, if `PULSEWHEEL_TEST_POSTGRES` names a scratch database, on that.

mod backlog;
mod start_up;
mod throughput;

use pulsewheel_durable::Store;

use crate::harness::{Report, Scale};
use backlog::Statistics;

pub(crate) use start_up::start_once;

const POSTGRES: &str = "PULSEWHEEL_TEST_POSTGRES";
const BATCH: u64 = 500;
const PAYLOAD: [u8; 64] = [7; 64];

pub(crate) fn run(scale: Scale) -> Report {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let file = |name: &str| format!("sqlite:{}", folder.path().join(name).display());
    let mut reports = vec![measure("sqlite", file, scale)];
    match std::env::var(POSTGRES) {
        Ok(url) => {
            let schema = |name: &str| own_schema(&url, name);
            reports.extend([
                measure("postgres", schema, scale),
                measure_strain(schema, scale),
            ]);
        }
        Err(_) => eprintln!("warning: PostgreSQL is not measured, as {POSTGRES} is not set"),
    }
    reports.into_iter().collect()
}

/// `address` makes an empty store of the given name.
fn measure(store: &str, address: impl Fn(&str) -> String, scale: Scale) -> Report {
    [
        throughput::run(store, &address("busy"), scale),
        start_up::run(store, [address("small"), address("large")], scale),
        backlog::command_against_library(store, &address("take"), scale),
    ]
    .into_iter()
    .collect()
}

/// What slows a queue only on PostgreSQL.
fn measure_strain(address: impl Fn(&str) -> String, scale: Scale) -> Report {
    let backlogs = [
        ("postgres_long_queue", Statistics::Fresh),
        ("postgres_long_queue_stale", Statistics::Stale),
        ("postgres_long_queue_emptied", Statistics::Emptied),
    ]
    .map(|(name, statistics)| backlog::long_against_short(name, &address, statistics, scale));
    let snapshot = throughput::under_a_snapshot(&address("snapshot"), scale);
    backlogs.into_iter().chain([snapshot]).collect()
}

fn own_schema(url: &str, name: &str) -> String {
    let schema = format!("pulsewheel_bench_{name}");
    let make = format!("DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema}");
    execute(&mut open(url), &make);
    let joint = if url.contains('?') { '&' } else { '?' };
    format!("{url}{joint}options=-csearch_path%3D{schema}")
}

fn open(address: &str) -> Store {
    Store::open(address).expect("the store opens")
}

fn execute(store: &mut Store, statements: &str) {
    if let Ok(sqlite) = store.sqlite() {
        return sqlite.execute_batch(statements).expect("the SQL is sound");
    }
    let postgres = store.postgres().expect("the server is there");
    postgres
        .batch_execute(statements)
        .expect("the SQL is sound");
}
