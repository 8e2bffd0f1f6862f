//! What only PostgreSQL has: a server that crashes, TLS, and many processes at once.
//!
//! Each test starts a cluster of its own, so PostgreSQL's server programs and `pgbouncer` must be on
//! the PATH, as `.ci/with-postgres` has them.
#![cfg(unix)]

mod certificates;
mod cluster;
mod dialing;
mod drill;
mod encodings;
mod exactly_once;
mod failover;
mod game;
mod handshake;
mod lending;
mod locking;
mod migration;
mod openssl;
mod options;
mod outage;
mod pooling;
mod read_only;
mod rights;
mod scaling;
mod tls;
mod user;

use std::time::Duration;

use pulsewheel_durable::{Deadline, Delivery, Error, IfExists, Put, Queue, Store};

use cluster::{Cluster, eventually};
use game::Game;

fn script(store: &mut Store, statements: &str) {
    store.postgres().unwrap().batch_execute(statements).unwrap();
}

fn number(store: &mut Store, query: &str) -> i64 {
    let client = store.postgres().unwrap();
    client.query_one(query, &[]).unwrap().get(0)
}

/// Has the server end the store's connection.
fn hang_up(store: &mut Store) {
    let client = store.postgres().unwrap();
    let terminate = "SELECT pg_terminate_backend(pg_backend_pid())";
    client.batch_execute(terminate).unwrap_err();
}

fn due_now(key: impl Into<String>) -> Deadline {
    Deadline::after(key, Duration::ZERO)
}
