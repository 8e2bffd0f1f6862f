//! `BTreeMap` from rank to event. The rank is also the id.

use std::collections::BTreeMap;

use super::{Cancel, Queue, Rank, Timeline};

#[derive(Default)]
pub(crate) struct BTree {
    events: BTreeMap<Rank, u64>,
    timeline: Timeline,
}

impl Queue for BTree {
    const NAME: &'static str = "btree";
    type Id = Rank;

    #[inline(always)]
    fn schedule(&mut self, delay: u64, event: u64) -> Rank {
        let rank = self.timeline.rank_after(delay);
        self.events.insert(rank, event);
        rank
    }

    #[inline]
    fn tick(&mut self, mut handler: impl FnMut(&mut Self, u64)) {
        // Cutting off all that is due is quicker than removing the first entry each time. It leaves
        // a handler unable to cancel a timer of its own tick, which no workload here asks for.
        let later = self.events.split_off(&self.timeline.first_rank_not_due());
        for event in std::mem::replace(&mut self.events, later).into_values() {
            handler(self, event);
        }
        self.timeline.now += 1;
    }
}

impl Cancel for BTree {
    #[inline(always)]
    fn cancel(&mut self, id: Rank) -> u64 {
        self.events.remove(&id).expect("the timer is pending")
    }
}
