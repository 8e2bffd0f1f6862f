//! libpq's password file, whose lines read `host:port:database:user:password`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use postgres::Config;

use super::files::{self, File};
use super::hosts::Host;
use super::options::Options;

/// A socket in one of these goes by `localhost` too.
const USUAL_SOCKET_FOLDERS: [&str; 3] = ["/var/run/postgresql", "/run/postgresql", "/tmp"];

pub(super) struct Passfile(Option<PathBuf>);

impl Passfile {
    pub(super) fn new(options: &Options) -> Passfile {
        Passfile(match options.file("passfile") {
            Some(file) => Some(file.path),
            None if cfg!(windows) => File::usual("passfile", "pgpass.conf").map(|file| file.path),
            None => env::home_dir().map(|home| home.join(".pgpass")),
        })
    }

    /// A missing file is no error, as the server may want no password.
    pub(super) fn password(&self, host: &Host, config: &Config) -> Option<Vec<u8>> {
        let text = files::read(self.0.as_deref().filter(|path| is_private(path))?).ok()?;
        let user = (config.get_user().map(String::from)).or_else(|| whoami::username().ok())?;
        let database = config.get_dbname().unwrap_or(&user);
        let (name, port) = (host.name(), host.port.to_string());
        let is_local = USUAL_SOCKET_FOLDERS.contains(&&*name);

        text.split(|&byte| byte == b'\n').find_map(|line| {
            let fields = fields(line.strip_suffix(b"\r").unwrap_or(line));
            let fits = |index: usize, text: &str| {
                fields[index] == b"*" || fields[index] == text.as_bytes()
            };
            let password = fields.get(4)?;
            let host_fits = fits(0, &name) || (is_local && fits(0, "localhost"));
            (host_fits && fits(1, &port) && fits(2, database) && fits(3, &user))
                .then(|| password.clone())
        })
    }
}

fn fields(line: &[u8]) -> Vec<Vec<u8>> {
    let (mut fields, mut field) = (Vec::new(), Vec::new());
    let mut bytes = line.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b':' => fields.push(std::mem::take(&mut field)),
            b'\\' => field.push(bytes.next().unwrap_or(byte)),
            _ => field.push(byte),
        }
    }
    fields.push(field);
    fields
}

fn is_private(path: &Path) -> bool {
    let Ok(metadata) = fs::metadata(path) else {
        return false;
    };
    #[cfg(unix)]
    if metadata.is_file() && std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 != 0 {
        tracing::warn!(
            ?path,
            "the password file is ignored, as others have access to it"
        );
        return false;
    }
    metadata.is_file()
}
