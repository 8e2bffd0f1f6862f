//! Opening the database, sharing it between threads, and closing it.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use pulsewheel_durable::Store;
use pulsewheel_durable::rusqlite::{Connection, Params};

use super::connection::open_store;
use super::folder::{Draft, Folder};
use super::keeper::Keeper;
use super::{reading, writing};
use crate::world::Saver;
use crate::world::records::Saved;

/// Each takes the schema from its place in this list to the next version.
const MIGRATIONS: [&str; 1] = [include_str!("v1.sql")];

/// Dropping it frees the data folder, whatever handles are left.
pub(crate) struct Database(pub(super) Handle);

/// Its calls wait for the disk.
#[derive(Clone)]
pub(super) struct Handle(Arc<Mutex<Option<Keeper>>>);

impl Database {
    pub(crate) fn open(folder: &Path) -> Result<Database> {
        let keeper = lock_and_migrate(folder)
            .with_context(|| format!("cannot use the data folder {}", folder.display()))?;
        Ok(Database(Handle(Arc::new(Mutex::new(Some(keeper))))))
    }

    pub(crate) fn load(&self) -> Result<Saved> {
        self.0.with(|keeper| {
            reading::read(keeper.mirror.sql())
                .with_context(|| format!("cannot read {}", keeper.folder.game().display()))
        })
    }

    /// `saved` is how the last save went. It succeeds only if `game.db` has the whole game, and
    /// otherwise tries to leave the game in another file.
    pub(crate) fn close(self, saved: Result<()>, saver: &Saver) -> Result<()> {
        self.0.with(|keeper| {
            let Err(error) = saved.and_then(|()| keeper.finish()) else {
                tracing::info!("everything is saved");
                return Ok(());
            };
            let unsaved = writing::in_order(saver.batch());
            let rescued = keeper.rescue(|sql| writing::write(sql, &unsaved));
            Err(match rescued {
                Ok(path) => anyhow!(
                    "{error:#}; the game is in {}; to go on from there, delete any game.db-wal and rename it to game.db",
                    path.display()
                ),
                Err(why) => anyhow!("{error:#}; nor could another file take the game: {why:#}"),
            })
        })
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

impl Handle {
    pub(super) fn with<T>(&self, work: impl FnOnce(&mut Keeper) -> Result<T>) -> Result<T> {
        let mut keeper = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        work(keeper.as_mut().context("the database is closed")?)
    }

    /// It reads the mirror, so it works even while the game cannot be saved.
    pub(super) fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with(|keeper| {
            // For the operator's latest edits. It announces its own failure.
            _ = keeper.keep();
            work(keeper.mirror.sql())
        })
    }

    /// Returns how many rows changed, once they are on the disk.
    pub(super) fn execute(
        &self,
        statement: &'static str,
        values: impl Params + Clone + Send + 'static,
    ) -> Result<usize> {
        self.with(|keeper| keeper.write(move |sql| Ok(sql.execute(statement, values.clone())?)))
    }
}

fn lock_and_migrate(path: &Path) -> Result<Keeper> {
    let folder = Folder::lock(path)?;
    let game = folder.game();
    if !folder.has_game()? {
        tracing::info!("there is no {}, so a new world begins", game.display());
        Draft::write(&game, |path| migrate(&mut open_store(path)?))?.publish()?;
    }
    let mut store = open_store(&game)?;
    migrate(&mut store)?;
    Keeper::new(folder, store)
}

fn migrate(store: &mut Store) -> Result<()> {
    let transaction = store.sqlite()?.transaction()?;
    let version: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let Some(due) = MIGRATIONS.get(version as usize..) else {
        bail!(
            "it was saved by a later release, in version {version}; this one reads up to {}",
            MIGRATIONS.len()
        );
    };
    due.iter()
        .try_for_each(|migration| transaction.execute_batch(migration))?;
    Ok(transaction.commit()?)
}
