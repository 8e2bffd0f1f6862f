//! Our tables, and the steps that bring an older store up to date. A step that has been released
//! never changes; a change is a new step.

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
    atomically(store, migrate).map_err(|error| {
        if !error.is_forbidden() {
            return error;
        }
        let need = match found {
            0 => "are missing, and this role may not make them".into(),
            _ => format!("are of version {found}, and this role may not upgrade them to {latest}"),
        };
        Error::database(format!(
            "the deadlines' tables {need}; run `pulsewheel deadlines upgrade`, or `Store::open`, once as the role that is to own them ({error})"
        ))
    })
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
    for (version, step) in (1..).zip(STEPS).skip(version(sql)?) {
        sql.sql.script(step[column])?;
        sql.sql
            .script(&format!("UPDATE pulsewheel_schema SET version = {version}"))?;
    }
    Ok(())
}
