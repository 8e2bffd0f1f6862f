//! A small playable MUD, which is `pulsewheel serve`. It is here to be read and copied, and uses
//! only what pulsewheel's crates export.
//!
//! Start at `heartbeat.rs`, which says what runs when. The modules are layers: each imports only
//! from those before it in this table, and no files import each other in a circle.
//!
//! | Module | Job |
//! |---|---|
//! | `text`, `config`, `args` | what comes from outside: names, settings and flags |
//! | `world` | the state of the game, its data types and its content |
//! | `store` | saving and loading, with SQLite off the game thread |
//! | `rules` | what happens as time passes, and the Lua triggers that it fires |
//! | `scripting` | what Lua can do, and reloading it |
//! | `commands`, `presence` | what players do, and their coming and going |
//! | `dispatch`, `heartbeat` | which rule gets each event, and what runs when |
//! | `net` | telnet, WebSocket and logging in, off the game thread |
//! | `signals`, `server` | starting and stopping |

mod args;
mod commands;
mod config;
mod dispatch;
mod heartbeat;
mod net;
mod presence;
mod rules;
mod scripting;
mod server;
mod signals;
mod store;
#[cfg(test)]
mod tests;
mod text;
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
    match server::run_with_enough_stack(&args::Args::parse_from(arguments)) {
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
