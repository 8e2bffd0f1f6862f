//! The calls that the game thread makes as a pulse runs. They forgive a wrong order: whatever was
//! left open is closed, and time never goes back.

use std::time::Duration;

use super::history::{Closed, Header};
use super::log::{self, Overflow};
use super::{Category, Label, Profiler};
use crate::Tick;
use crate::panics::Panic;
use crate::time::nanos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Outside,
    Work,
    Idle,
}

#[derive(Debug)]
pub(super) struct Open {
    label: Label,
    order: u64,
    start: u64,
    /// The time of the spans directly inside it.
    inner: u64,
}

impl Profiler {
    /// The label for this name and category. A known one costs a hash look-up.
    pub fn label(&mut self, name: &str, category: Category) -> Label {
        let label = self.labels.find_or_add(name, category);
        self.note_new_labels();
        label
    }

    /// Begins a pulse that may take `period`, and that starts `late` after it was due.
    pub fn begin_pulse(&mut self, tick: Tick, now: Duration, period: Duration, late: Duration) {
        self.end_pulse(now);
        self.history.begin(
            self.totals.pulses,
            tick,
            self.now,
            nanos(period),
            nanos(late),
        );
        (self.phase, self.idle_in_work) = (Phase::Work, 0);
        self.episode += 1;
        if let Some(watchdog) = &self.watchdog {
            watchdog.set_tick(tick);
        }
        self.allow_idle(period);
        self.publish();
    }

    /// For `pulsewheel-c`, and no part of the API. Corrects a pulse that began before its beat
    /// was known.
    #[doc(hidden)]
    pub fn amend_pulse(&mut self, tick: Tick, period: Duration, late: Duration) {
        let header = &mut self.history.current.header;
        (header.tick, header.period, header.late) = (tick, nanos(period), nanos(late));
    }

    /// Opens a span, inside any that are open. Outside a pulse it counts in the statistics, and
    /// is on no timeline.
    #[inline]
    pub fn enter(&mut self, label: Label, now: Duration) {
        let (label, start) = (self.own(label), self.observe(now));
        if self.phase != Phase::Work && self.open.is_empty() {
            self.episode += 1;
        }
        self.entered += 1;
        self.open.push(Open {
            label,
            order: self.entered,
            start,
            inner: 0,
        });
        self.publish();
    }

    /// Closes the innermost open span, if there is one, and logs it if it was slow.
    #[inline]
    pub fn exit(&mut self, now: Duration) {
        let now = self.observe(now);
        let Some(Open {
            label,
            order,
            start,
            inner,
        }) = self.open.pop()
        else {
            return;
        };
        let length = now - start;
        if let Some(parent) = self.open.last_mut() {
            parent.inner += length;
        }
        let entry = &mut self.labels[label];
        entry.timings.record(length);
        if length > self.config.threshold(entry.category) {
            entry.slow += 1;
            self.totals.slow += 1;
            log::slow_block(entry, self.history.current.header.tick, length, now);
        }
        let own_time = length - inner;
        if self.phase == Phase::Work && own_time > 0 {
            if entry.category == Category::Idle {
                self.idle_in_work += own_time;
            } else {
                if entry.own_time == 0 {
                    self.ran.push(label);
                }
                entry.own_time += own_time;
            }
        }
        if self.phase != Phase::Outside {
            let depth = u32::try_from(self.open.len()).unwrap_or(u32::MAX);
            self.history.push(Closed {
                label,
                depth,
                order,
                start,
                length,
            });
        }
        self.publish();
    }

    /// How many spans are open. After a panic, [`exit`](Self::exit) until it is what it was.
    #[inline]
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Counts and logs a panic that the host caught.
    #[cold]
    pub fn panicked(&mut self, label: Label, message: &str) {
        self.note_panic(label, message, None);
    }

    /// [`panicked`](Self::panicked), for one that the loop caught.
    #[cold]
    pub(crate) fn caught(&mut self, label: Label, panic: &Panic) {
        self.note_panic(label, &panic.message, panic.at.as_deref());
    }

    /// Counts panics without logging them.
    pub(crate) fn count_panics(&mut self, label: Label, count: u64) {
        self.labels[label].panics += count;
        self.totals.panics += count;
    }

    fn note_panic(&mut self, label: Label, message: &str, at: Option<&str>) {
        let (label, tick) = (self.own(label), self.history.current.header.tick);
        self.count_panics(label, 1);
        log::panic(&mut self.labels[label], tick, message, at, self.now);
    }

    /// Ends the pulse's work, and any open spans. If it took longer than the period, the pulse
    /// overflowed. Idle work may follow.
    pub fn end_work(&mut self, now: Duration) {
        if self.phase != Phase::Work {
            return;
        }
        let now = self.exit_all(now);
        let Header {
            tick,
            start,
            period,
            ..
        } = self.history.current.header;
        let work = now - start - self.idle_in_work;
        self.history.current.header.work = work;
        self.work.record(work);
        self.phase = Phase::Idle;
        self.publish();

        self.overflows.flush_if_calm(now, &self.labels);
        if work > period {
            self.totals.overflows += 1;
            let overflow = Overflow::new(tick, work, work - period, &mut self.ran, &self.labels);
            self.overflows.note(overflow, now, &self.labels);
        }
        for label in self.ran.drain(..) {
            self.labels[label].own_time = 0;
        }
    }

    /// Ends the pulse, with its work and any open spans, and keeps its timeline.
    pub fn end_pulse(&mut self, now: Duration) {
        self.end_work(now);
        let now = self.exit_all(now);
        if self.phase == Phase::Outside {
            return;
        }
        self.phase = Phase::Outside;
        let header = &mut self.history.current.header;
        header.length = now - header.start;
        self.history.finish();
        self.totals.pulses += 1;
        if self.totals.pulses.is_multiple_of(self.config.totals_every) {
            log::totals(self.totals, &self.work, &mut self.labels);
        }
    }

    /// Tells the watchdog how long a span outside a pulse's work may rightly wait. Each pulse sets
    /// this to its period, so only a loop that idles without pulses has to call it.
    #[inline]
    pub fn allow_idle(&mut self, wait: Duration) {
        if let Some(watchdog) = &self.watchdog {
            watchdog.allow_idle(nanos(wait));
        }
    }

    #[inline]
    fn observe(&mut self, now: Duration) -> u64 {
        self.now = self.now.max(nanos(now));
        self.now
    }

    fn exit_all(&mut self, now: Duration) -> u64 {
        while !self.open.is_empty() {
            self.exit(now);
        }
        self.observe(now)
    }

    /// Another profiler's label must not bring the game down.
    #[inline]
    fn own(&mut self, label: Label) -> Label {
        if self.labels.has(label) {
            return label;
        }
        let pool = self.labels.pool(label.category);
        self.note_new_labels();
        pool
    }

    fn note_new_labels(&mut self) {
        self.ran.reserve(self.labels.entries.len() - self.ran.len());
        if let Some(watchdog) = &mut self.watchdog {
            watchdog.learn_names(&self.labels);
        }
    }

    #[inline]
    fn publish(&self) {
        if let Some(watchdog) = &self.watchdog {
            let innermost = self.open.last().map(|span| span.label);
            watchdog.publish(self.episode, self.phase == Phase::Work, innermost);
        }
    }
}
