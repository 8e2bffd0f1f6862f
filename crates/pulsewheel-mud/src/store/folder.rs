//! The data folder: its lock, and putting a database in it whole or not at all.

use std::fs::{self, DirBuilder, File, Metadata, TryLockError};
use std::io::{self, ErrorKind};
use std::iter::successors;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use file_id::{FileId, get_file_id};

/// The endings of the files that SQLite keeps beside a database: its log, and the log's index.
pub(super) const LOG_FILES: [&str; 2] = ["-wal", "-shm"];

/// SQLite would take some shorter files for a new database.
const SMALLEST_DATABASE: u64 = 512;
const MOST_LINKS: usize = 40;

pub(super) struct Folder {
    pub(super) path: PathBuf,
    /// Two servers would each save over the other.
    _lock: File,
    lock_id: FileId,
}

impl Folder {
    /// It is made if it is missing.
    pub(super) fn lock(path: &Path) -> Result<Folder> {
        let path = std::path::absolute(path)?;
        let mut builder = DirBuilder::new();
        // It holds password hashes. On Windows it gets its parent's permissions.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&path)?;
        // Windows refuses to truncate a file that another server has locked.
        let (lock_path, mut options) = (path.join("lock"), File::options());
        let lock = options
            .write(true)
            .create(true)
            .truncate(false)
            .open(&lock_path)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another server is using it"),
            result => result?,
        }
        Ok(Folder {
            path,
            _lock: lock,
            lock_id: get_file_id(lock_path)?,
        })
    }

    /// Takes the lock afresh if its file, or the whole folder, has gone.
    pub(super) fn hold(&mut self) -> Result<()> {
        if !is_at(self.lock_id, &self.path.join("lock"))? {
            *self = Folder::lock(&self.path)?;
        }
        Ok(())
    }

    /// Where `game.db` leads, as SQLite keeps its log beside the target of a link.
    pub(super) fn game(&self) -> PathBuf {
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let path = successors(Some(self.path.join("game.db")), follow).take(MOST_LINKS);
        path.last().expect("the path has a start")
    }

    /// What is left of a game must not pass for a first start.
    pub(super) fn has_game(&self) -> Result<bool> {
        let game = self.game();
        let length = |path| find(path).map(|found| found.map(|file| file.len()));
        if let Some(length) = length(&game)? {
            ensure!(
                length >= SMALLEST_DATABASE,
                "game.db has a length of {length}, too short for a game; restore a backup, or delete it to begin a new world"
            );
            return Ok(true);
        }
        // A clean stop leaves an empty log.
        ensure!(
            length(&beside(&game, "-wal"))?.unwrap_or(0) == 0,
            "game.db is missing, but game.db-wal holds part of a game; put game.db back, or delete game.db-wal to begin a new world"
        );
        Ok(false)
    }
}

/// A database that gets its name only once it is whole, so that a crash leaves no half of one.
pub(super) struct Draft {
    pub(super) path: PathBuf,
    destination: PathBuf,
}

impl Draft {
    pub(super) fn write(
        destination: &Path,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Draft> {
        let draft = Draft {
            path: beside(destination, "-draft"),
            destination: destination.into(),
        };
        draft.clear()?;
        fill(&draft.path)?;
        // Windows syncs only a file that is open for writing.
        File::options().write(true).open(&draft.path)?.sync_all()?;
        Ok(draft)
    }

    pub(super) fn publish(self) -> io::Result<()> {
        // SQLite would play another database's log into this one.
        for ending in LOG_FILES {
            remove(&beside(&self.destination, ending))?;
        }
        fs::rename(&self.path, &self.destination)?;
        // Not every file system can sync a folder.
        _ = File::open(self.destination.with_file_name(".")).and_then(|it| it.sync_all());
        Ok(())
    }

    fn clear(&self) -> io::Result<()> {
        let mut endings = ["", "-journal"].into_iter().chain(LOG_FILES);
        endings.try_for_each(|ending| remove(&beside(&self.path, ending)))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = self.clear();
    }
}

pub(super) fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

pub(super) fn find(path: &Path) -> io::Result<Option<Metadata>> {
    unless_missing(fs::metadata(path))
}

/// On Unix it opens nothing: closing any descriptor of a database would drop SQLite's locks on it.
pub(super) fn is_at(file: FileId, path: &Path) -> io::Result<bool> {
    Ok(unless_missing(get_file_id(path))? == Some(file))
}

fn remove(path: &Path) -> io::Result<()> {
    unless_missing(fs::remove_file(path)).map(drop)
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
