//! Finds bursts that come at a steady period, until the end of the stretch.

use super::series::{Runs, TOLERANCE, mean};
use super::shape::Slab;
use crate::load::measured::{Load, Role};

const MOST_TRAINS: usize = 6;
const MOST_TURNS: u64 = 4;
/// How many bursts are tried as the first of a train, and how many as the second for each.
const TRIES: usize = 8;
/// A train that is not on its very beat needs this many bursts, or chance could have made it.
const MANY: usize = 6;

/// At least two bursts, in order.
#[derive(Debug)]
pub(super) struct Train(Vec<Slab>);

/// Takes the trains out of `bursts`, the longest first.
pub(super) fn take(bursts: &mut Vec<Slab>, settled: usize) -> Vec<Train> {
    let longest = |_| {
        let all = &*bursts;
        let trains = (0..all.len().min(TRIES)).flat_map(|first| {
            let seconds = (first + 1..all.len()).filter(move |&it| are_alike(all[first], all[it]));
            (seconds.take(TRIES)).filter_map(move |second| follow(all, [first, second], settled))
        });
        let train = trains.max_by_key(|train| train.0.len())?;
        bursts.retain(|burst| !train.0.contains(burst));
        Some(train)
    };
    (0..MOST_TRAINS).map_while(longest).collect()
}

fn centre(slab: Slab) -> f64 {
    slab.start as f64 + (slab.width - 1) as f64 / 2.0
}

fn are_alike(one: Slab, other: Slab) -> bool {
    (1.0 / 3.0..=3.0).contains(&(one.events / other.events))
}

/// The train that starts with these two, if there is one.
fn follow(bursts: &[Slab], [first, mut last]: [usize; 2], settled: usize) -> Option<Train> {
    let mut train = Train(vec![bursts[first], bursts[last]]);
    loop {
        let period = train.period();
        let (expected, slack) = (centre(bursts[last]) + period, (period / 10.0).max(0.6));
        let distance = |&at: &usize| (centre(bursts[at]) - expected).abs();
        let near = (last + 1..bursts.len())
            .take_while(|&at| bursts[at].start as f64 <= expected + slack)
            .filter(|at| distance(at) <= slack && are_alike(bursts[first], bursts[*at]));
        let Some(next) = near.min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
            let has_lasted = expected + slack + train.width() as f64 / 2.0 >= settled as f64;
            return (has_lasted && train.is_no_chance(bursts.len())).then_some(train);
        };
        train.0.push(bursts[next]);
        last = next;
    }
}

impl Train {
    fn period(&self) -> f64 {
        let gaps = self.0.len() - 1;
        (centre(self.0[gaps]) - centre(self.0[0])) / gaps as f64
    }

    fn width(&self) -> usize {
        self.0.iter().map(|burst| burst.width).sum::<usize>() / self.0.len()
    }

    fn events(&self) -> f64 {
        self.0.iter().map(|burst| burst.events).sum()
    }

    /// `bursts` is how many there were to choose from.
    fn is_no_chance(&self, bursts: usize) -> bool {
        let (period, width, members) = (self.period(), self.width() as f64, self.0.len());
        let is_on_beat = self
            .0
            .windows(2)
            .all(|pair| (centre(pair[1]) - centre(pair[0]) - period).abs() <= 1.0 + width / 4.0);
        let is_convincing = match members {
            // Any two have a period, so they must be twins, with no room for a third before.
            2 => {
                let are_twins = (self.0[0].events / self.0[1].events - 1.0).abs() < 0.1;
                are_twins && centre(self.0[0]) < period && bursts <= MANY
            }
            ..MANY => members == bursts || (is_on_beat && members * MOST_TRAINS >= bursts),
            _ => is_on_beat || members * 2 >= bursts,
        };
        is_convincing && period >= 1.5 * width
    }

    /// Its events, without their bursts.
    pub(super) fn as_flow(&self, settled: usize) -> Slab {
        Slab {
            start: self.0[0].start,
            width: settled - self.0[0].start,
            events: self.events(),
        }
    }

    /// `None` if no few repeats would bring the same events.
    pub(super) fn loads(&self, runs: &Runs<'_>) -> Option<Vec<Load>> {
        let every = self.period().round() as u64;
        let mut load = Load {
            every: Some(every),
            ..runs.load(Role::Periodic, 1.0, self.0[0].start, self.width())
        };
        let count = self.events() / load.due_before(runs.settled as u64).max(1) as f64;
        load.count = count.round() as u64;

        // A repeat that is a whole interval late skips a beat, which new bursts do not. Repeats
        // that take turns have longer intervals.
        let skipped = |turns: u64| {
            let interval = (turns * every) as f64;
            mean(runs.settled_rows(), |row| (row.late / interval).floor()).unwrap_or(0.0)
        };
        let turns = (1..=MOST_TURNS).find(|&turns| skipped(turns) <= TOLERANCE)?;
        let turn = |turn: u64| Load {
            every: Some(turns * every),
            first: load.first + turn * every,
            ..load
        };
        let is_whole = (count.round() / count - 1.0).abs() <= TOLERANCE;
        is_whole.then(|| (0..turns).map(turn).collect())
    }
}
