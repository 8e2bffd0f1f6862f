//! Ending or extending a claim. Every statement here asks for the claim's token, so a stale one
//! changes nothing.

use std::slice;
use std::sync::atomic::Ordering;

use super::{IS_CURRENT, Queue};
use crate::join::{Driver, at_once};
use crate::store::{Action, Dialect, Session, Value, atomically};
use crate::time::{self, Micros};
use crate::{Connection, Delivery, Error};

/// The most of a failure's reason that is kept, in characters.
const LONGEST_REASON: usize = 1_000;

fn one_or_stale(changed: usize) -> Result<(), Error> {
    if changed == 1 {
        Ok(())
    } else {
        Err(Error::Stale)
    }
}

/// What is kept of a failure's reason.
fn shortened(reason: &str, only_ascii: bool) -> String {
    let mut kept = String::new();
    for character in reason.chars().take(LONGEST_REASON) {
        match character {
            // PostgreSQL's text cannot hold a NUL.
            '\0' => kept += "\\0",
            '\u{80}'.. if only_ascii => kept.extend(character.escape_unicode()),
            _ => kept.push(character),
        }
    }
    kept
}

/// Has a worker that holds these claims look whether they have ended.
fn note_settling(deliveries: &[Delivery]) {
    for delivery in deliveries {
        delivery.0.may_be_settled.store(true, Ordering::Relaxed);
    }
}

/// [`Queue::acknowledge`].
pub async fn acknowledge(
    queue: &Queue,
    sql: &mut impl Driver,
    delivery: &Delivery,
) -> Result<(), Error> {
    one_or_stale(acknowledge_all(queue, sql, slice::from_ref(delivery)).await?)
}

/// [`Queue::acknowledge_all`].
pub async fn acknowledge_all(
    queue: &Queue,
    sql: &mut impl Driver,
    deliveries: &[Delivery],
) -> Result<usize, Error> {
    note_settling(deliveries);
    let ended = Vec::from_iter(deliveries.iter().map(|delivery| delivery.0.ended()));
    queue.move_on(sql, &ended).await
}

impl Queue {
    /// Finishes a run: a one-shot is removed, and a repeat moves to its next time. It works after the
    /// lease has run out too, unless the deadline has been claimed again.
    ///
    /// Make it in the transaction that holds the run's effects, and let [`Error::Stale`] roll that
    /// back. The effects then happen exactly once.
    pub fn acknowledge(
        &self,
        connection: &mut impl Connection,
        delivery: &Delivery,
    ) -> Result<(), Error> {
        atomically(connection, |sql| at_once(acknowledge(self, sql, delivery)))
    }

    /// [`acknowledge`](Self::acknowledge) for many, and far quicker. Stale ones are passed over, so
    /// in a transaction with their effects, roll back unless the count that it returns is all of them.
    pub fn acknowledge_all(
        &self,
        connection: &mut impl Connection,
        deliveries: &[Delivery],
    ) -> Result<usize, Error> {
        atomically(connection, |sql| {
            at_once(acknowledge_all(self, sql, deliveries))
        })
    }

    /// Reports that a run failed. It is delivered again after the [back-off](Self::back_off), or is
    /// dead if this was its [last attempt](Self::max_attempts). A dead repeat stops until it is retried,
    /// unless it [outlives](crate::Repeat::outlive_dead_runs) its dead runs.
    pub fn fail(
        &self,
        connection: &mut impl Connection,
        delivery: &Delivery,
        reason: &str,
    ) -> Result<(), Error> {
        one_or_stale(self.fail_all(connection, &[(delivery.clone(), reason.into())])?)
    }

    /// [`fail`](Self::fail) for many, each with its reason. Returns how many were not stale.
    pub(crate) fn fail_all(
        &self,
        connection: &mut impl Connection,
        failures: &[(Delivery, String)],
    ) -> Result<usize, Error> {
        let mut record = |only_ascii| {
            atomically(connection, |sql| {
                let now = self.now(sql)?;
                let fail = |(delivery, reason): &(Delivery, String)| {
                    self.fail_one(sql, delivery, &shortened(reason, only_ascii), now)
                };
                failures.iter().map(fail).sum()
            })
        };
        // Only the database knows what its encoding can hold.
        match record(false) {
            Err(error) if error.is_untranslatable() => match failures {
                [_] => record(true),
                _ => (failures.chunks(1).map(|one| self.fail_all(connection, one))).sum(),
            },
            result => result,
        }
    }

    fn fail_one(
        &self,
        sql: &mut Session<'_>,
        delivery: &Delivery,
        reason: &str,
        now: Micros,
    ) -> Result<usize, Error> {
        note_settling(slice::from_ref(delivery));
        let Delivery(claim) = delivery;
        if claim.attempt >= self.max_attempts {
            return self.bury(sql, &claim.run(), claim.ended(), claim.is_outlived, reason);
        }
        let doubling = 2_u32.saturating_pow(claim.attempt - 1);
        let wait = self.first_back_off.saturating_mul(doubling);
        let ready_at = now + time::from_duration(wait.min(self.longest_back_off));
        let back_off = Action::Update {
            set: "ready_at = $4, token = NULL, last_error = $5",
            when: IS_CURRENT,
        };
        let row = (
            &*claim.key,
            [claim.token.into(), ready_at.into(), reason.into()],
        );
        sql.change(&self.batch(sql, back_off, [row]).readying([ready_at]))
    }

    /// Gives claims back untried, at no cost in attempts. A repeat that was on its first attempt
    /// decides afresh how it catches up. Returns how many were not stale.
    pub fn release(
        &self,
        connection: &mut impl Connection,
        deliveries: &[Delivery],
    ) -> Result<usize, Error> {
        note_settling(deliveries);
        let release = Action::Update {
            set: "due = coalesce($4, due), ready_at = coalesce($4, due), token = NULL, attempts = attempts - 1,
                  runs = CASE WHEN $4 IS NULL THEN runs ELSE 0 END",
            when: IS_CURRENT,
        };
        atomically(connection, |sql| {
            let claims = deliveries.iter().map(|Delivery(claim)| {
                (
                    &*claim.key,
                    [claim.token.into(), Value::Integer(claim.caught_up_from)],
                )
            });
            sql.change(&self.batch(sql, release, claims).readying([Micros::MIN]))
        })
    }

    /// Starts the leases of claims afresh, for work that is taking long. Returns how many were not stale.
    pub fn renew(
        &self,
        connection: &mut impl Connection,
        deliveries: &[Delivery],
    ) -> Result<usize, Error> {
        atomically(connection, |sql| {
            self.renew_where(sql, deliveries, IS_CURRENT)
        })
    }

    /// [`renew`](Self::renew), but it passes over rows that another transaction has locked, as the
    /// game's does while it settles one. No one can claim those, and waiting would hold up the rest.
    pub(crate) fn renew_unlocked(
        &self,
        connection: &mut impl Connection,
        deliveries: &[Delivery],
    ) -> Result<usize, Error> {
        atomically(connection, |sql| {
            let when = match sql.dialect() {
                Dialect::Sqlite => IS_CURRENT,
                Dialect::Postgres => &format!(
                    "{IS_CURRENT} AND EXISTS (SELECT FROM pulsewheel_deadlines AS same
                     WHERE same.ctid = pulsewheel_deadlines.ctid FOR UPDATE SKIP LOCKED)"
                ),
            };
            self.renew_where(sql, deliveries, when)
        })
    }

    fn renew_where(
        &self,
        sql: &mut Session<'_>,
        deliveries: &[Delivery],
        when: &str,
    ) -> Result<usize, Error> {
        let renew = Action::Update {
            set: "ready_at = $4",
            when,
        };
        let until = self.lease_end(self.now(sql)?).into();
        let claims = deliveries
            .iter()
            .map(|Delivery(claim)| (&*claim.key, [claim.token.into(), until]));
        sql.change(&self.batch(sql, renew, claims))
    }
}
