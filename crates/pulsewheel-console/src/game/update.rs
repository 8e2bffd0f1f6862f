//! What the game thread tells the console's. Its size never depends on the number of timers.

use std::time::{Duration, Instant};

use pulsewheel::diagnostics::{Analytics, Health, KindCalls};
use pulsewheel::jobs::JobStatus;
use pulsewheel::pulse::profiler::{PulseTrace, Report};
use pulsewheel::pulse::sweeps::PlannedSweep;
use pulsewheel::{PassReport, mailbox, maintenance};
use tokio::sync::OwnedSemaphorePermit;

use crate::load::Sample;

pub(crate) struct Update {
    pub(crate) sent: Instant,
    pub(crate) health: Health,
    pub(crate) counts: Counts,
    /// The length of a pulse at normal speed.
    pub(crate) period: Duration,
    /// The pulse that has ended since the last update, if one has, and a loop's timeline of it.
    pub(crate) pulse: Option<(Pass, Option<PulseTrace>)>,
    /// A loop's pulse that is still in its idle work, if it has overflowed and there are captures.
    /// Its own update never comes if the loop stops, hangs or is killed.
    pub(crate) overflowing: Option<Box<(Pass, PulseTrace)>>,
    pub(crate) tables: Option<Box<Tables>>,
    pub(crate) load: Option<Sample>,
    /// Its place among the updates on their way, until it is dropped.
    pub(super) room: Option<OwnedSemaphorePermit>,
}

impl Update {
    /// Whether it brings a pulse whose work outlasted its period.
    pub(crate) fn is_overflow(&self) -> bool {
        let has_ended = match &self.pulse {
            Some((_, Some(trace))) => trace.overflow().is_some(),
            Some((pass, None)) => pass.is_overflow(),
            None => false,
        };
        has_ended || self.overflowing.is_some()
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub(crate) pulses: u64,
    pub(crate) overflows: u64,
    /// Only a loop knows these.
    pub(crate) dropped: Option<u64>,
    pub(crate) panics: Option<u64>,
}

/// One pass of the scheduler, and what it left.
#[derive(Clone)]
pub(crate) struct Pass {
    pub(crate) report: PassReport,
    /// When it was published, since the console started.
    pub(crate) at: Duration,
    /// At the speed of that moment.
    pub(crate) period: Duration,
    pub(crate) debt: Duration,
    /// The costliest first.
    pub(crate) kinds: Vec<KindCalls>,
}

impl Pass {
    pub(super) fn is_overflow(&self) -> bool {
        self.report.elapsed > self.period
    }
}

/// The part that takes longer to gather, and is sent less often.
#[derive(Default)]
pub(crate) struct Tables {
    pub(crate) analytics: Option<Analytics>,
    pub(crate) jobs: Vec<JobStatus>,
    pub(crate) of_loop: Option<LoopTables>,
}

pub(crate) struct LoopTables {
    pub(crate) profile: Report,
    pub(crate) sweeps: Vec<PlannedSweep>,
    /// A loop that the host runs has neither.
    pub(crate) queues: Option<(maintenance::Counters, mailbox::Totals)>,
}
