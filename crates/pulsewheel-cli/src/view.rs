//! `pulsewheel view`: serves a capture in the console's page until it is interrupted.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use pulsewheel_console::{Console, ConsoleConfig};

use crate::interrupt::Interrupt;
use crate::{address, capture, console, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file from a game's folder of captures
    file: PathBuf,
    /// Where the page is served: HOST:PORT, or a port on this machine
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = address::parse)]
    http: SocketAddr,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let bytes = pulsewheel_toml::read_start(&args.file, capture::MAX_BYTES)?;
    let capture =
        capture::read(&bytes).with_context(|| format!("cannot view {}", args.file.display()))?;
    let interrupt = Interrupt::catch()?;
    let config = ConsoleConfig::default().address(args.http);
    let console = console::with_advice(Console::view(config, capture))?;
    output::tell(&format!("The capture is at {}", console.url()));
    output::tell("Ctrl-C ends it.");
    interrupt.wait();
    Ok(())
}
