//! The little of a database that the queue needs, so that its SQL is written once. Statements number
//! their parameters `$1`, `$2`; nothing from a user is ever part of their text.

use super::{Batch, Bookmarks, schema};
use crate::Error;
use crate::time::Micros;

/// Which database's SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// SQLite's.
    Sqlite,
    /// PostgreSQL's.
    Postgres,
}

impl Dialect {
    /// What to select for where a row lies, as text.
    pub(crate) fn row_address(self) -> &'static str {
        match self {
            Dialect::Sqlite => "CAST(rowid AS TEXT)",
            Dialect::Postgres => "CAST(ctid AS TEXT)",
        }
    }
}

/// A parameter. Nulls have a type because PostgreSQL needs one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'a> {
    Integer(Option<i64>),
    Text(Option<&'a str>),
    Bytes(&'a [u8]),
}

impl From<i64> for Value<'_> {
    fn from(integer: i64) -> Self {
        Value::Integer(Some(integer))
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Value::Text(Some(text))
    }
}

pub(crate) trait Row {
    fn integer(&self, column: usize) -> Result<Option<i64>, Error>;
    fn text(&self, column: usize) -> Result<Option<String>, Error>;
    fn bytes(&self, column: usize) -> Result<Vec<u8>, Error>;

    /// An integer that cannot be null.
    fn number(&self, column: usize) -> Result<i64, Error> {
        self.integer(column)?
            .ok_or_else(|| Error::database("a number is missing from the store"))
    }
}

pub(crate) type EachRow<'a> = &'a mut dyn FnMut(&dyn Row) -> Result<(), Error>;

/// A connection, inside a transaction.
pub(crate) trait Sql {
    fn dialect(&self) -> Dialect;
    fn script(&mut self, statements: &str) -> Result<(), Error>;
    fn query(
        &mut self,
        statement: &str,
        parameters: &[Value<'_>],
        each: EachRow<'_>,
    ) -> Result<(), Error>;
    /// Returns how many rows it changed.
    fn execute(&mut self, statement: &str, parameters: &[Value<'_>]) -> Result<usize, Error>;
    /// Returns how many rows it changed.
    fn execute_batch(&mut self, batch: &Batch<'_>) -> Result<usize, Error>;
    fn query_batch(&mut self, batch: &Batch<'_>, each: EachRow<'_>) -> Result<(), Error>;
    /// The time by the database's clock.
    fn now(&mut self) -> Result<Micros, Error>;
    /// A number higher than any given before.
    fn next_token(&mut self) -> Result<i64, Error>;
}

/// What one call of a queue works with.
pub(crate) struct Session<'a> {
    pub(crate) sql: &'a mut dyn Sql,
    /// What to read the deadlines from.
    pub(crate) table: &'static str,
    /// They last only for this call, unless they are a PostgreSQL store's.
    pub(crate) bookmarks: &'a mut Bookmarks,
}

impl Session<'_> {
    /// For a user's transaction, of which nothing is known or kept.
    pub(super) fn run_alone(sql: &mut dyn Sql, work: Work<'_>) -> Result<(), Error> {
        work(&mut Session {
            sql,
            table: schema::TABLE,
            bookmarks: &mut Bookmarks::default(),
        })
    }

    /// Returns how many rows it changed.
    pub(crate) fn change(&mut self, batch: &Batch<'_>) -> Result<usize, Error> {
        self.bookmarks.go_back(batch.queue, batch.ready_from);
        self.sql.execute_batch(batch)
    }

    /// The first column of the first row.
    pub(crate) fn integer(
        &mut self,
        statement: &str,
        parameters: &[Value<'_>],
    ) -> Result<Option<i64>, Error> {
        let rows = self.sql.rows(statement, parameters, |row| row.integer(0))?;
        Ok(rows.first().copied().flatten())
    }
}

impl dyn Sql + '_ {
    pub(crate) fn rows<T>(
        &mut self,
        statement: &str,
        parameters: &[Value<'_>],
        read: impl Fn(&dyn Row) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut rows = Vec::new();
        self.query(statement, parameters, &mut |row| {
            read(row).map(|row| rows.push(row))
        })?;
        Ok(rows)
    }
}

pub(crate) type Work<'a> = &'a mut (dyn FnMut(&mut Session<'_>) -> Result<(), Error> + Send);

pub(crate) trait Atomic {
    /// Runs `work` once, and keeps all of its writes or none.
    fn run(&mut self, writes: bool, work: Work<'_>) -> Result<(), Error>;
}

pub(crate) fn atomically<T: Send>(
    connection: &mut impl Atomic,
    work: impl FnMut(&mut Session<'_>) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    run(connection, true, work)
}

/// [`atomically`] for work that only reads, which need not wait for SQLite's one writer.
pub(crate) fn reading<T: Send>(
    connection: &mut impl Atomic,
    work: impl FnMut(&mut Session<'_>) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    run(connection, false, work)
}

fn run<T: Send>(
    connection: &mut impl Atomic,
    writes: bool,
    mut work: impl FnMut(&mut Session<'_>) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let mut result = None;
    connection.run(writes, &mut |sql| {
        work(sql).map(|value| result = Some(value))
    })?;
    Ok(result.expect("a transaction that commits has done its work"))
}
