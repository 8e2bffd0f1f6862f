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

pub use pulsewheel_durable_core::{
    Connection, Deadline, Delivery, Downtime, Entry, Error, IfExists, Put, Queue, Receipt,
    ReceiptFuture, Repeat, State, Status, Store, Worker,
};

// Their types are in our signatures, so their major versions change only with ours.
#[cfg(feature = "postgres")]
pub use pulsewheel_durable_core::postgres;
pub use pulsewheel_durable_core::{jiff, rusqlite};
