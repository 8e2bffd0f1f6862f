//! How many timers of a family are pending, and roughly when they fall due.

use std::mem;

use pulsewheel::Tick;
use pulsewheel::diagnostics::survey::Sighting;

const MOST_SPANS: usize = 6;
/// Fewer sightings than this say too little about the slots that a census has yet to see.
const ENOUGH_TO_SCALE: f64 = 10.0;

/// Timers that are due from `first` to `last`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) first: Tick,
    pub(super) last: Tick,
    pub(super) count: f64,
}

impl Span {
    fn length(&self) -> f64 {
        (self.last - self.first).0 as f64 + 1.0
    }

    fn joined(&self, next: &Span) -> Span {
        Span {
            first: self.first,
            last: self.last.max(next.last),
            count: self.count + next.count,
        }
    }

    /// How well it says where its timers are, so that joining a burst to its neighbour costs much.
    fn sharpness(&self) -> f64 {
        self.count * (self.count / self.length()).ln()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pending {
    /// In order.
    pub(super) spans: Vec<Span>,
    /// How many timers were really seen.
    pub(super) sightings: f64,
    intervals: f64,
    pub(super) jitter: f64,
}

impl Pending {
    pub(super) fn at(due: Tick, count: f64) -> Pending {
        let mut pending = Pending::default();
        pending.add_span(Span {
            first: due,
            last: due,
            count,
        });
        pending
    }

    pub(super) fn count(&self) -> f64 {
        self.spans.iter().map(|span| span.count).sum()
    }

    /// The mean, if they are repeats.
    pub(super) fn interval(&self) -> Option<f64> {
        (self.intervals > 0.0).then(|| self.intervals / self.sightings)
    }

    /// Adds a timer that stands for `count`.
    pub(super) fn add(&mut self, sighting: &Sighting, count: f64) {
        self.sightings += 1.0;
        self.intervals += sighting.interval;
        self.jitter = self.jitter.max(sighting.jitter);
        self.add_span(Span {
            first: sighting.due,
            last: sighting.due,
            count,
        });
    }

    fn add_span(&mut self, new: Span) {
        let at = self.spans.partition_point(|span| span.last < new.first);
        match self.spans.get_mut(at) {
            Some(span) if span.first <= new.first => *span = span.joined(&new),
            _ => self.spans.insert(at, new),
        }
        if self.spans.len() > MOST_SPANS {
            let loss = |&at: &usize| {
                let [one, next] = [&self.spans[at], &self.spans[at + 1]];
                one.sharpness() + next.sharpness() - one.joined(next).sharpness()
            };
            let least = (0..MOST_SPANS).min_by(|a, b| loss(a).total_cmp(&loss(b)));
            let at = least.unwrap_or(0);
            let next = self.spans.remove(at + 1);
            self.spans[at] = self.spans[at].joined(&next);
        }
    }
}

/// A family's part in the last complete census, and in the one that is being taken.
#[derive(Debug, Default)]
pub(super) struct Census {
    complete: Pending,
    open: Pending,
}

impl Census {
    pub(super) fn count(&mut self, sighting: &Sighting) {
        self.open.add(sighting, 1.0);
    }

    /// Returns whether it found any.
    pub(super) fn end(&mut self) -> bool {
        self.complete = mem::take(&mut self.open);
        self.complete.sightings > 0.0
    }

    /// `first_census` is how much of it has been taken, while there is no complete one.
    pub(super) fn pending(&self, first_census: Option<f64>) -> Pending {
        if self.complete.sightings > 0.0 {
            return self.complete.clone();
        }
        let mut pending = self.open.clone();
        if let Some(progress) = first_census.filter(|_| pending.sightings >= ENOUGH_TO_SCALE) {
            (pending.spans.iter_mut()).for_each(|span| span.count /= progress);
        }
        pending
    }
}
