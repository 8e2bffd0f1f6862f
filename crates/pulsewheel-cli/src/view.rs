//! `pulsewheel view`: serves a capture in the console's page until it is interrupted.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use pulsewheel_console::{Capture, Console, ConsoleConfig, Error};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::{address, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file from a game's folder of captures
    file: PathBuf,
    /// Where the page is served: HOST:PORT, or a port on this machine
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = address::parse)]
    http: SocketAddr,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let capture = Capture::open(&args.file)
        .with_context(|| format!("cannot view {}", args.file.display()))?;
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let config = ConsoleConfig::default().address(args.http);
    let console = Console::view(config, capture).map_err(|error| match error {
        // The game that took the capture may well be on the default port.
        Error::Listen { .. } => {
            anyhow::Error::new(error).context("choose another address with --http")
        }
        _ => error.into(),
    })?;
    output::tell(&format!("The capture is at {}", console.url()));
    output::tell("Ctrl-C ends it.");
    signals.forever().next();
    Ok(())
}
