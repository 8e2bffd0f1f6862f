//! The heartbeat of a server: a fixed rate, phases in order, and nothing starved.
//!
//! [`PulseLoop`] joins the scheduler, jobs, the mailbox and maintenance to the parts in this
//! module. Each of those parts also works alone.
//!
//! ```
//! use pulsewheel::pulse::{Priority, PulseConfig, PulseLoop, Task};
//! use pulsewheel::{Cadence, Scheduler, Ticks};
//!
//! type World = (Vec<&'static str>, Scheduler<&'static str>);
//!
//! let mut server = PulseLoop::new(
//!     PulseConfig::default(),
//!     |scheduler| (Vec::new(), scheduler),
//!     |(log, _): &mut World, fired, _| log.push(fired.event),
//! )?;
//! let (world, context) = server.parts();
//! world.1.schedule(Ticks(0), "a spell lands")?;
//! let output = Task::every("output", Cadence::pulses(1)).priority(Priority::IO_WRITE);
//! context.add_task(output, |(log, _), context| {
//!     log.push("output is flushed");
//!     context.control().stop();
//! })?;
//!
//! server.run();
//! assert_eq!(server.world().0, ["a spell lands", "output is flushed"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allowance;
mod between;
mod config;
mod context;
mod driver;
mod error;
mod gate;
mod groups;
mod idle;
mod jobs;
#[cfg(feature = "serde")]
mod opening;
pub mod pacing;
mod phases;
pub mod profiler;
mod registry;
pub mod sweeps;
mod taping;
mod task;
mod witness;

pub use between::Remote;
pub use config::PulseConfig;
pub use context::Context;
pub use driver::PulseLoop;
pub use error::Error;
pub use gate::Gate;
pub use idle::Idle;
pub use registry::TaskId;
pub use task::{Priority, Task};

#[cfg(feature = "serde")]
pub(crate) use {
    opening::Opening,
    taping::{Order, Session, Sink},
};
