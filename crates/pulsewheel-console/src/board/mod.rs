//! What the console knows of one loop, and the forms in which it tells it. No game thread comes here.

mod history;
pub(crate) mod metrics;
mod pulse;
pub(crate) mod spike;
mod status;
mod strain;
mod tables;
pub(crate) mod trace;

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prometheus::Histogram;
use pulsewheel::diagnostics::Health;

pub(crate) use history::History;
pub(crate) use pulse::Pulse;
pub(crate) use status::Status;
pub(crate) use strain::Strain;
pub(crate) use tables::ShownTables;

use crate::game::{Counts, Crowd, Settings, Tables, Update, Updates};
use crate::load;
use spike::Spike;
use strain::Lately;

const RECENT: usize = 1_200;

pub(crate) struct Board {
    updates: Updates,
    crowd: Option<Arc<Crowd>>,
    health: Option<Health>,
    counts: Counts,
    period: Duration,
    tables: Box<Tables>,
    lately: Lately,
    work: Histogram,
    keeps_spikes: bool,
    /// The number of the latest pulse that has been offered to a spike.
    offered: u64,
    pub(crate) spike: Option<Spike>,
    pub(crate) heard: Instant,
    pub(crate) history: History,
    pub(crate) load: load::History,
}

impl Board {
    pub(crate) fn new(
        settings: &Settings,
        name: Option<&str>,
        crowd: Option<Arc<Crowd>>,
        updates: Updates,
    ) -> Board {
        Board {
            updates,
            health: None,
            counts: Counts::default(),
            period: settings.rate.period(),
            tables: Box::default(),
            lately: Lately::default(),
            work: metrics::work_histogram(name),
            keeps_spikes: settings.keeps_spikes,
            offered: 0,
            spike: None,
            heard: Instant::now(),
            history: History::default(),
            load: match crowd {
                Some(_) => load::History::small(),
                None => load::History::default(),
            },
            crowd,
        }
    }

    /// It looks for updates and never awaits them. Waking this thread would cost the game a system
    /// call, and on a busy machine its place on the core.
    pub(crate) fn catch_up(&mut self) {
        for _ in 0..self.updates.len() {
            if let Ok(update) = self.updates.try_recv() {
                self.take(*update);
            }
        }
    }

    /// Turns the game away, so that it no longer spends time on updates.
    pub(crate) fn close(&mut self) {
        self.updates.close();
    }

    pub(crate) fn has_heard(&self) -> bool {
        self.health.is_some()
    }

    pub(crate) fn strain(&self, now: Instant) -> Strain {
        self.lately.total(now)
    }

    fn take(&mut self, update: Update) {
        let overflowed = update.counts.overflows > self.counts.overflows;
        (self.counts, self.period) = (update.counts, update.period);
        (self.health, self.heard) = (Some(update.health), update.sent);
        if let Some(tables) = update.tables {
            self.tables = tables;
        }
        if let Some(sample) = update.load {
            self.load.take(sample);
        }
        let mut strain = Strain {
            overflowed,
            ..Strain::default()
        };
        if let Some((pass, trace)) = update.pulse {
            let pulse = Pulse::new(self.counts.pulses, pass, trace);
            let (work_ms, period_ms) = (pulse.summary.work_ms, pulse.summary.period_ms);
            (strain.work_ms, strain.worst_ms, strain.period_ms) = (work_ms, work_ms, period_ms);
            self.work.observe(work_ms / 1_000.0);
            self.keep(Arc::new(pulse));
        }
        self.lately.add(update.sent, strain);
        if let Some((pass, trace)) = update.overflowing.map(|it| *it) {
            self.offer(Arc::new(Pulse::new(
                self.counts.pulses + 1,
                pass,
                Some(trace),
            )));
        }
    }

    fn pulses_kept(&self) -> usize {
        (self.crowd.as_ref()).map_or(RECENT, |crowd| crowd.pulses_each().min(RECENT))
    }

    fn keep(&mut self, pulse: Arc<Pulse>) {
        self.history.keep(Arc::clone(&pulse), self.pulses_kept());
        if self.keeps_spikes {
            self.offer(pulse);
        }
    }

    /// A pulse that overflowed comes twice: as its work ends, and when it is complete.
    fn offer(&mut self, pulse: Arc<Pulse>) {
        let is_new = mem::replace(&mut self.offered, pulse.summary.number) != pulse.summary.number;
        let kept = self.pulses_kept();
        match &mut self.spike {
            Some(spike) if is_new => spike.follow(pulse, self.heard, &self.history, kept),
            Some(spike) => spike.complete(pulse),
            None if is_new && pulse.is_overflow() => {
                self.spike = Some(Spike::new(pulse, self.heard, &self.history));
            }
            None => {}
        }
    }
}

/// To the nanosecond. Every time in the console's JSON is in this unit.
pub(crate) fn millis(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
