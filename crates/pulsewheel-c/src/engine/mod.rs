//! What is behind a `pw_scheduler`. The parts know nothing of the `State` that joins them, and the
//! operations on it come after both.

// The parts.
mod beats;
#[cfg(feature = "console")]
mod console;
#[cfg(not(feature = "console"))]
#[path = "no_console.rs"]
mod console;
mod dying;
mod kinds;
mod literals;
mod log;
mod postbox;
mod problem;
mod pulses;
mod roster;
mod running;
mod save_file;
mod settings;
mod slowest;
mod stored;
mod sweeps;
mod text;
mod work;

mod state;

// The operations.
mod arming;
mod describing;
mod firing;
mod looking;
mod owners;
mod saving;
mod ticking;
mod watching;

pub(crate) use kinds::LONGEST_NAME;
pub(crate) use postbox::{Letter, Postbox};
pub(crate) use problem::Problem;
pub(crate) use roster::Roster;
pub(crate) use saving::Count;
pub(crate) use settings::Settings;
pub(crate) use state::{JobHost, State, this_thread};
pub(crate) use sweeps::{Place, Sweep, SweepWork};
pub(crate) use text::screen;
pub(crate) use work::Work;
