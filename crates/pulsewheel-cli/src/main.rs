//! The `pulsewheel` command: picks a subcommand and turns its result into an exit code.

mod duration;
mod output;
mod plan;
mod simulate;
mod text;
mod toml_file;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Tools for games built on the pulsewheel scheduler.
#[derive(Debug, Parser)]
#[command(name = "pulsewheel", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Play a workload through the scheduler, and see how late things run and why
    Simulate(simulate::Args),
    /// Stagger periodic sweeps so that they share as few pulses as they can
    Plan(plan::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Simulate(args) => simulate::run(&args),
        Command::Plan(args) => plan::run(&args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // Errors quote users' files. If stderr is closed too, there is nobody left to tell.
            let message = format!("{error:#}");
            let _ = writeln!(io::stderr(), "error: {}", text::printable(&message));
            ExitCode::FAILURE
        }
    }
}
