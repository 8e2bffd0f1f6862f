//! What only PostgreSQL has: a server that crashes, TLS, and many processes at once.
//!
//! Each test starts a cluster of its own, so `initdb` and `pg_ctl` must be on the PATH, as
//! `.ci/with-postgres` has them.
#![cfg(unix)]

mod cluster;
mod exactly_once;
mod game;
mod migration;
mod outage;
mod tls;

use std::time::{Duration, Instant};

use pulsewheel_durable::{Deadline, Delivery, Error, IfExists, Put, Queue, Store};

use cluster::Cluster;
use game::Game;

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let give_up = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < give_up, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn script(store: &mut Store, statements: &str) {
    store.postgres().unwrap().batch_execute(statements).unwrap();
}

fn number(store: &mut Store, query: &str) -> i64 {
    let client = store.postgres().unwrap();
    client.query_one(query, &[]).unwrap().get(0)
}

fn due_now(key: impl Into<String>) -> Deadline {
    Deadline::after(key, Duration::ZERO)
}
