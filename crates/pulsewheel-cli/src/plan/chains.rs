//! Turns sweeps tied by `follows` into one staged sweep each, and has those planned.
//!
//! Sweeps that follow the same one share a stage, and an offset anywhere in a chain pins all of it.

use std::time::Duration;

use anyhow::Result;
use pulsewheel::Cadence;
use pulsewheel::Rate;
use pulsewheel::pulse::sweeps::{Plan, Sweep, Sweeps};

use super::file::Listed;
use crate::text;

/// Where a sweep stands in its chain.
#[derive(Clone, Copy)]
struct Link {
    head: usize,
    /// Pulses after the head, within the period.
    stage: u64,
}

/// The offset of each sweep, and the plan of the chains.
pub(super) fn plan(sweeps: &[Listed<'_>]) -> Result<(Vec<u64>, Plan)> {
    let links = (0..sweeps.len())
        .map(|index| link(sweeps, index))
        .collect::<Result<Vec<_>>>()?;
    let heads = (0..sweeps.len()).filter(|&index| sweeps[index].follows.is_none());
    // Periods are in pulses, so the rate plays no part.
    let mut chains = Sweeps::new(Rate::default());
    for head in heads.clone() {
        let members = sweeps
            .iter()
            .zip(&links)
            .filter(|(_, link)| link.head == head);
        let members: Vec<_> = members.map(|(sweep, link)| (sweep, link.stage)).collect();
        let added = chains.add(chain(&sweeps[head], &members)?, ());
        added.map_err(|error| sweeps[head].table.error(&error.to_string()))?;
    }
    let plan = chains.plan();
    let mut starts = vec![0; sweeps.len()];
    for (head, planned) in heads.zip(&plan.sweeps) {
        starts[head] = planned.offset;
    }
    let offsets = sweeps
        .iter()
        .zip(links)
        .map(|(sweep, link)| (starts[link.head] + link.stage) % sweep.every);
    Ok((offsets.collect(), plan))
}

fn link(sweeps: &[Listed<'_>], index: usize) -> Result<Link> {
    let (mut head, mut steps) = (index, 0);
    while let Some((leader, field)) = sweeps[head].follows {
        // More steps than there are sweeps must have gone round a circle.
        if steps >= sweeps.len() {
            return Err(field.error(&circle(sweeps, head)));
        }
        (head, steps) = (leader, steps + 1);
    }
    Ok(Link {
        head,
        stage: steps as u64 % sweeps[head].every,
    })
}

fn circle(sweeps: &[Listed<'_>], start: usize) -> String {
    let leader = |&index: &usize| Some(sweeps[index].follows?.0).filter(|&leader| leader != start);
    let members = std::iter::successors(Some(start), leader).chain([start]);
    let names: Vec<_> = members.map(|index| sweeps[index].name).collect();
    format!(
        "circular chain: {}; one of them must follow nothing",
        text::excerpt(&names.join(" -> "))
    )
}

fn chain(head: &Listed<'_>, members: &[(&Listed<'_>, u64)]) -> Result<Sweep> {
    let every = head.every;
    let cost = |stage| -> Duration {
        members
            .iter()
            .filter(|member| member.1 == stage)
            .map(|member| member.0.cost)
            .sum()
    };
    let last = members.iter().map(|member| member.1).max().unwrap_or(0);
    let first = Sweep::new(head.name, Cadence::pulses(every)).cost(cost(0));
    let chain = (1..=last).fold(first, |chain, stage| {
        chain.then(head.name).cost(cost(stage))
    });

    let mut pins = members
        .iter()
        .filter_map(|&(sweep, stage)| Some((sweep.name, stage, sweep.pin?)));
    let Some((pinned, stage, (offset, _))) = pins.next() else {
        return Ok(chain);
    };
    let start = (offset + every - stage) % every;
    for (name, stage, (wanted, field)) in pins {
        let implied = (start + stage) % every;
        if wanted != implied {
            return Err(field.error(&format!(
                "\"{name}\" cannot be at {wanted}: `follows` ties it to \"{pinned}\", whose offset of {offset} puts it at {implied}"
            )));
        }
    }
    Ok(chain.offset(start))
}
