//! The report as one HTML page that loads nothing and runs no script.

use std::time::Duration;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::plot::Plot;
use super::{COLUMNS, Report};
use crate::duration::show;
use crate::simulate::verdict::Verdict;
use crate::text::{count, number, printable};

const STYLE: &str = include_str!("report.css");

pub(in crate::simulate) fn html(report: &Report<'_>) -> String {
    let name = printable(&report.workload.name);
    let tone = match report.verdict {
        Verdict::KeepsUp => "good",
        Verdict::OnlyOnCatchUp => "tight",
        Verdict::FallsBehind(_) => "bad",
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (name) ": " (report.verdict.words()) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.brand { "pulsewheel simulate" }
                    h1 { (name) }
                    p.note { (report.scope()) br; "Budget: " (report.budget()) }
                }
                section.verdict.(tone) {
                    h2 { (report.verdict.words()) }
                    p { (report.explanation.summary) }
                }
                dl {
                    @for (label, value) in report.figures() {
                        div { dt { (label) } dd { (value) } }
                    }
                }
                div.lists {
                    @for (heading, items) in report.lists() {
                        section {
                            h2 { (heading) }
                            ul { @for item in items { li { (printable(item)) } } }
                        }
                    }
                }
                (plots(report))
                (kinds(report))
            }
        }
    };
    page.into_string()
}

fn plots(report: &Report<'_>) -> Markup {
    let Report {
        workload, record, ..
    } = report;
    let (budget, period) = (&workload.budget, workload.rate.period());
    let mut limits = Vec::new();
    if let Some(time) = budget.time_limit() {
        limits.push(("budget", time));
        if !budget.catch_up_time.is_zero() {
            limits.push(("catch-up", time + budget.catch_up_time));
        }
    }
    // A line far above every pass would only flatten the plot.
    limits.retain(|&(_, time)| time <= report.longest_pass() * 10);
    if period <= report.longest_pass() * 2 {
        limits.push(("pulse", period));
    }
    let guides = (limits.into_iter())
        .map(|(class, time)| (class, time.as_nanos() as u64))
        .collect();
    let plots = [
        Plot {
            title: "Pass time",
            meaning: "handler time in each pass",
            class: "time",
            timeline: &record.pass_time,
            guides,
            tick: |nanos| show(Duration::from_nanos(nanos)),
            value: |nanos| show(Duration::from_nanos(nanos)),
        },
        Plot {
            title: "Backlog",
            meaning: "due events left after each pass",
            class: "backlog",
            timeline: &record.backlog,
            guides: Vec::new(),
            tick: number,
            value: |events| count(events, "event"),
        },
        Plot {
            title: "Lateness",
            meaning: "the worst in each pass, in pulses",
            class: "lateness",
            timeline: &record.lateness,
            guides: Vec::new(),
            tick: number,
            value: |pulses| count(pulses, "pulse"),
        },
    ];
    html! { @for plot in &plots { (plot.render(workload.pulses)) } }
}

fn kinds(report: &Report<'_>) -> Markup {
    html! {
        section {
            h2 { "By kind" }
            div.scroll {
                table {
                    thead { tr {
                        th { "kind" }
                        th.share { "share of time" }
                        @for column in COLUMNS { th { (column) } }
                    } }
                    tbody {
                        @for row in report.rows() {
                            tr {
                                th scope="row" { bdi { (row.name) } }
                                td.share { div style=(format!("width:{:.1}%", row.time_share * 100.0)) {} }
                                @for (column, cell) in COLUMNS.iter().zip(&row.cells) {
                                    td.zero[cell == "0"] data-column=(column) { (cell) }
                                }
                            }
                        }
                    }
                }
            }
            p.note { (report.table_note()) }
        }
    }
}
