//! Timers that may run only after their deadline: they were paused or delayed while late, or were
//! resumed in the pass of their own tick. A wheel cannot take them, since its past is closed.
//!
//! Those that become ready on one tick share a heap, ordered by deadline and sequence. When the
//! tick comes, that heap is melded with the ready one in O(log n), however many it holds.

mod heap;

pub(super) use heap::Latecomer;
use heap::{Heap, Nodes};

use super::timing::Timing;
use super::wheel::TickTree;
use crate::storage::{Checked, Key, clone_by_fields, ensure};
use crate::time::Tick;

/// What the agenda knows of one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub(super) deadline: Tick,
    pub(super) sequence: u64,
    pub(super) runs_at: Tick,
    /// The first tick whose pass can take it: `runs_at`, unless that pass was already open.
    pub(super) ready_at: Tick,
    pub(super) item: u32,
}

impl Entry {
    pub(super) fn rank(&self) -> (Tick, u64) {
        (self.deadline, self.sequence)
    }
}

#[derive(Debug)]
pub(super) struct Latecomers {
    now: Tick,
    ready: Heap,
    waiting: TickTree<Heap>,
    nodes: Nodes,
}

clone_by_fields!(Latecomers {
    now,
    ready,
    waiting,
    nodes
});

impl Latecomers {
    pub(super) fn new(now: Tick) -> Latecomers {
        Latecomers {
            now,
            ready: Heap::default(),
            waiting: TickTree::default(),
            nodes: Nodes::default(),
        }
    }

    /// Those that may run. All of them are overdue.
    #[inline]
    pub(super) fn ready_len(&self) -> u32 {
        self.ready.len
    }

    #[inline]
    pub(super) fn first_ready(&self) -> Option<&Entry> {
        Some(self.entry(self.ready.root?))
    }

    /// The first deadline of those that may run, or else the first tick on which one may.
    pub(super) fn first(&self) -> Option<Tick> {
        let ready = self.first_ready().map(|entry| entry.deadline);
        ready.or_else(|| self.waiting.first())
    }

    #[inline]
    pub(super) fn entry(&self, key: Key<Latecomer>) -> &Entry {
        &self.nodes.pool[key].entry
    }

    pub(super) fn timing(&self, key: Key<Latecomer>, now: Tick) -> Timing {
        let entry = self.entry(key);
        Timing::of_deadline(entry.deadline, entry.runs_at.max(now))
    }

    pub(super) fn insert(&mut self, entry: Entry) -> Key<Latecomer> {
        self.edit(entry.ready_at, |nodes, heap| nodes.push(heap, entry))
    }

    pub(super) fn remove(&mut self, key: Key<Latecomer>) {
        self.edit(self.entry(key).ready_at, |nodes, heap| {
            nodes.remove(heap, key)
        });
    }

    pub(super) fn remove_first_ready(&mut self) {
        if let Some(root) = self.ready.root {
            self.nodes.remove(&mut self.ready, root);
        }
    }

    fn edit<T>(&mut self, ready_at: Tick, change: impl FnOnce(&mut Nodes, &mut Heap) -> T) -> T {
        match ready_at <= self.now {
            true => change(&mut self.nodes, &mut self.ready),
            false => self
                .waiting
                .edit(ready_at, |heap| change(&mut self.nodes, heap)),
        }
    }

    /// No heap is waiting for an earlier tick.
    #[inline]
    pub(super) fn move_to(&mut self, now: Tick) {
        self.now = now;
        if self.waiting.first() == Some(now) {
            let arrivals = self.waiting.edit(now, std::mem::take);
            self.nodes.merge(&mut self.ready, arrivals);
        }
    }

    /// Checks the structure, and shows every latecomer to `visit`.
    pub(super) fn check(
        &self,
        mut visit: impl FnMut(&Entry, Key<Latecomer>) -> Checked,
    ) -> Checked {
        let mut seen = 0;
        let mut check_heap = |heap: Heap, fits: &dyn Fn(Tick) -> bool| {
            seen += heap.len as usize;
            self.nodes.check(heap, |entry, key| {
                ensure!(
                    fits(entry.ready_at) && entry.deadline < entry.ready_at,
                    "a latecomer for tick {} is in the wrong heap",
                    entry.ready_at
                );
                visit(entry, key)
            })
        };
        check_heap(self.ready, &|ready_at| ready_at <= self.now)?;
        self.waiting.check(|tick, heap| {
            check_heap(heap, &|ready_at| ready_at == tick && tick > self.now)
        })?;
        ensure!(seen == self.nodes.pool.len(), "a latecomer is in no heap");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::time::Ticks;

    fn entry(deadline: Tick, ready_at: Tick, item: u32) -> Entry {
        Entry {
            deadline,
            sequence: item.into(),
            runs_at: ready_at,
            ready_at,
            item,
        }
    }

    #[test]
    fn behaves_like_a_sorted_map_that_hides_those_not_ready() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut now = Tick(100);
            let (mut late, mut model) = (Latecomers::new(now), BTreeMap::new());
            for item in 0..3_000 {
                let first = model.iter().find(|(_, (ready_at, _))| *ready_at <= now);
                let first = first.map(|(&rank, _)| rank);
                assert_eq!(late.first_ready().map(Entry::rank), first, "seed {seed}");
                let deadline = now - Ticks(random.u64(1..=1 + seed * 4));
                match random.u32(..20) {
                    0..12 => {
                        let entry = entry(deadline, now + Ticks(random.u64(..4)), item);
                        model.insert(entry.rank(), (entry.ready_at, late.insert(entry)));
                    }
                    12..15 => {
                        if let Some((&rank, &(_, key))) = model.range((deadline, 0)..).next() {
                            late.remove(key);
                            model.remove(&rank);
                        }
                    }
                    15 => {
                        now += Ticks(1);
                        late.move_to(now);
                    }
                    _ => {
                        late.remove_first_ready();
                        first.map(|rank| model.remove(&rank));
                    }
                }
            }
            assert_eq!(late.check(|_, _| Ok(())), Ok(()), "seed {seed}");
        }
    }

    #[test]
    fn the_check_sees_each_kind_of_damage() {
        type Damage = fn(&mut Latecomers, [Key<Latecomer>; 2]);
        let cases: [(Damage, &str); 5] = [
            (|it, [_, b]| it.nodes.pool[b].parent = None, "link back"),
            (
                |it, [a, _]| it.nodes.pool[a].entry.deadline = Tick(4),
                "below a later",
            ),
            (|it, _| it.ready.len = 3, "lost track"),
            (|it, _| it.now = Tick(4), "wrong heap"),
            (|it, _| it.ready = Heap::default(), "in no heap"),
        ];
        for (damage, expected) in cases {
            let mut late = Latecomers::new(Tick(5));
            let keys = [1, 2].map(|item| late.insert(entry(Tick(item.into()), Tick(5), item)));
            damage(&mut late, keys);
            let found = late.check(|_, _| Ok(())).unwrap_err();
            assert!(found.contains(expected), "{found}");
        }
    }
}
