//! A game's own work: 24-byte events, owners and the recommended settings, against the best that a
//! game writes by hand.
//!
//! The ring's time swings with how much of the shared cache it gets. So each race is run several
//! times, on fresh populations and with the other workloads in between, and gives a range.

mod chart;
mod each_owned;
mod entities;
mod order;
mod own_time;
mod ring;
mod workload;

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::harness::Bound::{AtLeast, AtMost};
use crate::harness::{Figure, Race, Range, Report, Scale, cost_ratio};
use crate::queues::OURS;
use ring::RING;
use workload::Workload;

const RACES: usize = 9;

#[derive(Args, Default)]
pub(crate) struct Options {
    /// The workloads to run; all of them, and the changes of time, if none is named
    workloads: Vec<Workload>,
    /// Only measure changes of an entity's time, and pausing a dungeon
    #[arg(long, conflicts_with_all = ["workloads", "chart"])]
    own_time: bool,
    /// Also draw the results, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

pub(crate) fn run(options: &Options, scale: Scale) -> Report {
    match options.workloads.as_slice() {
        _ if options.own_time => race_changes(scale),
        [] => [
            race_workloads(Workload::value_variants(), options, scale),
            race_changes(scale),
        ]
        .into_iter()
        .collect(),
        named => race_workloads(named, options, scale),
    }
}

fn race_changes(scale: Scale) -> Report {
    let race = |_| {
        let entities = own_time::CHANGES
            .map(|(name, calls)| (name, own_time::entity_contenders(calls, scale)));
        (entities.into_iter())
            .chain([("dungeon", own_time::dungeon_contenders(scale))])
            .map(|(name, cases)| cost_ratio(name, cases, |ratio| ratio))
            .collect()
    };
    let races: Vec<Report> = (0..RACES).map(race).collect();

    let mut report = Report::default();
    let names = own_time::CHANGES.map(|(name, _)| (name, [RING, OURS]));
    for (name, cases) in names.into_iter().chain([("dungeon", ["small", "large"])]) {
        add_summary(&mut report, &races, (name, cases), "ratio", |ratio| {
            ratio.required(AtMost(2.0))
        });
    }
    report
}

/// Adds each case's median time over the races, and the median and range of their `ratio`.
fn add_summary(
    report: &mut Report,
    races: &[Report],
    (name, cases): (&str, [&str; 2]),
    ratio: &str,
    judge: impl FnOnce(Figure) -> Figure,
) -> Range {
    let range = |figure: &str| {
        let key = format!("{name}_{figure}");
        Range::of(races.iter().map(|race| race.value(&key)).collect())
    };
    let figure = |key: &str, value, unit| Figure::new(format!("field_{name}_{key}"), value, unit);
    for key in cases.map(|case| format!("{case}_ns")) {
        report.add(figure(&key, range(&key).median, "ns/op"));
    }
    let ratios = range(ratio);
    report.add(judge(figure(ratio, ratios.median, "x")));
    report.add(figure(&format!("{ratio}_least"), ratios.least, "x"));
    report.add(figure(&format!("{ratio}_most"), ratios.most, "x"));
    ratios
}

fn race_workloads(workloads: &[Workload], options: &Options, scale: Scale) -> Report {
    let race = |workload: &Workload| {
        Race(workload.contenders(scale).into()).run(workload.name(), |lead| lead)
    };
    let races: Vec<Report> = (0..RACES)
        .map(|_| workloads.iter().map(race).collect())
        .collect();

    let (mut report, mut leads) = (Report::default(), Vec::new());
    for name in workloads.iter().map(|workload| workload.name()) {
        let lead = add_summary(&mut report, &races, (name, [OURS, RING]), "lead", |lead| {
            lead.aim(AtLeast(1.0))
        });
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
        for name in ["scale", "hold", "pause", "dungeon"] {
            assert!(report.value(&format!("field_{name}_ratio")) > 0.0);
        }
    }
}
