//! The `pulsewheel` command: picks a subcommand and turns its result into an exit code.

#[cfg(feature = "full")]
mod address;
mod capture;
#[cfg(feature = "full")]
mod console;
#[cfg(feature = "full")]
mod deadlines;
mod duration;
#[cfg(feature = "full")]
mod interrupt;
#[cfg(not(feature = "full"))]
mod left_out;
mod output;
mod password;
mod plan;
mod simulate;
mod text;
mod toml_table;
#[cfg(feature = "full")]
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
#[cfg(not(feature = "full"))]
use left_out::{self as deadlines, self as view, serve};
#[cfg(feature = "full")]
use pulsewheel_mud::serve;

/// Tools for games built on the pulsewheel scheduler.
#[derive(Parser)]
#[command(name = "pulsewheel", version)]
#[cfg_attr(not(feature = "full"), command(after_help = left_out::HELP))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play a workload through the scheduler, and see how late things run and why
    Simulate(simulate::Args),
    /// Stagger periodic sweeps so that they share as few pulses as they can
    Plan(plan::Args),
    /// Add, list, change and take durable deadlines
    Deadlines(deadlines::Args),
    /// Open a capture in the console's page
    View(view::Args),
    /// Run a small MUD, with telnet, a play page and the console
    #[command(disable_help_flag = true)]
    Serve {
        /// See `pulsewheel serve --help`
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        options: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let result = match password::parse_discreetly::<Cli>().command {
        Command::Simulate(args) => simulate::run(&args),
        Command::Plan(args) => plan::run(&args),
        Command::Deadlines(args) => deadlines::run(&args),
        Command::View(args) => view::run(&args),
        Command::Serve { options } => return serve(options),
    };
    exit_code(result)
}

fn exit_code(result: anyhow::Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::tell(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
