//! The state of a scheduler at a glance, from counts that it keeps anyway.

use std::sync::PoisonError;
use std::time::Duration;

use super::Totals;
use crate::jobs::JobStatus;
use crate::scheduler::Lane;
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
    /// Live owners.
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
    /// Slots made so far, in use or free. It follows the most timers ever pending.
    pub slots: usize,
    /// [`Config::max_pending`](crate::Config::max_pending).
    pub max_pending: usize,
}

/// Running timers whose deadline is before the current tick. During a pass, it is what is left of
/// them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Debt {
    /// How many there are.
    pub count: u64,
    /// Their time at the mean cost of a handler. It is unknown until a handler has run under a
    /// time budget.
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
        Health {
            now: self.now(),
            pending: self.len(),
            paused: self.agenda.frozen.len(),
            owners: self.relations.owners.len(),
            capacity: Capacity {
                slots: self.timers.slot_count() as usize,
                max_pending: self.max_pending,
            },
            debt: self.debt(),
            wheel: self.occupancy(),
            last_pass: self.observer.last_pass,
            totals: Totals::of(self.observer.totals),
            last_check: self.last_check(),
            jobs: Vec::new(),
        }
    }

    fn debt(&self) -> Debt {
        let (count, budget) = (self.agenda.overdue_len(), &self.pass.budget);
        let cost = Duration::from_nanos(budget.cost_of(count));
        Debt {
            count,
            estimated_cost: budget.mean_cost.is_some().then_some(cost),
            oldest_deadline: (count > 0).then(|| self.next_deadline()).flatten(),
        }
    }

    fn occupancy(&self) -> Occupancy {
        let mut sum = Occupancy::default();
        for wheel in [Lane::Ordinary, Lane::Urgent].map(|lane| &self.agenda[lane]) {
            let (near, far) = wheel.occupied_ticks();
            sum.ring_size += wheel.ring_width();
            sum.near_ticks += near as u64;
            sum.far_ticks += far as u64;
        }
        sum
    }

    fn last_check(&self) -> Option<Check> {
        let last_check = self.observer.last_check.lock();
        let (tick, result) = last_check.unwrap_or_else(PoisonError::into_inner).clone()?;
        let problem = result.err().map(|corruption| corruption.0);
        Some(Check { tick, problem })
    }
}
