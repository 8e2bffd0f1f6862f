//! The lists of ticks beyond the ring, in a tree that is a heap and a hash trie at once.
//!
//! Every node is earlier than its children, so the root is the earliest tick. The way to a tick
//! follows the bits of its hash, so any tick is found in about log n steps, with no rebalancing.
//! Unlike a `BTreeMap` it reuses its nodes, and unlike a hash map it never stops to rehash.

use std::mem;

use super::chunks::List;
use crate::storage::{Checked, Key, Pool, ensure};
use crate::time::Tick;

#[derive(Clone, Copy, Debug)]
struct Node {
    entry: (Tick, List),
    children: [Option<Key<Node>>; 2],
}

/// What points at a node: a parent's side, or the root.
type Edge = Option<(Key<Node>, usize)>;

#[derive(Debug, Default)]
pub(super) struct Far {
    nodes: Pool<Node>,
    root: Option<Key<Node>>,
}

/// Which child leads to `tick` from `depth`. Multiplying by an odd number gives every tick a path
/// of its own, so no path is longer than 64.
fn side(tick: Tick, depth: u32) -> usize {
    (tick.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) << depth >> 63) as usize
}

impl Far {
    #[inline]
    pub(super) fn first(&self) -> Option<Tick> {
        self.root.map(|root| self.nodes[root].entry.0)
    }

    /// How many ticks it holds.
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn list(&self, tick: Tick) -> List {
        let (mut at, mut depth) = (self.root, 0);
        while let Some(node) = at.map(|key| &self.nodes[key]) {
            if node.entry.0 == tick {
                return node.entry.1;
            }
            (at, depth) = (node.children[side(tick, depth)], depth + 1);
        }
        List::EMPTY
    }

    /// The earliest tick that `wanted` accepts. The cost follows the number that it rejects.
    pub(super) fn first_where(&self, wanted: &impl Fn(Tick, List) -> bool) -> Option<Tick> {
        self.first_below(self.root?, wanted)
    }

    fn first_below(&self, key: Key<Node>, wanted: &impl Fn(Tick, List) -> bool) -> Option<Tick> {
        let Node {
            entry: (tick, list),
            children,
        } = self.nodes[key];
        if wanted(tick, list) {
            return Some(tick);
        }
        children
            .into_iter()
            .filter_map(|child| self.first_below(child?, wanted))
            .min()
    }

    /// Changes the list of `tick`, which is in the tree only while it has items.
    pub(super) fn edit<T>(&mut self, tick: Tick, change: impl FnOnce(&mut List) -> T) -> T {
        let (mut edge, mut at, mut depth) = (None, self.root, 0);
        while let Some(key) = at {
            let node = &mut self.nodes[key];
            if node.entry.0 == tick {
                let result = change(&mut node.entry.1);
                if node.entry.1.len == 0 {
                    self.remove(edge, key);
                }
                return result;
            }
            if node.entry.0 > tick {
                break;
            }
            let side = side(tick, depth);
            (edge, at, depth) = (Some((key, side)), node.children[side], depth + 1);
        }
        let mut list = List::EMPTY;
        let result = change(&mut list);
        if list.len > 0 {
            self.insert(edge, depth, (tick, list));
        }
        result
    }

    fn edge_mut(&mut self, edge: Edge) -> &mut Option<Key<Node>> {
        match edge {
            Some((parent, side)) => &mut self.nodes[parent].children[side],
            None => &mut self.root,
        }
    }

    /// Carries `entry` down, leaving the earlier tick at each node and going on with the later.
    fn insert(&mut self, mut edge: Edge, mut depth: u32, mut entry: (Tick, List)) {
        while let Some(key) = *self.edge_mut(edge) {
            let held = &mut self.nodes[key].entry;
            if held.0 > entry.0 {
                mem::swap(held, &mut entry);
            }
            (edge, depth) = (Some((key, side(entry.0, depth))), depth + 1);
        }
        *self.edge_mut(edge) = Some(self.nodes.insert(Node {
            entry,
            children: [None; 2],
        }));
    }

    /// Fills the hole from the earlier child, all the way down.
    fn remove(&mut self, mut edge: Edge, mut hole: Key<Node>) {
        loop {
            let (side, child) = match self.nodes[hole].children {
                [Some(left), Some(right)] => {
                    let side = usize::from(self.nodes[right].entry.0 < self.nodes[left].entry.0);
                    (side, [left, right][side])
                }
                [Some(left), None] => (0, left),
                [None, Some(right)] => (1, right),
                [None, None] => break,
            };
            self.nodes[hole].entry = self.nodes[child].entry;
            (edge, hole) = (Some((hole, side)), child);
        }
        *self.edge_mut(edge) = None;
        self.nodes.remove(hole);
    }

    /// Checks the tree's shape, and shows each list to `visit`.
    pub(super) fn check(&self, mut visit: impl FnMut(Tick, List) -> Checked) -> Checked {
        let mut unvisited = Vec::from_iter(self.root.map(|root| (root, None, 0, 0)));
        let mut seen = 0;
        while let Some((key, parent, path, depth)) = unvisited.pop() {
            let node = self.nodes.get(key).ok_or("a far node does not exist")?;
            let (tick, list) = node.entry;
            let own_path = (0..depth).fold(0, |path, depth| path << 1 | side(tick, depth) as u64);
            ensure!(parent < Some(tick), "far tick {tick} is below a later one");
            ensure!(own_path == path, "far tick {tick} is off its path");
            ensure!(list.len > 0, "far tick {tick} is empty");
            visit(tick, list)?;
            seen += 1;
            for (side, child) in (0..).zip(node.children) {
                unvisited
                    .extend(child.map(|child| (child, Some(tick), path << 1 | side, depth + 1)));
            }
        }
        ensure!(seen == self.nodes.len(), "a far node is not in the tree");
        Ok(())
    }
}
