//! The game's one SQLite file. After start-up, the game thread never touches it.

mod accounts;
mod reading;
mod saver;
pub(crate) mod saving;
mod writing;

use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result, bail};
use pulsewheel_durable::Store;

pub(crate) use accounts::{Accounts, Standing};

/// Each takes the schema from its place in this list to the next version.
const MIGRATIONS: [&str; 1] = [include_str!("v1.sql")];

pub(crate) struct Database {
    address: String,
    /// Two servers would each save over the other.
    _lock: File,
}

impl Database {
    pub(crate) fn open(folder: &Path) -> Result<Database> {
        Database::lock_and_migrate(folder)
            .with_context(|| format!("cannot use the data folder {}", folder.display()))
    }

    fn lock_and_migrate(folder: &Path) -> Result<Database> {
        let mut builder = fs::DirBuilder::new();
        // It holds password hashes.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        let lock = File::create(folder.join("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another server is using it"),
            result => result?,
        }
        let path = std::path::absolute(folder.join("game.db"))?;
        let database = Database {
            address: format!("sqlite:{}", path.to_str().context("its name is not UTF-8")?),
            _lock: lock,
        };

        let mut store = database.connect()?;
        let transaction = store.sqlite()?.transaction()?;
        let version: u32 =
            transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let Some(due) = MIGRATIONS.get(version as usize..) else {
            bail!(
                "it was saved by a later release, in version {version}; this one reads up to {}",
                MIGRATIONS.len()
            );
        };
        due.iter()
            .try_for_each(|migration| transaction.execute_batch(migration))?;
        transaction.commit()?;
        Ok(database)
    }

    /// Moves SQLite's log into `game.db`, so that a copy of that file alone is whole. Closing the last
    /// connection would do so, but the accounts' stays open until the process ends.
    pub(crate) fn checkpoint(&self) -> Result<()> {
        let mut store = self.connect()?;
        Ok(store
            .sqlite()?
            .execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }

    /// The deadlines' store is the game's too, so that the two can share a transaction.
    fn connect(&self) -> Result<Store> {
        Ok(Store::open(&self.address)?)
    }
}
