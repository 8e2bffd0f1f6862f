//! Opening a database. All that differs between SQLite and PostgreSQL is behind [`Sql`].

mod batch;
mod bookmark;
#[cfg(feature = "postgres")]
mod postgres;
mod schema;
mod sql;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::fmt;

pub(crate) use batch::Action;
pub use batch::{Array, Batch};
pub(crate) use bookmark::{Bookmarks, Place};
pub use sql::Dialect;
use sql::Work;
pub(crate) use sql::{Atomic, Row, Session, Sql, Value, atomically, reading};

use crate::Error;

/// Where a [`Queue`](crate::Queue) reads and writes: a [`Store`], or your own `rusqlite` or `postgres`
/// transaction on a database that a `Store` has opened before.
///
/// On a `Store`, a write is durable when it returns. In a transaction, it commits or rolls back with
/// the rest of that transaction.
///
/// It is sealed, and has nothing to call:
///
/// ```compile_fail,E0624
/// fn reach_in(connection: &mut impl pulsewheel_durable_core::Connection) {
///     connection.run(true, &mut |_| Ok(()));
/// }
/// ```
#[expect(private_bounds, reason = "a private supertrait has private methods")]
pub trait Connection: Atomic {}

/// One connection to the database that holds the deadlines. Its calls block, so keep it off the game
/// thread and out of async tasks. It reconnects to PostgreSQL on the first call after a failure.
pub struct Store {
    backend: Backend,
    /// Set if it only reads: what to read the deadlines from.
    read_only_table: Option<&'static str>,
}

enum Backend {
    #[cfg(feature = "sqlite")]
    Sqlite(rusqlite::Connection),
    #[cfg(feature = "postgres")]
    Postgres(Box<postgres::Server>, Bookmarks),
}

enum Address<'a> {
    #[cfg(feature = "sqlite")]
    Sqlite(&'a std::path::Path),
    /// What follows the scheme's colon.
    #[cfg(feature = "postgres")]
    Postgres(&'a str),
}

impl Address<'_> {
    fn parse(address: &str) -> Result<Address<'_>, Error> {
        let (scheme, rest) = address.trim().split_once(':').unwrap_or_default();
        let complaint = match scheme.to_ascii_lowercase().as_str() {
            #[cfg(feature = "sqlite")]
            "sqlite" => return sqlite::file(rest).map(Address::Sqlite),
            #[cfg(not(feature = "sqlite"))]
            "sqlite" => "a SQLite store needs the crate `pulsewheel-durable`",
            #[cfg(feature = "postgres")]
            "postgres" | "postgresql" => return Ok(Address::Postgres(rest)),
            #[cfg(not(feature = "postgres"))]
            "postgres" | "postgresql" => "a PostgreSQL store needs the `postgres` feature",
            // Not quoted back, as it may hold a password.
            _ => "a store is `sqlite:PATH` or a `postgres://` URL",
        };
        Err(Error::Invalid(complaint.into()))
    }

    fn is_a_missing_file(&self) -> bool {
        match self {
            #[cfg(feature = "sqlite")]
            Address::Sqlite(file) => matches!(file.try_exists(), Ok(false)),
            #[cfg(feature = "postgres")]
            Address::Postgres(_) => false,
        }
    }

    fn connect(&self, read_only_table: Option<&'static str>) -> Result<Store, Error> {
        let backend = match *self {
            #[cfg(feature = "sqlite")]
            Address::Sqlite(file) => {
                Backend::Sqlite(sqlite::open(file, read_only_table.is_none())?)
            }
            #[cfg(feature = "postgres")]
            Address::Postgres(url) => Backend::Postgres(
                Box::new(postgres::Server::connect(url)?),
                Bookmarks::default(),
            ),
        };
        Ok(Store {
            backend,
            read_only_table,
        })
    }

    fn open(&self) -> Result<Store, Error> {
        let mut store = self.connect(None)?;
        schema::bring_up_to_date(&mut store)?;
        Ok(store)
    }
}

impl Store {
    /// Opens `sqlite:PATH`, or with the `postgres` feature a `postgres://` URL, and makes or
    /// upgrades our tables. The database may hold your own tables too.
    ///
    /// If the tables are up to date, this needs no right to create or alter them.
    pub fn open(address: &str) -> Result<Store, Error> {
        Address::parse(address)?.open()
    }

    /// [`open`](Self::open), but a SQLite file that does not exist gives `None`, and is not made.
    pub fn open_existing(address: &str) -> Result<Option<Store>, Error> {
        let address = Address::parse(address)?;
        (!address.is_a_missing_file())
            .then(|| address.open())
            .transpose()
    }

    /// Opens a store only to look at it. Nothing is made or upgraded, an older release's tables are
    /// read as they are, and every write is refused. It gives `None` if the file or the tables are missing.
    pub fn open_read_only(address: &str) -> Result<Option<Store>, Error> {
        let address = Address::parse(address)?;
        if address.is_a_missing_file() {
            return Ok(None);
        }
        let mut store = address.connect(Some(schema::TABLE))?;
        let version = reading(&mut store, schema::version)?;
        store.read_only_table = Some(schema::as_latest(version));
        Ok((version > 0).then_some(store))
    }

    /// The connection of a SQLite store, for your own tables and transactions.
    #[cfg(feature = "sqlite")]
    pub fn sqlite(&mut self) -> Result<&mut rusqlite::Connection, Error> {
        match &mut self.backend {
            Backend::Sqlite(connection) => Ok(connection),
            #[cfg(feature = "postgres")]
            Backend::Postgres(..) => Err(Error::Invalid("this store is not SQLite".into())),
        }
    }

    /// The connection of a PostgreSQL store, for your own tables and transactions.
    #[cfg(feature = "postgres")]
    pub fn postgres(&mut self) -> Result<&mut ::postgres::Client, Error> {
        match &mut self.backend {
            Backend::Postgres(server, _) => server.lend(),
            #[cfg(feature = "sqlite")]
            Backend::Sqlite(_) => Err(Error::Invalid("this store is not PostgreSQL".into())),
        }
    }
}

impl Connection for Store {}

impl Atomic for Store {
    fn run(&mut self, writes: bool, work: Work<'_>) -> Result<(), Error> {
        if writes && self.read_only_table.is_some() {
            return Err(Error::Invalid("this store was opened read-only".into()));
        }
        let table = self.read_only_table.unwrap_or(schema::TABLE);
        let mut work = |sql: &mut dyn Sql, bookmarks: &mut Bookmarks| {
            work(&mut Session {
                sql,
                table,
                bookmarks,
            })
        };
        match &mut self.backend {
            #[cfg(feature = "sqlite")]
            Backend::Sqlite(connection) => sqlite::run(connection, writes, |sql| {
                work(sql, &mut Bookmarks::default())
            }),
            #[cfg(feature = "postgres")]
            Backend::Postgres(server, bookmarks) => server.run(|sql| work(sql, bookmarks)),
        }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.backend {
            #[cfg(feature = "sqlite")]
            Backend::Sqlite(_) => "Store(SQLite)",
            #[cfg(feature = "postgres")]
            Backend::Postgres(..) => "Store(PostgreSQL)",
        })
    }
}
