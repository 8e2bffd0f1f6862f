//! Reading deadlines without claiming them.

use std::collections::HashMap;
use std::time::Duration;

use super::{MOST_AT_ONCE, Queue, ROWS_PER_STATEMENT, placeholders};
use crate::error::within;
use crate::store::{Row, Value, reading};
use crate::{Connection, Delivery, Entry, Error, State, time};

impl Queue {
    /// The deadline with this key.
    pub fn get(&self, connection: &mut impl Connection, key: &str) -> Result<Option<Entry>, Error> {
        Ok(self.entries(connection, "key = $2", key, 1)?.pop())
    }

    /// Up to `limit` deadlines, at most 10,000, whose keys come after `after` in the order of their
    /// bytes. Start with `""`, and go on from each page's last key.
    pub fn list(
        &self,
        connection: &mut impl Connection,
        after: &str,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        self.entries(connection, "key > $2", after, limit)
    }

    /// [`list`](Self::list), of the dead ones only.
    pub fn list_dead(
        &self,
        connection: &mut impl Connection,
        after: &str,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        self.entries(connection, "key > $2 AND ready_at IS NULL", after, limit)
    }

    /// How long it is until something can be claimed, if anything ever can.
    pub fn time_until_ready(
        &self,
        connection: &mut impl Connection,
    ) -> Result<Option<Duration>, Error> {
        reading(connection, |sql| {
            let first = "SELECT ready_at FROM pulsewheel_deadlines WHERE queue = $1 AND ready_at IS NOT NULL ORDER BY ready_at LIMIT 1";
            let (first, now) = (sql.integer(first, &[self.name()])?, self.now(sql)?);
            Ok(first.map(|first| {
                Duration::from_micros(first.saturating_sub(now).try_into().unwrap_or(0))
            }))
        })
    }

    /// Those of `deliveries` whose claims are over.
    pub(crate) fn stale_among(
        &self,
        connection: &mut impl Connection,
        mut deliveries: Vec<Delivery>,
    ) -> Result<Vec<Delivery>, Error> {
        let mut tokens = HashMap::new();
        for some in deliveries.chunks(ROWS_PER_STATEMENT) {
            let statement = format!(
                "SELECT key, token FROM pulsewheel_deadlines WHERE queue = $1 AND key IN ({})",
                placeholders(2, some.len())
            );
            let mut parameters = vec![self.name()];
            parameters.extend(some.iter().map(|it| Value::Bytes(it.key().as_bytes())));
            tokens.extend(reading(connection, |sql| {
                sql.rows(&statement, &parameters, |row| {
                    Ok((row.bytes(0)?, row.integer(1)?))
                })
            })?);
        }
        deliveries.retain(|it| tokens.get(it.key().as_bytes()) != Some(&Some(it.0.token)));
        Ok(deliveries)
    }

    fn entries(
        &self,
        connection: &mut impl Connection,
        condition: &str,
        key: &str,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        within("the number to list", limit, 1..=MOST_AT_ONCE)?;
        let statement = format!(
            "SELECT {COLUMNS} FROM pulsewheel_deadlines WHERE queue = $1 AND {condition} ORDER BY key LIMIT $3"
        );
        let parameters = [
            self.name(),
            Value::Bytes(key.as_bytes()),
            (limit as i64).into(),
        ];
        reading(connection, |sql| {
            sql.rows(&statement, &parameters, read_entry)
        })
    }
}

/// What [`read_entry`] reads.
pub(super) const COLUMNS: &str = "key, payload, due, repeat, ready_at, token, attempts, last_error";

pub(super) fn read_entry(row: &dyn Row) -> Result<Entry, Error> {
    let attempts = u32::try_from(row.number(6)?).unwrap_or(u32::MAX);
    let due = time::to_timestamp(row.number(2)?)?;
    let state = match (
        row.integer(4)?.map(time::to_timestamp).transpose()?,
        row.integer(5)?,
    ) {
        (None, _) => State::Dead,
        (Some(until), Some(_)) => State::Claimed { until },
        (Some(until), None) if until != due => State::BackingOff { until },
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
