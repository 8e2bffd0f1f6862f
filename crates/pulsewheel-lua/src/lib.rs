//! Sandboxed Lua 5.4 scripts that sleep on a [`pulsewheel`] scheduler.
//!
//! ```
//! use pulsewheel::{Host, Scheduler};
//! use pulsewheel_lua::{Limits, Scripts, Wake};
//!
//! type World = (Vec<String>, Scheduler<Wake>);
//!
//! let mut world: World = (Vec::new(), Scheduler::new());
//! let scripts = Scripts::new(Limits::default())?;
//! scripts.register("say", |world: &mut World, text: String| Ok(world.0.push(text)))?;
//! scripts.load(&mut world, "guard", b"function greet(name) sleep(2) say('Halt, ' .. name) end")?;
//!
//! scripts.fire(&mut world, "guard", "greet", None, "Ada")?;
//! for _ in 0..3 {
//!     world.run_tick(|world, fired| scripts.wake(world, &fired.event).unwrap());
//! }
//! assert_eq!(world.0, ["Halt, Ada"]);
//! # Ok::<(), pulsewheel_lua::Error>(())
//! ```

mod call;
mod engine;
mod error;
mod limits;
mod sandbox;
mod saved;
mod script;
mod scripts;
mod stats;
mod text;
mod wake;

/// Its traits are in our signatures, so use this copy. Its major version changes only with ours.
pub use mlua;

pub use error::Error;
pub use limits::Limits;
pub use scripts::Scripts;
pub use stats::ScriptStats;
pub use wake::Wake;
