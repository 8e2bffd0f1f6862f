//! The operating system's ways of asking the server to stop.

use std::io;

use pulsewheel::pulse::pacing::Control;
use tokio::runtime::{Builder, Runtime};
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak, CtrlC, CtrlClose, ctrl_break, ctrl_c, ctrl_close};

/// From when it is made, a request to stop no longer kills the process.
pub(crate) struct Signals {
    runtime: Runtime,
    listeners: Listeners,
}

impl Signals {
    pub(crate) fn catch() -> io::Result<Signals> {
        let runtime = Builder::new_current_thread().enable_io().build()?;
        let listeners = runtime.block_on(async { listen() })?;
        Ok(Signals { runtime, listeners })
    }

    /// Passes on every request, and any that has come already.
    pub(crate) fn stop(self, control: Control) {
        let (mut interrupt, mut terminate, mut hang_up) = self.listeners;
        // It never ends, so that a second request cannot kill the server while it saves.
        let pass_on = async move {
            loop {
                tokio::select! {
                    _ = interrupt.recv() => {}
                    _ = terminate.recv() => {}
                    _ = hang_up.recv() => {}
                }
                control.stop();
            }
        };
        std::thread::spawn(move || self.runtime.block_on(pass_on));
    }
}

#[cfg(unix)]
type Listeners = (Signal, Signal, Signal);
#[cfg(windows)]
type Listeners = (CtrlC, CtrlBreak, CtrlClose);

#[cfg(unix)]
fn listen() -> io::Result<Listeners> {
    let interrupt = signal(SignalKind::interrupt())?;
    let terminate = signal(SignalKind::terminate())?;
    Ok((interrupt, terminate, signal(SignalKind::hangup())?))
}

/// When its window is closed, a program has five seconds to finish.
#[cfg(windows)]
fn listen() -> io::Result<Listeners> {
    Ok((ctrl_c()?, ctrl_break()?, ctrl_close()?))
}
