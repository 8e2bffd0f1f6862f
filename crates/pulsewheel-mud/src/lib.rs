//! A small playable MUD, which is `pulsewheel serve`. It is here to be read and copied, and uses
//! only what pulsewheel's crates export.
//!
//! Start at `heartbeat.rs`, which says what runs when.
//!
//! | Module | Job |
//! |---|---|
//! | `server` | starting and stopping |
//! | `world` | the state of the game, and its content |
//! | `rules` | what happens as time passes |
//! | `commands`, `presence` | what players do, and their coming and going |
//! | `net` | telnet, WebSocket and logging in, off the game thread |
//! | `store` | SQLite, off the game thread |
//! | `scripting` | what Lua can do, and reloading it |

mod args;
mod commands;
mod config;
mod event;
mod heartbeat;
mod net;
mod presence;
mod rules;
mod scripting;
mod server;
mod store;
#[cfg(test)]
mod tests;
mod text;
mod toml_file;
mod world;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Runs the server until it is told to stop. `arguments` are those after `pulsewheel serve`.
///
/// It takes over the process's logging and its signals, so call it once, from `main`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     pulsewheel_mud::serve(std::env::args_os().skip(1))
/// }
/// ```
pub fn serve(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    match server::run(&args::Args::parse_from(arguments)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(
                std::io::stderr(),
                "error: {}",
                text::plain(&format!("{error:#}"))
            );
            ExitCode::FAILURE
        }
    }
}
