//! Sandboxed Lua 5.4 scripts that sleep on a [`pulsewheel`] scheduler.
//!
//! ```
//! use pulsewheel::{Host, Rate, Scheduler};
//! use pulsewheel_lua::{Limits, Scripts, Wake};
//!
//! struct World {
//!     heard: Vec<String>,
//!     scheduler: Scheduler<Wake>,
//! }
//!
//! impl Host for World {
//!     type Event = Wake;
//!
//!     fn scheduler(&mut self) -> &mut Scheduler<Wake> {
//!         &mut self.scheduler
//!     }
//! }
//!
//! let rate = Rate::default();
//! let mut world = World { heard: Vec::new(), scheduler: Scheduler::for_rate(rate) };
//! let scripts = Scripts::new(Limits::for_rate(rate))?;
//! scripts.register("say", |world: &mut World, text: String| Ok(world.heard.push(text)))?;
//! scripts.load(&mut world, "guard", b"function greet(name) sleep(2) say('Halt, ' .. name) end")?;
//!
//! scripts.fire(&mut world, "guard", "greet", None, "Ada")?;
//! for _ in 0..3 {
//!     world.run_tick(|world, fired| scripts.wake(world, &fired.event).unwrap());
//! }
//! assert_eq!(world.heard, ["Halt, Ada"]);
//! # Ok::<(), pulsewheel_lua::Error>(())
//! ```

mod engine;
mod error;
mod footprints;
mod graveyard;
mod limits;
mod queues;
mod rules;
mod sandbox;
mod saved;
mod script;
mod scripts;
mod share;
mod shelf;
mod signals;
mod stats;
mod text;
mod version;
mod wake;

/// Its traits are in our signatures, so use this copy. Its major version changes only with ours.
pub use mlua;

pub use error::Error;
pub use limits::Limits;
pub use scripts::Scripts;
pub use stats::ScriptStats;
pub use wake::Wake;
