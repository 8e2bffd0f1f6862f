//! Wall-clock deadlines that survive a crash, and happen once however many machines run the game.
//!
//! A [`Store`] is a SQLite or PostgreSQL database, and a [`Queue`] is a set of keyed deadlines in
//! it. A game leaves both to a [`Worker`], which turns due deadlines into ordinary events.
//!
//! ```
//! use pulsewheel_durable::{Deadline, IfExists, Queue, Store};
//! use std::time::Duration;
//!
//! # let folder = tempfile::tempdir()?;
//! # let address = format!("sqlite:{}", folder.path().join("game.db").display());
//! let mut store = Store::open(&address)?;
//! let queue = Queue::default();
//! let auction = Deadline::after("auction:17", Duration::ZERO).payload("a rusty sword");
//! queue.put(&mut store, &auction, IfExists::Keep)?;
//!
//! for delivery in queue.claim(&mut store, 100)? {
//!     assert_eq!(delivery.payload(), b"a rusty sword");
//!     queue.acknowledge(&mut store, &delivery)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod deadline;
mod delivery;
mod error;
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
pub use rusqlite;
