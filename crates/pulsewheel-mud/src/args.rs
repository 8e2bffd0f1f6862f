//! The command line.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

/// Run a small MUD, with telnet, a play page and the console
#[derive(Debug, clap::Parser)]
#[command(bin_name = "pulsewheel serve", no_binary_name = true)]
pub(crate) struct Args {
    /// Where the game is saved, with captures of slow pulses; it is made if missing
    #[arg(long, value_name = "DIR", default_value = "pulsewheel-data")]
    pub(crate) data: PathBuf,
    /// Where MUD clients connect: HOST:PORT, or a port on this machine
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4000", value_parser = address)]
    pub(crate) telnet: SocketAddr,
    /// Where the play page and the console are served
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = address)]
    pub(crate) http: SocketAddr,
    /// Cadences, limits and immortals, in TOML
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Lua scripts, reloaded when they change [default: samples, copied to `scripts` in the data folder]
    #[arg(long, value_name = "DIR")]
    pub(crate) scripts: Option<PathBuf>,
    /// Areas and their sizes, in TOML [default: four small ones]
    #[arg(long, value_name = "FILE")]
    pub(crate) world: Option<PathBuf>,
    /// Make this player an immortal, beside any in the config; it can be repeated
    #[arg(long, value_name = "NAME")]
    pub(crate) immortal: Vec<crate::text::Name>,
}

fn address(typed: &str) -> Result<SocketAddr, String> {
    match typed.trim().trim_start_matches(':').parse::<u16>() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => (typed.trim().to_socket_addrs().ok())
            .and_then(|found| found.min_by_key(SocketAddr::is_ipv6))
            .ok_or_else(|| "write HOST:PORT, such as 0.0.0.0:5000, or a port alone".into()),
    }
}
