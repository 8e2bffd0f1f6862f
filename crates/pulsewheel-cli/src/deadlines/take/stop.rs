//! Turns SIGINT and SIGTERM into a request to stop, which gives time to settle claims.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{process, thread};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::output;

/// The longest that anything waits before it looks for a request.
pub(super) const GLANCE: Duration = Duration::from_millis(200);

/// How long a database that does not answer may hold up the exit.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct Stop(Arc<AtomicBool>);

impl Stop {
    pub(super) fn on_signals() -> Result<Stop> {
        let stop = Stop(Arc::default());
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&stop.0))?;
        }
        let watched = stop.clone();
        thread::spawn(move || {
            while !watched.is_requested() {
                thread::sleep(GLANCE);
            }
            thread::sleep(GRACE);
            output::tell(
                "error: stopped while the store was not answering; any claims end with their lease",
            );
            process::exit(1);
        });
        Ok(stop)
    }

    pub(super) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
