//! The pulsewheel scheduler for C and C++. `include/pulsewheel.h` is generated from this crate.
//! The header is the API; the Rust items here serve only to make and test it. Rust programs use the
//! `pulsewheel` crate.
//!
//! # Safety
//! For every function here, each pointer must be null or valid for its type, a scheduler or mailbox
//! must not have been freed, strings must end in a NUL, and callbacks must return normally.

mod barrier;
mod describing;
mod ids;
mod jobs;
mod kinds;
mod lifecycle;
mod mailbox;
mod moving;
mod owners;
mod state;
mod status;
mod sweeps;
mod ticking;
mod timers;

pub use describing::*;
pub use ids::*;
pub use jobs::*;
pub use lifecycle::*;
pub use mailbox::*;
pub use moving::*;
pub use owners::*;
pub use state::pw_scheduler;
pub use status::*;
pub use sweeps::*;
pub use ticking::*;
pub use timers::*;
