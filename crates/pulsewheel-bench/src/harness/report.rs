//! Named figures with their bounds, as a table or as JSON.

use std::fmt;

use comfy_table::{CellAlignment, Table, presets};
use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

impl Bound {
    fn is_met_by(self, value: f64) -> bool {
        match self {
            Self::AtLeast(least) => value >= least,
            Self::AtMost(most) => value <= most,
        }
    }

    fn to_cell(self, value: f64) -> String {
        let mark = if self.is_met_by(value) {
            "met"
        } else {
            "MISSED"
        };
        match self {
            Self::AtLeast(least) => format!(">= {least} {mark}"),
            Self::AtMost(most) => format!("<= {most} {mark}"),
        }
    }

    fn to_json(self, value: f64) -> Value {
        let met = self.is_met_by(value);
        match self {
            Self::AtLeast(least) => json!({ "at_least": least, "met": met }),
            Self::AtMost(most) => json!({ "at_most": most, "met": met }),
        }
    }
}

/// One measurement. Its name is its JSON key, and must be unique among all suites.
#[derive(Debug)]
pub(crate) struct Figure {
    name: String,
    value: f64,
    unit: &'static str,
    required: Option<Bound>,
    aim: Option<Bound>,
}

impl Figure {
    pub(crate) fn new(name: impl Into<String>, value: f64, unit: &'static str) -> Self {
        Self {
            name: name.into(),
            value,
            unit,
            required: None,
            aim: None,
        }
    }

    pub(crate) fn required(self, bound: Bound) -> Self {
        Self {
            required: Some(bound),
            ..self
        }
    }

    pub(crate) fn aim(self, bound: Bound) -> Self {
        Self {
            aim: Some(bound),
            ..self
        }
    }
}

/// Figures in the order they were measured. Reports join with `collect`.
#[derive(Debug, Default)]
pub(crate) struct Report(Vec<Figure>);

impl Report {
    pub(crate) fn add(&mut self, figure: Figure) {
        self.0.push(figure);
    }

    /// # Panics
    /// If there is no such figure.
    pub(crate) fn value(&self, name: &str) -> f64 {
        let figure = self.0.iter().find(|figure| figure.name == name);
        figure.expect("the figure has been added").value
    }

    /// Each figure's value under its name, and under `required` and `aims` the bounds by name.
    pub(crate) fn to_json(&self) -> Value {
        let bounds = |pick: fn(&Figure) -> Option<Bound>| -> Value {
            let entry =
                |figure: &Figure| Some((figure.name.clone(), pick(figure)?.to_json(figure.value)));
            self.0.iter().filter_map(entry).collect()
        };
        let mut object: Map<_, _> = self
            .0
            .iter()
            .map(|figure| (figure.name.clone(), figure.value.into()))
            .collect();
        object.insert("required".into(), bounds(|figure| figure.required));
        object.insert("aims".into(), bounds(|figure| figure.aim));
        object.into()
    }
}

impl FromIterator<Report> for Report {
    fn from_iter<I: IntoIterator<Item = Report>>(reports: I) -> Self {
        Self(reports.into_iter().flat_map(|report| report.0).collect())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new();
        table.load_style(presets::ASCII_MARKDOWN);
        table.set_header(["figure", "value", "unit", "required", "aim"]);
        for figure in &self.0 {
            let cell = |bound: Option<Bound>| {
                bound.map_or_else(String::new, |bound| bound.to_cell(figure.value))
            };
            table.add_row([
                figure.name.clone(),
                format!("{:.2}", figure.value),
                figure.unit.to_owned(),
                cell(figure.required),
                cell(figure.aim),
            ]);
        }
        if let Some(values) = table.column_mut(1) {
            values.set_cell_alignment(CellAlignment::Right);
        }
        table.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_shows_in_the_table_and_in_json() {
        let mut report = Report::default();
        let lead = Figure::new("lead", 4.0, "x");
        report.add(lead.required(Bound::AtLeast(3.0)).aim(Bound::AtLeast(5.0)));
        report.add(Figure::new("bytes", 81.0, "B").required(Bound::AtMost(80.0)));

        let table = report.to_string();
        for cell in [">= 3 met", ">= 5 MISSED", "<= 80 MISSED"] {
            assert!(table.contains(cell), "no {cell:?} in\n{table}");
        }
        let expected = json!({
            "lead": 4.0,
            "bytes": 81.0,
            "required": {
                "lead": { "at_least": 3.0, "met": true },
                "bytes": { "at_most": 80.0, "met": false },
            },
            "aims": { "lead": { "at_least": 5.0, "met": false } },
        });
        assert_eq!(report.to_json(), expected);
    }
}
