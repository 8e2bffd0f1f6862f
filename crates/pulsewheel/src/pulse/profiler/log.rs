//! The `tracing` events. Names and messages go through `Debug`, which quotes and escapes them.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use arrayvec::ArrayVec;
use tracing::{Level, error, info, warn};

use super::labels::{Entry, Label, Labels};
use super::timings::Timings;
use super::{Hang, Summary, Totals};
use crate::Tick;
use crate::limiter::Limiter;
use crate::panics::log_panic;

const OVERFLOW: &str = "pulsewheel::overflow";
const SLOW_BLOCK: &str = "pulsewheel::slow_block";
const TOTALS: &str = "pulsewheel::totals";
const HANG: &str = "pulsewheel::hang";

const CAUSES: usize = 5;

/// A pulse whose work outlasted its period. Times are in nanoseconds.
#[derive(Debug)]
pub(super) struct Overflow {
    tick: Tick,
    work: u64,
    excess: u64,
    /// The labels with the most time of their own, the largest first.
    causes: ArrayVec<(Label, u64), CAUSES>,
}

impl Overflow {
    #[cold]
    pub(super) fn new(
        tick: Tick,
        work: u64,
        excess: u64,
        ran: &mut [Label],
        labels: &Labels,
    ) -> Overflow {
        ran.sort_unstable_by_key(|&label| (Reverse(labels[label].own_time), label.index));
        let causes = ran
            .iter()
            .take(CAUSES)
            .map(|&label| (label, labels[label].own_time))
            .collect();
        Overflow {
            tick,
            work,
            excess,
            causes,
        }
    }

    fn log(&self, suppressed: u64, labels: &Labels) {
        let causes = fmt::from_fn(|f| {
            let mut rest = self.work;
            let mut separator = "";
            for &(label, time) in &self.causes {
                let Entry { category, name, .. } = &labels[label];
                write!(
                    f,
                    "{separator}{category} {name:?} {:.1?}",
                    Duration::from_nanos(time)
                )?;
                (rest, separator) = (rest.saturating_sub(time), ", ");
            }
            match rest {
                0 => Ok(()),
                _ => write!(f, "{separator}elsewhere {:.1?}", Duration::from_nanos(rest)),
            }
        });
        let (tick, work) = (self.tick.0, Duration::from_nanos(self.work));
        let excess = self.excess.div_ceil(1_000_000);
        warn!(target: OVERFLOW, tick, ?work, %causes, suppressed, "pulse overflow {excess} ms");
    }
}

#[derive(Debug, Default)]
pub(super) struct OverflowLog(Limiter<Overflow>);

impl OverflowLog {
    #[cold]
    pub(super) fn note(&mut self, overflow: Overflow, now: u64, labels: &Labels) {
        let excess = overflow.excess;
        if let Some((worst, suppressed)) = self.0.admit_worst(overflow, excess, now) {
            worst.log(suppressed, labels);
        }
    }

    #[inline]
    pub(super) fn flush_if_calm(&mut self, now: u64, labels: &Labels) {
        if self.0.is_calm(now) {
            self.flush(labels);
        }
    }

    pub(super) fn flush(&mut self, labels: &Labels) {
        if let Some((worst, suppressed)) = self.0.flush() {
            worst.log(suppressed, labels);
        }
    }
}

#[cold]
pub(super) fn slow_block(entry: &mut Entry, tick: Tick, length: u64, now: u64) {
    if let Some(suppressed) = entry.slow_lines.admit(now) {
        let (category, name, took) = (entry.category, &entry.name, Duration::from_nanos(length));
        warn!(target: SLOW_BLOCK, tick = tick.0, %category, ?name, ?took, suppressed, "slow block");
    }
}

pub(super) fn panic(entry: &mut Entry, tick: Tick, message: &str, at: Option<&str>, now: u64) {
    if let Some(suppressed) = entry.panic_lines.admit(now) {
        let (category, name) = (entry.category.as_str(), &entry.name);
        log_panic(Some(tick), category, name, message, at, suppressed);
    }
}

/// One line for the pulses, and one for each label that has run since the last time.
#[cold]
pub(super) fn totals(totals: Totals, work: &Timings, labels: &mut Labels) {
    if !tracing::event_enabled!(target: TOTALS, Level::INFO) {
        return;
    }
    let Totals {
        pulses,
        overflows,
        slow,
        panics,
    } = totals;
    let Summary {
        total,
        p50,
        p90,
        p99,
        worst,
        ..
    } = work.summary();
    info!(target: TOTALS, pulses, overflows, slow, panics, ?total, ?p50, ?p90, ?p99, ?worst, "pulse totals");
    for entry in labels
        .entries
        .iter_mut()
        .filter(|entry| entry.timings.calls() > entry.calls_logged)
    {
        let Summary {
            calls,
            total,
            p50,
            p90,
            p99,
            worst,
        } = entry.timings.summary();
        entry.calls_logged = calls;
        let Entry {
            category,
            name,
            slow,
            panics,
            ..
        } = &*entry;
        info!(
            target: TOTALS,
            %category, ?name, calls, slow, panics, ?total, ?p50, ?p90, ?p99, ?worst,
            "block totals"
        );
    }
}

pub(super) fn hang(hang: &Hang) {
    let Hang {
        tick,
        name,
        category,
        lasted,
    } = hang;
    let name = name.as_ref().map(tracing::field::debug);
    let category = category.map(tracing::field::display);
    error!(target: HANG, tick = tick.0, category, name, ?lasted, "pulse hung");
}
