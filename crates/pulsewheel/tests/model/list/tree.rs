//! The model's owners. Each knows only its parent, and every question walks up from there.

use pulsewheel::{Error, Owner};

use crate::spec::{DEEPEST, TICK, TimerSpec};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Label {
    Key(u64),
    Name(u64),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) owner: Owner,
    pub(crate) label: Label,
    pub(crate) parent: Option<Owner>,
    /// The host's own calls, without those of pausing and holding timers.
    pub(crate) pauses: u64,
    pub(crate) holds: u64,
    pub(crate) thousandths: u32,
}

impl Node {
    pub(crate) fn name(&self) -> Option<u64> {
        match self.label {
            Label::Key(_) => None,
            Label::Name(name) => Some(name),
        }
    }

    pub(crate) fn key(&self) -> Option<u64> {
        match self.label {
            Label::Key(key) => Some(key),
            Label::Name(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    /// In the order in which they were put below their parents.
    pub(crate) nodes: Vec<Node>,
    foreign: Owner,
}

impl Tree {
    pub(super) fn new(foreign: Owner) -> Self {
        Self {
            nodes: Vec::new(),
            foreign,
        }
    }

    fn index(&self, owner: Owner) -> Result<usize, Error> {
        if owner == self.foreign {
            return Err(Error::Invalid);
        }
        let index = self.nodes.iter().position(|node| node.owner == owner);
        index.ok_or(Error::DeadOwner)
    }

    pub(crate) fn node(&self, owner: Owner) -> Result<&Node, Error> {
        Ok(&self.nodes[self.index(owner)?])
    }

    pub(super) fn node_mut(&mut self, owner: Owner) -> Result<&mut Node, Error> {
        let index = self.index(owner)?;
        Ok(&mut self.nodes[index])
    }

    /// An owner and then those above it. Empty unless it is live.
    pub(super) fn lineage(&self, owner: Option<Owner>) -> impl Iterator<Item = &Node> {
        let node = |owner: Option<Owner>| self.node(owner?).ok();
        std::iter::successors(node(owner), move |below| node(below.parent))
    }

    pub(crate) fn depth(&self, owner: Owner) -> usize {
        self.lineage(Some(owner)).count()
    }

    /// Whether `owner` is `top` or below it.
    pub(super) fn is_within(&self, owner: Option<Owner>, top: Owner) -> bool {
        self.lineage(owner).any(|node| node.owner == top)
    }

    pub(super) fn stops_itself(&self, spec: &TimerSpec) -> bool {
        spec.effect.is_some() && spec.tie.is_some_and(|tie| self.is_within(spec.owner, tie))
    }

    /// The work that `owner` does in one tick of `top`'s time, or else of the scheduler's.
    pub(super) fn scale(&self, owner: Option<Owner>, top: Option<Owner>) -> i128 {
        let below_top = (self.lineage(owner)).take_while(|node| Some(node.owner) != top);
        Vec::from_iter(below_top).iter().rfold(TICK, |scale, node| {
            (scale * i128::from(node.thousandths) / 1_000).clamp(TICK / 1_000, TICK * 1_000)
        })
    }

    pub(crate) fn key(&self, owner: Owner) -> Option<u64> {
        self.lineage(Some(owner)).find_map(Node::key)
    }

    pub(crate) fn children(&self, parent: Owner) -> impl Iterator<Item = &Node> {
        (self.nodes.iter()).filter(move |node| node.parent == Some(parent))
    }

    pub(crate) fn find_owner(&self, key: u64) -> Option<Owner> {
        let node = self.nodes.iter().find(|node| node.key() == Some(key));
        node.map(|node| node.owner)
    }

    pub(crate) fn find_child(&self, parent: Owner, name: u64) -> Option<Owner> {
        let node = (self.children(parent)).find(|node| node.label == Label::Name(name));
        node.map(|node| node.owner)
    }

    pub(crate) fn admit_child(&self, parent: Owner) -> Result<(), Error> {
        self.node(parent)?;
        match self.depth(parent) {
            DEEPEST => Err(Error::BadParent),
            _ => Ok(()),
        }
    }

    /// Adds an owner under the handle that the scheduler gave it.
    pub(crate) fn insert(&mut self, owner: Owner, label: Label, parent: Option<Owner>) {
        self.nodes.push(Node {
            owner,
            label,
            parent,
            pauses: 0,
            holds: 0,
            thousandths: 1_000,
        });
    }

    /// The tree as it would be after a move.
    pub(super) fn with_parent(&self, owner: Owner, parent: Option<Owner>) -> Result<Tree, Error> {
        let node = self.node(owner)?;
        parent.map(|parent| self.node(parent)).transpose()?;
        if node.key().is_none() || self.is_within(parent, owner) {
            return Err(Error::BadParent);
        }
        let mut moved = self.clone();
        if node.parent != parent {
            let node = moved.nodes.remove(self.index(owner)?);
            moved.nodes.push(Node { parent, ..node });
        }
        if (moved.nodes.iter()).any(|node| moved.depth(node.owner) > DEEPEST) {
            return Err(Error::BadParent);
        }
        Ok(moved)
    }

    pub(super) fn remove(&mut self, top: Owner) {
        let before = self.clone();
        (self.nodes).retain(|node| !before.is_within(Some(node.owner), top));
    }
}
