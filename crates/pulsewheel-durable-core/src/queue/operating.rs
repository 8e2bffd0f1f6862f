//! What an operator does to a stored deadline: pause, resume, trigger and retry.

use super::runs::Run;
use super::{NEVER, Queue};
use crate::store::{Action, atomically};
use crate::time::{self, Micros};
use crate::{Connection, Error};

const REVIVE: &str = "ready_at = due, attempts = 0";

impl Queue {
    /// Keeps a deadline from being claimed until it is [resumed](Self::resume), even if it is replaced
    /// meanwhile. A run that is already claimed can finish. Says whether there was a deadline.
    pub fn pause(&self, connection: &mut impl Connection, key: &str) -> Result<bool, Error> {
        // Out of the way of searches too, unless that would end a lease or revive it.
        let pause = format!(
            "paused = 1, ready_at = CASE WHEN token IS NULL AND ready_at IS NOT NULL THEN {NEVER} ELSE ready_at END"
        );
        self.update(connection, key, &pause, "TRUE")
    }

    /// Ends a [pause](Self::pause), which counts as [downtime](crate::Downtime). Says whether there
    /// was a deadline, paused or not.
    pub fn resume(&self, connection: &mut impl Connection, key: &str) -> Result<bool, Error> {
        let resume =
            format!("paused = 0, ready_at = CASE ready_at WHEN {NEVER} THEN due ELSE ready_at END");
        self.update(connection, key, &resume, "TRUE")
    }

    /// Adds one run of a repeat, due now, even if it is paused. Its own times do not change. Says
    /// whether there was a deadline; one that does not repeat is [invalid](Error::Invalid).
    ///
    /// The run is listed as a deadline of its own, `KEY@DUE`, and is delivered with the repeat's key.
    /// Each call adds one, so look for it before you repeat a call that ended in an error.
    pub fn trigger(&self, connection: &mut impl Connection, key: &str) -> Result<bool, Error> {
        atomically(connection, |sql| {
            let Some(entry) = self.entry(sql, key)? else {
                return Ok(false);
            };
            if entry.repeat.is_none() {
                return Err(Error::Invalid(
                    "only a repeat can be triggered; to run a one-shot now, put it again".into(),
                ));
            }
            let run = Run {
                key,
                payload: &entry.payload,
                due: time::to_timestamp(self.now(sql)?)?,
                runs: 1,
                attempts: 0,
            };
            self.set_apart(sql, &run, None).map(|_| true)
        })
    }

    /// Makes a [dead](crate::State::Dead) deadline due now, with all its attempts again. Says whether
    /// there was a dead one.
    pub fn retry(&self, connection: &mut impl Connection, key: &str) -> Result<bool, Error> {
        self.update(connection, key, REVIVE, "ready_at IS NULL")
    }

    /// [`retry`](Self::retry) for every dead deadline. Returns how many there were.
    pub fn retry_all(&self, connection: &mut impl Connection) -> Result<usize, Error> {
        let revive = format!(
            "UPDATE pulsewheel_deadlines SET {REVIVE} WHERE queue = $1 AND ready_at IS NULL"
        );
        atomically(connection, |sql| {
            sql.bookmarks.go_back(&self.name, Micros::MIN);
            sql.sql.execute(&revive, &[self.name()])
        })
    }

    fn update(
        &self,
        connection: &mut impl Connection,
        key: &str,
        set: &str,
        when: &str,
    ) -> Result<bool, Error> {
        atomically(connection, |sql| {
            let update = self.batch(sql, Action::Update { set, when }, [(key, [])]);
            Ok(sql.change(&update.readying([Micros::MIN]))? == 1)
        })
    }
}
