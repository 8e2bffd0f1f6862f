//! Ending or extending a claim. Every statement here asks for the claim's token, so a stale one
//! changes nothing.

use std::collections::BTreeMap;
use std::slice;
use std::sync::atomic::Ordering;

use super::Queue;
use crate::store::{Sql, Value, atomically};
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

/// The keys of the deliveries that have each `by` in common, so that one statement serves them all.
fn grouped<K: Ord>(deliveries: &[Delivery], by: impl Fn(&Delivery) -> K) -> BTreeMap<K, Vec<&str>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for delivery in deliveries {
        groups.entry(by(delivery)).or_default().push(delivery.key());
    }
    groups
}

/// Has a worker that holds these claims look whether they have ended.
fn note_settling(deliveries: &[Delivery]) {
    for delivery in deliveries {
        delivery.0.may_be_settled.store(true, Ordering::Relaxed);
    }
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
        one_or_stale(self.acknowledge_all(connection, slice::from_ref(delivery))?)
    }

    /// [`acknowledge`](Self::acknowledge) for many, and far quicker. Stale ones are passed over, so
    /// in a transaction with their effects, roll back unless the count that it returns is all of them.
    pub fn acknowledge_all(
        &self,
        connection: &mut impl Connection,
        deliveries: &[Delivery],
    ) -> Result<usize, Error> {
        note_settling(deliveries);
        let groups = grouped(deliveries, |delivery| {
            (delivery.0.token, delivery.0.next_due)
        });
        atomically(connection, |sql| {
            groups
                .iter()
                .map(|(&(token, next_due), keys)| self.move_on(sql, next_due, Some(token), keys))
                .sum()
        })
    }

    /// Ends the current run of each of these deadlines whose token is `token`.
    pub(super) fn move_on(
        &self,
        sql: &mut dyn Sql,
        next_due: Option<Micros>,
        token: Option<i64>,
        keys: &[&str],
    ) -> Result<usize, Error> {
        let token = Value::from(token.unwrap_or(0));
        let Some(next_due) = next_due else {
            return self.change_keys(
                sql,
                "DELETE FROM pulsewheel_deadlines WHERE coalesce(token, 0) = $2",
                &[token],
                keys,
            );
        };
        let repeat = "UPDATE pulsewheel_deadlines SET due = $3, ready_at = $3, token = NULL, attempts = 0, runs = 0,
                      last_error = NULL WHERE coalesce(token, 0) = $2";
        self.change_keys(sql, repeat, &[token, next_due.into()], keys)
    }

    /// Reports that a run failed. It is delivered again after the [back-off](Self::back_off), or is
    /// dead if this was its [last attempt](Self::max_attempts). A dead repeat stops until it is retried.
    pub fn fail(
        &self,
        connection: &mut impl Connection,
        delivery: &Delivery,
        reason: &str,
    ) -> Result<(), Error> {
        one_or_stale(atomically(connection, |sql| {
            self.fail_one(sql, delivery, reason)
        })?)
    }

    /// [`fail`](Self::fail) for many, each with its reason. Stale ones are passed over.
    pub(crate) fn fail_all(
        &self,
        connection: &mut impl Connection,
        failures: &[(Delivery, String)],
    ) -> Result<(), Error> {
        atomically(connection, |sql| {
            failures
                .iter()
                .try_for_each(|(delivery, reason)| self.fail_one(sql, delivery, reason).map(drop))
        })
    }

    fn fail_one(
        &self,
        sql: &mut dyn Sql,
        delivery: &Delivery,
        reason: &str,
    ) -> Result<usize, Error> {
        note_settling(slice::from_ref(delivery));
        let doubling = 2_u32.saturating_pow(delivery.attempt() - 1);
        let wait = time::from_duration(
            self.first_back_off
                .saturating_mul(doubling)
                .min(self.longest_back_off),
        );
        let is_last = delivery.attempt() >= self.max_attempts;
        // PostgreSQL's text cannot hold a NUL.
        let reason = String::from_iter(reason.chars().take(LONGEST_REASON)).replace('\0', "\\0");
        let ready_at = Some(self.now(sql)? + wait).filter(|_| !is_last);
        let fail = "UPDATE pulsewheel_deadlines SET ready_at = $3, token = NULL, last_error = $4 WHERE token = $2";
        let parameters = [
            delivery.0.token.into(),
            Value::Integer(ready_at),
            Value::from(&*reason),
        ];
        let failed = self.change_keys(sql, fail, &parameters, &[delivery.key()])?;
        if is_last && failed == 1 {
            tracing::error!(queue = ?self.name, key = ?delivery.key(), ?reason, "a deadline is dead");
        }
        Ok(failed)
    }

    /// Gives claims back untried, at no cost in attempts. A repeat that was on its first attempt
    /// decides afresh how it catches up. Returns how many were not stale.
    pub fn release(
        &self,
        connection: &mut impl Connection,
        deliveries: &[Delivery],
    ) -> Result<usize, Error> {
        note_settling(deliveries);
        let undecide = "UPDATE pulsewheel_deadlines SET due = $3, runs = 0 WHERE token = $2";
        let release = "UPDATE pulsewheel_deadlines SET ready_at = due, token = NULL, attempts = attempts - 1 WHERE token = $2";
        let groups = grouped(deliveries, |delivery| {
            (delivery.0.token, delivery.0.caught_up_from)
        });
        atomically(connection, |sql| {
            let mut released = 0;
            for (&(token, caught_up_from), keys) in &groups {
                if let Some(due) = caught_up_from {
                    self.change_keys(sql, undecide, &[token.into(), due.into()], keys)?;
                }
                released += self.change_keys(sql, release, &[token.into()], keys)?;
            }
            Ok(released)
        })
    }

    /// Starts the leases of claims afresh, for work that is taking long. Returns how many were not stale.
    pub fn renew(
        &self,
        connection: &mut impl Connection,
        deliveries: &[Delivery],
    ) -> Result<usize, Error> {
        let renew = "UPDATE pulsewheel_deadlines SET ready_at = $3 WHERE token = $2";
        let groups = grouped(deliveries, |delivery| delivery.0.token);
        atomically(connection, |sql| {
            let until = self.lease_end(self.now(sql)?);
            groups
                .iter()
                .map(|(&token, keys)| {
                    self.change_keys(sql, renew, &[token.into(), until.into()], keys)
                })
                .sum()
        })
    }
}
