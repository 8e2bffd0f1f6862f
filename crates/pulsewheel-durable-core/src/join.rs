//! The writes that can join a transaction of an async driver. They are written once, as futures; on
//! a driver that blocks, those are ready at once.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

pub use crate::queue::{acknowledge, acknowledge_all, cancel, put, put_all};
pub use crate::store::{Array, Batch, Dialect};

use crate::Error;
use crate::store::Session;

/// PostgreSQL's statement for [`Driver::now`].
pub const NOW: &str = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint";

/// A connection, inside a transaction.
#[expect(
    async_fn_in_trait,
    reason = "each use knows its driver, and so whether it is `Send`"
)]
pub trait Driver {
    /// Which database it is.
    fn dialect(&self) -> Dialect;
    /// Returns how many rows it changed.
    async fn execute(&mut self, batch: &Batch<'_>) -> Result<usize, Error>;
    /// The time by the database's clock, in microseconds since the Unix epoch.
    async fn now(&mut self) -> Result<i64, Error>;
}

impl Driver for Session<'_> {
    fn dialect(&self) -> Dialect {
        self.sql.dialect()
    }

    async fn execute(&mut self, batch: &Batch<'_>) -> Result<usize, Error> {
        self.change(batch)
    }

    async fn now(&mut self) -> Result<i64, Error> {
        self.sql.now()
    }
}

/// The result of a write on a [`Session`].
pub(crate) fn at_once<T>(write: impl Future<Output = T>) -> T {
    match pin!(write).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("a session blocks, and never waits to be woken"),
    }
}
