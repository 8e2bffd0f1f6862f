//! Recurring work with a name, a health record and a watchdog.
//!
//! A job is a chain of one-shot events on the host's scheduler, under the same order and limits as
//! the rest. An enabled job is running or has exactly one successor. Start at [`Jobs`].
//!
//! ```
//! use pulsewheel::jobs::{Job, JobRun, Jobs, Outcome};
//! use pulsewheel::{Every, Host, Scheduler, Ticks};
//!
//! struct World { saves: u32, scheduler: Scheduler<JobRun> }
//!
//! impl Host for World {
//!     type Event = JobRun;
//!     fn scheduler(&mut self) -> &mut Scheduler<JobRun> { &mut self.scheduler }
//! }
//!
//! let mut world = World { saves: 0, scheduler: Scheduler::new() };
//! let mut jobs = Jobs::new();
//! jobs.register(&mut world, Job::new("autosave", Every::rate(Ticks(10))), |world| {
//!     world.saves += 1;
//!     Outcome::Done
//! })?;
//!
//! for _ in 0..=30 {
//!     world.run_tick(|world, fired| jobs.run(world, &fired.event));
//!     jobs.watch(&mut world)?;
//! }
//! assert_eq!(world.saves, 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod calling;
mod chain;
mod cursor;
mod error;
mod invariants;
mod job;
mod keeping_up;
mod registry;
mod removing;
mod run;
mod saved;
mod status;

pub use cursor::{Cursor, ListCursor, OrderedKeys};
pub use error::JobError;
pub use job::{Job, Outcome};
pub(crate) use registry::function_of;
pub use registry::{Jobs, Registered};
pub use run::{JobEvent, JobRun};
pub use status::{Failure, JobHealth, JobStatus};
