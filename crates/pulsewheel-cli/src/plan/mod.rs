//! `pulsewheel plan`: chooses offsets for a file's sweeps and shows the load that results.
//!
//! `file` is read, `chains` turns `follows` into stages and has them planned, `load` adds up the
//! pulses, and `report` shows it all.

mod chains;
mod file;
mod load;
mod report;

use std::path::PathBuf;

use anyhow::Result;
use pulsewheel_toml::TomlFile;

use self::load::Load;
use self::report::Report;
use crate::{output, toml_table};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Sweeps in TOML
    file: PathBuf,
    /// Print one JSON object instead of the table
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let file = TomlFile::read(&args.file)?;
    let shown = toml_table::parse(&file, &["sweep"], |root| {
        let sweeps = file::sweeps(root)?;
        let (offsets, plan) = chains::plan(&sweeps)?;
        let load = Load::walk(&sweeps, &offsets, plan.cycle);
        let report = Report {
            name: file.name(),
            sweeps: &sweeps,
            offsets,
            plan,
            load,
        };
        Ok(if args.json {
            report.json()?
        } else {
            report.terminal()
        })
    })?;
    output::print(&shown)
}
