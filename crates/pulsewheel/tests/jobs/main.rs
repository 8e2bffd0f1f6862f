//! Periodic jobs, seen through the public API, one topic a module.

mod cadence;
mod callbacks;
mod cursors;
mod model;
mod registering;
#[cfg(feature = "serde")]
mod restoring;
mod support;
mod watchdog;
