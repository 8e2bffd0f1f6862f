//! Our tables, and the steps that bring an older store up to date. A step that has been released
//! never changes; a change is a new step.

use std::thread;
use std::time::{Duration, Instant};

use super::{Dialect, Session, Store, atomically, reading};
use crate::Error;

/// Each step, as SQLite and as PostgreSQL need it. Step n makes version n.
const STEPS: &[[&str; 2]] = &[
    [
        include_str!("v1.sqlite.sql"),
        include_str!("v1.postgres.sql"),
    ],
    [
        include_str!("v2.sqlite.sql"),
        include_str!("v2.postgres.sql"),
    ],
];

/// An upgrade waits for every transaction that has read the table, as a backup has, and all other
/// calls wait behind it. So it tries only for this long at a time, and rests as long between.
const TURN: Duration = Duration::from_millis(500);

/// How long it goes on trying.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) const TABLE: &str = "pulsewheel_deadlines";

/// What to select from to read a store of this version as if it were of the latest.
pub(super) fn as_latest(version: usize) -> &'static str {
    match version {
        1 => {
            "(SELECT queue, key, payload, due, repeat, ready_at, token, attempts, runs, last_error,
              CAST(0 AS BIGINT) AS paused, CAST(0 AS BIGINT) AS apart FROM pulsewheel_deadlines) AS deadlines"
        }
        _ => TABLE,
    }
}

/// It is 0 if our tables are missing.
pub(super) fn version(sql: &mut Session<'_>) -> Result<usize, Error> {
    let has_tables = match sql.sql.dialect() {
        Dialect::Sqlite => "SELECT 1 FROM sqlite_master WHERE name = 'pulsewheel_schema'",
        Dialect::Postgres => {
            "SELECT 1::bigint FROM pg_class WHERE relname = 'pulsewheel_schema' AND pg_table_is_visible(oid)"
        }
    };
    if sql.integer(has_tables, &[])?.is_none() {
        return Ok(0);
    }
    let supported = STEPS.len() as i64;
    match sql.integer("SELECT version FROM pulsewheel_schema", &[])? {
        Some(found) if found > supported => Err(Error::NewerSchema { found, supported }),
        Some(found @ 1..) => Ok(found as usize),
        _ => Err(Error::database(
            "the table pulsewheel_schema holds no version",
        )),
    }
}

/// A store that is up to date is only read, which needs neither a lock nor the right to alter it.
pub(super) fn bring_up_to_date(store: &mut Store) -> Result<(), Error> {
    let (found, latest) = (reading(store, version)?, STEPS.len());
    if found == latest {
        return Ok(());
    }
    let began = Instant::now();
    let error = loop {
        match atomically(store, migrate) {
            Err(error) if error.is_locked_out() && began.elapsed() < PATIENCE => {
                thread::sleep(TURN)
            }
            Err(error) => break error,
            Ok(()) => return Ok(()),
        }
    };
    let need = match found {
        0 => "are missing".into(),
        _ => format!("need upgrading from version {found} to {latest}"),
    };
    let obstacle = if error.is_forbidden() {
        "this role may not mend that; run `pulsewheel deadlines upgrade`, or `Store::open`, once as the role that is to own them"
    } else if error.is_locked_out() && found > 0 {
        "a long transaction, such as a backup, is using them; try again when it has ended"
    } else {
        return Err(error);
    };
    Err(Error::database(format!(
        "the deadlines' tables {need}, but {obstacle} ({error})"
    )))
}

fn migrate(sql: &mut Session<'_>) -> Result<(), Error> {
    let column = match sql.sql.dialect() {
        Dialect::Sqlite => 0,
        Dialect::Postgres => {
            // Processes that start together take turns. The number is "pulsewhl" in ASCII.
            sql.sql
                .script("SELECT pg_advisory_xact_lock(8103502244211779692)")?;
            1
        }
    };
    let found = version(sql)?;
    if found > 0 && sql.sql.dialect() == Dialect::Postgres {
        sql.sql
            .script(&format!("SET LOCAL lock_timeout = {}", TURN.as_millis()))?;
    }
    for (version, step) in (1..).zip(STEPS).skip(found) {
        sql.sql.script(step[column])?;
        sql.sql
            .script(&format!("UPDATE pulsewheel_schema SET version = {version}"))?;
    }
    Ok(())
}
