//! A group of items for each of some ticks, in a tree that is a heap and a hash trie at once.
//!
//! Every node is earlier than its children, so the root is the earliest tick. The way to a tick
//! follows the bits of its hash, so any tick is found in about log n steps, with no rebalancing.
//! Unlike a `BTreeMap` it reuses its nodes, and unlike a hash map it never stops to rehash.

use std::{iter, mem};

use crate::storage::{Checked, Key, Pool, clone_by_fields, ensure};
use crate::time::Tick;

/// What a tree holds for one tick. The default is empty.
pub(crate) trait Group: Copy + Default {
    fn is_empty(&self) -> bool;
}

#[derive(Clone, Copy, Debug, Default)]
struct Node<G> {
    entry: (Tick, G),
    children: [Option<Key<Node<G>>>; 2],
}

/// What points at a node: a parent's side, or the root.
type Edge<G> = Option<(Key<Node<G>>, usize)>;

#[derive(Debug, Default)]
pub(crate) struct TickTree<G> {
    nodes: Pool<Node<G>>,
    root: Option<Key<Node<G>>>,
}

clone_by_fields!([G: Group] TickTree<G> { nodes, root });

/// Which child leads to `tick` from `depth`. Multiplying by an odd number gives every tick a path
/// of its own, so no path is longer than 64.
fn side(tick: Tick, depth: u32) -> usize {
    (tick.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) << depth >> 63) as usize
}

impl<G: Group> TickTree<G> {
    #[inline]
    pub(crate) fn first(&self) -> Option<Tick> {
        self.root.map(|root| self.nodes[root].entry.0)
    }

    /// How many ticks it holds.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn group(&self, tick: Tick) -> G {
        let (mut at, mut depth) = (self.root, 0);
        while let Some(node) = at.map(|key| &self.nodes[key]) {
            if node.entry.0 == tick {
                return node.entry.1;
            }
            (at, depth) = (node.children[side(tick, depth)], depth + 1);
        }
        G::default()
    }

    /// Every tick with its group, in no useful order.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (Tick, G)> {
        let mut unvisited = Vec::from_iter(self.root);
        iter::from_fn(move || {
            let node = &self.nodes[unvisited.pop()?];
            unvisited.extend(node.children.into_iter().flatten());
            Some(node.entry)
        })
    }

    /// The earliest tick that `wanted` accepts. The cost follows the number that it rejects.
    pub(crate) fn first_where(&self, wanted: &impl Fn(Tick, G) -> bool) -> Option<Tick> {
        self.first_below(self.root?, wanted)
    }

    fn first_below(&self, key: Key<Node<G>>, wanted: &impl Fn(Tick, G) -> bool) -> Option<Tick> {
        let Node {
            entry: (tick, group),
            children,
        } = self.nodes[key];
        if wanted(tick, group) {
            return Some(tick);
        }
        children
            .into_iter()
            .filter_map(|child| self.first_below(child?, wanted))
            .min()
    }

    /// Changes the group of `tick`, which is in the tree only while it has items.
    pub(crate) fn edit<T>(&mut self, tick: Tick, change: impl FnOnce(&mut G) -> T) -> T {
        let (mut edge, mut at, mut depth) = (None, self.root, 0);
        while let Some(key) = at {
            let node = &mut self.nodes[key];
            if node.entry.0 == tick {
                let result = change(&mut node.entry.1);
                if node.entry.1.is_empty() {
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
        let mut group = G::default();
        let result = change(&mut group);
        if !group.is_empty() {
            self.insert(edge, depth, (tick, group));
        }
        result
    }

    fn edge_mut(&mut self, edge: Edge<G>) -> &mut Option<Key<Node<G>>> {
        match edge {
            Some((parent, side)) => &mut self.nodes[parent].children[side],
            None => &mut self.root,
        }
    }

    /// Carries `entry` down, leaving the earlier tick at each node and going on with the later.
    fn insert(&mut self, mut edge: Edge<G>, mut depth: u32, mut entry: (Tick, G)) {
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
    fn remove(&mut self, mut edge: Edge<G>, mut hole: Key<Node<G>>) {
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

    /// Checks the tree's shape, and shows each group to `visit`.
    pub(crate) fn check(&self, mut visit: impl FnMut(Tick, G) -> Checked) -> Checked {
        let mut unvisited = Vec::from_iter(self.root.map(|root| (root, None, 0, 0)));
        let mut seen = 0;
        while let Some((key, parent, path, depth)) = unvisited.pop() {
            let node = self.nodes.get(key).ok_or("a tick's node does not exist")?;
            let (tick, group) = node.entry;
            let own_path = (0..depth).fold(0, |path, depth| path << 1 | side(tick, depth) as u64);
            ensure!(parent < Some(tick), "tick {tick} is below a later one");
            ensure!(own_path == path, "tick {tick} is off its path");
            ensure!(!group.is_empty(), "tick {tick} is empty");
            visit(tick, group)?;
            seen += 1;
            for (side, child) in (0..).zip(node.children) {
                unvisited
                    .extend(child.map(|child| (child, Some(tick), path << 1 | side, depth + 1)));
            }
        }
        ensure!(seen == self.nodes.len(), "a tick's node is not in the tree");
        Ok(())
    }
}
