//! The runs since the last survey, in cohorts.

use std::mem;
use std::time::Duration;

use foldhash::HashMap;

use super::Window;
use super::stroll::Stroll;
use crate::diagnostics::survey::{Cohort, Family, Pattern, Runs};
use crate::scheduler::PassReport;
use crate::time::{Tick, Ticks};

/// If this many are waiting to be taken, nobody is surveying any more.
const MOST_COHORTS: usize = 16_384;
/// The first run of each cohort is examined for a successor, and then one in this many. It is
/// prime, so that timers which were armed in a pattern are all met.
const EXAMINE_EVERY: u64 = 31;

/// What the runs of a cohort have in common, within one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Traits {
    /// The kind's, in the window.
    pub(crate) place: usize,
    pub(crate) late: Ticks,
    pub(crate) urgent: bool,
    pub(crate) pattern: Pattern,
}

/// Where to look for the successor of a run, once its handler has returned.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probe {
    /// Those that the first two timers to be armed will get.
    pub(crate) slots: [u32; 2],
    /// That of the first.
    pub(crate) sequence: u64,
    pub(crate) place: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Tally {
    /// The first tick that the next survey covers.
    pub(crate) since: Tick,
    pub(crate) closed: Vec<Cohort>,
    pub(crate) longest_pass: Duration,
    pub(crate) had_backlog: bool,
    pub(crate) probe: Option<Probe>,
    pub(crate) census: Stroll,
    /// The tick from which the next census may start.
    pub(crate) census_rests_until: Tick,
    open: Vec<(Traits, Runs)>,
    open_by_traits: HashMap<Traits, usize>,
    /// For each place, the cohort that it had last. It is only a guess, which saves hashing.
    guesses: Vec<usize>,
    /// The cohort of the run that was counted last.
    latest: usize,
}

impl Tally {
    pub(crate) fn new(since: Tick) -> Tally {
        Tally {
            since,
            ..Tally::default()
        }
    }

    /// Forgets the runs that no survey has taken, since a survey's ticks follow one another.
    pub(super) fn restart(&mut self, now: Tick) {
        // A reader starts afresh after a gap in the ticks, and half a census would mislead it.
        if mem::replace(&mut self.since, now) != now {
            (self.census, self.census_rests_until) = (Stroll::default(), now);
        }
        self.closed.clear();
        self.take_strain();
    }

    /// Returns whether to examine this run for a successor.
    #[inline]
    pub(crate) fn count_run(&mut self, traits: Traits) -> bool {
        let is_right = |&guess: &usize| self.open.get(guess).is_some_and(|it| it.0 == traits);
        self.latest = match self.guesses.get(traits.place).copied().filter(is_right) {
            Some(cohort) => cohort,
            None => self.cohort_of(traits),
        };
        let runs = &mut self.open[self.latest].1;
        runs.count += 1;
        let examine = runs.count % EXAMINE_EVERY == 1;
        runs.examined += u32::from(examine);
        examine
    }

    #[inline(never)]
    fn cohort_of(&mut self, traits: Traits) -> usize {
        let cohort = *self.open_by_traits.entry(traits).or_insert_with(|| {
            self.open.push((traits, Runs::default()));
            self.open.len() - 1
        });
        if self.guesses.len() <= traits.place {
            self.guesses.resize(traits.place + 1, 0);
        }
        self.guesses[traits.place] = cohort;
        cohort
    }

    /// The cost of the run counted last.
    #[inline]
    pub(super) fn count_cost(&mut self, cost: u64) {
        if let Some((_, runs)) = self.open.get_mut(self.latest) {
            runs.time += cost;
            runs.worst = runs.worst.max(cost);
        }
    }

    /// The run counted last has a successor.
    pub(crate) fn count_renewal(&mut self, interval: f64, jitter: f64) {
        let runs = &mut self.open[self.latest].1;
        runs.renewed += 1;
        runs.intervals += interval;
        runs.jitter = runs.jitter.max(jitter);
    }

    /// Returns whether it is worth going on.
    pub(super) fn close(&mut self, report: &PassReport, window: &mut Window) -> bool {
        self.probe = None;
        self.open_by_traits.clear();
        self.longest_pass = self.longest_pass.max(report.elapsed);
        self.had_backlog |= report.deferred > 0;
        let is_wanted = self.closed.len() < MOST_COHORTS;
        let cohorts = self.open.drain(..).map(|(traits, runs)| Cohort {
            family: Family {
                kind: window.shared_name(traits.place),
                urgent: traits.urgent,
                pattern: traits.pattern,
            },
            due: report.tick - traits.late,
            late: traits.late,
            runs,
        });
        self.closed.extend(cohorts);
        is_wanted
    }

    /// The longest pass since the last call, and whether any left a backlog.
    pub(crate) fn take_strain(&mut self) -> (Duration, bool) {
        (
            mem::take(&mut self.longest_pass),
            mem::take(&mut self.had_backlog),
        )
    }
}
