//! Taking due deadlines under a lease.

use std::ops::Range;
use std::sync::Arc;

use super::listing::{COLUMNS, read_entry};
use super::{MOST_AT_ONCE, Queue};
use crate::delivery::Claim;
use crate::error::within;
use crate::repeat::CatchUp;
use crate::store::{Dialect, Sql, Value, atomically};
use crate::time::{self, Micros};
use crate::{Connection, Delivery, Entry, Error, Repeat, State};

/// On this many of its last attempts, a deadline whose lease has run out is a suspect.
const ATTEMPTS_ALONE: u32 = 3;

/// What a claim does on reaching a suspect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Suspects {
    TakeAlone,
    StopAt,
    PassOver,
}

#[derive(Default)]
pub(crate) struct Claimed {
    pub(crate) deliveries: Vec<Delivery>,
    /// The first that is ready is a suspect, whether or not it was taken.
    pub(crate) met_suspect: bool,
}

impl Queue {
    /// Claims up to `limit` deadlines that are due, at most 10,000, those ready longest first. No
    /// one else gets them until the [lease](Self::lease) runs out.
    ///
    /// A crash costs every claim that was held an attempt. So that the others do not die with the one
    /// that caused it, a deadline whose lease has run out is returned alone on its last three
    /// attempts. Settle it before claiming more.
    ///
    /// It returns none only if none was ready.
    pub fn claim(
        &self,
        connection: &mut impl Connection,
        limit: usize,
    ) -> Result<Vec<Delivery>, Error> {
        within("the number to claim", limit, 1..=MOST_AT_ONCE)?;
        Ok(self
            .claim_with(connection, limit, Suspects::TakeAlone)?
            .deliveries)
    }

    pub(crate) fn claim_with(
        &self,
        connection: &mut impl Connection,
        limit: usize,
        suspects: Suspects,
    ) -> Result<Claimed, Error> {
        loop {
            let (found, claimed) =
                atomically(connection, |sql| self.claim_batch(sql, limit, suspects))?;
            if found < limit || claimed.met_suspect || !claimed.deliveries.is_empty() {
                return Ok(claimed);
            }
        }
    }

    /// The counts of past attempts at which a lease that has run out makes a suspect.
    fn suspect_attempts(&self) -> Range<u32> {
        self.max_attempts.saturating_sub(ATTEMPTS_ALONE)..self.max_attempts
    }

    /// `entry` is ready, so any lease on it has run out.
    fn is_suspect(&self, entry: &Entry) -> bool {
        matches!(entry.state, State::Claimed { .. })
            && self.suspect_attempts().contains(&entry.attempts)
    }

    /// Also returns how many rows were ready, of which some may have been skipped or found dead.
    fn claim_batch(
        &self,
        sql: &mut dyn Sql,
        limit: usize,
        suspects: Suspects,
    ) -> Result<(usize, Claimed), Error> {
        let locking = match sql.dialect() {
            Dialect::Sqlite => "",
            #[cfg(feature = "postgres")]
            Dialect::Postgres => "FOR UPDATE SKIP LOCKED",
        };
        let now = self.now(sql)?;
        let mut parameters = vec![self.name(), now.into(), (limit as i64).into()];
        let mut filter = "";
        if suspects == Suspects::PassOver {
            let Range { start, end } = self.suspect_attempts();
            parameters.extend([start, end].map(|attempts| Value::from(i64::from(attempts))));
            filter = "AND (token IS NULL OR attempts < $4 OR attempts >= $5)";
        }
        let select = format!(
            "SELECT {COLUMNS}, runs FROM pulsewheel_deadlines WHERE queue = $1 AND ready_at <= $2 {filter}
             ORDER BY ready_at, key LIMIT $3 {locking}"
        );
        let ready = sql.rows(&select, &parameters, |row| {
            Ok((read_entry(row)?, row.number(8)?.unsigned_abs()))
        })?;
        let found = ready.len();
        let mut claimed = Claimed::default();
        let Some((first, _)) = ready.first() else {
            return Ok((0, claimed));
        };
        if suspects == Suspects::StopAt && self.is_suspect(first) {
            claimed.met_suspect = true;
            return Ok((found, claimed));
        }

        // Only once the rows are locked, or a slow claimer could bring an older token later.
        let token = sql.next_token()?;
        for (entry, runs) in ready {
            let is_suspect = self.is_suspect(&entry);
            if is_suspect && (suspects != Suspects::TakeAlone || !claimed.deliveries.is_empty()) {
                break;
            }
            if let Some(claim) = self.prepare(sql, entry, runs, now, token)? {
                claimed.deliveries.push(Delivery(Arc::new(claim)));
                if is_suspect {
                    claimed.met_suspect = true;
                    break;
                }
            }
        }
        let lease = "UPDATE pulsewheel_deadlines SET ready_at = $2, token = $3, attempts = attempts + 1 WHERE TRUE";
        let keys = Vec::from_iter(claimed.deliveries.iter().map(Delivery::key));
        self.change_keys(
            sql,
            lease,
            &[self.lease_end(now).into(), token.into()],
            &keys,
        )?;
        Ok((found, claimed))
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
        let is_suspect = self.is_suspect(&entry);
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
        let mut caught_up_from = None;
        // Decided once and stored, so that every attempt delivers the same run.
        if let (Some(repeat), 0) = (&repeat, runs) {
            caught_up_from = Some(due);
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
            caught_up_from,
            is_suspect,
            is_stale: false.into(),
            may_be_settled: false.into(),
        }))
    }

    fn bury(&self, sql: &mut dyn Sql, key: &str, why: &str) -> Result<Option<Claim>, Error> {
        tracing::error!(queue = ?self.name, ?key, ?why, "a deadline is dead");
        let bury = "UPDATE pulsewheel_deadlines SET ready_at = NULL, token = NULL, last_error = $2 WHERE TRUE";
        self.change_keys(sql, bury, &[Value::from(why)], &[key])
            .map(|_| None)
    }
}
