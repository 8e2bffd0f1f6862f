//! `BinaryHeap` with a slotmap: a cancel empties the slot and leaves its heap entry to go stale.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use slotmap::{DefaultKey, SlotMap};

use super::{Cancel, Queue, Rank, Timeline};

/// Ordered by rank alone, earliest on top.
struct Entry {
    rank: Rank,
    id: DefaultKey,
}

impl Ord for Entry {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank.cmp(&self.rank)
    }
}

impl PartialOrd for Entry {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl Eq for Entry {}

pub(crate) struct Heap {
    entries: BinaryHeap<Entry>,
    events: SlotMap<DefaultKey, u64>,
    timeline: Timeline,
}

impl Heap {
    /// The most entries kept for so many live timers. Past it, one sweep of the stale ones costs
    /// less than popping them one by one.
    fn most_entries(timers: usize) -> usize {
        timers + timers / 2
    }

    pub(crate) fn with_capacity(timers: u64) -> Self {
        Self {
            entries: BinaryHeap::with_capacity(2 * timers as usize),
            events: SlotMap::with_capacity(timers as usize),
            timeline: Timeline::default(),
        }
    }

    fn end_tick(&mut self) {
        if self.entries.len() > Self::most_entries(self.events.len()) {
            self.entries
                .retain(|entry| self.events.contains_key(entry.id));
        }
        self.timeline.now += 1;
    }
}

impl Queue for Heap {
    const NAME: &'static str = "heap";
    type Id = DefaultKey;

    #[inline(always)]
    fn schedule(&mut self, delay: u64, event: u64) -> DefaultKey {
        let id = self.events.insert(event);
        let rank = self.timeline.rank_after(delay);
        self.entries.push(Entry { rank, id });
        id
    }

    #[inline]
    fn tick(&mut self, mut handler: impl FnMut(&mut Self, u64)) {
        while let Some(&Entry { rank, id }) = self.entries.peek()
            && self.timeline.is_due(rank)
        {
            // The slot is read first so that its cache miss overlaps the sifting.
            let event = self.events.remove(id);
            self.entries.pop();
            if let Some(event) = event {
                handler(self, event);
            }
        }
        self.end_tick();
    }

    /// A repeat keeps its slot and its id, and sinks from the top in one move.
    #[inline]
    fn tick_repeating(
        &mut self,
        mut interval: impl FnMut(u64) -> Option<u64>,
        _renamed: impl FnMut(u64, DefaultKey),
    ) {
        while let Some(mut top) = self.entries.peek_mut()
            && self.timeline.is_due(top.rank)
        {
            match self.events.get(top.id).and_then(|&event| interval(event)) {
                Some(interval) => top.rank = self.timeline.rank_after(interval),
                None => _ = self.events.remove(PeekMut::pop(top).id),
            }
        }
        self.end_tick();
    }
}

impl Cancel for Heap {
    #[inline(always)]
    fn cancel(&mut self, id: DefaultKey) -> u64 {
        self.events.remove(id).expect("the timer is pending")
    }
}
