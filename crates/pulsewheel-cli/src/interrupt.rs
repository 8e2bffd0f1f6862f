//! Turns Ctrl-C, SIGINT and SIGTERM into a request that a command can finish its work before obeying.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};

/// The longest that anything waits before it looks for a request.
pub(crate) const GLANCE: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub(crate) fn catch() -> io::Result<Interrupt> {
        let interrupt = Interrupt(Arc::default());
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&interrupt.0))?;
        }
        Ok(interrupt)
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn wait(&self) {
        while !self.is_requested() {
            thread::sleep(GLANCE);
        }
    }
}
