//! The record of the latest passes, for analytics.
//!
//! Each pass leaves one row for each kind that ran in it, and takes them along when it leaves the
//! window. Nothing is added up until someone asks.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use foldhash::HashMap;

use super::kind::KindName;
use super::{Summand, Sums};
use crate::scheduler::PassReport;
use crate::time::{Tick, Ticks};

/// The place of the kinds that found no other.
const OVERFLOW: usize = 0;

/// What some calls of one kind came to. Costs are in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    /// Calls that were 0, 1, 2–3, 4–15, and 16 or more ticks late.
    pub(crate) calls: [u64; 5],
    pub(crate) cost: u64,
    pub(crate) worst: u64,
}

/// The [`Usage`] of one kind in one pass, in less room.
#[derive(Clone, Copy, Debug, Default)]
struct Row {
    place: u32,
    calls: [u32; 5],
    cost: u64,
    worst: u64,
}

impl Row {
    fn usage(&self) -> Usage {
        Usage {
            calls: self.calls.map(u64::from),
            cost: self.cost,
            worst: self.worst,
        }
    }
}

impl Usage {
    pub(crate) fn add(&mut self, other: &Usage) {
        for (calls, more) in self.calls.iter_mut().zip(other.calls) {
            *calls += more;
        }
        self.cost = self.cost.saturating_add(other.cost);
        self.worst = self.worst.max(other.worst);
    }
}

/// How much of a window to add up.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reach {
    Whole,
    LastPass,
}

#[derive(Debug, Default)]
struct Place {
    name: KindName,
    /// The name again, once a survey has needed it.
    shared: Option<Arc<str>>,
    /// Its rows in the window. The place is given up with the last.
    rows: u32,
    /// Which of the open rows is its own, if any.
    open_row: Option<usize>,
}

#[derive(Debug)]
enum Work {
    Pass(Summand),
    Skipped { from: Tick },
}

/// One pass, or a run of skipped ticks. Its ticks count from the start of the window, since the
/// scheduler's own can be rolled back.
#[derive(Debug)]
struct Span {
    /// The tick after it.
    end: Tick,
    pending_peak: u32,
    rows: u32,
    work: Work,
}

#[derive(Debug)]
pub(crate) struct Window {
    length: Ticks,
    max_kinds: usize,
    spans: VecDeque<Span>,
    rows: VecDeque<Row>,
    places: Vec<Place>,
    free_places: Vec<usize>,
    places_by_name: HashMap<KindName, usize>,
    /// False in a pass that opened before this window did.
    recording: bool,
    /// The rows of the open pass, and which was used last. That is out of range if none was.
    open_rows: Vec<Row>,
    latest: usize,
    pending_peak: usize,
}

impl Window {
    pub(crate) fn new(length: Ticks, max_kinds: usize) -> Window {
        Window {
            length,
            max_kinds,
            spans: VecDeque::new(),
            rows: VecDeque::new(),
            places: vec![Place::default()],
            free_places: Vec::new(),
            places_by_name: HashMap::default(),
            recording: false,
            open_rows: Vec::new(),
            latest: 0,
            pending_peak: 0,
        }
    }

    pub(super) fn open(&mut self) {
        self.recording = true;
    }

    /// `same_kind` promises that the last call was of this kind too.
    #[inline]
    pub(super) fn count_call(
        &mut self,
        kind: &KindName,
        same_kind: bool,
        late: Ticks,
        pending: usize,
    ) {
        if !same_kind || self.latest >= self.open_rows.len() {
            self.turn_to(kind);
        }
        let Some(row) = self.open_rows.get_mut(self.latest) else {
            return;
        };
        self.pending_peak = self.pending_peak.max(pending);
        let calls = &mut row.calls[match late.0 {
            0 => 0,
            1 => 1,
            2..=3 => 2,
            4..=15 => 3,
            16.. => 4,
        }];
        *calls = calls.saturating_add(1);
    }

    /// The cost of the call counted last.
    #[inline]
    pub(super) fn count_cost(&mut self, cost: u64) {
        if let Some(row) = self.open_rows.get_mut(self.latest) {
            row.cost += cost;
            row.worst = row.worst.max(cost);
        }
    }

    fn turn_to(&mut self, kind: &KindName) {
        if !self.recording {
            return;
        }
        let place = self.place_of(kind);
        self.latest = *self.places[place].open_row.get_or_insert_with(|| {
            self.open_rows.push(Row {
                place: place as u32,
                ..Row::default()
            });
            self.open_rows.len() - 1
        });
    }

    #[inline]
    fn place_of(&mut self, kind: &KindName) -> usize {
        if let Some(&place) = self.places_by_name.get(kind) {
            return place;
        }
        if self.places_by_name.len() == self.max_kinds {
            return OVERFLOW;
        }
        let place = self.free_places.pop().unwrap_or_else(|| self.add_place());
        self.places[place].name = *kind;
        self.places[place].shared = None;
        self.places_by_name.insert(*kind, place);
        place
    }

    /// It makes all the room that one more kind can need, so kinds that come and go allocate nothing.
    #[cold]
    fn add_place(&mut self) -> usize {
        let place = self.places.len();
        self.places.push(Place::default());
        self.free_places.reserve(place);
        // Half empty, a table clears out removed names in place instead of growing.
        self.places_by_name.reserve(place + 1);
        place
    }

    /// The place of the call counted last.
    #[inline]
    pub(crate) fn latest_place(&self) -> Option<usize> {
        Some(self.open_rows.get(self.latest)?.place as usize)
    }

    /// Where a call of this kind would be counted, unless it would get a new place.
    pub(crate) fn place_if_any(&self, kind: &str) -> Option<usize> {
        let place = self.places_by_name.get(&KindName::new(kind)).copied();
        place.or((self.places_by_name.len() == self.max_kinds).then_some(OVERFLOW))
    }

    pub(super) fn shared_name(&mut self, place: usize) -> Option<Arc<str>> {
        let Place { name, shared, .. } = &mut self.places[place];
        let share = || Arc::clone(shared.get_or_insert_with(|| name.as_str().into()));
        (place != OVERFLOW).then(share)
    }

    /// The name under which a call of this kind would be counted.
    pub(crate) fn share(&mut self, kind: &str) -> Option<Arc<str>> {
        match self.place_if_any(kind) {
            Some(place) => self.shared_name(place),
            None => Some(KindName::new(kind).as_str().into()),
        }
    }

    pub(super) fn close(&mut self, report: &PassReport, pending: usize) {
        if !mem::take(&mut self.recording) {
            return;
        }
        let rows = self.open_rows.len();
        for row in &self.open_rows {
            let place = &mut self.places[row.place as usize];
            (place.rows, place.open_row) = (place.rows + 1, None);
        }
        make_room(&mut self.rows, rows);
        self.rows.extend(self.open_rows.drain(..));
        let pending_peak = mem::take(&mut self.pending_peak).max(pending);
        self.slide(Span {
            end: self.end() + Ticks(1),
            pending_peak: pending_peak as u32,
            rows: rows as u32,
            work: Work::Pass(Summand::of(report)),
        });
    }

    pub(super) fn skip(&mut self, ticks: Ticks, pending: usize) {
        let from = self.end();
        self.slide(Span {
            end: from + ticks,
            pending_peak: pending as u32,
            rows: 0,
            work: Work::Skipped { from },
        });
    }

    fn end(&self) -> Tick {
        self.spans.back().map_or(Tick(0), |span| span.end)
    }

    fn slide(&mut self, newest: Span) {
        let start = newest.end - self.length;
        while let Some(old) = self.spans.pop_front_if(|span| span.end <= start) {
            for row in self.rows.drain(..old.rows as usize) {
                let index = row.place as usize;
                let place = &mut self.places[index];
                place.rows -= 1;
                if place.rows == 0 && index != OVERFLOW {
                    self.places_by_name.remove(&place.name);
                    self.free_places.push(index);
                }
            }
        }
        make_room(&mut self.spans, 1);
        self.spans.push_back(newest);
    }

    fn spans(&self, reach: Reach) -> impl Iterator<Item = &Span> {
        let most = match reach {
            Reach::Whole => usize::MAX,
            Reach::LastPass => 1,
        };
        self.spans.iter().rev().take(most)
    }

    /// The passes that it holds, added up, and the most timers that were pending in them.
    pub(crate) fn passes(&self, reach: Reach) -> (Sums, usize) {
        let start = self.spans.back().map_or(Tick(0), |span| match reach {
            Reach::Whole => span.end - self.length,
            Reach::LastPass => span.end - Ticks(1),
        });
        let (mut sums, mut pending_peak) = (Sums::default(), 0);
        for span in self.spans(reach) {
            pending_peak = pending_peak.max(span.pending_peak as usize);
            match &span.work {
                Work::Pass(pass) => sums.add_pass(*pass),
                Work::Skipped { from } => sums.add_skipped(span.end - start.max(*from)),
            }
        }
        (sums, pending_peak)
    }

    /// The use of each kind in those passes. The kinds that found no place come under `None`.
    pub(crate) fn kinds(&self, reach: Reach) -> impl Iterator<Item = (Option<&str>, Usage)> {
        let rows = self.spans(reach).map(|span| span.rows as usize);
        let mut sums = vec![Usage::default(); self.places.len()];
        for row in self.rows.iter().rev().take(rows.sum()) {
            sums[row.place as usize].add(&row.usage());
        }
        let places = self.places.iter().zip(sums).enumerate();
        places
            .filter(|(_, (_, sum))| sum.calls != [0; 5])
            .map(|(index, (place, sum))| ((index != OVERFLOW).then(|| place.name.as_str()), sum))
    }
}

/// A window stays at the size that it reaches, so doubling would leave up to half of it unused.
fn make_room<T>(queue: &mut VecDeque<T>, more: usize) {
    if queue.capacity() - queue.len() < more {
        queue.reserve_exact(more + queue.len() / 4);
    }
}
