//! A queue's writes inside a sqlx transaction.

use pulsewheel_durable_core::join;
use sqlx::PgTransaction;

use crate::driver::Sqlx;
use crate::{Deadline, Delivery, Error, IfExists, Put, Queue};

/// Gives a [`Queue`] its [`join`](Self::join).
#[expect(private_bounds, reason = "it is sealed")]
pub trait Join: Sealed {
    /// The queue's writes, as part of `transaction`: they commit or roll back with the rest of it.
    /// A [`Store`](crate::Store) must have opened the database before, to make the tables.
    fn join<'a>(&'a self, transaction: &'a mut PgTransaction<'_>) -> Joined<'a>;
}

trait Sealed {}

impl Sealed for Queue {}

impl Join for Queue {
    fn join<'a>(&'a self, transaction: &'a mut PgTransaction<'_>) -> Joined<'a> {
        Joined {
            queue: self,
            sql: Sqlx(transaction),
        }
    }
}

/// A queue that has been [joined](Join::join) to a transaction.
///
/// [`Error::Database`] holds the `sqlx::Error`. After one, as after any statement that fails, the
/// transaction can only be rolled back. Roll it back too if you drop one of these futures unfinished.
#[derive(Debug)]
#[must_use]
pub struct Joined<'a> {
    queue: &'a Queue,
    sql: Sqlx<'a>,
}

impl Joined<'_> {
    /// Stores a deadline, unless `if_exists` keeps an old one. See [`Queue::put`].
    pub async fn put(&mut self, deadline: &Deadline, if_exists: IfExists) -> Result<Put, Error> {
        join::put(self.queue, &mut self.sql, deadline, if_exists).await
    }

    /// [`put`](Self::put) for many, and far quicker. Returns how many keys it stored.
    pub async fn put_all(
        &mut self,
        deadlines: &[Deadline],
        if_exists: IfExists,
    ) -> Result<usize, Error> {
        join::put_all(self.queue, &mut self.sql, deadlines, if_exists).await
    }

    /// Removes a deadline, and says whether there was one. See [`Queue::cancel`].
    pub async fn cancel(&mut self, key: &str) -> Result<bool, Error> {
        join::cancel(self.queue, &mut self.sql, key).await
    }

    /// Finishes a run. Let [`Error::Stale`] roll the transaction back, and the run's effects happen
    /// exactly once. See [`Queue::acknowledge`].
    pub async fn acknowledge(&mut self, delivery: &Delivery) -> Result<(), Error> {
        join::acknowledge(self.queue, &mut self.sql, delivery).await
    }

    /// [`acknowledge`](Self::acknowledge) for many. Stale ones are passed over, so roll back unless
    /// the count that it returns is all of them.
    pub async fn acknowledge_all(&mut self, deliveries: &[Delivery]) -> Result<usize, Error> {
        join::acknowledge_all(self.queue, &mut self.sql, deliveries).await
    }
}
