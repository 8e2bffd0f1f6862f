//! Keeping the game in `game.db`, whatever happens to that file while the server runs.
//!
//! Each write goes to the file and to a mirror in memory, with a look at the file before and after. A
//! file that is lost is written again from the mirror. One that somebody else put there is left alone.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use pulsewheel::mailbox::Sender;
use pulsewheel_durable::rusqlite::{self, ErrorCode, OpenFlags, Transaction};
use pulsewheel_durable::{Error, Store};

use super::connection::{Connection, PATIENCE, open_store, stamp_of};
use super::folder::{Draft, Folder, beside, find};
use super::mirror::Mirror;
use super::watch::{Mishap, Stamp, Watch};
use crate::text::plain;
use crate::world::Event;

/// Only the operator can mend this.
#[derive(Debug, thiserror::Error)]
#[error("game.db has been replaced by another file, which the server will not overwrite")]
pub(super) struct Occupied;

pub(super) struct Keeper {
    /// `None` from a mishap until the file has been written again.
    connection: Option<Connection>,
    watch: Watch,
    pub(super) folder: Folder,
    pub(super) mirror: Mirror,
    /// That of the last write.
    stamp: Stamp,
    /// As of the last look, if the connection could tell.
    version: Option<i64>,
    /// Whether the next look is to read the whole file.
    is_suspect: bool,
    audience: Option<Audience>,
    last_news: String,
    /// Where the game goes if `game.db` cannot take it. A later rescue replaces an earlier one.
    rescue_path: Option<PathBuf>,
}

pub(super) struct Audience {
    pub(super) deliveries: Sender<Event>,
    pub(super) news: mpsc::Sender<String>,
}

impl Keeper {
    pub(super) fn new(folder: Folder, mut store: Store) -> Result<Keeper> {
        let mut keeper = Keeper {
            connection: None,
            watch: Watch::open(&folder.game())?,
            folder,
            mirror: Mirror::of(store.sqlite()?)?,
            stamp: 0,
            version: None,
            is_suspect: false,
            audience: None,
            last_news: String::new(),
            rescue_path: None,
        };
        keeper.connect(store)?;
        Ok(keeper)
    }

    pub(super) fn report_to(&mut self, audience: Audience) -> Result<()> {
        self.keep()?;
        if let Some(Connection::Direct(store)) = self.connection.take() {
            self.connection = Some(Connection::new(store, Some(&audience.deliveries))?);
        }
        self.audience = Some(audience);
        Ok(())
    }

    /// Once it succeeds, a restart would find this and every earlier write. `work` runs twice, on the
    /// file and on the mirror, and must do the same to both.
    pub(super) fn write<T: Send + 'static>(
        &mut self,
        work: impl Fn(&mut Transaction<'_>) -> Result<T, Error> + Clone + Send + 'static,
    ) -> Result<T> {
        self.keep()?;
        let answer = self.commit(work.clone())?;
        self.mirror
            .write(work)
            .inspect_err(|_| self.is_suspect = true)?;
        self.keep()?;
        // An empty log cannot be lost, or be played into a backup that takes the file's place. If
        // this fails, the write is safe in the log.
        _ = self.checkpoint(Duration::ZERO);
        self.keep()?;
        Ok(answer)
    }

    /// Reads the whole file back, and leaves all of the game in it.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.is_suspect = true;
        self.keep()?;
        if !self.checkpoint(PATIENCE)? {
            tracing::warn!(
                "another program is reading game.db, so part of the game stays in game.db-wal: keep the two together"
            );
        }
        self.keep()
    }

    /// Writes the game, with what `work` adds to it, to a new file, and returns its path.
    pub(super) fn rescue(
        &mut self,
        work: impl FnOnce(&mut Transaction<'_>) -> Result<(), Error>,
    ) -> Result<PathBuf> {
        self.mirror.write(work)?;
        let now = SystemTime::UNIX_EPOCH.elapsed()?.as_millis();
        let new_path = self.folder.path.join(format!("rescued-{now}.db"));
        let path = self.rescue_path.get_or_insert(new_path).clone();
        self.draft(&path)?.publish()?;
        Ok(path)
    }

    /// Once it succeeds, `game.db` is ours and whole.
    pub(super) fn keep(&mut self) -> Result<()> {
        let result = self
            .look_and_mend()
            .with_context(|| format!("cannot use the data folder {}", self.folder.path.display()));
        if let Err(error) = &result {
            let news = format!("The game cannot be saved: {error:#}.");
            if news != self.last_news {
                self.announce(news);
            }
        }
        result
    }

    fn look_and_mend(&mut self) -> Result<()> {
        self.folder.hold().inspect_err(|_| self.connection = None)?;
        if self.connection.is_some() {
            let Some(mishap) = self.look()? else {
                return Ok(());
            };
            self.announce(format!("The file {mishap}."));
            self.connection = None;
            if mishap == Mishap::Replaced {
                self.watch.withdraw_log_files()?;
                // Or a crash would take the only copy.
                let rescued = self.rescue(|_| Ok(()))?;
                self.announce(format!(
                    "The game as last saved is in {}.",
                    rescued.display()
                ));
            }
        }
        self.write_again()?;
        self.announce("The whole game has been written to game.db again.".into());
        Ok(())
    }

    fn look(&mut self) -> Result<Option<Mishap>> {
        // In this order, whatever another program's SQLite did to the file shows in the activity.
        let (game, seen) = (self.folder.game(), self.watch.look()?);
        let activity = self.connection().activity().ok();
        let version = activity.as_ref().map(|it| it.version);
        if std::mem::replace(&mut self.version, version) != version {
            self.watch.await_stamp(self.stamp);
            self.is_suspect = true;
        }
        if let Some(mishap) = self.watch.mishap(&game, &seen)? {
            return Ok(Some(mishap));
        }
        let log_length = find(&beside(&game, "-wal"))?.map_or(0, |log| log.len());
        let is_log_cut = activity.is_some_and(|it| log_length < it.log_length);
        if self.is_suspect || is_log_cut || self.watch.was_touched(&seen) {
            if let Some(mishap) = self.read_back(&game)? {
                return Ok(Some(mishap));
            }
            self.watch.accept(seen);
            self.is_suspect = false;
        }
        Ok(None)
    }

    /// A sound file becomes the mirror, so that an operator's edits are kept.
    fn read_back(&mut self, game: &Path) -> Result<Option<Mishap>> {
        let mirror = match mirror_if_sound(game) {
            Ok(Some(mirror)) => mirror,
            Err(error) if !is_damage(&error) => return Err(error.into()),
            _ => return Ok(Some(Mishap::Damaged)),
        };
        match stamp_of(mirror.sql())? {
            stamp if stamp == self.stamp => self.mirror = mirror,
            earlier if self.watch.knows(earlier) => return Ok(Some(Mishap::Damaged)),
            _ => {
                self.watch.disown();
                return Ok(Some(Mishap::Replaced));
            }
        }
        _ = self.connection().forget_cached_pages();
        Ok(None)
    }

    fn write_again(&mut self) -> Result<()> {
        let game = self.folder.game();
        ensure!(self.watch.may_replace(&game)?, Occupied);
        let draft = self.draft(&game)?;
        let watch = Watch::open(&draft.path)?;
        // A copy that had only just begun looked like an empty file.
        if !self.watch.may_replace(&game)? {
            self.watch.withdraw_log_files()?;
            return Err(Occupied.into());
        }
        draft.publish()?;
        self.watch = watch;
        self.connect(open_store(&game)?)
            .inspect_err(|_| self.connection = None)
    }

    fn draft(&self, destination: &Path) -> Result<Draft> {
        Draft::write(destination, |path| {
            File::create(path)?.set_permissions(self.watch.permissions()?)?;
            self.mirror.copy_to(path)
        })
    }

    fn connect(&mut self, mut store: Store) -> Result<()> {
        self.stamp = stamp_of(store.sqlite()?)?;
        self.watch.await_stamp(self.stamp);
        self.watch.add_log_files(&self.folder.game())?;
        let mailbox = self.audience.as_ref().map(|it| &it.deliveries);
        self.connection = Some(Connection::new(store, mailbox)?);
        self.version = Some(self.connection().activity()?.version);
        // Backups share the stamp that it came with.
        self.commit(|_| Ok(()))?;
        self.checkpoint(Duration::ZERO).map(drop)
    }

    fn commit<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Transaction<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T> {
        let stamps @ [_, next] = [self.stamp, fastrand::i32(..)];
        let result = self.connection().commit(stamps, work);
        let answer = result.inspect_err(|error| self.suspect(error))?;
        self.stamp = next;
        self.watch.await_stamp(next);
        Ok(answer)
    }

    /// Says whether the whole log has been moved into the file.
    fn checkpoint(&mut self, patience: Duration) -> Result<bool> {
        let result = self.connection().checkpoint(patience);
        let is_complete = result.inspect_err(|error| self.suspect(error))?;
        self.watch.note_checkpoint(is_complete)?;
        Ok(is_complete)
    }

    fn suspect(&mut self, error: &Error) {
        self.is_suspect |= match error {
            Error::Database(cause) => cause.downcast_ref().is_some_and(is_damage),
            _ => true,
        };
    }

    fn connection(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("the file is being kept")
    }

    fn announce(&mut self, news: String) {
        let shown = plain(&news);
        tracing::error!("{shown}");
        if let Some(audience) = &self.audience {
            _ = audience.news.send(shown);
        }
        self.last_news = news;
    }
}

/// Through a new connection, which has no pages cached.
fn mirror_if_sound(game: &Path) -> rusqlite::Result<Option<Mirror>> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let sql = rusqlite::Connection::open_with_flags(game, flags)?;
    let verdict: String = sql.pragma_query_value(None, "quick_check", |row| row.get(0))?;
    (verdict == "ok").then(|| Mirror::of(&sql)).transpose()
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::SystemIoFailure)
    )
}
