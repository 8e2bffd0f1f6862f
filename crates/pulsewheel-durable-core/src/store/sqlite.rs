//! SQLite.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::types::Assign;
use rusqlite::{ErrorCode, ToSql, TransactionBehavior};

use super::sql::{EachRow, Work};
use super::{Atomic, Connection, Dialect, Row, Sql, Value};
use crate::Error;
use crate::time::Micros;

/// How long to wait for another process's write.
const PATIENCE: Duration = Duration::from_secs(10);

/// `path` is what follows the scheme's colon.
pub(super) fn file(path: &str) -> Result<&Path, Error> {
    // Other tools write `sqlite://game.db` and `sqlite:///var/game.db`.
    let path = path.strip_prefix("//").unwrap_or(path);
    if matches!(path, "" | ":memory:") {
        return Err(Error::Invalid(
            "a SQLite store needs a file, as in `sqlite:game.db`".into(),
        ));
    }
    // The bundled SQLite reads it as a URI whatever the flags say, and one can name a store in memory.
    if path.starts_with("file:") {
        return Err(Error::Invalid(
            "a SQLite store needs a file's path, as in `sqlite:game.db`, and not a `file:` URI"
                .into(),
        ));
    }
    Ok(Path::new(path))
}

pub(super) fn open(path: &str) -> Result<rusqlite::Connection, Error> {
    let path = file(path)?;
    connect(path).map_err(|error| Error::database(format!("cannot open {path:?}: {error}")))
}

fn connect(path: &Path) -> rusqlite::Result<rusqlite::Connection> {
    let connection = rusqlite::Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    // Turning the log on does not wait for other processes, as everything else does.
    let began = Instant::now();
    while let Err(error) = connection.pragma_update(None, "journal_mode", "wal") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || began.elapsed() > PATIENCE
        {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    // Anything less can lose a committed write in a power cut. The second matters on macOS.
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    Ok(connection)
}

pub(super) fn run(
    connection: &mut rusqlite::Connection,
    writes: bool,
    work: Work<'_>,
) -> Result<(), Error> {
    // A writer locks at once: one that upgrades from reading is refused instead of being made to wait.
    let behavior = if writes {
        TransactionBehavior::Immediate
    } else {
        TransactionBehavior::Deferred
    };
    let transaction = connection.transaction_with_behavior(behavior)?;
    work(&mut Session(&transaction))?;
    Ok(transaction.commit()?)
}

impl Connection for rusqlite::Transaction<'_> {}

impl Atomic for rusqlite::Transaction<'_> {
    fn run(&mut self, _writes: bool, work: Work<'_>) -> Result<(), Error> {
        let savepoint = self.savepoint()?;
        work(&mut Session(&savepoint))?;
        Ok(savepoint.commit()?)
    }
}

struct Session<'a>(&'a rusqlite::Connection);

impl Sql for Session<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn script(&mut self, statements: &str) -> Result<(), Error> {
        Ok(self.0.execute_batch(statements)?)
    }

    fn query(
        &mut self,
        statement: &str,
        parameters: &[Value<'_>],
        each: EachRow<'_>,
    ) -> Result<(), Error> {
        // SQLite would take `$2` for a name, and number it by where it first stands.
        let mut statement = self.0.prepare_cached(&statement.replace('$', "?"))?;
        let mut rows = statement.query(rusqlite::params_from_iter(parameters))?;
        while let Some(row) = rows.next()? {
            each(row)?;
        }
        Ok(())
    }

    /// SQLite runs in this process, so its clock is ours.
    fn now(&mut self) -> Result<Micros, Error> {
        Ok(jiff::Timestamp::now().as_microsecond())
    }

    fn next_token(&mut self) -> Result<i64, Error> {
        Ok(self.0.query_row(
            "UPDATE pulsewheel_tokens SET latest = latest + 1 RETURNING latest",
            [],
            |row| row.get(0),
        )?)
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Value::Integer(integer) => integer.to_sql(assign),
            Value::Text(text) => text.to_sql(assign),
            Value::Bytes(bytes) => bytes.to_sql(assign),
        }
    }
}

impl Row for rusqlite::Row<'_> {
    fn integer(&self, column: usize) -> Result<Option<i64>, Error> {
        Ok(self.get(column)?)
    }

    fn text(&self, column: usize) -> Result<Option<String>, Error> {
        Ok(self.get(column)?)
    }

    fn bytes(&self, column: usize) -> Result<Vec<u8>, Error> {
        Ok(self.get(column)?)
    }
}
