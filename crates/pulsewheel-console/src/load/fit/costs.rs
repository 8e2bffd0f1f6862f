//! Sets apart the runs that made a pass long by being slow. A mean cost would hide that spike.

use std::collections::BTreeMap;

use super::series::{Row, events, mean_cost, median};

const MOST_SLOW_CALLS: usize = 8;
/// A call is slow if it takes this many times the usual, and this share of a pass.
const SLOW_CALL: (f64, f64) = (4.0, 0.5);
/// A row is slow if its calls take this many times the usual, and its pass was strained.
const SLOW_ROW: f64 = 1.3;
/// Slow rows are set apart only if they lost this many passes in all.
const PASSES_LOST: f64 = 0.5;

#[derive(Debug, Default)]
pub(super) struct Tiers {
    pub(super) usual: Vec<Row>,
    /// Rows whose calls were all slow, in groups of like cost.
    pub(super) slow: Vec<Vec<Row>>,
    /// Single calls.
    pub(super) calls: Vec<Row>,
}

impl Tiers {
    /// `room` is the nanoseconds that fill a pass.
    pub(super) fn of(rows: &[Row], room: f64) -> Tiers {
        let mut rows = rows.to_vec();
        let calls = take_slow_calls(&mut rows, room);
        let calm = rows.iter().filter(|row| !row.strained);
        let usual = mean_cost(calm.clone()).filter(|_| events(calm) * 20.0 >= events(&rows));
        let usual = usual.unwrap_or_else(|| usual_cost(&rows)).max(1.0);

        let times_usual = |row: &Row| row.time / row.count / usual;
        let (mut slow, mut tiers) = (BTreeMap::<_, Vec<_>>::new(), Tiers::default());
        for row in rows {
            match row.strained && times_usual(&row) > SLOW_ROW {
                true => slow.entry(times_usual(&row).log(3.0) as u32).or_default(),
                false => &mut tiers.usual,
            }
            .push(row);
        }
        for tier in slow.into_values() {
            let lost: f64 = tier.iter().map(|row| row.time - row.count * usual).sum();
            match lost >= PASSES_LOST * room {
                true => tiers.slow.push(tier),
                false => tiers.usual.extend(tier),
            }
        }
        Tiers { calls, ..tiers }
    }
}

fn usual_cost(rows: &[Row]) -> f64 {
    median(rows, |row| row.time / row.count).unwrap_or(0.0)
}

/// Takes the slowest calls out of their rows, if they stand out from the rest of those.
fn take_slow_calls(rows: &mut Vec<Row>, room: f64) -> Vec<Row> {
    let least = (usual_cost(rows) * SLOW_CALL.0).max(room * SLOW_CALL.1);
    let stands_out = |row: &&mut Row| {
        let others = (row.time - row.worst) / (row.count - 1.0).max(1.0);
        row.worst >= least.max(others * SLOW_CALL.0)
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
