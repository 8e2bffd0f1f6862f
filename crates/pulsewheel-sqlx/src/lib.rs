//! Wall-clock deadlines that survive a crash, for a server that keeps its data in PostgreSQL through sqlx.
//!
//! It has the types of `pulsewheel-durable`, without SQLite, which Cargo will not link beside sqlx's.
//! A [`Worker`] delivers what is due, on a connection of its own. To write a deadline together with
//! your own data, [join](Join::join) its queue to your transaction.
//!
//! ```
//! use pulsewheel_sqlx::{Delivery, Join, Queue};
//!
//! /// However often the deadline is delivered, the auction is closed once.
//! async fn close_auction(
//!     pool: &sqlx::PgPool,
//!     queue: &Queue,
//!     delivery: &Delivery,
//! ) -> Result<(), Box<dyn std::error::Error>> {
//!     let mut transaction = pool.begin().await?;
//!     queue.join(&mut transaction).acknowledge(delivery).await?;
//!     sqlx::query("UPDATE auctions SET is_open = false WHERE key = $1")
//!         .bind(delivery.key())
//!         .execute(&mut *transaction)
//!         .await?;
//!     Ok(transaction.commit().await?)
//! }
//! ```

mod driver;
mod joined;

pub use joined::{Join, Joined};
pub use pulsewheel_durable_core::{
    Connection, Deadline, Delivery, Downtime, Entry, Error, IfExists, Put, Queue, Receipt,
    ReceiptFuture, Repeat, State, Status, Store, Worker,
};

// Their types are in our signatures, so their major versions change only with ours.
pub use pulsewheel_durable_core::{jiff, postgres};
pub use sqlx;
