//! Why a call failed.

use std::fmt;
use std::ops::RangeInclusive;

/// Why a call failed. No message holds a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An address, a key, a payload, a time or a setting is wrong. Nothing was written.
    #[error("{0}")]
    Invalid(String),
    /// The delivery's claim is over: its deadline has been acknowledged, replaced, cancelled or
    /// claimed again. Roll back whatever you did for it.
    #[error("the deadline was acknowledged, replaced, cancelled or claimed again")]
    Stale,
    /// A later release has upgraded the store.
    #[error("the store's schema is version {found}, but this release knows only up to {supported}")]
    #[non_exhaustive]
    NewerSchema {
        /// The store's version.
        found: i64,
        /// The latest that this release knows.
        supported: i64,
    },
    /// The database failed or could not be reached. A write whose connection broke as it committed
    /// may still have been made; every write here but a trigger is safe to repeat.
    #[error("database error: {}", with_causes(.0.as_ref()))]
    Database(Box<dyn std::error::Error + Send + Sync>),
    /// The [`Worker`](crate::Worker) has too many requests waiting. Nothing was written.
    #[error("the deadline worker has too many requests waiting")]
    Full,
    /// The request ended without an answer, because it or the worker's thread panicked.
    #[error("the request to the deadline worker panicked")]
    Panicked,
}

impl Error {
    pub(crate) fn database(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        Error::Database(cause.into())
    }

    fn cause<E: std::error::Error + 'static>(&self) -> Option<&E> {
        match self {
            Error::Database(cause) => cause.downcast_ref(),
            _ => None,
        }
    }

    /// PostgreSQL's code for it.
    fn sql_state(&self) -> Option<&str> {
        #[cfg(feature = "postgres")]
        if let Some(error) = self.cause::<postgres::Error>() {
            return error.code().map(postgres::error::SqlState::code);
        }
        None
    }

    /// Whether the database gave up on a lock that another connection holds.
    pub(crate) fn is_locked_out(&self) -> bool {
        #[cfg(feature = "sqlite")]
        if let Some(error) = self.cause::<rusqlite::Error>() {
            return error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy);
        }
        self.sql_state() == Some("55P03")
    }

    /// Whether the role lacks a right.
    pub(crate) fn is_forbidden(&self) -> bool {
        self.sql_state() == Some("42501")
    }

    /// Whether some text has a character that the database's encoding lacks.
    pub(crate) fn is_untranslatable(&self) -> bool {
        self.sql_state() == Some("22P05")
    }

    /// Whether the connection, or its server, takes no writes.
    #[cfg(feature = "postgres")]
    pub(crate) fn is_read_only(&self) -> bool {
        self.sql_state() == Some("25006")
    }
}

#[cfg(feature = "sqlite")]
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        Error::database(error)
    }
}

#[cfg(feature = "postgres")]
impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Error {
        Error::database(error)
    }
}

/// An error with its sources, since PostgreSQL's driver keeps the useful part there. Other drivers'
/// messages already quote theirs.
fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let mut message = error.to_string();
    // SQLite's sources say the same in other words.
    #[cfg(feature = "sqlite")]
    if error.is::<rusqlite::Error>() {
        return message;
    }
    if let Some(causes) = error
        .source()
        .map(with_causes)
        .filter(|it| !message.contains(it))
    {
        message = format!("{message}: {causes}");
    }
    message
}

pub(crate) fn within<T: Ord + fmt::Debug>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Error::Invalid(format!(
        "{what} must be from {least:?} to {most:?}, not {value:?}"
    )))
}
