//! What the `diagnostics` module may know of a scheduler, beside its timers.

use std::time::Duration;

use super::observer::Observer;
use super::pass::Lane;
use super::{Event, Scheduler};

/// Counts that the scheduler keeps anyway. Those of the wheels are sums over both.
#[derive(Debug, Default)]
pub(crate) struct Gauges {
    pub(crate) paused: usize,
    pub(crate) held: usize,
    pub(crate) waiting: usize,
    pub(crate) owners: usize,
    pub(crate) slots: usize,
    pub(crate) max_pending: usize,
    pub(crate) overdue: u64,
    /// What a handler usually takes, in nanoseconds.
    pub(crate) usual_cost: Option<f64>,
    pub(crate) ring_size: u64,
    pub(crate) near_ticks: u64,
    pub(crate) far_ticks: u64,
}

impl<E: Event> Scheduler<E> {
    pub(crate) fn gauges(&self) -> Gauges {
        let mut gauges = Gauges {
            paused: self.agenda.frozen_len(),
            held: self.agenda.held_len(),
            waiting: self.agenda.waiting_len(),
            owners: self.relations.owners.len(),
            slots: self.timers.slot_count(),
            max_pending: self.max_pending,
            overdue: self.agenda.overdue_len() + self.overdue_wakes(),
            usual_cost: self.pass.usual_cost(),
            ..Gauges::default()
        };
        for wheel in Lane::BOTH.map(|lane| &self.agenda[lane].wheel) {
            let (near, far) = wheel.occupied_ticks();
            gauges.ring_size += wheel.ring_width();
            gauges.near_ticks += near as u64;
            gauges.far_ticks += far as u64;
        }
        gauges
    }

    /// For `pulsewheel-c`, and no part of the API. Whether the next pass reads the clock as each
    /// handler returns.
    #[doc(hidden)]
    pub fn times_handlers(&self) -> bool {
        self.pass.budget.is_timed() || self.observer.window.is_some()
    }

    /// For `pulsewheel-c`, and no part of the API. The clock's last reading, in its own counts.
    #[doc(hidden)]
    #[inline(always)]
    pub fn clock_counts(&self) -> u64 {
        self.pass.stopwatch.last_counts()
    }

    /// For `pulsewheel-c`, and no part of the API. The time between two such readings.
    #[doc(hidden)]
    pub fn time_in_counts(&self, counts: u64) -> Duration {
        Duration::from_nanos(self.pass.stopwatch.nanos_in(counts))
    }

    pub(crate) fn observer(&self) -> &Observer {
        &self.observer
    }

    pub(crate) fn observer_mut(&mut self) -> &mut Observer {
        &mut self.observer
    }
}
