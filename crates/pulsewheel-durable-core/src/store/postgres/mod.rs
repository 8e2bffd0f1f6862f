//! PostgreSQL.

mod dial;

use postgres::types::{ToSql, Type};
use postgres::{Client, GenericClient, Transaction};

use super::sql::{EachRow, Work};
use super::{Atomic, Connection, Dialect, Row, Sql, Value};
use crate::Error;
use crate::time::Micros;
use dial::Dialer;

pub(super) struct Server {
    dialer: Dialer,
    client: Client,
}

impl Server {
    /// `url` is what follows the scheme's colon.
    pub(super) fn connect(url: &str) -> Result<Server, Error> {
        let dialer = Dialer::new(url)?;
        let client = dialer.dial()?;
        Ok(Server { dialer, client })
    }

    pub(super) fn client(&mut self) -> Result<&mut Client, Error> {
        if self.client.is_closed() {
            self.client = self.dialer.dial()?;
        }
        Ok(&mut self.client)
    }
}

/// Inside a transaction, this makes a savepoint.
pub(super) fn run(client: &mut impl GenericClient, work: Work<'_>) -> Result<(), Error> {
    let mut session = Session(client.transaction()?);
    work(&mut session)?;
    Ok(session.0.commit()?)
}

impl Connection for Transaction<'_> {}

impl Atomic for Transaction<'_> {
    fn run(&mut self, _writes: bool, work: Work<'_>) -> Result<(), Error> {
        run(self, work)
    }
}

struct Session<'a>(Transaction<'a>);

impl Session<'_> {
    fn number(&mut self, statement: &str) -> Result<i64, Error> {
        Ok(self.0.query_typed_one(statement, &[])?.try_get(0)?)
    }
}

impl Sql for Session<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn script(&mut self, statements: &str) -> Result<(), Error> {
        Ok(self.0.batch_execute(statements)?)
    }

    fn query(
        &mut self,
        statement: &str,
        parameters: &[Value<'_>],
        each: EachRow<'_>,
    ) -> Result<(), Error> {
        let typed = parameters
            .iter()
            .map(|value| -> (&(dyn ToSql + Sync), Type) {
                match value {
                    Value::Integer(integer) => (integer, Type::INT8),
                    Value::Text(text) => (text, Type::TEXT),
                    Value::Bytes(bytes) => (bytes, Type::BYTEA),
                }
            });
        // With types given, a statement is one round trip and leaves nothing prepared on the server.
        self.0
            .query_typed(statement, &typed.collect::<Vec<_>>())?
            .iter()
            .try_for_each(|row| each(row))
    }

    fn now(&mut self) -> Result<Micros, Error> {
        self.number("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint")
    }

    fn next_token(&mut self) -> Result<i64, Error> {
        self.number("SELECT nextval('pulsewheel_tokens')")
    }
}

impl Row for postgres::Row {
    fn integer(&self, column: usize) -> Result<Option<i64>, Error> {
        Ok(self.try_get(column)?)
    }

    fn text(&self, column: usize) -> Result<Option<String>, Error> {
        Ok(self.try_get(column)?)
    }

    fn bytes(&self, column: usize) -> Result<Vec<u8>, Error> {
        Ok(self.try_get(column)?)
    }
}
