//! Takes the place of each part that needs the `full` feature, and says how to get it.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Error, Result, anyhow};

pub(crate) fn error(part: &str) -> Error {
    anyhow!(
        "{part} needs the `full` feature, which this build leaves out; use `cargo run --release --` in front of the same arguments"
    )
}

pub(crate) const HELP: &str = "This build has only `simulate` and `plan`, and no `--live` or captures. `cargo run --release` has the rest.";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true, hide = true)]
    ignored: Vec<OsString>,
}

pub(crate) fn run(_: &Args) -> Result<()> {
    Err(error("this command"))
}

pub(crate) fn serve(_: Vec<OsString>) -> ExitCode {
    crate::exit_code(Err(error("this command")))
}

/// Accepted, so that the error is the one for `--live`.
#[derive(Debug, clap::Args)]
pub(crate) struct ConsoleFlags {
    #[arg(long, requires = "live", hide = true)]
    http: Option<OsString>,
    #[arg(long, requires = "live", hide = true)]
    captures: Option<OsString>,
}
