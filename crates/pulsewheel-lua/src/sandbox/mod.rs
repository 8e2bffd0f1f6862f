//! One version of one script, in a Lua state of its own.
//!
//! Separate states keep scripts' globals, libraries and memory apart, and let a failed reload be
//! thrown away whole.

mod budget;
mod closers;
mod disposal;
mod door;
mod memory;
mod meter;
mod natives;
mod pattern;
mod running;
mod state;

pub(crate) use budget::Allowance;
pub(crate) use door::{Door, Request};
pub(crate) use running::{Culprit, Ending, Failure, Remains};
pub(crate) use state::Sandbox;
