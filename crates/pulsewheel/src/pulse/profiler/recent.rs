//! The timelines of the latest pulses. Their spans lie end to end in one ring, so a rare busy
//! pulse needs room once, and not in every place where it may come to be kept.

use std::collections::VecDeque;
use std::collections::vec_deque::Iter;

use super::history::{Closed, Header};

#[derive(Debug)]
struct Kept {
    header: Header,
    /// Where its spans end, counting those that have been dropped.
    end: u64,
}

#[derive(Debug)]
pub(super) struct Recent {
    most_pulses: usize,
    /// In order of number.
    pulses: VecDeque<Kept>,
    spans: VecDeque<Closed>,
    dropped_spans: u64,
}

impl Recent {
    pub(super) fn new(most_pulses: usize) -> Recent {
        Recent {
            most_pulses,
            pulses: VecDeque::new(),
            spans: VecDeque::new(),
            dropped_spans: 0,
        }
    }

    pub(super) fn span_count(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub(super) fn has_room(&self, spans: usize) -> bool {
        spans <= self.spans.capacity() - self.spans.len() || self.most_pulses == 0
    }

    /// It grows by a quarter, since a steady loop keeps whatever it has to spare for good.
    pub(super) fn make_room(&mut self, spans: usize) {
        if !self.has_room(spans) {
            self.spans.reserve_exact(spans + self.spans.len() / 4);
        }
    }

    pub(super) fn reserve_all(&mut self, max_spans: usize) {
        (self.pulses).reserve_exact(self.most_pulses - self.pulses.len());
        (self.spans).reserve_exact(self.most_pulses * max_spans - self.spans.len());
    }

    #[inline]
    pub(super) fn drop_oldest_if_full(&mut self) {
        if self.pulses.len() == self.most_pulses
            && let Some(Kept { end, .. }) = self.pulses.pop_front()
        {
            self.spans.drain(..(end - self.dropped_spans) as usize);
            self.dropped_spans = end;
        }
    }

    #[inline]
    pub(super) fn push(&mut self, header: Header, spans: &[Closed]) {
        if self.most_pulses > 0 {
            self.spans.extend(spans);
            let end = self.dropped_spans + self.spans.len() as u64;
            self.pulses.push_back(Kept { header, end });
        }
    }

    /// Those numbered `first` or more, the oldest first.
    pub(super) fn since(
        &self,
        first: u64,
    ) -> impl DoubleEndedIterator<Item = (&Header, Iter<'_, Closed>)> {
        let skipped = (self.pulses).partition_point(|kept| kept.header.number < first);
        let end_of = |place: usize| (self.pulses[place].end - self.dropped_spans) as usize;
        (skipped..self.pulses.len()).map(move |place| {
            let spans = place.checked_sub(1).map_or(0, end_of)..end_of(place);
            (&self.pulses[place].header, self.spans.range(spans))
        })
    }
}
