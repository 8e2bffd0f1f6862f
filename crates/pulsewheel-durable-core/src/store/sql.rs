//! The little of a database that the queue needs, so that its SQL is written once. Statements number
//! their parameters `$1`, `$2`; nothing from a user is ever part of their text.

use crate::Error;
use crate::time::Micros;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    #[cfg(feature = "postgres")]
    Postgres,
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
    /// The time by the database's clock.
    fn now(&mut self) -> Result<Micros, Error>;
    /// A number higher than any given before.
    fn next_token(&mut self) -> Result<i64, Error>;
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

    /// Runs a statement that ends in `RETURNING 1`, and returns how many rows it changed.
    pub(crate) fn change(
        &mut self,
        statement: &str,
        parameters: &[Value<'_>],
    ) -> Result<usize, Error> {
        Ok(self.rows(statement, parameters, |_| Ok(()))?.len())
    }

    /// The first column of the first row.
    pub(crate) fn integer(
        &mut self,
        statement: &str,
        parameters: &[Value<'_>],
    ) -> Result<Option<i64>, Error> {
        Ok(self
            .rows(statement, parameters, |row| row.integer(0))?
            .first()
            .copied()
            .flatten())
    }
}

pub(crate) type Work<'a> = &'a mut dyn FnMut(&mut dyn Sql) -> Result<(), Error>;

pub(crate) trait Atomic {
    /// Runs `work` once, and keeps all of its writes or none.
    fn run(&mut self, writes: bool, work: Work<'_>) -> Result<(), Error>;
}

pub(crate) fn atomically<T>(
    connection: &mut impl Atomic,
    work: impl FnMut(&mut dyn Sql) -> Result<T, Error>,
) -> Result<T, Error> {
    run(connection, true, work)
}

/// [`atomically`] for work that only reads, which need not wait for SQLite's one writer.
pub(crate) fn reading<T>(
    connection: &mut impl Atomic,
    work: impl FnMut(&mut dyn Sql) -> Result<T, Error>,
) -> Result<T, Error> {
    run(connection, false, work)
}

fn run<T>(
    connection: &mut impl Atomic,
    writes: bool,
    mut work: impl FnMut(&mut dyn Sql) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut result = None;
    connection.run(writes, &mut |sql| {
        work(sql).map(|value| result = Some(value))
    })?;
    Ok(result.expect("a transaction that commits has done its work"))
}
