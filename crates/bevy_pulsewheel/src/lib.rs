//! Exact timers for Bevy. They trigger your own events in order, die with their entities, and cost
//! nothing while they wait.
//!
//! ```
//! use bevy_app::{App, Startup};
//! use bevy_ecs::prelude::*;
//! use bevy_pulsewheel::prelude::*;
//! use std::time::Duration;
//!
//! #[derive(EntityEvent)]
//! struct Explode(Entity);
//!
//! fn throw(mut commands: Commands) {
//!     let mut grenade = commands.spawn_empty();
//!     grenade.trigger_after(Duration::from_secs(3), Explode(grenade.id()));
//! }
//!
//! App::new()
//!     .add_plugins((bevy_time::TimePlugin, PulsewheelPlugin::default()))
//!     .add_systems(Startup, throw)
//!     .add_observer(|blast: On<Explode>, mut commands: Commands| commands.entity(blast.0).despawn())
//!     .update();
//! ```
//!
//! | To | See |
//! |---|---|
//! | schedule | [`TimerCommands`], [`Timers`], and [`Delay`] for stuns, casts and keys |
//! | bend an entity's time | [`EntityTimeScale`], [`Timers::pause_entity`], [`PulsewheelPlugin::follow_hierarchy`] |
//! | learn what became of a timer | [`Timers::firing`], [`CancelledByDespawn`], and [`TimerFired`] for a whole step's |
//! | write a sequence as `async` code | [`TimerCommands::spawn_routine`], [`NextEvent`] |
//! | roll back | [`Timers::savepoint`] |
//! | save (feature `serde`) | `Timers::export_entity` |
//! | see why a step was slow (feature `console`) | `TimerConsolePlugin` |

mod arming;
mod chores;
mod commands;
#[cfg(feature = "console")]
mod console;
mod delay;
mod following;
mod own_time;
mod owners;
mod pass;
mod payload;
mod plugin;
mod promises;
mod registration;
mod reports;
mod rollback;
#[cfg(feature = "serde")]
mod saving;
mod shelves;
mod timers;
mod waiting;
mod warming;
mod watching;

pub use commands::TimerCommands;
#[cfg(feature = "console")]
pub use console::{TimerConsole, TimerConsolePlugin};
pub use delay::Delay;
pub use plugin::{PulsewheelPlugin, PulsewheelSystems};
pub use registration::RegisterTimerEvent;
pub use reports::{CancelledByDespawn, Firing, TimerFired};
pub use rollback::{TimerRollbackError, TimerSavepoint};
pub use timers::{TimerId, Timers};
pub use waiting::NextEvent;
pub use watching::EntityTimeScale;

// Their types are in our signatures.
pub use pulsewheel::routine::Cx;
pub use pulsewheel::{self, TimeScale};
#[cfg(feature = "console")]
pub use pulsewheel_console;

/// What plain timers need, and the methods of every trait. Import the other types by name, since
/// many games have a `TimeScale` of their own.
pub mod prelude {
    pub use pulsewheel::Ticks;

    pub use crate::{Delay, PulsewheelPlugin, PulsewheelSystems, TimerCommands, TimerId, Timers};
    pub use crate::{NextEvent as _, RegisterTimerEvent as _};
}
