//! The files that options name, and those that libpq looks for when they name none.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::Error;

#[derive(Clone)]
pub(super) struct File {
    /// The option or variable that it stands for.
    pub(super) origin: &'static str,
    pub(super) path: PathBuf,
}

impl File {
    pub(super) fn named(origin: &'static str, path: PathBuf) -> File {
        File { origin, path }
    }

    /// The file in the user's folder for PostgreSQL, if it is there.
    pub(super) fn usual(origin: &'static str, name: &str) -> Option<File> {
        let folder = if cfg!(windows) {
            PathBuf::from(env::var_os("APPDATA")?).join("postgresql")
        } else {
            env::home_dir()?.join(".postgresql")
        };
        Some(File::named(origin, folder.join(name))).filter(|file| file.path.exists())
    }

    pub(super) fn read(&self) -> Result<Vec<u8>, Error> {
        read(&self.path).map_err(|error| self.unreadable(error))
    }

    pub(super) fn unreadable(&self, why: impl Display) -> Error {
        Error::Invalid(format!(
            "cannot read {} {:?}: {why}",
            self.origin, self.path
        ))
    }
}

/// Text comes without the byte order mark that some editors put first, also where files were joined.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    Ok(match String::from_utf8(fs::read(path)?) {
        Ok(text) => text.replace('\u{feff}', "").into_bytes(),
        Err(binary) => binary.into_bytes(),
    })
}

#[cfg(unix)]
pub(super) fn path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub(super) fn path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
