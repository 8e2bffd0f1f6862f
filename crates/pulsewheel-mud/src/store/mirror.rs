//! A copy of the whole database in memory, from which its file can be written again.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use pulsewheel_durable::Error;
use pulsewheel_durable::rusqlite::{self, Connection, Transaction};

pub(super) struct Mirror(Connection);

impl Mirror {
    pub(super) fn of(source: &Connection) -> rusqlite::Result<Mirror> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        // A name lets the source's connection reach it.
        let number = MADE.fetch_add(1, Ordering::Relaxed);
        let address = format!("file:mirror-{number}?mode=memory&cache=shared");
        let mirror = Connection::open(&address)?;
        source.execute("VACUUM INTO ?1", [address])?;
        Ok(Mirror(mirror))
    }

    pub(super) fn sql(&self) -> &Connection {
        &self.0
    }

    pub(super) fn write<T>(
        &mut self,
        work: impl FnOnce(&mut Transaction<'_>) -> Result<T, Error>,
    ) -> Result<(), Error> {
        let mut transaction = self.0.transaction()?;
        work(&mut transaction)?;
        Ok(transaction.commit()?)
    }

    pub(super) fn copy_to(&self, path: &Path) -> Result<()> {
        let path = path.to_str().context("its name is not UTF-8")?;
        self.0.execute("VACUUM INTO ?1", [path])?;
        Ok(())
    }
}
