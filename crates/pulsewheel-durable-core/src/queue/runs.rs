//! How a run ends: its deadline moves on, or it dies. A repeat has one row, so a run that is to be
//! kept beside its next is set apart, as a deadline of its own.

use jiff::Timestamp;

use super::{FRESH_RUN, IS_CURRENT, Queue};
use crate::Error;
use crate::delivery::Claim;
use crate::join::{Driver, at_once};
use crate::store::{Action, Dialect, Session, Value};
use crate::time::{self, Micros};

pub(super) struct Run<'a> {
    pub(super) key: &'a str,
    pub(super) payload: &'a [u8],
    pub(super) due: Timestamp,
    pub(super) runs: u64,
    pub(super) attempts: u32,
}

/// A row whose current run is over.
#[derive(Clone, Copy)]
pub(super) struct Ended<'a> {
    pub(super) key: &'a str,
    /// It is 0 if the run is not claimed.
    pub(super) token: i64,
    pub(super) next_due: Option<Micros>,
}

/// The keys of a repeat's runs lie between these two.
pub(crate) fn keys_apart(key: &str) -> (String, String) {
    (format!("{key}@"), format!("{key}A"))
}

impl Claim {
    pub(super) fn run(&self) -> Run<'_> {
        Run {
            key: &self.key,
            payload: &self.payload,
            due: self.due,
            runs: self.runs,
            attempts: self.attempt,
        }
    }

    pub(super) fn ended(&self) -> Ended<'_> {
        Ended {
            key: &self.key,
            token: self.token,
            next_due: self.next_due,
        }
    }
}

impl Queue {
    /// Removes each that has no next time, and starts the others' next runs. Returns how many were not stale.
    pub(super) async fn move_on(
        &self,
        sql: &mut impl Driver,
        ended: &[Ended<'_>],
    ) -> Result<usize, Error> {
        let last = ended.iter().filter(|it| it.next_due.is_none());
        // Two batches would lock the rows out of order, and could deadlock with another's one.
        if sql.dialect() == Dialect::Postgres && (1..ended.len()).contains(&last.clone().count()) {
            let lock = self.batch(sql, Action::Lock, ended.iter().map(|it| (it.key, [])));
            sql.execute(&lock).await?;
        }
        let last = last.map(|it| (it.key, [it.token.into()]));
        let remove = self.batch(sql, Action::Delete { when: IS_CURRENT }, last);

        let start_next = Action::Update {
            set: &format!("due = $4, ready_at = $4, {FRESH_RUN}"),
            when: IS_CURRENT,
        };
        let repeats = ended
            .iter()
            .filter_map(|it| Some((it.key, [it.token.into(), it.next_due?.into()])));
        let start_next = self.batch(sql, start_next, repeats);
        let start_next = start_next.readying(ended.iter().filter_map(|it| it.next_due));
        Ok(sql.execute(&remove).await? + sql.execute(&start_next).await?)
    }

    /// Makes a run dead. Returns 1, or 0 if its claim was stale.
    pub(super) fn bury(
        &self,
        sql: &mut Session<'_>,
        run: &Run<'_>,
        ended: Ended<'_>,
        is_outlived: bool,
        reason: &str,
    ) -> Result<usize, Error> {
        let key = if is_outlived {
            if at_once(self.move_on(sql, &[ended]))? == 0 {
                return Ok(0);
            }
            &self.set_apart(sql, run, Some(reason))?
        } else {
            let bury = Action::Update {
                set: "ready_at = NULL, token = NULL, last_error = $4",
                when: IS_CURRENT,
            };
            let row = (run.key, [ended.token.into(), reason.into()]);
            if sql.change(&self.batch(sql, bury, [row]))? == 0 {
                return Ok(0);
            }
            run.key
        };
        tracing::error!(queue = ?self.name, ?key, ?reason, "a deadline is dead");
        Ok(1)
    }

    /// Stores a repeat's run under a key of its own, which it returns. It is dead if there is a reason.
    pub(super) fn set_apart(
        &self,
        sql: &mut Session<'_>,
        run: &Run<'_>,
        death: Option<&str>,
    ) -> Result<String, Error> {
        let (key, due) = (
            format!("{}@{}", run.key, run.due),
            time::from_timestamp(run.due),
        );
        let ready_at = death.is_none().then_some(due);
        let insert = Action::Insert {
            columns: "apart, payload, due, ready_at, runs, attempts, last_error",
            on_conflict: "NOTHING",
        };
        let values = [
            1.into(),
            Value::Bytes(run.payload),
            due.into(),
            Value::Integer(ready_at),
            (run.runs as i64).into(),
            i64::from(run.attempts).into(),
            Value::Text(death),
        ];
        sql.change(
            &self
                .batch(sql, insert, [(&*key, values)])
                .readying(ready_at),
        )?;
        Ok(key)
    }
}
