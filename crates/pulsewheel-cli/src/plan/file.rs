//! Reads the `[[sweep]]` tables, and finds the sweep that each one follows.

use std::time::Duration;

use anyhow::Result;
use pulsewheel::pulse::sweeps::Sweep;

use crate::toml_table::{Field, Table};
use crate::{duration, text};

const KEYS: [&str; 5] = ["name", "every", "offset", "follows", "cost"];
const DEFAULT_COST: Duration = Duration::from_millis(1);
const MAX_NAME_CHARS: usize = 100;

/// A sweep as the file gives it. Fields are kept so that later errors can name their line.
#[derive(Debug)]
pub(super) struct Listed<'a> {
    pub(super) name: &'a str,
    pub(super) every: u64,
    pub(super) cost: Duration,
    pub(super) pin: Option<(u64, Field<'a>)>,
    /// The index of the sweep that it follows.
    pub(super) follows: Option<(usize, Field<'a>)>,
    pub(super) table: Table<'a>,
}

pub(super) fn sweeps<'a>(root: &Table<'a>) -> Result<Vec<Listed<'a>>> {
    let tables = root
        .get("sweep")
        .map(|field| field.tables(&KEYS))
        .transpose()?
        .unwrap_or_default();
    if tables.is_empty() {
        return Err(root.error("there are no sweeps; add a [[sweep]] with `name` and `every`"));
    }
    if let Some(extra) = tables.get(Sweep::MAX_STAGES) {
        let limit = text::count(Sweep::MAX_STAGES as u64, "sweep");
        return Err(extra.error(&format!("this is over the limit of {limit}")));
    }
    let mut sweeps: Vec<Listed<'a>> = Vec::new();
    // Names match in any letter case, as keys do.
    let mut folded_names = Vec::new();
    for table in tables {
        let sweep = read(table)?;
        let folded = sweep.name.to_lowercase();
        if let Some(first) = folded_names.iter().position(|name| *name == folded) {
            let cause = format!(
                "duplicate name; there is already a sweep named \"{}\"",
                sweeps[first].name
            );
            return Err(sweep.table.require("name")?.error(&cause));
        }
        folded_names.push(folded);
        sweeps.push(sweep);
    }
    for index in 0..sweeps.len() {
        let Some(field) = sweeps[index].table.get("follows") else {
            continue;
        };
        let wanted = name(field)?;
        let folded = wanted.to_lowercase();
        let Some(leader) = folded_names.iter().position(|name| *name == folded) else {
            return Err(field.error(&format!(
                "unknown sweep \"{wanted}\"; no [[sweep]] has that name"
            )));
        };
        let (ours, theirs) = (&sweeps[index], &sweeps[leader]);
        if ours.every != theirs.every {
            return Err(field.error(&format!(
                "\"{}\" has a period of {} and \"{}\" of {}; a sweep can only follow one with the same period",
                ours.name, ours.every, theirs.name, theirs.every
            )));
        }
        sweeps[index].follows = Some((leader, field));
    }
    Ok(sweeps)
}

fn read(table: Table<'_>) -> Result<Listed<'_>> {
    let name = name(table.require("name")?)?;
    let about = |error: anyhow::Error| anyhow::anyhow!("{error} (sweep \"{name}\")");
    let every = table
        .require("every")
        .and_then(|field| field.whole(1..=Sweep::MAX_PERIOD))
        .map_err(about)?;
    let pin = table
        .get("offset")
        .map(|field| Ok((field.whole(0..=every - 1)?, field)));
    let cost = table.get("cost").map_or(Ok(DEFAULT_COST), cost);
    Ok(Listed {
        name,
        every,
        cost: cost.map_err(about)?,
        pin: pin.transpose().map_err(about)?,
        follows: None,
        table,
    })
}

fn name(field: Field<'_>) -> Result<&str> {
    let name = field.as_text().map(str::trim);
    name.filter(|name| (1..=MAX_NAME_CHARS).contains(&name.chars().count()))
        .ok_or_else(|| {
            field.expected(&format!(
                "a name of 1 to {MAX_NAME_CHARS} characters, in quotes"
            ))
        })
}

fn cost(field: Field<'_>) -> Result<Duration> {
    Some(field.duration()?)
        .filter(|&cost| cost <= Sweep::MAX_COST)
        .ok_or_else(|| field.expected(&format!("at most {}", duration::show(Sweep::MAX_COST))))
}
