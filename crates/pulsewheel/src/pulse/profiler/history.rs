//! The spans of the current pulse, of the latest ones and of the worst. All of their room is
//! reserved at the start. Times are in nanoseconds.

use std::cmp::Reverse;
use std::time::Duration;

use super::labels::{Label, Labels};
use super::{ProfilerConfig, PulseTrace, Span};
use crate::Tick;

#[derive(Clone, Copy, Debug)]
pub(super) struct Closed {
    pub(super) label: Label,
    pub(super) depth: u32,
    /// Spans are stored as they close, and shown as they opened.
    pub(super) order: u64,
    pub(super) start: u64,
    pub(super) length: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Header {
    pub(super) number: u64,
    pub(super) tick: Tick,
    pub(super) start: u64,
    pub(super) period: u64,
    pub(super) late: u64,
    pub(super) work: u64,
    pub(super) length: u64,
    omitted: u64,
}

#[derive(Debug)]
pub(super) struct Record {
    pub(super) header: Header,
    spans: Vec<Closed>,
}

impl Record {
    fn with_room(spans: usize) -> Record {
        Record {
            header: Header::default(),
            spans: Vec::with_capacity(spans),
        }
    }

    fn copy_from(&mut self, other: &Record) {
        self.header = other.header;
        self.spans.clone_from(&other.spans);
    }

    /// A span outranks all that are inside it, so none is kept without its parent.
    #[cold]
    fn keep_longest(&mut self, count: usize) {
        self.spans
            .select_nth_unstable_by_key(count, |span| (Reverse(span.length), span.order));
        self.header.omitted += (self.spans.len() - count) as u64;
        self.spans.truncate(count);
    }

    pub(super) fn trace(&self, labels: &Labels) -> PulseTrace {
        let header = &self.header;
        let mut spans = self.spans.clone();
        spans.sort_unstable_by_key(|span| span.order);
        let named = |span: &Closed| Span {
            name: labels[span.label].name.to_string(),
            category: labels[span.label].category,
            depth: span.depth,
            start: Duration::from_nanos(span.start - header.start),
            length: Duration::from_nanos(span.length),
        };
        PulseTrace {
            number: header.number,
            tick: header.tick,
            start: Duration::from_nanos(header.start),
            period: Duration::from_nanos(header.period),
            late: Duration::from_nanos(header.late),
            work: Duration::from_nanos(header.work),
            length: Duration::from_nanos(header.length),
            spans: spans.iter().map(named).collect(),
            omitted: header.omitted,
        }
    }
}

#[derive(Debug)]
pub(super) struct History {
    /// It holds up to twice `max_spans`, so that thinning costs a constant for each span.
    pub(super) current: Record,
    max_spans: usize,
    /// Pulse `n` is at `n % recent.len()`.
    recent: Vec<Record>,
    /// The first `worst_count` are in use, with the most work first.
    worst: Vec<Record>,
    worst_count: usize,
}

impl History {
    pub(super) fn new(config: &ProfilerConfig) -> History {
        let records = |count| {
            (0..count)
                .map(|_| Record::with_room(config.max_spans))
                .collect()
        };
        History {
            current: Record::with_room(2 * config.max_spans),
            max_spans: config.max_spans,
            recent: records(config.recent_pulses),
            worst: records(config.worst_pulses),
            worst_count: 0,
        }
    }

    #[inline]
    pub(super) fn begin(&mut self, number: u64, tick: Tick, start: u64, period: u64, late: u64) {
        self.current.header = Header {
            number,
            tick,
            start,
            period,
            late,
            ..Header::default()
        };
        self.current.spans.clear();
    }

    #[inline]
    pub(super) fn push(&mut self, span: Closed) {
        if self.current.spans.len() == 2 * self.max_spans {
            self.current.keep_longest(self.max_spans);
        }
        self.current.spans.push(span);
    }

    pub(super) fn finish(&mut self) {
        if self.current.spans.len() > self.max_spans {
            self.current.keep_longest(self.max_spans);
        }
        let Header { number, work, .. } = self.current.header;
        if let Some(slot) = number.checked_rem(self.recent.len() as u64) {
            self.recent[slot as usize].copy_from(&self.current);
        }
        let rank = self
            .worst()
            .partition_point(|kept| kept.header.work >= work);
        if rank < self.worst.len() {
            self.worst_count = (self.worst_count + 1).min(self.worst.len());
            self.worst[rank..self.worst_count].rotate_right(1);
            self.worst[rank].copy_from(&self.current);
        }
    }

    /// Those that are still kept of the pulses numbered `first..end`, `end` being the next.
    pub(super) fn recent(&self, first: u64, end: u64) -> impl DoubleEndedIterator<Item = &Record> {
        let room = self.recent.len() as u64;
        (first.max(end.saturating_sub(room))..end)
            .map(move |number| &self.recent[(number % room) as usize])
    }

    pub(super) fn worst(&self) -> &[Record] {
        &self.worst[..self.worst_count]
    }

    pub(super) fn clear_worst(&mut self) {
        self.worst_count = 0;
    }
}
