//! Reading deadlines without claiming them.

use std::collections::HashSet;

use super::{IS_CURRENT, MOST_AT_ONCE, Queue};
use crate::error::within;
use crate::store::{Action, Row, Session, Value, reading};
use crate::{Connection, Delivery, Entry, Error, State, time};

impl Queue {
    /// The deadline with this key.
    pub fn get(&self, connection: &mut impl Connection, key: &str) -> Result<Option<Entry>, Error> {
        reading(connection, |sql| self.entry(sql, key))
    }

    /// Up to `limit` deadlines, at most 10,000, whose keys come after `after` in the order of their
    /// bytes. Start with `""`, and go on from each page's last key.
    pub fn list(
        &self,
        connection: &mut impl Connection,
        after: &str,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        reading(connection, |sql| {
            self.entries(sql, "key > $2", after, limit)
        })
    }

    /// [`list`](Self::list), of the dead ones only.
    pub fn list_dead(
        &self,
        connection: &mut impl Connection,
        after: &str,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        let dead = "key > $2 AND ready_at IS NULL";
        reading(connection, |sql| self.entries(sql, dead, after, limit))
    }

    /// Those of `deliveries` whose claims are over.
    pub(crate) fn stale_among(
        &self,
        connection: &mut impl Connection,
        mut deliveries: Vec<Delivery>,
    ) -> Result<Vec<Delivery>, Error> {
        if deliveries.is_empty() {
            return Ok(deliveries);
        }
        let current = reading(connection, |sql| {
            let claims = deliveries
                .iter()
                .map(|it| (&*it.0.key, [it.0.token.into()]));
            let find = self.batch(sql, Action::Find { when: IS_CURRENT }, claims);
            let mut keys = HashSet::new();
            sql.sql.query_batch(&find, &mut |row| {
                row.bytes(0).map(|key| _ = keys.insert(key))
            })?;
            Ok(keys)
        })?;
        deliveries.retain(|it| !current.contains(it.0.key.as_bytes()));
        Ok(deliveries)
    }

    pub(super) fn entry(&self, sql: &mut Session<'_>, key: &str) -> Result<Option<Entry>, Error> {
        Ok(self.entries(sql, "key = $2", key, 1)?.pop())
    }

    fn entries(
        &self,
        sql: &mut Session<'_>,
        condition: &str,
        key: &str,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        within("the number to list", limit, 1..=MOST_AT_ONCE)?;
        let statement = format!(
            "SELECT {COLUMNS} FROM {} WHERE queue = $1 AND {condition} ORDER BY key LIMIT $3",
            sql.table
        );
        let parameters = [
            self.name(),
            Value::Bytes(key.as_bytes()),
            (limit as i64).into(),
        ];
        sql.sql.rows(&statement, &parameters, read_entry)
    }
}

/// What [`read_entry`] reads.
pub(super) const COLUMNS: &str =
    "key, payload, due, repeat, ready_at, token, attempts, last_error, paused";

pub(super) fn read_entry(row: &dyn Row) -> Result<Entry, Error> {
    let attempts = u32::try_from(row.number(6)?).unwrap_or(u32::MAX);
    let due = time::to_timestamp(row.number(2)?)?;
    let state = match (row.integer(4)?, row.integer(5)?) {
        (None, _) => State::Dead,
        _ if row.number(8)? != 0 => State::Paused,
        (Some(until), Some(_)) => State::Claimed {
            until: time::to_timestamp(until)?,
        },
        (Some(until), None) if until != time::from_timestamp(due) => State::BackingOff {
            until: time::to_timestamp(until)?,
        },
        (Some(_), None) => State::Waiting,
    };
    Ok(Entry {
        key: String::from_utf8(row.bytes(0)?).map_err(Error::database)?,
        payload: row.bytes(1)?,
        due,
        repeat: row.text(3)?,
        state,
        attempts,
        last_error: row.text(7)?,
    })
}
