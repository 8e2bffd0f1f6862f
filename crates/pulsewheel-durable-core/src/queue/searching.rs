//! Finding the deadlines that are ready, in the order in which they are claimed.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{NEVER, Queue};
use crate::store::{Dialect, Place, Row, Session, Sql, Value, reading};
use crate::time::{self, Micros};
use crate::{Connection, Error};

pub(super) struct Search {
    pub(super) from: Place,
    pub(super) until: Micros,
    pub(super) limit: usize,
    /// A row whose lease has run out after a count of attempts in this range is passed over.
    pub(super) passing_over: Range<u32>,
    /// Whether it locks what it finds, and passes over what others have locked.
    pub(super) locks: bool,
}

/// The stored repeats that this process cannot read, as when it lacks their zone. Searches leave them
/// to other workers. Each is kept as `<repeat>`, in one text that both databases can look in.
#[derive(Clone, Default)]
pub(super) struct Unreadable(Arc<Mutex<String>>);

impl Unreadable {
    fn text(&self) -> MutexGuard<'_, String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says whether it is new.
    pub(super) fn insert(&self, repeat: &str) -> bool {
        let (mut text, repeat) = (self.text(), format!("<{repeat}>"));
        let is_new = !text.contains(&repeat);
        if is_new {
            *text += &repeat;
        }
        is_new
    }
}

impl Queue {
    /// How long it is until something can be claimed, if anything ever can.
    ///
    /// It only reads, so it also answers on a standby. A loop that waits by it should still
    /// [`claim`](Self::claim) every few seconds, which is how a store finds that it must fail over.
    pub fn time_until_ready(
        &self,
        connection: &mut impl Connection,
    ) -> Result<Option<Duration>, Error> {
        reading(connection, |sql| {
            let first = self.first_ready(sql.sql, sql.table, Place::FRONT, NEVER - 1)?;
            let now = self.now(sql)?;
            Ok(first.map(|first| time::between(now, first.ready_at)))
        })
    }

    /// The time, and how long from then a worker has nothing to claim, up to `longest`.
    pub(crate) fn time_and_idleness(
        &self,
        connection: &mut impl Connection,
        longest: Duration,
    ) -> Result<(Micros, Duration), Error> {
        reading(connection, |sql| {
            // It fails where nothing could be claimed. A worker that has fallen back on a standby must
            // look for the primary, even if nothing is due on the standby.
            if sql.sql.dialect() == Dialect::Postgres {
                sql.sql
                    .script("SELECT FROM pulsewheel_deadlines LIMIT 0 FOR UPDATE")?;
            }
            let now = self.now(sql)?;
            let (from, until) = (
                self.search_start(sql, now)?,
                now + time::from_duration(longest),
            );
            let first = self.first_ready(sql.sql, sql.table, from, until)?;
            Ok((
                now,
                first.map_or(longest, |it| time::between(now, it.ready_at)),
            ))
        })
    }

    pub(super) fn search_start(&self, sql: &mut Session<'_>, now: Micros) -> Result<Place, Error> {
        sql.bookmarks.start(&self.name, || {
            let first = self.first_ready(sql.sql, sql.table, Place::FRONT, now)?;
            Ok(first.unwrap_or(Place::before(now)))
        })
    }

    fn first_ready(
        &self,
        sql: &mut dyn Sql,
        table: &str,
        from: Place,
        until: Micros,
    ) -> Result<Option<Place>, Error> {
        let search = Search {
            from,
            until,
            limit: 1,
            passing_over: 0..0,
            locks: false,
        };
        let read = |row: &dyn Row| {
            Ok(Place {
                ready_at: row.number(0)?,
                key: row.bytes(1)?,
            })
        };
        Ok(self
            .search(sql, table, "ready_at, key", &search, read)?
            .pop())
    }

    pub(super) fn search<T>(
        &self,
        sql: &mut dyn Sql,
        table: &str,
        columns: &str,
        search: &Search,
        read: impl Fn(&dyn Row) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let (position, locking) = match sql.dialect() {
            Dialect::Sqlite => ("instr", ""),
            Dialect::Postgres if search.locks => ("strpos", "FOR UPDATE SKIP LOCKED"),
            Dialect::Postgres => ("strpos", ""),
        };
        let select = format!(
            "SELECT {columns} FROM {table}
             WHERE queue = $1 AND (ready_at, key) >= ($2, $3) AND ready_at <= $4 AND paused = 0
             AND (token IS NULL OR attempts < $5 OR attempts >= $6)
             AND (repeat IS NULL OR {position}($7, '<' || repeat || '>') = 0)
             ORDER BY ready_at, key LIMIT $8 {locking}"
        );
        let unreadable = self.unreadable.text().clone();
        let parameters = [
            self.name(),
            search.from.ready_at.into(),
            Value::Bytes(&search.from.key),
            search.until.into(),
            i64::from(search.passing_over.start).into(),
            i64::from(search.passing_over.end).into(),
            Value::from(&*unreadable),
            (search.limit as i64).into(),
        ];
        sql.rows(&select, &parameters, read)
    }
}
