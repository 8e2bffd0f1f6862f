//! Taking due deadlines under a lease.

use std::ops::Range;
use std::sync::Arc;

use super::listing::{COLUMNS, read_entry};
use super::runs::{Ended, Run};
use super::searching::Search;
use super::{MOST_AT_ONCE, Queue};
use crate::delivery::Claim;
use crate::error::within;
use crate::join::at_once;
use crate::repeat::CatchUp;
use crate::store::{Action, Dialect, Place, Row, Session, Value, atomically};
use crate::time::{self, Micros};
use crate::{Connection, Delivery, Entry, Error, Repeat};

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

/// A row that is ready, so that any lease on it has run out.
struct Ready {
    entry: Entry,
    ready_at: Micros,
    /// Of the claim that ran out, or 0.
    token: i64,
    runs: u64,
    is_apart: bool,
    address: Option<String>,
}

impl Ready {
    fn columns(dialect: Dialect) -> String {
        format!("{COLUMNS}, runs, apart, {}", dialect.row_address())
    }

    fn read(row: &dyn Row) -> Result<Ready, Error> {
        Ok(Ready {
            entry: read_entry(row)?,
            ready_at: row.number(4)?,
            token: row.integer(5)?.unwrap_or(0),
            runs: row.number(9)?.unsigned_abs(),
            is_apart: row.number(10)? != 0,
            address: row.text(11)?,
        })
    }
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
        let claimed = self.claim_some(connection, limit, Suspects::TakeAlone, true)?;
        Ok(claimed.deliveries)
    }

    /// A worker claims again soon, so it can leave what is behind the bookmark to the next look back.
    pub(crate) fn claim_with(
        &self,
        connection: &mut impl Connection,
        limit: usize,
        suspects: Suspects,
    ) -> Result<Claimed, Error> {
        self.claim_some(connection, limit, suspects, false)
    }

    fn claim_some(
        &self,
        connection: &mut impl Connection,
        limit: usize,
        suspects: Suspects,
        is_thorough: bool,
    ) -> Result<Claimed, Error> {
        loop {
            let claimed = atomically(connection, |sql| {
                let now = self.now(sql)?;
                let ready = self.lock_ready(sql, now, limit, suspects, is_thorough)?;
                let has_any = !ready.is_empty();
                has_any
                    .then(|| self.lease_ready(sql, ready, now, suspects))
                    .transpose()
            })?;
            match claimed {
                // Those that were ready had nothing to deliver, but others may have.
                Some(claimed) if claimed.deliveries.is_empty() && !claimed.met_suspect => {}
                _ => return Ok(claimed.unwrap_or_default()),
            }
        }
    }

    /// The counts of past attempts at which a lease that has run out makes a suspect.
    fn suspect_attempts(&self) -> Range<u32> {
        self.max_attempts.saturating_sub(ATTEMPTS_ALONE)..self.max_attempts
    }

    fn is_suspect(&self, ready: &Ready) -> bool {
        ready.token != 0 && self.suspect_attempts().contains(&ready.entry.attempts)
    }

    fn lock_ready(
        &self,
        sql: &mut Session<'_>,
        now: Micros,
        limit: usize,
        suspects: Suspects,
        is_thorough: bool,
    ) -> Result<Vec<Ready>, Error> {
        let mut search = Search {
            from: self.search_start(sql, now)?,
            until: now,
            limit,
            passing_over: match suspects {
                Suspects::PassOver => self.suspect_attempts(),
                _ => 0..0,
            },
            locks: true,
        };
        let columns = Ready::columns(sql.sql.dialect());
        loop {
            let ready = self.search(sql.sql, sql.table, &columns, &search, Ready::read)?;
            if !ready.is_empty() || !is_thorough || search.from == Place::FRONT {
                return Ok(ready);
            }
            search.from = Place::FRONT;
        }
    }

    fn lease_ready(
        &self,
        sql: &mut Session<'_>,
        ready: Vec<Ready>,
        now: Micros,
        suspects: Suspects,
    ) -> Result<Claimed, Error> {
        // Only once the rows are locked, or a slow claimer could bring an older token later.
        let token = sql.sql.next_token()?;
        let (mut claimed, mut reached) = (Claimed::default(), Place::FRONT);
        let mut addresses = Vec::new();
        for mut ready in ready {
            let address = ready.address.take();
            reached.ready_at = ready.ready_at;
            ready.entry.key.as_bytes().clone_into(&mut reached.key);
            let is_suspect = self.is_suspect(&ready);
            if is_suspect && (suspects != Suspects::TakeAlone || !claimed.deliveries.is_empty()) {
                claimed.met_suspect = claimed.deliveries.is_empty();
                break;
            }
            if let Some(claim) = self.prepare(sql, ready, now, token)? {
                claimed.deliveries.push(Delivery(Arc::new(claim)));
                addresses.push(address);
                if is_suspect {
                    claimed.met_suspect = true;
                    break;
                }
            }
        }
        // A repeat's run is stored as it was decided, so that every attempt delivers the same.
        let lease = Action::UpdateLocked {
            set: "ready_at = $4, token = $5, attempts = attempts + 1, due = $6, runs = $7",
        };
        let until = self.lease_end(now).into();
        let claims = claimed
            .deliveries
            .iter()
            .zip(&addresses)
            .map(|(Delivery(claim), address)| {
                let (due, runs) = (
                    time::from_timestamp(claim.due).into(),
                    (claim.runs as i64).into(),
                );
                (
                    &*claim.key,
                    [
                        Value::Text(address.as_deref()),
                        until,
                        token.into(),
                        due,
                        runs,
                    ],
                )
            });
        let leased = sql.change(&self.batch(sql, lease, claims))?;
        sql.bookmarks.advance(&self.name, reached, leased);
        Ok(claimed)
    }

    pub(super) fn lease_end(&self, now: Micros) -> Micros {
        now + time::from_duration(self.lease)
    }

    /// Decides what a ready row delivers, if anything.
    fn prepare(
        &self,
        sql: &mut Session<'_>,
        ready: Ready,
        now: Micros,
        token: i64,
    ) -> Result<Option<Claim>, Error> {
        let is_suspect = self.is_suspect(&ready);
        let Ready {
            entry, mut runs, ..
        } = ready;
        let repeat = match entry
            .repeat
            .as_deref()
            .map(|text| (text, Repeat::parse(text)))
        {
            None => None,
            Some((_, Ok(repeat))) => Some(repeat),
            Some((text, Err(error))) => {
                return self
                    .leave_to_others(sql, &entry.key, text, &error)
                    .map(|()| None);
            }
        };
        let is_outlived = repeat.as_ref().is_some_and(|it| it.outlives_dead_runs);
        let next_after = |due| repeat.as_ref().and_then(|it| it.next_after(due));
        let ended = |next_due| Ended {
            key: &entry.key,
            token: ready.token,
            next_due,
        };
        let mut due = time::from_timestamp(entry.due);
        if entry.attempts >= self.max_attempts {
            let run = Run {
                key: &entry.key,
                payload: &entry.payload,
                due: entry.due,
                runs,
                attempts: entry.attempts,
            };
            let reason = "the last attempt's lease ran out";
            return self
                .bury(sql, &run, ended(next_after(due)), is_outlived, reason)
                .map(|_| None);
        }
        let mut caught_up_from = None;
        if let (Some(repeat), 0) = (&repeat, runs) {
            caught_up_from = Some(due);
            match repeat.catch_up(due, now) {
                CatchUp::Run {
                    due: latest,
                    runs: count,
                } => (due, runs) = (latest, count),
                CatchUp::SkipTo(next_due) => {
                    return at_once(self.move_on(sql, &[ended(next_due)])).map(|_| None);
                }
            }
        }
        Ok(Some(Claim {
            key: entry.key,
            is_apart: ready.is_apart,
            payload: entry.payload,
            due: time::to_timestamp(due)?,
            runs: runs.max(1),
            attempt: entry.attempts + 1,
            token,
            next_due: next_after(due),
            caught_up_from,
            is_outlived,
            is_suspect,
            is_stale: false.into(),
            may_be_settled: false.into(),
        }))
    }

    /// Another machine may know the zone that this one does not. The row says why, in case none does.
    fn leave_to_others(
        &self,
        sql: &mut Session<'_>,
        key: &str,
        repeat: &str,
        error: &Error,
    ) -> Result<(), Error> {
        if self.unreadable.insert(repeat) {
            tracing::error!(queue = ?self.name, ?key, %error, "a repeat cannot be read here, and is left to other workers");
        }
        let note = Action::Update {
            set: "last_error = $3",
            when: "TRUE",
        };
        let reason = error.to_string();
        sql.change(&self.batch(sql, note, [(key, [reason.as_str().into()])]))
            .map(drop)
    }
}
