//! One call's transaction on PostgreSQL. It sets what it needs for itself alone, and prepares nothing,
//! since behind a pooler the next may run on another connection to the server.

use postgres::types::{ToSql, Type};
use postgres::{Client, GenericClient, SimpleQueryMessage, Transaction};

use crate::Error;
use crate::join::NOW;
use crate::store::sql::{EachRow, Work};
use crate::store::{Array, Atomic, Batch, Connection, Dialect, Row, Session, Sql, Value};
use crate::time::Micros;

/// Whatever the defaults are, `SKIP LOCKED` must see the latest rows, a commit must be durable, and no
/// lock is waited for without end.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
    SELECT CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END,
           CASE current_setting('lock_timeout') WHEN '0' THEN set_config('lock_timeout', '10s', true) END";

/// Each of our statements has an index that serves it, so these are off. A planner with old statistics
/// would rather read and sort a whole queue, a bitmap scan does not mark dead entries for the next to
/// skip, and a plan that needs what is off looks dear enough for JIT.
const PLANNING: [&str; 4] = ["enable_sort", "enable_seqscan", "enable_bitmapscan", "jit"];

fn use_indexes() -> String {
    PLANNING
        .map(|name| format!("SET LOCAL {name} = off;"))
        .concat()
}

/// A query for the statements that undo [`use_indexes`].
fn save_planning() -> String {
    let each =
        PLANNING.map(|name| format!("format('SET LOCAL {name} = %L;', current_setting('{name}'))"));
    format!("SELECT {}", each.join(" || "))
}

pub(super) fn run(
    client: &mut Client,
    work: impl FnOnce(&mut dyn Sql) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut open = Open {
        client,
        roll_back: Some("ROLLBACK"),
    };
    open.script(&format!("{BEGIN}; {}", use_indexes()))?;
    work(&mut open)?;
    open.end("COMMIT")
}

impl Connection for Transaction<'_> {}

/// In a savepoint, so that the user's transaction outlives our failure.
impl Atomic for Transaction<'_> {
    fn run(&mut self, _writes: bool, work: Work<'_>) -> Result<(), Error> {
        let begin = format!(
            "SAVEPOINT pulsewheel; {}; {}",
            save_planning(),
            use_indexes()
        );
        let answers = self.simple_query(&begin)?;
        let restore_planning = String::from_iter(answers.iter().filter_map(|it| match it {
            SimpleQueryMessage::Row(row) => row.get(0),
            _ => None,
        }));
        let mut open = Open {
            client: self,
            roll_back: Some("ROLLBACK TO pulsewheel; RELEASE pulsewheel"),
        };
        Session::run_alone(&mut open, work)?;
        open.end(&format!("{restore_planning} RELEASE pulsewheel"))
    }
}

/// The driver's own transactions would take a round trip more, for the settings.
struct Open<'a, C: GenericClient> {
    client: &'a mut C,
    /// What undoes it, until it has ended.
    roll_back: Option<&'static str>,
}

impl<C: GenericClient> Open<'_, C> {
    fn end(mut self, statements: &str) -> Result<(), Error> {
        self.roll_back = None;
        self.script(statements)
    }

    fn number(&mut self, statement: &str) -> Result<i64, Error> {
        Ok(self.client.query_typed_one(statement, &[])?.try_get(0)?)
    }
}

impl<C: GenericClient> Drop for Open<'_, C> {
    fn drop(&mut self) {
        if let Some(roll_back) = self.roll_back {
            // It fails only if the connection has, which undoes it too.
            _ = self.client.batch_execute(roll_back);
        }
    }
}

/// With types given, a statement is one round trip and leaves nothing prepared on the server.
type Typed<'a> = (&'a (dyn ToSql + Sync), Type);

fn typed<'a>(values: &'a [Value<'_>]) -> Vec<Typed<'a>> {
    Vec::from_iter(values.iter().map(|value| -> Typed<'a> {
        match value {
            Value::Integer(integer) => (integer, Type::INT8),
            Value::Text(text) => (text, Type::TEXT),
            Value::Bytes(bytes) => (bytes, Type::BYTEA),
        }
    }))
}

fn typed_arrays<'a>(batch: &'a Batch<'_>, arrays: &'a [Array<'_>]) -> Vec<Typed<'a>> {
    let mut typed: Vec<Typed<'a>> = vec![(&batch.queue, Type::TEXT)];
    typed.extend(arrays.iter().map(|array| -> Typed<'a> {
        match array {
            Array::Integers(integers) => (integers, Type::INT8_ARRAY),
            Array::Texts(texts) => (texts, Type::TEXT_ARRAY),
            Array::Bytes(bytes) => (bytes, Type::BYTEA_ARRAY),
        }
    }));
    typed
}

impl<C: GenericClient> Sql for Open<'_, C> {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn script(&mut self, statements: &str) -> Result<(), Error> {
        Ok(self.client.batch_execute(statements)?)
    }

    fn query(
        &mut self,
        statement: &str,
        parameters: &[Value<'_>],
        each: EachRow<'_>,
    ) -> Result<(), Error> {
        let rows = self.client.query_typed(statement, &typed(parameters))?;
        rows.iter().try_for_each(|row| each(row))
    }

    fn execute(&mut self, statement: &str, parameters: &[Value<'_>]) -> Result<usize, Error> {
        Ok(self.client.execute_typed(statement, &typed(parameters))? as usize)
    }

    fn execute_batch(&mut self, batch: &Batch<'_>) -> Result<usize, Error> {
        let mut changed = 0;
        for arrays in batch.arrays() {
            changed += self
                .client
                .execute_typed(&batch.text, &typed_arrays(batch, &arrays))?;
        }
        Ok(changed as usize)
    }

    fn query_batch(&mut self, batch: &Batch<'_>, each: EachRow<'_>) -> Result<(), Error> {
        for arrays in batch.arrays() {
            let rows = self
                .client
                .query_typed(&batch.text, &typed_arrays(batch, &arrays))?;
            rows.iter().try_for_each(|row| each(row))?;
        }
        Ok(())
    }

    fn now(&mut self) -> Result<Micros, Error> {
        self.number(NOW)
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
