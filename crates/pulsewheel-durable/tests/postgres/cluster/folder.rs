//! A server's scratch folder, and the user who may run it there.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use tempfile::TempDir;

pub(super) const NOT_ON_PATH: &str =
    "PostgreSQL's programs and PgBouncer should be on the PATH; use .ci/with-postgres";

pub(super) struct Folder {
    directory: TempDir,
    user: u32,
    group: u32,
}

impl Folder {
    pub(super) fn new() -> Folder {
        let directory = TempDir::with_prefix("pulsewheel-postgres.").unwrap();
        let metadata = || directory.path().metadata().unwrap();
        // Neither PostgreSQL nor PgBouncer will run as root.
        if metadata().uid() == 0 {
            let mut chown = Command::new("chown");
            chown.arg("postgres:").arg(directory.path());
            assert!(chown.status().unwrap().success());
        }
        Folder {
            user: metadata().uid(),
            group: metadata().gid(),
            directory,
        }
    }

    /// Returns the file's whole path.
    pub(super) fn write(&self, name: &str, text: &str) -> String {
        let path = self.directory.path().join(name);
        fs::write(&path, text).unwrap();
        // The server refuses a key that others can read.
        fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
        std::os::unix::fs::chown(&path, Some(self.user), None).unwrap();
        path.display().to_string()
    }

    pub(super) fn log(&self) -> String {
        fs::read_to_string(self.directory.path().join("log")).unwrap_or_default()
    }

    /// It runs in the folder, as the folder's owner.
    pub(super) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .uid(self.user)
            .gid(self.group)
            .env_remove("PGPORT")
            .current_dir(&self.directory);
        command
    }
}
