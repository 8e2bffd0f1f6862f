//! Turns Ctrl-C, SIGINT and SIGTERM into a request that a command can finish its work before obeying.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use tokio::runtime::Builder;
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{ctrl_break, ctrl_c};

/// The longest that anything waits before it looks for a request.
pub(crate) const GLANCE: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub(crate) fn catch() -> io::Result<Interrupt> {
        let interrupt = Interrupt(Arc::default());
        let runtime = Builder::new_current_thread().enable_io().build()?;
        let _inside = runtime.enter();
        #[cfg(unix)]
        let (mut first, mut second) = (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        );
        #[cfg(windows)]
        let (mut first, mut second) = (ctrl_c()?, ctrl_break()?);
        let requested = Arc::clone(&interrupt.0);
        // It never ends, so that a second request cannot kill the command either.
        let listen = async move {
            loop {
                tokio::select! {
                    _ = first.recv() => {}
                    _ = second.recv() => {}
                }
                requested.store(true, Ordering::Relaxed);
            }
        };
        thread::spawn(move || runtime.block_on(listen));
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
