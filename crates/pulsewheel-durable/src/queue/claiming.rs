//! Taking due deadlines under a lease.

use std::sync::Arc;

use super::listing::{COLUMNS, read_entry};
use super::{MOST_AT_ONCE, Queue};
use crate::delivery::Claim;
use crate::error::within;
use crate::repeat::CatchUp;
use crate::store::{Dialect, Sql, Value, atomically};
use crate::time::{self, Micros};
use crate::{Connection, Delivery, Entry, Error, Repeat};

impl Queue {
    /// Claims up to `limit` deadlines that are due, at most 10,000, those ready longest first. No
    /// one else gets them until the [lease](Self::lease) runs out.
    ///
    /// It returns none only if none was ready.
    pub fn claim(
        &self,
        connection: &mut impl Connection,
        limit: usize,
    ) -> Result<Vec<Delivery>, Error> {
        within("the number to claim", limit, 1..=MOST_AT_ONCE)?;
        loop {
            let (found, deliveries) = atomically(connection, |sql| self.claim_batch(sql, limit))?;
            if found < limit || !deliveries.is_empty() {
                return Ok(deliveries);
            }
        }
    }

    /// Also returns how many rows were ready, of which some may have been skipped or found dead.
    fn claim_batch(
        &self,
        sql: &mut dyn Sql,
        limit: usize,
    ) -> Result<(usize, Vec<Delivery>), Error> {
        let locking = match sql.dialect() {
            Dialect::Sqlite => "",
            #[cfg(feature = "postgres")]
            Dialect::Postgres => "FOR UPDATE SKIP LOCKED",
        };
        let now = self.now(sql)?;
        let select = format!(
            "SELECT {COLUMNS}, runs FROM pulsewheel_deadlines WHERE queue = $1 AND ready_at <= $2
             ORDER BY ready_at, key LIMIT $3 {locking}"
        );
        let parameters = [self.name(), now.into(), (limit as i64).into()];
        let ready = sql.rows(&select, &parameters, |row| {
            Ok((read_entry(row)?, row.number(8)?.unsigned_abs()))
        })?;
        let found = ready.len();
        if found == 0 {
            return Ok((0, Vec::new()));
        }

        // Only once the rows are locked, or a slow claimer could bring an older token later.
        let token = sql.next_token()?;
        let mut deliveries = Vec::with_capacity(found);
        for (entry, runs) in ready {
            deliveries.extend(
                self.prepare(sql, entry, runs, now, token)?
                    .map(|claim| Delivery(Arc::new(claim))),
            );
        }
        let lease = "UPDATE pulsewheel_deadlines SET ready_at = $2, token = $3, attempts = attempts + 1 WHERE TRUE";
        let keys = Vec::from_iter(deliveries.iter().map(Delivery::key));
        self.change_keys(
            sql,
            lease,
            &[self.lease_end(now).into(), token.into()],
            &keys,
        )?;
        Ok((found, deliveries))
    }

    pub(super) fn lease_end(&self, now: Micros) -> Micros {
        now + time::from_duration(self.lease)
    }

    /// Decides what a ready row delivers, if anything.
    fn prepare(
        &self,
        sql: &mut dyn Sql,
        entry: Entry,
        mut runs: u64,
        now: Micros,
        token: i64,
    ) -> Result<Option<Claim>, Error> {
        let Entry {
            key,
            payload,
            attempts,
            ..
        } = entry;
        let repeat = match entry.repeat.as_deref().map(Repeat::parse).transpose() {
            Ok(_) if attempts >= self.max_attempts => {
                return self.bury(sql, &key, "the last attempt's lease ran out");
            }
            Ok(repeat) => repeat,
            // A zone that this machine does not know must not hold up the rest of the queue.
            Err(error) => return self.bury(sql, &key, &error.to_string()),
        };
        let mut due = time::from_timestamp(entry.due);
        // Decided once and stored, so that every attempt delivers the same run.
        if let (Some(repeat), 0) = (&repeat, runs) {
            match repeat.catch_up(due, now) {
                CatchUp::Run {
                    due: latest,
                    runs: count,
                } => (due, runs) = (latest, count),
                CatchUp::SkipTo(next_due) => {
                    self.move_on(sql, next_due, None, &[&key])?;
                    return Ok(None);
                }
            }
            let decide = "UPDATE pulsewheel_deadlines SET due = $2, runs = $3 WHERE TRUE";
            self.change_keys(sql, decide, &[due.into(), (runs as i64).into()], &[&key])?;
        }
        let next_due = repeat.and_then(|repeat| repeat.next_after(due));
        Ok(Some(Claim {
            key,
            payload,
            due: time::to_timestamp(due)?,
            runs: runs.max(1),
            attempt: attempts + 1,
            token,
            next_due,
        }))
    }

    fn bury(&self, sql: &mut dyn Sql, key: &str, why: &str) -> Result<Option<Claim>, Error> {
        tracing::error!(queue = ?self.name, ?key, ?why, "a deadline is dead");
        let bury = "UPDATE pulsewheel_deadlines SET ready_at = NULL, token = NULL, last_error = $2 WHERE TRUE";
        self.change_keys(sql, bury, &[Value::from(why)], &[key])
            .map(|_| None)
    }
}
