//! A game's own work: 24-byte events, owners and the recommended settings, against the best that a
//! game writes by hand.
//!
//! The ring's time swings with how much of the shared cache it gets. So each race is run several
//! times, on fresh populations and with the other workloads in between, and gives a range.

mod chart;
mod each_owned;
mod entities;
mod order;
mod ring;
mod workload;

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::harness::Bound::AtLeast;
use crate::harness::{Figure, Race, Range, Report, Scale};
use crate::queues::OURS;
use ring::RING;
use workload::Workload;

const RACES: usize = 9;

#[derive(Args, Default)]
pub(crate) struct Options {
    /// The workloads to run; all of them if none is named
    workloads: Vec<Workload>,
    /// Also draw the results, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

pub(crate) fn run(options: &Options, scale: Scale) -> Report {
    let workloads = match options.workloads.as_slice() {
        [] => Workload::value_variants(),
        named => named,
    };
    let race = |workload: &Workload| {
        Race(workload.contenders(scale).into()).run(workload.name(), |lead| lead)
    };
    let races: Vec<Report> = (0..RACES)
        .map(|_| workloads.iter().map(race).collect())
        .collect();

    let (mut report, mut leads) = (Report::default(), Vec::new());
    for name in workloads.iter().map(|workload| workload.name()) {
        let range = |figure: &str| {
            let key = format!("{name}_{figure}");
            Range::of(races.iter().map(|race| race.value(&key)).collect())
        };
        let figure =
            |key: &str, value, unit| Figure::new(format!("field_{name}_{key}"), value, unit);
        for key in [OURS, RING].map(|contender| format!("{contender}_ns")) {
            report.add(figure(&key, range(&key).median, "ns/op"));
        }
        let lead = range("lead");
        report.add(figure("lead", lead.median, "x").aim(AtLeast(1.0)));
        report.add(figure("lead_least", lead.least, "x"));
        report.add(figure("lead_most", lead.most, "x"));
        leads.push((name, lead));
    }
    if let Some(file) = &options.chart
        && let Err(error) = svg::save(file, &chart::draw(&leads))
    {
        eprintln!("error: the chart could not be written to {file:?}: {error}");
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A race panics if its contenders' tallies differ.
    #[test]
    fn the_ring_does_the_same_work_and_the_chart_has_every_workload() {
        let folder = tempfile::tempdir().unwrap();
        let chart = folder.path().join("field.svg");
        let options = Options {
            chart: Some(chart.clone()),
            ..Options::default()
        };
        let report = run(&options, Scale(0.002));
        let chart = std::fs::read_to_string(chart).unwrap();
        for name in Workload::value_variants().iter().map(|it| it.name()) {
            let lead = report.value(&format!("field_{name}_lead"));
            assert!(chart.contains(name) && chart.contains(&format!("{lead:.2}x")));
        }
    }
}
