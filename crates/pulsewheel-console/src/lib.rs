//! A live web console that shows why a pulse was slow, with Prometheus metrics and a trace export.
//!
//! It serves from a thread of its own. The game thread hands it a bounded summary after each pulse,
//! and never waits for it or for a client. One console can watch [many loops](Console::attach_named),
//! and keep [captures](ConsoleConfig::captures) of their bad moments for later.
//!
//! ```
//! use pulsewheel::Scheduler;
//! use pulsewheel::pulse::{PulseConfig, PulseLoop};
//! use pulsewheel_console::{Console, ConsoleConfig};
//!
//! let mut server = PulseLoop::new(PulseConfig::default(), |it: Scheduler<()>| it, |_, _, _| {})?;
//!
//! let console = Console::start(ConsoleConfig::default().address(([127, 0, 0, 1], 0)))?;
//! println!("Open {}", console.url());
//! console.attach(server.parts().1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod capture;
mod config;
mod console;
mod error;
mod game;
mod http;
mod load;
mod loops;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use capture::{Capture, CaptureError};
pub use config::ConsoleConfig;
pub use console::Console;
pub use error::Error;
#[doc(hidden)]
pub use game::HostLoop;

// `ConsoleConfig::routes` takes its router, so users need this very version.
#[cfg(feature = "axum-0-8")]
pub use axum;

/// A panic in one request must not take the console down with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
