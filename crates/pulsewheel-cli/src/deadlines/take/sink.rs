//! Standard output, checked and without a buffer. `io::stdout` reports success when the output is
//! closed, and does not say how much of a failed write went out.

use std::io::{self, Write};

use anyhow::Result;

const CLOSED: &str = "standard output is closed, so nothing was taken";

pub(super) struct Sink {
    pub(super) writer: Box<dyn Write + Send>,
    /// Lines may share a write of up to this many bytes, since it cannot stall half done.
    pub(super) shared_write: usize,
}

impl Sink {
    #[cfg(unix)]
    pub(super) fn standard_output() -> Result<Sink> {
        use std::fs::{self, File};
        use std::os::fd::AsFd;
        use std::os::unix::fs::{FileTypeExt, MetadataExt};

        use anyhow::{Context, ensure};
        use rustix::fs::{OFlags, fcntl_getfl};

        /// A pipe takes a write of this size whole or not at all.
        const PIPE_BUF: usize = if cfg!(target_os = "linux") {
            4_096
        } else {
            512
        };

        let file = File::from(io::stdout().as_fd().try_clone_to_owned().context(CLOSED)?);
        let (access, metadata) = (fcntl_getfl(&file)? & OFlags::RWMODE, file.metadata()?);
        ensure!(
            access != OFlags::RDONLY,
            "standard output is open only for reading, so nothing was taken"
        );
        let kind = metadata.file_type();
        let is_null = kind.is_char_device()
            && fs::metadata("/dev/null").is_ok_and(|null| null.rdev() == metadata.rdev());
        if is_null {
            // Rust reopens a closed output on /dev/null to read and write. A shell opens it only to write.
            ensure!(
                access == OFlags::WRONLY,
                "{CLOSED}; to discard deadlines, redirect it with >/dev/null"
            );
            crate::output::tell(
                "warning: standard output is /dev/null, so what is taken is discarded",
            );
        }
        let can_share = kind.is_fifo() || kind.is_file() || is_null;
        Ok(Sink {
            writer: Box::new(file),
            shared_write: if can_share { PIPE_BUF } else { 0 },
        })
    }

    /// A console needs `io::stdout` to convert its text, and a pipe makes no promise about whole writes.
    #[cfg(windows)]
    pub(super) fn standard_output() -> Result<Sink> {
        use std::os::windows::io::AsRawHandle;

        anyhow::ensure!(!io::stdout().as_raw_handle().is_null(), CLOSED);
        Ok(Sink {
            writer: Box::new(io::stdout()),
            shared_write: 0,
        })
    }
}
