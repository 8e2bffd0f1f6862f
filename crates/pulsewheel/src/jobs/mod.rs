//! Recurring work with a name, a health record and a watchdog.
//!
//! A job is a chain of one-shot events on the host's scheduler, under the same order and limits as
//! the rest. An enabled job is running or has exactly one successor. Start at [`Jobs`].

mod chain;
mod cursor;
mod error;
mod invariants;
mod job;
mod registry;
mod run;
mod saved;
mod status;

pub use cursor::{Cursor, ListCursor, OrderedKeys};
pub use error::JobError;
pub use job::{Job, Outcome};
pub use registry::{Jobs, Registered};
pub use run::{JobEvent, JobRun};
pub use status::{Failure, JobHealth, JobStatus};
