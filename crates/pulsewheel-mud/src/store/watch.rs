//! Telling whether the files on the disk are still those that the game was saved in. SQLite does not
//! notice, and goes on writing to a file that has been deleted.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use file_id::{FileId, get_file_id};

use super::folder::{LOG_FILES, beside, find, is_at};

const HEADER_LENGTH: u64 = 100;
const STAMP_OFFSET: usize = 68;

/// A random number that each write leaves in the header, as SQLite's `application_id`. It tells the
/// latest save from a backup that has been copied over it.
pub(super) type Stamp = i32;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(super) enum Mishap {
    #[error("game.db was deleted or moved")]
    Gone,
    #[error("game.db-wal or game.db-shm was deleted or moved")]
    LogGone,
    #[error("game.db was cut short or damaged")]
    Damaged,
    #[error("game.db was replaced")]
    Replaced,
}

/// How the database's file looked at one moment.
pub(super) struct Sighting {
    file: Metadata,
    header: Vec<u8>,
}

impl Sighting {
    fn of(mut file: &File) -> io::Result<Sighting> {
        let (metadata, mut header) = (file.metadata()?, Vec::new());
        file.rewind()?;
        file.take(HEADER_LENGTH).read_to_end(&mut header)?;
        Ok(Sighting {
            file: metadata,
            header,
        })
    }

    fn stamp(&self) -> Option<Stamp> {
        let bytes = self.header.get(STAMP_OFFSET..)?.first_chunk()?;
        Some(Stamp::from_be_bytes(*bytes))
    }

    /// The room that the file takes on the disk, which leaves out its holes.
    fn room(&self) -> u64 {
        std::cfg_select! {
            unix => std::os::unix::fs::MetadataExt::blocks(&self.file),
            _ => self.file.len(),
        }
    }
}

pub(super) struct Watch {
    /// It must outlive every connection, as closing it drops their locks.
    file: File,
    id: FileId,
    known: Sighting,
    /// Those of the writes in the log, with which any checkpoint may change the header.
    awaited: Vec<Stamp>,
    log_files: Vec<(PathBuf, FileId)>,
}

impl Watch {
    pub(super) fn open(path: &Path) -> io::Result<Watch> {
        let (file, id) = (File::open(path)?, get_file_id(path)?);
        let known = Sighting::of(&file)?;
        Ok(Watch {
            awaited: Vec::from_iter(known.stamp()),
            file,
            id,
            known,
            log_files: Vec::new(),
        })
    }

    /// For when SQLite has opened them.
    pub(super) fn add_log_files(&mut self, game: &Path) -> io::Result<()> {
        for path in LOG_FILES.map(|ending| beside(game, ending)) {
            let file = get_file_id(&path)?;
            self.log_files.push((path, file));
        }
        Ok(())
    }

    pub(super) fn look(&self) -> io::Result<Sighting> {
        Sighting::of(&self.file)
    }

    pub(super) fn await_stamp(&mut self, stamp: Stamp) {
        self.awaited.push(stamp);
    }

    pub(super) fn knows(&self, stamp: Stamp) -> bool {
        self.known.stamp() == Some(stamp) || self.awaited.contains(&stamp)
    }

    pub(super) fn mishap(&self, game: &Path, seen: &Sighting) -> io::Result<Option<Mishap>> {
        if find(game)?.is_none() {
            return Ok(Some(Mishap::Gone));
        }
        if !is_at(self.id, game)? || !self.is_ours(seen) {
            return Ok(Some(Mishap::Replaced));
        }
        if self.is_cut(seen) {
            return Ok(Some(Mishap::Damaged));
        }
        for (path, file) in &self.log_files {
            if !is_at(*file, path)? {
                return Ok(Some(Mishap::LogGone));
            }
        }
        Ok(None)
    }

    pub(super) fn was_touched(&self, seen: &Sighting) -> bool {
        let state = |it: &Sighting| (it.file.len(), it.file.modified().ok());
        state(seen) != state(&self.known) || seen.header != self.known.header
    }

    pub(super) fn accept(&mut self, seen: Sighting) {
        self.known = seen;
    }

    /// Takes the file's changes for our own. Anything else is left for the next look to find.
    pub(super) fn note_checkpoint(&mut self, is_complete: bool) -> io::Result<()> {
        let seen = self.look()?;
        // If it was cut meanwhile, the checkpoint has given it its length back, with holes.
        let has_holes = seen.room() < self.known.room();
        let has_our_stamp = seen.stamp().is_some_and(|it| self.awaited.contains(&it));
        if has_our_stamp && !has_holes && !self.is_cut(&seen) {
            self.known = seen;
            if is_complete {
                self.awaited.clear();
            }
        }
        Ok(())
    }

    /// Whether nobody's data would be lost by writing over `game`.
    pub(super) fn may_replace(&self, game: &Path) -> io::Result<bool> {
        Ok(find(game)?.is_none_or(|file| file.len() == 0)
            || is_at(self.id, game)? && self.is_ours(&self.look()?))
    }

    /// For when SQLite itself has put another game in the files, which are then that game's.
    pub(super) fn disown(&mut self) {
        self.known.header.clear();
        self.awaited.clear();
        self.log_files.clear();
    }

    /// SQLite would play our log into whatever database has taken the name, and ruin it.
    pub(super) fn withdraw_log_files(&mut self) -> io::Result<()> {
        for (path, file) in self.log_files.drain(..) {
            if !is_at(file, &path)? {
                continue;
            }
            // That database's own log may have been copied over ours.
            if path.as_os_str().as_encoded_bytes().ends_with(b"-wal")
                && fs::metadata(&path)?.len() > 0
            {
                fs::rename(&path, beside(&path, ".old"))?;
            } else {
                fs::remove_file(&path)?;
            }
        }
        Ok(())
    }

    pub(super) fn permissions(&self) -> io::Result<fs::Permissions> {
        Ok(self.file.metadata()?.permissions())
    }

    fn is_ours(&self, seen: &Sighting) -> bool {
        let before_hole = seen.header.iter().rposition(|&byte| byte != 0);
        let remains = &seen.header[..before_hole.map_or(0, |last| last + 1)];
        self.known.header.starts_with(remains)
            || seen.stamp().is_some_and(|it| self.awaited.contains(&it))
    }

    /// A database that SQLite shrinks gets a new header first.
    fn is_cut(&self, seen: &Sighting) -> bool {
        seen.file.len() < self.known.file.len() && self.known.header.starts_with(&seen.header)
    }
}
