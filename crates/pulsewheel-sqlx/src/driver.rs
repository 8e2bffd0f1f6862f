//! Runs the queue's statements on sqlx. None stays prepared, so they work behind a pooler.

use pulsewheel_durable_core::Error;
use pulsewheel_durable_core::join::{Array, Batch, Dialect, Driver, NOW};
use sqlx::{AssertSqlSafe, PgConnection};

#[derive(Debug)]
pub(crate) struct Sqlx<'a>(pub(crate) &'a mut PgConnection);

fn failure(error: sqlx::Error) -> Error {
    Error::Database(error.into())
}

impl Driver for Sqlx<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    async fn execute(&mut self, batch: &Batch<'_>) -> Result<usize, Error> {
        let mut changed = 0;
        for arrays in batch.arrays() {
            // Nothing from a user is part of a batch's text.
            let statement = sqlx::query(AssertSqlSafe(batch.text.as_str())).persistent(false);
            let mut statement = statement.bind(batch.queue);
            for array in arrays {
                statement = match array {
                    Array::Integers(integers) => statement.bind(integers),
                    Array::Texts(texts) => statement.bind(texts),
                    Array::Bytes(bytes) => statement.bind(bytes),
                };
            }
            let done = statement.execute(&mut *self.0).await;
            changed += done.map_err(failure)?.rows_affected();
        }
        Ok(changed as usize)
    }

    async fn now(&mut self) -> Result<i64, Error> {
        let now = sqlx::query_scalar(NOW).persistent(false);
        now.fetch_one(&mut *self.0).await.map_err(failure)
    }
}
