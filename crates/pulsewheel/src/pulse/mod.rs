//! The heartbeat of a server.

mod gate;
pub mod pacing;
pub mod profiler;
pub mod sweeps;

pub use crate::time::{Cadence, CadenceError};
pub use gate::Gate;
