//! The state of a scheduler at a glance, from counts that it keeps anyway.

use std::time::Duration;

use super::Totals;
use crate::jobs::JobStatus;
use crate::panics::lock;
use crate::scheduler::Gauges;
use crate::{Event, PassReport, Scheduler, Tick};

/// The state of a scheduler. See [`Scheduler::health`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Health {
    /// The current tick.
    pub now: Tick,
    /// Pending timers, paused ones too.
    pub pending: usize,
    /// Timers that are paused, or whose owner is.
    pub paused: usize,
    /// Live owners, named children too.
    pub owners: usize,
    /// The room for timers.
    pub capacity: Capacity,
    /// The overdue work.
    pub debt: Debt,
    /// How deadlines are spread.
    pub wheel: Occupancy,
    /// The pass that closed last. Skipped ticks leave it as it is.
    pub last_pass: Option<PassReport>,
    /// All passes since this scheduler was made or restored.
    pub totals: Totals,
    /// The latest [`check_invariants`](Scheduler::check_invariants).
    pub last_check: Option<Check>,
    /// Whatever was given to [`with_jobs`](Health::with_jobs).
    pub jobs: Vec<JobStatus>,
    // New fields go last, so that a report stored as a sequence can still be read.
    /// Timers that are not paused, but whose owner is held. They are not debt.
    #[cfg_attr(feature = "serde", serde(default))]
    pub held: usize,
    /// [Routines](crate::routine) that have no sleep, and are not paused. They are not counted as held.
    #[cfg_attr(feature = "serde", serde(default))]
    pub waiting: usize,
}

impl Health {
    /// Adds periodic jobs: `scheduler.health().with_jobs(jobs.list())`.
    #[must_use]
    pub fn with_jobs(mut self, jobs: impl IntoIterator<Item = JobStatus>) -> Health {
        self.jobs.extend(jobs);
        self
    }
}

/// The room for timers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Capacity {
    /// Slots in use or free. It follows the most timers pending since the last
    /// [`shrink_to_fit`](Scheduler::shrink_to_fit).
    pub slots: usize,
    /// [`Config::max_pending`](crate::Config::max_pending).
    pub max_pending: usize,
}

/// Timers that may run, and whose deadline is before the current tick. During a pass, it is what is
/// left of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Debt {
    /// How many there are.
    pub count: u64,
    /// Their time at the usual cost of a handler, which one slow handler among others does not
    /// move. It is unknown until a handler has run under a time budget.
    pub estimated_cost: Option<Duration>,
    /// The earliest of their deadlines.
    pub oldest_deadline: Option<Tick>,
}

/// How the deadlines still to come are spread. Each priority has a wheel, and these are sums over
/// both, so a tick with timers of both priorities counts twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Occupancy {
    /// Ticks that the rings have room for.
    pub ring_size: u64,
    /// Ticks in the rings that have timers.
    pub near_ticks: u64,
    /// Ticks beyond the rings that have timers.
    pub far_ticks: u64,
}

/// The result of an invariant check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Check {
    /// When it was made.
    pub tick: Tick,
    /// What was wrong, if anything.
    pub problem: Option<String>,
}

impl<E: Event> Scheduler<E> {
    /// The state of the scheduler. It visits no timer, so it can be called on every tick, from a
    /// handler too.
    pub fn health(&self) -> Health {
        let gauges = self.gauges();
        Health {
            now: self.now(),
            pending: self.len(),
            paused: gauges.paused,
            held: gauges.held,
            waiting: gauges.waiting,
            owners: gauges.owners,
            capacity: Capacity {
                slots: gauges.slots,
                max_pending: gauges.max_pending,
            },
            debt: self.debt(&gauges),
            wheel: Occupancy {
                ring_size: gauges.ring_size,
                near_ticks: gauges.near_ticks,
                far_ticks: gauges.far_ticks,
            },
            last_pass: self.observer().last_pass,
            totals: Totals::of(self.observer().totals),
            last_check: self.last_check(),
            jobs: Vec::new(),
        }
    }

    fn debt(&self, gauges: &Gauges) -> Debt {
        let count = gauges.overdue;
        let cost = |each: f64| Duration::from_nanos((each * count as f64).round() as u64);
        Debt {
            count,
            estimated_cost: gauges.usual_cost.map(cost),
            oldest_deadline: (count > 0).then(|| self.next_deadline()).flatten(),
        }
    }

    fn last_check(&self) -> Option<Check> {
        let (tick, result) = lock(&self.observer().last_check).clone()?;
        let problem = result.err().map(|corruption| corruption.0);
        Some(Check { tick, problem })
    }
}
