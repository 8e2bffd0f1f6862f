//! One suite, run on each real store. Time is a manual clock, but for the worker's tests.
//!
//! The PostgreSQL tests use the server at `PULSEWHEEL_TEST_POSTGRES`, each in a schema of its own.

mod calendars;
mod delivery;
mod game;
mod held;
mod log;
mod long_queues;
mod mailbox;
mod model;
mod opening;
mod operating;
mod repeats;
mod rig;
mod schema;
mod suspects;
mod trouble;
mod worker;
mod writing;

use std::time::Duration;

use jiff::Timestamp;
use pulsewheel_durable::{Deadline, Delivery, Error, IfExists, Put, Queue, State, Store};

use game::{Game, eventually, long_lease, put_due};
use log::Log;
use rig::{Rig, on_each_store};

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn keys(deliveries: &[Delivery]) -> Vec<&str> {
    deliveries.iter().map(Delivery::key).collect()
}
