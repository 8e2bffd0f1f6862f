//! Periodic work on the whole world, spread out so that no pulse gets too much of it.
//!
//! [`Sweeps`] staggers whole sweeps, a [`Roster`] slices one over every pulse of its period, and a
//! [`QuietQueue`] keeps work for pulses with no heavy sweep. All are plain data that the host pulls
//! from, with no clock.

mod entry;
mod plan;
mod planner;
mod quiet;
mod roster;
mod set;
mod sweep;

pub use plan::{Plan, PlannedStage, PlannedSweep};
pub use quiet::QuietQueue;
pub use roster::Roster;
pub use set::{Due, SweepId, Sweeps};
pub use sweep::{PlanError, Sweep};
