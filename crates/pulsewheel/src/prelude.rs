//! The few names that most games need: `use pulsewheel::prelude::*;`.
//!
//! It can be glob-imported beside any other crate of this project, and hides nothing of `std`'s
//! prelude. Bevy's prelude has an `Event` and a `Timer` of its own, so a Bevy game imports
//! `bevy_pulsewheel::prelude` instead.

pub use crate::jobs::{Job, JobRun, Outcome};
pub use crate::pulse::{Context, PulseConfig, PulseLoop, Task};
pub use crate::routine::{Cx, Routine, Signal};
pub use crate::{
    Cadence, Event, EventId, Every, Fired, Host, Owner, Rate, Scheduler, Tick, Ticks, Timer,
};
