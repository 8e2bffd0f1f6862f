//! The pulsewheel scheduler for C and C++. `include/pulsewheel.h` is generated from this crate.
//! The header is the API; the Rust items here serve only to make and test it. Rust programs use the
//! `pulsewheel` crate.
//!
//! Imports point one way: `abi` has the types that C shares, `engine` has what is behind a
//! scheduler, and `api` has the entry points.
//!
//! # Safety
//! For every function here, each pointer must be null or valid for its type, a scheduler or mailbox
//! must not have been freed, strings must end in a NUL, and callbacks must return normally.

mod abi;
mod api;
mod engine;

pub use abi::*;
pub use api::*;
