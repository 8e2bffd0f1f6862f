//! Periodic jobs, seen through the public API, one topic a module.

mod cadence;
mod callbacks;
mod cursors;
mod keeping_up;
mod model;
mod registering;
mod removing;
#[cfg(feature = "serde")]
mod restoring;
mod rollback;
mod support;
mod watchdog;
