//! Heaps of latecomers, by deadline and sequence. Every step is O(log n) on average, and none saves
//! up work for a later one.

use super::Entry;
use crate::scheduler::wheel::Group;
use crate::storage::{Checked, Key, Pool, clone_by_fields, ensure};

type Edge = Option<Key<Latecomer>>;

/// A node of a randomized meldable heap.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::scheduler) struct Latecomer {
    pub(super) entry: Entry,
    pub(super) parent: Edge,
    children: [Edge; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Heap {
    pub(super) root: Edge,
    /// An owner's timers come in order, and each can then hang below the one before, in O(1).
    newest: Edge,
    pub(super) len: u32,
}

impl Group for Heap {
    fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// The nodes that all heaps share.
#[derive(Debug, Default)]
pub(super) struct Nodes {
    pub(super) pool: Pool<Latecomer>,
    /// It shapes the heaps, but cannot change their order.
    coin: u64,
}

clone_by_fields!(Nodes { pool, coin });

impl Nodes {
    fn toss(&mut self) -> usize {
        self.coin = self
            .coin
            .wrapping_mul(0x5851_f42d_4c95_7f2d)
            .wrapping_add(1);
        (self.coin >> 63) as usize
    }

    /// Joins two trees below `parent`. It follows one random path down each, and such a path is
    /// O(log n) long in any binary tree.
    fn meld(&mut self, parent: Edge, first: Edge, second: Edge) -> Edge {
        let top = match (first, second) {
            (Some(mut top), Some(mut other)) => {
                if self.pool[other].entry.rank() < self.pool[top].entry.rank() {
                    (top, other) = (other, top);
                }
                let side = self.toss();
                let child = self.meld(Some(top), self.pool[top].children[side], Some(other));
                self.pool[top].children[side] = child;
                top
            }
            _ => first.or(second)?,
        };
        self.pool[top].parent = parent;
        Some(top)
    }

    /// Moves all of `other` into `heap`.
    pub(super) fn merge(&mut self, heap: &mut Heap, other: Heap) {
        heap.root = self.meld(None, heap.root, other.root);
        heap.len += other.len;
    }

    pub(super) fn push(&mut self, heap: &mut Heap, entry: Entry) -> Key<Latecomer> {
        let parent = heap.newest.filter(|&newest| {
            let newest = &self.pool[newest];
            newest.children[0].is_none() && newest.entry.rank() < entry.rank()
        });
        let key = self.pool.insert(Latecomer {
            entry,
            parent,
            children: [None; 2],
        });
        match parent {
            Some(parent) => self.pool[parent].children[0] = Some(key),
            None => heap.root = self.meld(None, heap.root, Some(key)),
        }
        heap.newest = Some(key);
        heap.len += 1;
        key
    }

    pub(super) fn remove(&mut self, heap: &mut Heap, key: Key<Latecomer>) {
        let Latecomer {
            parent,
            children: [left, right],
            ..
        } = self.pool.remove(key);
        let heir = self.meld(parent, left, right);
        match parent.map(|parent| &mut self.pool[parent].children) {
            Some(children) => children[usize::from(children[1] == Some(key))] = heir,
            None => heap.root = heir,
        }
        heap.newest.take_if(|newest| *newest == key);
        heap.len -= 1;
    }

    /// Checks a heap's shape, and shows each node to `visit`.
    pub(super) fn check(
        &self,
        heap: Heap,
        mut visit: impl FnMut(&Entry, Key<Latecomer>) -> Checked,
    ) -> Checked {
        let mut unvisited = Vec::from_iter(heap.root.map(|root| (root, None)));
        let (mut seen, mut has_newest) = (0, heap.newest.is_none());
        while let Some((key, parent)) = unvisited.pop() {
            let node = self.pool.get(key).ok_or("a latecomer does not exist")?;
            ensure!(node.parent == parent, "a latecomer does not link back");
            ensure!(
                parent.is_none_or(|parent| self.pool[parent].entry.rank() < node.entry.rank()),
                "a latecomer is below a later one"
            );
            visit(&node.entry, key)?;
            seen += 1;
            has_newest |= heap.newest == Some(key);
            unvisited.extend(node.children.iter().flatten().map(|&it| (it, Some(key))));
        }
        ensure!(
            seen == heap.len && has_newest,
            "a heap of {seen} latecomers has lost track of them"
        );
        Ok(())
    }
}
