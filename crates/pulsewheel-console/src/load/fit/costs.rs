//! Sets apart the runs that made passes long by being slow. A mean cost would hide that spike.
//!
//! Costs waver all the time on a real machine, so only a few calls and one spell are set apart.

use std::ops::Range;

use super::series::{Row, events, mean_cost, quantile};

const MOST_SLOW_CALLS: usize = 5;
/// A call is slow if it takes this many times the usual, and fills a pass.
const SLOW_CALL: f64 = 4.0;
/// The calls of a slow spell take this many times as long as the others.
const SLOW_SPELL: f64 = 1.5;
/// It loses this many times as much time as any other spell.
const STANDING_OUT: f64 = 3.0;

#[derive(Debug)]
pub(super) struct Tiers {
    pub(super) usual: Vec<Row>,
    /// The rows of a spell in which all calls were slow, if there was one.
    pub(super) spell: Vec<Row>,
    /// Single calls.
    pub(super) calls: Vec<Row>,
}

impl Tiers {
    /// `room` is the nanoseconds that fill a pass.
    pub(super) fn of(rows: &[Row], room: f64) -> Tiers {
        let mut usual = rows.to_vec();
        let calls = take_slow_calls(&mut usual, room);
        let spell = slow_spell(&usual, room).unwrap_or_default();
        Tiers {
            spell: usual.drain(spell).collect(),
            usual,
            calls,
        }
    }
}

fn slow_spell(rows: &[Row], room: f64) -> Option<Range<usize>> {
    let slow = SLOW_SPELL * cost_at(rows, 0.1);
    let (spell, lost) = worst_spell(rows, slow);
    let others = [&rows[..spell.start], &rows[spell.end..]];
    let during = &rows[spell.clone()];
    let stands_out = lost >= room / 2.0
        && during.iter().any(|row| row.strained)
        && (others.iter()).all(|rows| lost >= STANDING_OUT * worst_spell(rows, slow).1)
        && events(during) <= 0.95 * events(rows)
        && mean_cost(during)? >= SLOW_SPELL * mean_cost(others.into_iter().flatten())?;
    stands_out.then_some(spell)
}

/// The neighbouring rows that took the most time beyond `cost` for each call, and that time.
fn worst_spell(rows: &[Row], cost: f64) -> (Range<usize>, f64) {
    let (mut worst, mut start, mut lost) = ((0..0, 0.0), 0, 0.0);
    for (index, row) in rows.iter().enumerate() {
        lost += row.time - row.count * cost;
        if lost <= 0.0 {
            (start, lost) = (index + 1, 0.0);
        } else if lost > worst.1 {
            worst = (start..index + 1, lost);
        }
    }
    worst
}

/// The cost that this share of the calls stayed within.
fn cost_at(rows: &[Row], share: f64) -> f64 {
    quantile(rows, share, |row| row.time / row.count).unwrap_or(0.0)
}

/// Takes the slowest calls out of their rows, if they stand out from the rest of those.
fn take_slow_calls(rows: &mut Vec<Row>, room: f64) -> Vec<Row> {
    let least = (cost_at(rows, 0.5) * SLOW_CALL).max(room);
    let stands_out = |row: &&mut Row| {
        let others = (row.time - row.worst) / (row.count - 1.0).max(1.0);
        row.worst >= least.max(others * SLOW_CALL)
    };
    let mut slowest = Vec::from_iter(rows.iter_mut().filter(stands_out));
    slowest.sort_by(|a, b| b.worst.total_cmp(&a.worst));
    slowest.truncate(MOST_SLOW_CALLS);
    let take = |row: &mut Row| {
        (row.count, row.time) = (row.count - 1.0, (row.time - row.worst).max(0.0));
        Row {
            count: 1.0,
            time: row.worst,
            ..*row
        }
    };
    let mut calls = Vec::from_iter(slowest.into_iter().map(take));
    calls.sort_by_key(|call| call.due);
    rows.retain(|row| row.count > 0.0);
    calls
}
