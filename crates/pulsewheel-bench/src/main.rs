//! Compares pulsewheel with its peers in one run, and checks how its costs grow.
//!
//! Each suite is a module with a `run` that returns a [`Report`]. A missed bound is marked in the
//! report but is no error, since timings vary with the machine. Contenders that did different
//! work are one, and end the run.

mod console;
mod durable;
mod games;
mod growth;
mod harness;
mod maintenance;
mod pacing;
mod pulse;
mod queues;
mod saving;
mod slicing;
mod speed;

use std::io::{self, Write};

use clap::{Parser, Subcommand};

use harness::{Report, Scale};

/// Compares pulsewheel with its peers. Runs every suite unless one is named.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    suite: Option<Suite>,
    /// Print one JSON object, with each figure as a key
    #[arg(long, global = true)]
    json: bool,
    /// Multiply every count of timers by this, from 0.001 to 10; the bounds are meant for 1
    #[arg(long, global = true, default_value = "1", value_name = "FACTOR")]
    scale: Scale,
}

#[derive(Subcommand)]
enum Suite {
    /// Plain timers: scheduling, firing and cancelling
    Speed(speed::Options),
    /// Owned repeating timers, and owners that despawn
    Games(games::Options),
    /// Memory, the slowest single steps, and costs that must not grow with size
    Growth,
    /// Taking a snapshot, and restoring it
    Saving,
    /// Merging requests for derived state, against doing the work at once
    Maintenance,
    /// The pulse loop: its own cost, sliced sweeps, and keeping time
    Pulse,
    /// Durable deadlines: throughput, and starting beside many rows
    Durable,
    /// What the console costs the game thread, with 50 clients
    Console,
    #[command(hide = true)]
    StartWorker,
}

impl Suite {
    fn all() -> Vec<Self> {
        vec![
            Self::Speed(speed::Options::default()),
            Self::Games(games::Options::default()),
            Self::Growth,
            Self::Saving,
            Self::Maintenance,
            Self::Pulse,
            Self::Durable,
            Self::Console,
        ]
    }

    fn run(&self, scale: Scale) -> Report {
        match self {
            Self::Speed(options) => speed::run(options, scale),
            Self::Games(options) => games::run(options, scale),
            Self::Growth => growth::run(scale),
            Self::Saving => saving::run(scale),
            Self::Maintenance => maintenance::run(scale),
            Self::Pulse => pulse::run(scale),
            Self::Durable => durable::run(scale),
            Self::Console => console::run(scale),
            Self::StartWorker => unreachable!("it is a part of the durable suite"),
        }
    }
}

fn main() -> io::Result<()> {
    let cli = Cli::parse();
    if let Some(Suite::StartWorker) = cli.suite {
        return writeln!(io::stdout(), "{}", durable::start_once());
    }
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; use --release for timings that mean something");
    }
    let suites = cli.suite.map_or_else(Suite::all, |suite| vec![suite]);
    let mut reports = suites.iter().map(|suite| suite.run(cli.scale));
    if cli.json {
        writeln!(io::stdout(), "{:#}", reports.collect::<Report>().to_json())
    } else {
        reports.try_for_each(|report| writeln!(io::stdout(), "{report}\n"))
    }
}
