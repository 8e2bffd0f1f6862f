//! The report as plain text. It ends with the verdict, which is what stays on the screen.

use std::iter::once;

use comfy_table::{CellAlignment, Table, presets};
use textwrap::{Options, WordSplitter};

use super::{COLUMNS, Report};
use crate::text::printable;

const WIDTH: usize = 80;

pub(in crate::simulate) fn terminal(report: &Report<'_>) -> String {
    let mut lines = vec![
        format!("{}: {}", printable(&report.workload.name), report.scope()),
        format!("Budget: {}", report.budget()),
        String::new(),
        table(report),
        String::new(),
        wrap(&report.table_note(), ""),
        String::new(),
    ];
    lines.extend(
        report
            .figures()
            .iter()
            .map(|(label, value)| format!("{label:<21}{value}")),
    );
    for (heading, items) in report.lists() {
        lines.push(format!("\n{heading}"));
        lines.extend(items.iter().map(|item| wrap(item, "  - ")));
    }
    lines.push(format!("\nVerdict: {}", report.verdict.words()));
    lines.push(wrap(&report.explanation.summary, "  "));
    lines.join("\n") + "\n"
}

fn table(report: &Report<'_>) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(once("kind").chain(COLUMNS));
    for row in report.rows() {
        table.add_row(once(row.name).chain(row.cells));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        if index == 0 {
            column.set_padding((0, 0));
        } else {
            column
                .set_padding((3, 0))
                .set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

fn wrap(text: &str, lead: &str) -> String {
    let indent = " ".repeat(lead.len());
    let options = Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options)
}
