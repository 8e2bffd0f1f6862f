//! What the console knows of the game, and the forms in which it tells it. Only the console's own
//! thread comes here.

mod metrics;
mod pulse;
mod status;
mod tables;
pub(crate) mod trace;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prometheus::Histogram;
use pulsewheel::diagnostics::Health;
use tokio::sync::mpsc;

pub(crate) use pulse::Pulse;

use crate::game::{Counts, Tables, Update};

const RECENT: usize = 1_200;
const SLOWEST: usize = 12;
const OVERRUNS: usize = 6;

pub(crate) struct Board {
    updates: mpsc::Receiver<Update>,
    health: Option<Health>,
    counts: Counts,
    period: Duration,
    tables: Box<Tables>,
    heard: Instant,
    /// In order of number.
    recent: VecDeque<Arc<Pulse>>,
    /// The slowest first.
    slowest: Vec<Arc<Pulse>>,
    /// The latest that outlasted their period, the latest first. Worse ones long ago must not hide them.
    overruns: VecDeque<Arc<Pulse>>,
    work: Histogram,
}

impl Board {
    pub(crate) fn new(period: Duration, updates: mpsc::Receiver<Update>) -> Board {
        Board {
            updates,
            health: None,
            counts: Counts::default(),
            period,
            tables: Box::default(),
            heard: Instant::now(),
            recent: VecDeque::new(),
            slowest: Vec::new(),
            overruns: VecDeque::new(),
            work: metrics::work_histogram(),
        }
    }

    /// It looks for updates and never awaits them. Waking this thread would cost the game a system
    /// call, and on a busy machine its place on the core.
    pub(crate) fn catch_up(&mut self) {
        for _ in 0..self.updates.len() {
            if let Ok(update) = self.updates.try_recv() {
                self.take(update);
            }
        }
    }

    fn take(&mut self, update: Update) {
        (self.counts, self.period) = (update.counts, update.period);
        (self.health, self.heard) = (Some(update.health), update.sent);
        if let Some(tables) = update.tables {
            self.tables = tables;
        }
        if let Some((pass, trace)) = update.pulse {
            let pulse = Pulse::new(self.counts.pulses, pass, trace);
            self.work.observe(pulse.summary.work_ms / 1_000.0);
            self.keep(Arc::new(pulse));
        }
    }

    fn keep(&mut self, pulse: Arc<Pulse>) {
        let rank = self
            .slowest
            .partition_point(|kept| kept.summary.time_ms >= pulse.summary.time_ms);
        self.slowest.insert(rank, Arc::clone(&pulse));
        self.slowest.truncate(SLOWEST);
        if pulse.summary.time_ms > pulse.summary.period_ms {
            self.overruns.push_front(Arc::clone(&pulse));
            self.overruns.truncate(OVERRUNS);
        }
        if self.recent.len() == RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back(pulse);
    }

    pub(crate) fn pulses_after(&self, number: u64) -> impl Iterator<Item = &Arc<Pulse>> {
        let first = self
            .recent
            .partition_point(|pulse| pulse.summary.number <= number);
        self.recent.range(first..)
    }

    /// The latest overruns, and then the slowest of the rest.
    pub(crate) fn slow(&self) -> impl Iterator<Item = &Arc<Pulse>> {
        let is_new =
            |pulse: &&Arc<Pulse>| !self.overruns.iter().any(|other| Arc::ptr_eq(other, pulse));
        self.overruns
            .iter()
            .chain(self.slowest.iter().filter(is_new))
    }

    pub(crate) fn pulse(&self, number: u64) -> Option<&Pulse> {
        let mut kept = self.slow().chain(&self.recent);
        kept.find(|pulse| pulse.summary.number == number)
            .map(Arc::as_ref)
    }
}

/// To the nanosecond. Every time in the console's JSON is in this unit.
fn millis(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
