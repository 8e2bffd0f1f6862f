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

mod commands;
mod delay;
mod entities;
mod payload;
mod plugin;
mod timers;

pub use commands::TimerCommands;
pub use delay::Delay;
pub use plugin::{PulsewheelPlugin, PulsewheelSystems};
pub use timers::{TimerId, Timers};

// Its `Config`, `Error`, `Health` and `Ticks` are in our signatures.
pub use pulsewheel;

/// All that most games need.
pub mod prelude {
    pub use pulsewheel::Ticks;

    pub use crate::{Delay, PulsewheelPlugin, PulsewheelSystems, TimerCommands, TimerId, Timers};
}
