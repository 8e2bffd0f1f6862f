//! Our tables, and the steps that bring an older store up to date. A step that has been released
//! never changes; a change is a new step.

use super::{Dialect, Sql};
use crate::Error;

/// Each step, as SQLite and as PostgreSQL need it. Step n makes version n.
const STEPS: &[[&str; 2]] = &[[
    include_str!("v1.sqlite.sql"),
    include_str!("v1.postgres.sql"),
]];

pub(super) fn migrate(sql: &mut dyn Sql) -> Result<(), Error> {
    let (column, has_tables) = match sql.dialect() {
        Dialect::Sqlite => (
            0,
            "SELECT 1 FROM sqlite_master WHERE name = 'pulsewheel_schema'",
        ),
        #[cfg(feature = "postgres")]
        Dialect::Postgres => {
            // Processes that start together take turns. The number is "pulsewhl" in ASCII.
            sql.script("SELECT pg_advisory_xact_lock(8103502244211779692)")?;
            (
                1,
                "SELECT 1::bigint FROM pg_class WHERE relname = 'pulsewheel_schema' AND pg_table_is_visible(oid)",
            )
        }
    };
    let found = match sql.integer(has_tables, &[])? {
        Some(_) => sql
            .integer("SELECT version FROM pulsewheel_schema", &[])?
            .filter(|&version| version > 0),
        None => Some(0),
    };
    let found =
        found.ok_or_else(|| Error::database("the table pulsewheel_schema holds no version"))?;
    let supported = STEPS.len() as i64;
    let steps = STEPS
        .get(found as usize..)
        .ok_or(Error::NewerSchema { found, supported })?;
    for (version, step) in (found + 1..).zip(steps) {
        sql.script(step[column])?;
        sql.change(
            "UPDATE pulsewheel_schema SET version = $1 RETURNING 1",
            &[version.into()],
        )?;
    }
    Ok(())
}
