//! Times contenders against each other.
//!
//! They take turns, a round each, so that a noisy spell on the machine falls on all of them, and
//! each is judged by its median round. The first round is a warm-up and is not timed.

use std::time::Instant;

use super::{Figure, Report, median};

/// Timed rounds for each contender.
pub(crate) const ROUNDS: usize = 5;

/// The work done in a round: a count of operations and a checksum that ignores their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub(crate) operations: u64,
    checksum: u64,
}

impl Tally {
    /// A count alone, for work that has nothing to compare.
    pub(crate) fn of(operations: u64) -> Self {
        Self {
            operations,
            checksum: 0,
        }
    }

    /// Counts an operation on `event` at `tick`.
    #[inline]
    pub(crate) fn count(&mut self, event: u64, tick: u64) {
        self.operations += 1;
        self.note(event, tick);
    }

    /// Adds to the checksum alone, for a step that is only part of an operation.
    #[inline]
    pub(crate) fn note(&mut self, event: u64, tick: u64) {
        // A plain sum would not notice two events swapping their ticks.
        let mark = (event + 1).wrapping_mul(tick + 1);
        self.checksum = self.checksum.wrapping_add(mark);
    }
}

/// A name and a way to run the next round.
pub(crate) struct Contender {
    name: &'static str,
    round: Box<dyn FnMut() -> Tally>,
    is_rival: bool,
    does_same_work: bool,
}

impl Contender {
    pub(crate) fn new(name: &'static str, round: impl FnMut() -> Tally + 'static) -> Self {
        Self {
            name,
            round: Box::new(round),
            is_rival: true,
            does_same_work: true,
        }
    }

    /// Its work differs from the first contender's on purpose, as a larger case's does.
    pub(crate) fn other_work(self) -> Self {
        Self {
            does_same_work: false,
            ..self
        }
    }

    /// Shown for comparison, but left out of the lead because it promises less.
    pub(crate) fn for_reference(self) -> Self {
        Self {
            is_rival: false,
            ..self
        }
    }
}

/// Contenders that must all do the same work, with ours first.
pub(crate) struct Race(pub(crate) Vec<Contender>);

impl Race {
    /// Reports `<name>_<contender>_ns` for each contender and, if there was a rival, our lead
    /// over the fastest as `<name>_lead`, to which `judge` adds its bounds.
    ///
    /// # Panics
    /// If a contender's tally differs from ours in any round.
    pub(crate) fn run(mut self, name: &str, judge: impl FnOnce(Figure) -> Figure) -> Report {
        let costs = median_costs(name, &mut self.0);
        let results = || self.0.iter().zip(costs.iter().copied());
        let mut report = Report::default();
        for (contender, cost) in results() {
            report.add(Figure::new(
                format!("{name}_{}_ns", contender.name),
                cost,
                "ns/op",
            ));
        }
        let rivals = results()
            .skip(1)
            .filter(|(contender, _)| contender.is_rival);
        if let Some(best) = rivals.map(|(_, cost)| cost).reduce(f64::min) {
            report.add(judge(Figure::new(
                format!("{name}_lead"),
                best / costs[0],
                "x",
            )));
        }
        report
    }
}

/// Reports the cost of an operation in each of two cases as `<name>_<case>_ns`, and the second over
/// the first as `<name>_ratio`, to which `judge` adds its bounds.
///
/// # Panics
/// If the cases' tallies differ in any round, unless the second [does other work](Contender::other_work).
pub(crate) fn cost_ratio(
    name: &str,
    cases: [Contender; 2],
    judge: impl FnOnce(Figure) -> Figure,
) -> Report {
    compare(name, &format!("{name}_ratio"), cases, judge)
}

/// [`cost_ratio`], with the ratio reported as `name` itself.
pub(crate) fn cost_ratio_named(
    name: &str,
    cases: [Contender; 2],
    judge: impl FnOnce(Figure) -> Figure,
) -> Report {
    compare(name, name, cases, judge)
}

fn compare(
    name: &str,
    ratio_name: &str,
    mut cases: [Contender; 2],
    judge: impl FnOnce(Figure) -> Figure,
) -> Report {
    let costs = median_costs(name, &mut cases);
    let mut report = Report::default();
    for (case, &cost) in cases.iter().zip(&costs) {
        report.add(Figure::new(
            format!("{name}_{}_ns", case.name),
            cost,
            "ns/op",
        ));
    }
    report.add(judge(Figure::new(ratio_name, costs[1] / costs[0], "x")));
    report
}

/// Runs `work` and returns its result with the nanoseconds it took.
#[inline]
pub(crate) fn nanos<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    (result, start.elapsed().as_nanos() as f64)
}

/// Each contender's median nanoseconds an operation. Its tally must be the first contender's in
/// every round.
fn median_costs(race: &str, contenders: &mut [Contender]) -> Vec<f64> {
    let mut samples = vec![Vec::new(); contenders.len()];
    for round in 0..=ROUNDS {
        let mut first = None;
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            let (tally, elapsed) = nanos(&mut contender.round);
            assert!(tally.operations > 0, "{} did no work", contender.name);
            let first = *first.get_or_insert(tally);
            if contender.does_same_work {
                assert_eq!(
                    tally, first,
                    "{race}: {} did different work",
                    contender.name
                );
            }
            if round > 0 {
                samples.push(elapsed / tally.operations as f64);
            }
        }
    }
    samples.into_iter().map(median).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn firing(name: &'static str, events: [(u64, u64); 2]) -> Contender {
        Contender::new(name, move || {
            let mut tally = Tally::default();
            for (event, tick) in events {
                tally.count(event, tick);
            }
            tally
        })
    }

    #[test]
    #[should_panic(expected = "swapped did different work")]
    fn order_is_forgiven_but_firing_on_the_wrong_tick_is_not() {
        let contenders = vec![
            firing("ours", [(1, 5), (2, 6)]),
            firing("reordered", [(2, 6), (1, 5)]),
            firing("swapped", [(1, 6), (2, 5)]),
        ];
        Race(contenders).run("test", |lead| lead);
    }

    #[test]
    #[should_panic(expected = "second did different work")]
    fn a_ratio_compares_checksums_too() {
        let cases = [("first", 5), ("second", 6)].map(|(name, tick)| firing(name, [(1, tick); 2]));
        cost_ratio("test", cases, |ratio| ratio);
    }

    #[test]
    fn there_is_no_lead_over_a_reference() {
        let events = [(1, 5), (2, 6)];
        let contenders = vec![
            firing("ours", events),
            firing("floor", events).for_reference(),
        ];
        let json = Race(contenders).run("test", |lead| lead).to_json();
        assert!(json.get("test_floor_ns").is_some());
        assert!(json.get("test_lead").is_none());
    }
}
