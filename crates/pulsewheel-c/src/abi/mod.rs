//! The types that C shares with us, and reading what it passes.

mod callbacks;
mod codec;
mod ids;
mod info;
mod pointers;
mod status;
mod timer;

pub use callbacks::*;
pub use codec::*;
pub use ids::*;
pub use info::*;
pub use status::*;
pub use timer::*;

pub(crate) use pointers::{Out, c_text, items, text, ticks};
