//! Where results go: standard output, standard error, and report files.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::{password, text};

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub(crate) fn print(text: &str) -> Result<()> {
    print_part(text).map(drop)
}

/// [`print`], for output that comes in parts. Says whether the reader is still there.
pub(crate) fn print_part(text: &str) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(error).context("cannot write to standard output"),
    }
}

/// Writes a line, which may quote users' files and arguments, to standard error.
pub(crate) fn tell(message: &str) {
    let line = text::printable(&password::hide(message));
    // If it is closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{line}");
}

/// A path that was found writable before the work that fills it began.
#[derive(Debug)]
pub(crate) struct ReportFile(PathBuf);

impl ReportFile {
    /// Checks that `path` can be written and is not `input` under any name. What it holds stays
    /// until [`Self::write`], so an interrupted run loses no earlier report.
    pub(crate) fn claim(path: &Path, input: Option<&Path>) -> Result<Self> {
        let is_input = |input| same_file::is_same_file(path, input).unwrap_or(false);
        if path.is_file() && input.is_some_and(is_input) {
            bail!(
                "{} is the input file; give the report another name",
                path.display()
            );
        }
        // `simulate --html world.toml` is an easy slip, and then no input is named.
        if path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
        {
            bail!(
                "{} is named like an input file; give the report another name",
                path.display()
            );
        }
        let report = Self(path.to_owned());
        let opened = OpenOptions::new().append(true).create(true).open(path);
        opened.with_context(|| report.failure())?;
        Ok(report)
    }

    pub(crate) fn write(&self, contents: &str) -> Result<()> {
        fs::write(&self.0, contents).with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.0.display())
    }
}
