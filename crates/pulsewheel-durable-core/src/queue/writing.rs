//! Putting, cancelling and reviving deadlines.

use std::collections::BTreeMap;
use std::slice;

use super::{Queue, ROWS_PER_STATEMENT, placeholders};
use crate::store::{Sql, Value, atomically};
use crate::{Connection, Deadline, Error, IfExists, Put};

const REPLACE: &str =
    "UPDATE SET payload = excluded.payload, due = excluded.due, repeat = excluded.repeat,
    ready_at = excluded.ready_at, token = NULL, attempts = 0, runs = 0, last_error = NULL";
const IF_CHANGED: &str = "WHERE pulsewheel_deadlines.payload <> excluded.payload
    OR pulsewheel_deadlines.repeat IS DISTINCT FROM excluded.repeat";
const REVIVE: &str =
    "UPDATE pulsewheel_deadlines SET ready_at = due, attempts = 0 WHERE ready_at IS NULL";

impl Queue {
    /// Stores a deadline, unless `if_exists` keeps an old one.
    pub fn put(
        &self,
        connection: &mut impl Connection,
        deadline: &Deadline,
        if_exists: IfExists,
    ) -> Result<Put, Error> {
        let deadline = slice::from_ref(deadline);
        atomically(connection, |sql| {
            // In two steps, as an upsert does not say which of its halves it did.
            Ok(if self.insert(sql, deadline, IfExists::Keep)? == 1 {
                Put::Added
            } else if if_exists != IfExists::Keep && self.insert(sql, deadline, if_exists)? == 1 {
                Put::Replaced
            } else {
                Put::Kept
            })
        })
    }

    /// [`put`](Self::put) for many, all or none, and far quicker. Returns how many keys it stored.
    pub fn put_all(
        &self,
        connection: &mut impl Connection,
        deadlines: &[Deadline],
        if_exists: IfExists,
    ) -> Result<usize, Error> {
        atomically(connection, |sql| self.insert(sql, deadlines, if_exists))
    }

    fn insert(
        &self,
        sql: &mut dyn Sql,
        deadlines: &[Deadline],
        if_exists: IfExists,
    ) -> Result<usize, Error> {
        let (on_conflict, condition) = match if_exists {
            IfExists::Keep => ("NOTHING", ""),
            IfExists::Replace => (REPLACE, ""),
            IfExists::ReplaceIfChanged => (REPLACE, IF_CHANGED),
        };
        let now = self.now(sql)?;
        // One row for each key, as PostgreSQL demands, and in order, so that two callers cannot deadlock.
        let mut rows = BTreeMap::new();
        for deadline in deadlines {
            let due = deadline.first_due(now)?;
            if if_exists != IfExists::Keep || !rows.contains_key(&deadline.key) {
                rows.insert(
                    &deadline.key,
                    (
                        deadline,
                        due,
                        deadline.repeat.as_ref().map(ToString::to_string),
                    ),
                );
            }
        }
        let mut stored = 0;
        for rows in Vec::from_iter(rows.into_values()).chunks(ROWS_PER_STATEMENT) {
            let (mut parameters, mut tuples) = (vec![self.name()], Vec::new());
            for (deadline, due, repeat) in rows {
                let first = parameters.len() + 1;
                tuples.push(format!("($1, ${first}, {})", placeholders(first, 4)));
                let (key, payload) = (
                    Value::Bytes(deadline.key.as_bytes()),
                    Value::Bytes(&deadline.payload),
                );
                parameters.extend([(*due).into(), key, payload, Value::Text(repeat.as_deref())]);
            }
            let statement = format!(
                    "INSERT INTO pulsewheel_deadlines (queue, ready_at, due, key, payload, repeat) VALUES {}
                     ON CONFLICT (queue, key) DO {on_conflict} {condition} RETURNING 1",
                    tuples.join(", ")
                );
            stored += sql.change(&statement, &parameters)?;
        }
        Ok(stored)
    }

    /// Removes a deadline in any state, and says whether there was one. A delivery that is already on
    /// its way still arrives, but its acknowledgement is stale.
    pub fn cancel(&self, connection: &mut impl Connection, key: &str) -> Result<bool, Error> {
        atomically(connection, |sql| {
            Ok(self.change_keys(
                sql,
                "DELETE FROM pulsewheel_deadlines WHERE TRUE",
                &[],
                &[key],
            )? == 1)
        })
    }

    /// Makes a [dead](crate::State::Dead) deadline due now, with all its attempts again. Says whether
    /// there was a dead one.
    pub fn retry(&self, connection: &mut impl Connection, key: &str) -> Result<bool, Error> {
        atomically(connection, |sql| {
            Ok(self.change_keys(sql, REVIVE, &[], &[key])? == 1)
        })
    }

    /// [`retry`](Self::retry) for every dead deadline. Returns how many there were.
    pub fn retry_all(&self, connection: &mut impl Connection) -> Result<usize, Error> {
        atomically(connection, |sql| {
            sql.change(
                &format!("{REVIVE} AND queue = $1 RETURNING 1"),
                &[self.name()],
            )
        })
    }
}
