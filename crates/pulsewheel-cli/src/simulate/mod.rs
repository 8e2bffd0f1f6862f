//! `pulsewheel simulate`: plays a workload through the scheduler on a manual clock, or `live`.
//!
//! `workload` is read, `play` runs it into a `record`, `verdict` judges that, `explain` puts the
//! judgement into words, and `report` shows it all.

mod budget;
mod demand;
mod explain;
mod input;
#[cfg(feature = "full")]
mod live;
mod play;
mod record;
mod report;
mod timeline;
mod verdict;
mod workload;

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pulsewheel_toml::TomlFile;

use self::budget::BudgetFlags;
#[cfg(feature = "full")]
use self::live::ConsoleFlags;
use self::report::Report;
use self::workload::{MAX_PULSES, Workload};
#[cfg(not(feature = "full"))]
use crate::left_out::{self, ConsoleFlags};
use crate::output::{self, ReportFile};

const BUSY_MUD: &str = include_str!("../../workloads/busy-mud.toml");

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A workload in TOML, or a capture [default: an hour of a 56,000-mob MUD]
    file: Option<PathBuf>,
    /// Print one JSON object instead of the table
    #[arg(long)]
    json: bool,
    /// Also write a self-contained report with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Play this many pulses instead of the file's number
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_PULSES))]
    pulses: Option<u64>,
    /// Seed the jitter with this instead of the file's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Play in real time, with the web console attached
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    console: ConsoleFlags,
    #[command(flatten)]
    budget: BudgetFlags,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    #[cfg(not(feature = "full"))]
    anyhow::ensure!(!args.live, left_out::error("--live"));
    let file = match &args.file {
        Some(path) => input::read(path)?,
        None => TomlFile::new("busy-mud.toml (built in)", BUSY_MUD),
    };
    let mut workload = Workload::read(&file, args.pulses)?;
    workload.seed = args.seed.unwrap_or(workload.seed);
    args.budget.apply(&mut workload.budget, workload.rate)?;
    let claim = |path| ReportFile::claim(path, args.file.as_deref());
    let html_file = args.html.as_deref().map(claim).transpose()?;

    let progress = progress_bar(workload.pulses)?;
    let record = match args.live {
        #[cfg(feature = "full")]
        true => live::play(&mut workload, &args.console, progress)?,
        _ => play::play(&workload, progress)?,
    };

    let report = Report::new(&workload, &record);
    let shown = if args.json {
        report::json(&report)?
    } else {
        report::terminal(&report)
    };
    // One output failing does not cost the user the other.
    let printed = output::print(&shown);
    if let Some(file) = html_file {
        file.write(&report::html(&report))?;
    }
    printed
}

/// Draws on standard error, and only if that is a terminal.
fn progress_bar(pulses: u64) -> Result<ProgressBar> {
    let template = "{bar:32} pulse {human_pos} of {human_len}, {eta} left";
    Ok(ProgressBar::new(pulses)
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear))
}
