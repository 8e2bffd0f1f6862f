//! Runs `pulsewheel serve` as an operator would, and plays it over real sockets.

// These tests send signals.
#![cfg(unix)]

#[path = "../../../pulsewheel-console/tests/console/chromium.rs"]
mod chromium;
mod data_folder;
mod limits;
mod page;
mod passwords;
mod player;
mod scripts;
mod server;
mod stopping;
mod telnet;
mod web;
mod workload;

use std::time::{Duration, Instant};

use player::{PASSWORD, Player};
use server::Server;

/// It only ends a test that has failed.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let limit = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < limit, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
