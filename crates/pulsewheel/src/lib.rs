//! The clock and scheduler of a game server: exact timers that survive overload.
//!
//! Events are plain values. The host pulls the ones that are due, so a handler has the whole
//! world and the whole scheduler to work with.
//!
//! ```
//! use pulsewheel::{Scheduler, Ticks, Timer};
//!
//! let mut scheduler = Scheduler::new();
//! let goblin = scheduler.add_owner(17);
//! scheduler.schedule(Ticks(2), "the door closes")?;
//! scheduler.schedule(Timer::after(Ticks(1)).owner(goblin), "the goblin flees")?;
//! scheduler.remove_owner(goblin)?; // its timers die with it
//!
//! let mut seen = Vec::new();
//! for _ in 0..3 {
//!     scheduler.run_tick(|_, fired| seen.push(fired.event));
//! }
//! assert_eq!(seen, ["the door closes"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`Scheduler`]. [`Config`] says what happens under overload.

pub mod calendar;
mod deck;
pub mod diagnostics;
pub mod jobs;
mod limiter;
pub mod mailbox;
pub mod maintenance;
#[cfg(feature = "serde")]
mod packing;
mod panics;
pub mod prelude;
pub mod pulse;
pub mod routine;
mod scheduler;
#[cfg(feature = "serde")]
mod snapshot;
mod storage;
#[cfg(feature = "serde")]
pub mod tape;
mod time;

/// For pulsewheel's other crates, which catch panics too. It is no part of the API.
#[doc(hidden)]
pub mod __panics {
    pub use crate::panics::{Panic, PanicLog, Source, catch};
}

/// For `pulsewheel-lua`, whose wakes must be quick too. It is no part of the API.
#[doc(hidden)]
pub mod __speed {
    pub use crate::storage::{CACHE_LINE, prefetch_address};
    pub use crate::time::Timebase;
}

/// For `bevy_pulsewheel`, whose saves hold exports. It is no part of the API.
#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod __saving {
    pub use crate::packing::{check_nesting, decode, encode};
    pub use crate::snapshot::{Envelope, OpenExport};
}

pub use panics::silence_caught_panics;
pub use scheduler::{
    Callback, Cancelled, Config, ConfigError, Corruption, Cut, Durability, Error, Event, EventId,
    Every, Fired, Host, Owner, PassReport, Refused, RollbackError, Savepoint, Scheduler, Stop,
    Timer, TimerInfo,
};
#[cfg(feature = "serde")]
pub use snapshot::{Imported, LeftOut, Loader, Orphan, Restored, SnapshotError};
pub use time::{
    Cadence, CadenceError, Clock, ManualClock, Rate, RateError, SystemClock, Tick, Ticks, TimeScale,
};

/// Implements [`trait@Event`] for an enum or a struct. It needs the `derive` feature.
///
/// ```
/// use pulsewheel::jobs::JobRun;
/// use pulsewheel::{Durability, Event};
///
/// #[derive(Event)]
/// enum Action {
///     CurseLifts,
///     #[event(kind = "melee", ephemeral)]
///     Swing,
///     #[event(job)]
///     Job(JobRun),
/// }
///
/// assert_eq!(Action::CurseLifts.kind(), "curse-lifts");
/// assert_eq!(Action::Swing.durability(), Durability::Ephemeral);
/// ```
///
/// | In `#[event(..)]` | Effect |
/// |---|---|
/// | `kind = "name"` | names it, in place of the variant's name in kebab case |
/// | `kind = Spell::name` | names it by calling that function on a reference to its only field |
/// | `saved`, `reconstructible`, `ephemeral` | sets its [`Durability`]; on an enum, the default for the variants that do not forward |
/// | `forward` | takes the kind and the durability of its only field, unless they are given, and implements `From` for the field's type, unless that is a bare type parameter |
/// | `job` | forwards a [`JobRun`](jobs::JobRun), and implements [`JobEvent`](jobs::JobEvent) |
///
/// A struct takes the attributes of a variant.
///
#[cfg(feature = "derive")]
pub use pulsewheel_derive::Event;
