//! What `pulsewheel-durable` and `pulsewheel-sqlx` share. Depend on one of those: this crate's
//! features and paths are no part of the API.
//!
//! It is a crate of its own so that SQLite can be left out. Cargo allows one copy of that in a
//! program, and sqlx brings its own.
#![cfg(any(feature = "sqlite", feature = "postgres"))]

mod deadline;
mod delivery;
mod error;
#[doc(hidden)]
pub mod join;
mod queue;
mod repeat;
mod store;
#[cfg(feature = "serde")]
mod taping;
mod time;
mod worker;

pub use deadline::{Deadline, Entry, IfExists, Put, State};
pub use delivery::Delivery;
pub use error::Error;
pub use queue::Queue;
pub use repeat::{Downtime, Repeat};
pub use store::{Connection, Store};
pub use worker::{Receipt, ReceiptFuture, Status, Worker};

// Their types are in our signatures, so their major versions change only with ours.
pub use jiff;
#[cfg(feature = "postgres")]
pub use postgres;
#[cfg(feature = "sqlite")]
pub use rusqlite;
