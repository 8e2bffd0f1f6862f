//! Compares pulsewheel with its peers in one run, and checks how its costs grow.
//!
//! Each suite is a module with a `run` that returns a [`Report`]. A missed bound is marked in the
//! report but is no error, since timings vary with the machine. Contenders that did different
//! work are one, and end the run.

mod console;
mod durable;
mod field;
mod games;
mod growth;
mod harness;
mod loops;
mod lua;
mod maintenance;
mod pacing;
mod pulse;
mod queues;
mod routines;
mod saving;
mod serve;
mod slicing;
mod speed;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use harness::{Report, Scale};

/// Compares pulsewheel with its peers. Runs every suite but `serve` unless one is named.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print one JSON object, with each figure as a key
    #[arg(long, global = true)]
    json: bool,
    /// Multiply every count of timers by this, from 0.001 to 10; the bounds are meant for 1
    #[arg(long, global = true, default_value = "1", value_name = "FACTOR")]
    scale: Scale,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Suite(Suite),
    // Suites run these in processes of their own.
    #[command(hide = true)]
    StartWorker,
    #[command(hide = true)]
    StartServer { arguments: Vec<OsString> },
    #[command(hide = true)]
    WeighDungeons { design: loops::Design, count: u64 },
}

#[derive(Subcommand)]
enum Suite {
    /// A game's own work at the recommended settings, against a hand-rolled ring
    Field(field::Options),
    /// Plain timers: scheduling, firing and cancelling
    Speed(speed::Options),
    /// Owned repeating timers, and owners that despawn
    Games(games::Options),
    /// Memory, the slowest single steps, and costs that must not grow with size
    Growth,
    /// Routines: 100,000 sleepers against tokio's tasks, signals, and checkpoints
    Routines,
    /// Taking a snapshot, and restoring it
    Saving,
    /// Merging requests for derived state, against doing the work at once
    Maintenance,
    /// The pulse loop: its own cost, sliced sweeps, and keeping time
    Pulse,
    /// 1,000 loops on one thread and on two, against heaps and against owners in one loop
    Loops,
    /// Durable deadlines: throughput, and starting beside many rows
    Durable,
    /// What the console costs the game thread, with 50 clients
    Console,
    /// Lua: 100,000 sleepers, and the cost of a call
    Lua,
    /// The whole server, with 500 bots, for ten minutes
    Serve(serve::Options),
}

impl Suite {
    fn all() -> Vec<Self> {
        vec![
            Self::Field(field::Options::default()),
            Self::Speed(speed::Options::default()),
            Self::Games(games::Options::default()),
            Self::Growth,
            Self::Routines,
            Self::Saving,
            Self::Maintenance,
            Self::Pulse,
            Self::Loops,
            Self::Durable,
            Self::Console,
            Self::Lua,
        ]
    }

    fn run(&self, scale: Scale) -> Report {
        match self {
            Self::Field(options) => field::run(options, scale),
            Self::Speed(options) => speed::run(options, scale),
            Self::Games(options) => games::run(options, scale),
            Self::Growth => growth::run(scale),
            Self::Routines => routines::run(scale),
            Self::Saving => saving::run(scale),
            Self::Maintenance => maintenance::run(scale),
            Self::Pulse => pulse::run(scale),
            Self::Loops => loops::run(scale),
            Self::Durable => durable::run(scale),
            Self::Console => console::run(scale),
            Self::Lua => lua::run(scale),
            Self::Serve(options) => serve::run(options, scale),
        }
    }
}

fn main() -> io::Result<ExitCode> {
    let mut cli = Cli::parse();
    match cli.command.take() {
        None => report(&cli, &Suite::all())?,
        Some(Command::Suite(suite)) => report(&cli, &[suite])?,
        Some(Command::StartWorker) => writeln!(io::stdout(), "{}", durable::start_once())?,
        Some(Command::StartServer { arguments }) => return Ok(pulsewheel_mud::serve(arguments)),
        Some(Command::WeighDungeons { design, count }) => {
            writeln!(io::stdout(), "{:?}", loops::weigh_once(design, count))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn report(cli: &Cli, suites: &[Suite]) -> io::Result<()> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; use --release for timings that mean something");
    }
    let mut reports = suites.iter().map(|suite| suite.run(cli.scale));
    if cli.json {
        writeln!(io::stdout(), "{:#}", reports.collect::<Report>().to_json())
    } else {
        reports.try_for_each(|report| writeln!(io::stdout(), "{report}\n"))
    }
}
