//! Periodic work on the whole world, spread out so that no pulse gets too much of it.
//!
//! [`Sweeps`] staggers whole sweeps, a [`Roster`] slices one over every pulse of its period, and a
//! [`QuietQueue`] keeps work for pulses with no heavy sweep. All are plain data that the host pulls
//! from, with no clock.
//!
//! ```
//! use pulsewheel::pulse::sweeps::{Sweep, Sweeps};
//! use pulsewheel::{Cadence, Rate, Tick};
//!
//! let mut sweeps = Sweeps::new(Rate::default());
//! sweeps.add(Sweep::new("mobs", Cadence::pulses(2)), 'm')?;
//! sweeps.add(Sweep::new("rooms", Cadence::pulses(2)), 'r')?;
//!
//! let mut ran = String::new();
//! for tick in (0..4).map(Tick) {
//!     while let Some(due) = sweeps.next_due(tick) {
//!         ran.push(*due.payload);
//!     }
//! }
//! assert_eq!(ran, "mrmr");
//! # Ok::<(), pulsewheel::pulse::sweeps::PlanError>(())
//! ```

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

#[cfg(feature = "serde")]
pub(crate) use set::Positions;
