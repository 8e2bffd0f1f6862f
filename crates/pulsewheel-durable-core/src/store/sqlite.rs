//! SQLite.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::types::Assign;
use rusqlite::{CachedStatement, ErrorCode, OpenFlags, ToSql, TransactionBehavior};

use super::sql::{EachRow, Work};
use super::{Atomic, Batch, Connection, Dialect, Row, Session, Sql, Value};
use crate::Error;
use crate::time::Micros;

/// How long to wait for another process's write.
const PATIENCE: Duration = Duration::from_secs(10);

/// `path` is what follows the scheme's colon.
pub(super) fn file(path: &str) -> Result<&Path, Error> {
    // Other tools write `sqlite://game.db` and `sqlite:///var/game.db`.
    let path = without_options(path.strip_prefix("//").unwrap_or(path))?;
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

/// Other tools also take options, as in `game.db?mode=rwc`. That one says what we do anyway.
fn without_options(address: &str) -> Result<&str, Error> {
    let Some((path, options)) = address.split_once('?') else {
        return Ok(address);
    };
    let is_in_a_folders_name = Path::new(address)
        .parent()
        .is_some_and(|folder| folder.as_os_str().len() > path.len() && folder.is_dir());
    if !options.contains('=') || is_in_a_folders_name {
        return Ok(address);
    }
    // Earlier releases made a file of that whole name, and it holds someone's deadlines.
    if Path::new(address).is_file() {
        tracing::warn!(file = ?address, "the options of this SQLite address are part of its file's name");
        return Ok(address);
    }
    match options.split('&').find(|&option| option != "mode=rwc") {
        None => Ok(path),
        Some(option) => Err(Error::Invalid(format!(
            "a SQLite store takes no option but mode=rwc, so not {:?}",
            match option.split_once('=') {
                // Any other's value may be a key.
                Some((name, _)) if name != "mode" => name,
                _ => option,
            }
        ))),
    }
}

pub(super) fn open(path: &Path, writes: bool) -> Result<rusqlite::Connection, Error> {
    let connection = if writes {
        connect(path)
    } else {
        connect_to_read(path)
    };
    connection.map_err(|error| Error::database(format!("cannot open {path:?}: {error}")))
}

/// Not by SQLite's own read-only flag, with which it makes the log's two files and leaves them behind.
fn connect_to_read(path: &Path) -> rusqlite::Result<rusqlite::Connection> {
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(PATIENCE)?;
    connection.pragma_update(None, "query_only", true)?;
    Ok(connection)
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
    work: impl FnOnce(&mut dyn Sql) -> Result<(), Error>,
) -> Result<(), Error> {
    // A writer locks at once: one that upgrades from reading is refused instead of being made to wait.
    let behavior = if writes {
        TransactionBehavior::Immediate
    } else {
        TransactionBehavior::Deferred
    };
    let transaction = connection.transaction_with_behavior(behavior)?;
    work(&mut Sqlite(&transaction))?;
    Ok(transaction.commit()?)
}

impl Connection for rusqlite::Transaction<'_> {}

impl Atomic for rusqlite::Transaction<'_> {
    fn run(&mut self, _writes: bool, work: Work<'_>) -> Result<(), Error> {
        let savepoint = self.savepoint()?;
        Session::run_alone(&mut Sqlite(&savepoint), work)?;
        Ok(savepoint.commit()?)
    }
}

struct Sqlite<'a>(&'a rusqlite::Connection);

impl Sqlite<'_> {
    fn prepare(&self, statement: &str) -> rusqlite::Result<CachedStatement<'_>> {
        // SQLite would take `$2` for a name, and number it by where it first stands.
        self.0.prepare_cached(&statement.replace('$', "?"))
    }
}

fn parameters_of<'a>(batch: &'a Batch<'_>) -> impl Iterator<Item = impl rusqlite::Params + 'a> {
    batch.rows().map(|row| {
        let queue = Value::from(batch.queue);
        rusqlite::params_from_iter(std::iter::once(queue).chain(row.iter().copied()))
    })
}

fn read(mut rows: rusqlite::Rows<'_>, each: EachRow<'_>) -> Result<(), Error> {
    while let Some(row) = rows.next()? {
        each(row)?;
    }
    Ok(())
}

impl Sql for Sqlite<'_> {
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
        let mut statement = self.prepare(statement)?;
        read(
            statement.query(rusqlite::params_from_iter(parameters))?,
            each,
        )
    }

    fn execute(&mut self, statement: &str, parameters: &[Value<'_>]) -> Result<usize, Error> {
        Ok(self
            .prepare(statement)?
            .execute(rusqlite::params_from_iter(parameters))?)
    }

    fn execute_batch(&mut self, batch: &Batch<'_>) -> Result<usize, Error> {
        let mut statement = self.prepare(&batch.text)?;
        parameters_of(batch)
            .map(|row| Ok(statement.execute(row)?))
            .sum()
    }

    fn query_batch(&mut self, batch: &Batch<'_>, each: EachRow<'_>) -> Result<(), Error> {
        let mut statement = self.prepare(&batch.text)?;
        parameters_of(batch).try_for_each(|row| read(statement.query(row)?, each))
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
