//! Opening a database. All that differs between SQLite and PostgreSQL is behind [`Sql`].

#[cfg(feature = "postgres")]
mod postgres;
mod schema;
mod sql;
mod sqlite;

use std::fmt;

use sql::Work;
pub(crate) use sql::{Atomic, Dialect, Row, Sql, Value, atomically, reading};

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
pub struct Store(Backend);

enum Backend {
    Sqlite(rusqlite::Connection),
    #[cfg(feature = "postgres")]
    Postgres(Box<postgres::Server>),
}

impl Store {
    /// Opens `sqlite:PATH`, or with the `postgres` feature a `postgres://` URL, and makes or
    /// upgrades our tables. The database may hold your own tables too.
    pub fn open(address: &str) -> Result<Store, Error> {
        let (scheme, rest) = split(address);
        let mut store = Store(match scheme.as_str() {
            "sqlite" => Backend::Sqlite(sqlite::open(rest)?),
            #[cfg(feature = "postgres")]
            "postgres" | "postgresql" => {
                Backend::Postgres(Box::new(postgres::Server::connect(rest)?))
            }
            #[cfg(not(feature = "postgres"))]
            "postgres" | "postgresql" => {
                return Err(Error::Invalid(
                    "a PostgreSQL store needs the `postgres` feature".into(),
                ));
            }
            // Not quoted back, as it may hold a password.
            _ => {
                return Err(Error::Invalid(
                    "a store is `sqlite:PATH` or a `postgres://` URL".into(),
                ));
            }
        });
        atomically(&mut store, schema::migrate)?;
        Ok(store)
    }

    /// [`open`](Self::open), but a SQLite file that does not exist gives `None`, and is not made.
    pub fn open_existing(address: &str) -> Result<Option<Store>, Error> {
        let (scheme, rest) = split(address);
        if scheme == "sqlite" && matches!(sqlite::file(rest)?.try_exists(), Ok(false)) {
            return Ok(None);
        }
        Store::open(address).map(Some)
    }

    /// The connection of a SQLite store, for your own tables and transactions.
    pub fn sqlite(&mut self) -> Result<&mut rusqlite::Connection, Error> {
        match &mut self.0 {
            Backend::Sqlite(connection) => Ok(connection),
            #[cfg(feature = "postgres")]
            Backend::Postgres(_) => Err(Error::Invalid("this store is not SQLite".into())),
        }
    }

    /// The connection of a PostgreSQL store, for your own tables and transactions.
    #[cfg(feature = "postgres")]
    pub fn postgres(&mut self) -> Result<&mut ::postgres::Client, Error> {
        match &mut self.0 {
            Backend::Postgres(server) => server.client(),
            Backend::Sqlite(_) => Err(Error::Invalid("this store is not PostgreSQL".into())),
        }
    }
}

/// An address's scheme, in lower case, and what follows its colon.
fn split(address: &str) -> (String, &str) {
    let (scheme, rest) = address.trim().split_once(':').unwrap_or_default();
    (scheme.to_ascii_lowercase(), rest)
}

impl Connection for Store {}

impl Atomic for Store {
    fn run(&mut self, writes: bool, work: Work<'_>) -> Result<(), Error> {
        match &mut self.0 {
            Backend::Sqlite(connection) => sqlite::run(connection, writes, work),
            #[cfg(feature = "postgres")]
            Backend::Postgres(server) => postgres::run(server.client()?, work),
        }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Backend::Sqlite(_) => "Store(SQLite)",
            #[cfg(feature = "postgres")]
            Backend::Postgres(_) => "Store(PostgreSQL)",
        })
    }
}
