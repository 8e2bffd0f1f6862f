//! The spans of the current pulse, of the latest ones and of the worst. Their room follows the
//! busiest pulses so far, unless all of it has been reserved. Times are in nanoseconds.

use std::cmp::Reverse;
use std::time::Duration;

use super::labels::{Label, Labels};
use super::recent::Recent;
use super::{ProfilerConfig, PulseTrace, Span};
use crate::Tick;

/// Growing copies what is kept. Past this many spans all the room is taken at once, so that no
/// pulse has to copy more.
const MOST_TO_COPY: usize = 16_384;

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

impl Header {
    pub(super) fn trace<'a>(
        &self,
        spans: impl IntoIterator<Item = &'a Closed>,
        labels: &Labels,
    ) -> PulseTrace {
        let mut spans = Vec::from_iter(spans.into_iter().copied());
        spans.sort_unstable_by_key(|span| span.order);
        let named = |span: &Closed| Span {
            name: labels[span.label].name.to_string(),
            category: labels[span.label].category,
            depth: span.depth,
            start: Duration::from_nanos(span.start - self.start),
            length: Duration::from_nanos(span.length),
        };
        PulseTrace {
            number: self.number,
            tick: self.tick,
            start: Duration::from_nanos(self.start),
            period: Duration::from_nanos(self.period),
            late: Duration::from_nanos(self.late),
            work: Duration::from_nanos(self.work),
            length: Duration::from_nanos(self.length),
            spans: spans.iter().map(named).collect(),
            omitted: self.omitted,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Record {
    pub(super) header: Header,
    pub(super) spans: Vec<Closed>,
}

impl Record {
    fn make_room(&mut self, spans: usize) {
        self.spans.reserve_exact(spans - self.spans.len());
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
}

#[derive(Debug)]
pub(super) struct History {
    /// It holds up to twice `max_spans`, so that thinning costs a constant for each span.
    pub(super) current: Record,
    max_spans: usize,
    pub(super) recent: Recent,
    /// The first `worst_count` are in use, with the most work first.
    worst: Vec<Record>,
    worst_count: usize,
    /// The spans that each of `worst` has room for. Any pulse may turn out to be one of them.
    worst_room: usize,
}

impl History {
    pub(super) fn new(config: &ProfilerConfig) -> History {
        let worst = (0..config.worst_pulses).map(|_| Record::default());
        History {
            current: Record::default(),
            max_spans: config.max_spans,
            recent: Recent::new(config.recent_pulses),
            worst: worst.collect(),
            worst_count: 0,
            worst_room: 0,
        }
    }

    /// After this, nothing here allocates.
    pub(super) fn reserve_all(&mut self) {
        self.current.make_room(2 * self.max_spans);
        self.recent.reserve_all(self.max_spans);
        self.widen_worst(self.max_spans);
    }

    fn widen_worst(&mut self, room: usize) {
        self.worst_room = room;
        (self.worst.iter_mut()).for_each(|record| record.make_room(room));
    }

    /// Makes room to keep the current pulse.
    #[cold]
    fn grow(&mut self) {
        let count = self.current.spans.len();
        let room = (count.next_power_of_two()).clamp(self.worst_room, self.max_spans);
        if self.recent.span_count() + self.worst.len() * room > MOST_TO_COPY {
            return self.reserve_all();
        }
        self.recent.make_room(count);
        self.widen_worst(room);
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
        let (work, count) = (self.current.header.work, self.current.spans.len());
        self.recent.drop_oldest_if_full();
        if count > self.worst_room || !self.recent.has_room(count) {
            self.grow();
        }
        self.recent.push(self.current.header, &self.current.spans);
        let rank = self
            .worst()
            .partition_point(|kept| kept.header.work >= work);
        if rank < self.worst.len() {
            self.worst_count = (self.worst_count + 1).min(self.worst.len());
            self.worst[rank..self.worst_count].rotate_right(1);
            self.worst[rank].copy_from(&self.current);
        }
    }

    pub(super) fn worst(&self) -> &[Record] {
        &self.worst[..self.worst_count]
    }

    pub(super) fn clear_worst(&mut self) {
        self.worst_count = 0;
    }
}
