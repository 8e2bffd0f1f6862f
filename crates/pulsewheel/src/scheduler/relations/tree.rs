//! Which owner is below which.
//!
//! Only an owner that is in a tree, or has had something done to its time, has a [`Branch`]. The
//! others pay one test of a flag in a record that is read anyway.

use std::iter;

use super::pace::{Controls, Pace};
use super::{OwnerRecord, Relations};
use crate::scheduler::work::Speed;
use crate::scheduler::{Error, Owner};

/// The most owners on the way from a root to a leaf.
pub(crate) const MAX_DEPTH: usize = 16;

const NONE: u32 = u32::MAX;

/// Owners are named by slot. A parent's children form a ring, in the order in which they came.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub(super) parent: u32,
    pub(super) first_child: u32,
    pub(super) next: u32,
    pub(super) previous: u32,
    pub(super) controls: Controls,
}

impl Default for Branch {
    fn default() -> Branch {
        Branch {
            parent: NONE,
            first_child: NONE,
            next: NONE,
            previous: NONE,
            controls: Controls::default(),
        }
    }
}

#[inline(always)]
pub(super) fn linked(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

impl Relations {
    #[inline(always)]
    fn branch(&self, owner: u32) -> Option<&Branch> {
        (self.owners[owner].has_branch()).then(|| &self.branches[owner])
    }

    #[inline]
    fn branch_mut(&mut self, owner: u32) -> &mut Branch {
        let marks = &mut self.owners[owner].roll.marks;
        if !marks.has_branch {
            marks.has_branch = true;
            // A dungeon's mobs may be far apart, and walking them must not be slower for it.
            if self.owners.has_page(owner) {
                self.branches.reach(owner);
            }
            self.branches.put(owner, Branch::default());
        }
        &mut self.branches[owner]
    }

    #[inline]
    pub(in crate::scheduler) fn parent(&self, owner: u32) -> Option<u32> {
        linked(self.branch(owner)?.parent)
    }

    #[inline(always)]
    fn first_child(&self, owner: u32) -> Option<u32> {
        linked(self.branch(owner)?.first_child)
    }

    #[inline]
    fn next_sibling(&self, child: u32) -> Option<u32> {
        let Branch { parent, next, .. } = self.branches[child];
        (next != self.branches[parent].first_child).then_some(next)
    }

    pub(in crate::scheduler) fn children(&self, owner: u32) -> impl Iterator<Item = u32> {
        iter::successors(self.first_child(owner), |&child| self.next_sibling(child))
    }

    /// An owner, then its parent, and so on.
    pub(in crate::scheduler) fn upwards(&self, owner: u32) -> impl Iterator<Item = u32> {
        iter::successors(Some(owner), |&owner| self.parent(owner))
    }

    /// An owner and all below it, each before its children.
    #[inline]
    pub(in crate::scheduler) fn downwards(&self, root: u32) -> impl Iterator<Item = u32> {
        iter::successors(Some(root), move |&owner| self.step_down(owner, root))
    }

    #[inline(always)]
    fn step_down(&self, owner: u32, root: u32) -> Option<u32> {
        (self.first_child(owner)).or_else(|| self.step_over(owner, root))
    }

    /// The next owner below `root` that is not below `owner`.
    #[inline]
    fn step_over(&self, mut owner: u32, root: u32) -> Option<u32> {
        while owner != root {
            match self.next_sibling(owner) {
                None => owner = self.branches[owner].parent,
                sibling => return sibling,
            }
        }
        None
    }

    pub(in crate::scheduler) fn is_within(&self, owner: u32, root: u32) -> bool {
        self.upwards(owner).any(|above| above == root)
    }

    /// The speed of an owner's time in that of `root`, which it is within.
    pub(in crate::scheduler) fn speed_within(&self, owner: u32, root: u32) -> Speed {
        if owner == root {
            return Speed::NORMAL;
        }
        let Branch {
            parent, controls, ..
        } = self.branches[owner];
        self.speed_within(parent, root).times(controls.scale)
    }

    pub(in crate::scheduler) fn depth(&self, owner: u32) -> usize {
        self.upwards(owner).count()
    }

    fn height(&self, owner: u32) -> usize {
        let below = self.children(owner).map(|child| self.height(child));
        1 + below.max().unwrap_or(0)
    }

    /// The name of an owner that is a named child.
    pub(in crate::scheduler) fn name(&self, owner: u32) -> Option<u64> {
        let record = &self.owners[owner];
        record.roll.marks.is_named.then_some(record.key)
    }

    /// The key of an owner, or else of the nearest above it that has one.
    pub(in crate::scheduler) fn entity_key(&self, owner: u32) -> Option<u64> {
        self.upwards(owner).find_map(|it| self.owners[it].key())
    }

    #[inline]
    pub(in crate::scheduler) fn find_child(&self, parent: u32, name: u64) -> Option<Owner> {
        Some(self.owner(self.children_by_name.get(&(parent, name))?))
    }

    pub(in crate::scheduler) fn add_child(
        &mut self,
        parent: u32,
        name: u64,
    ) -> Result<Owner, Error> {
        if let Some(child) = self.find_child(parent, name) {
            return Ok(child);
        }
        if self.depth(parent) >= MAX_DEPTH {
            return Err(Error::BadParent);
        }
        let mut record = OwnerRecord::new(name);
        (record.pace, record.roll.marks.is_named) = (self.owners[parent].pace, true);
        let child = self.owners.insert(record, ());
        self.children_by_name.insert((parent, name), child);
        self.link(child.index, parent);
        Ok(self.owner(child))
    }

    /// Whether the tree would still be one, and no deeper than it may be.
    pub(in crate::scheduler) fn can_move(&self, owner: u32, parent: Option<u32>) -> bool {
        let fits = |parent| {
            !self.is_within(parent, owner) && self.depth(parent) + self.height(owner) <= MAX_DEPTH
        };
        self.name(owner).is_none() && parent.is_none_or(fits)
    }

    /// It leaves the owner [unsettled](Self::settle_paces).
    pub(in crate::scheduler) fn move_under(&mut self, owner: u32, parent: Option<u32>) {
        self.unlink(owner);
        if let Some(parent) = parent {
            self.link(owner, parent);
        }
        self.unsettled.push(owner);
    }

    pub(super) fn link(&mut self, child: u32, parent: u32) {
        let above = self.branch_mut(parent);
        let (next, previous) = match linked(above.first_child) {
            Some(first) => (first, self.branches[first].previous),
            None => {
                above.first_child = child;
                (child, child)
            }
        };
        let branch = self.branch_mut(child);
        (branch.parent, branch.next, branch.previous) = (parent, next, previous);
        self.branches[previous].next = child;
        self.branches[next].previous = child;
    }

    fn unlink(&mut self, child: u32) {
        let Some(parent) = self.parent(child) else {
            return;
        };
        let Branch { next, previous, .. } = self.branches[child];
        self.branches[previous].next = next;
        self.branches[next].previous = previous;
        self.branches[child].parent = NONE;
        let first = &mut self.branches[parent].first_child;
        if *first == child {
            *first = if next == child { NONE } else { next };
        }
    }

    /// Removes all below an owner, and takes it out of its tree. Their rolls are empty.
    pub(super) fn uproot(&mut self, owner: u32) {
        while let Some(child) = self.first_child(owner) {
            self.remove_owner(child);
        }
        if let Some((name, parent)) = self.name(owner).zip(self.parent(owner)) {
            let handle = self.owners.live(owner).0;
            self.children_by_name.remove(&(parent, name), handle);
        }
        self.unlink(owner);
    }

    pub(in crate::scheduler) fn controls(&self, owner: u32) -> Controls {
        self.branch(owner).map(|it| it.controls).unwrap_or_default()
    }

    /// It leaves the owner [unsettled](Self::settle_paces).
    #[inline]
    pub(in crate::scheduler) fn controls_mut(&mut self, owner: u32) -> &mut Controls {
        self.unsettled.push(owner);
        &mut self.branch_mut(owner).controls
    }

    /// What an owner's pace should be, if its parent's is right.
    #[inline]
    pub(super) fn derived_pace(&self, owner: u32) -> Pace {
        let Some(branch) = self.branch(owner) else {
            return Pace::NORMAL;
        };
        let above = linked(branch.parent).map_or(Pace::NORMAL, |it| self.owners[it].pace);
        above.under(&branch.controls)
    }

    /// How often owners' controls or parents have changed since paces were derived.
    #[inline(always)]
    pub(in crate::scheduler) fn unsettled_len(&self) -> usize {
        self.unsettled.len()
    }

    /// Brings paces up to date, and shows `changed` each owner that has a new one: once, unless
    /// several were unsettled. Where an owner's stays, nothing below it is visited.
    #[inline]
    pub(in crate::scheduler) fn settle_paces(&mut self, mut changed: impl FnMut(&Self, u32)) {
        while let Some(root) = self.unsettled.pop() {
            let mut next = Some(root);
            while let Some(owner) = next {
                let pace = self.derived_pace(owner);
                next = if pace == { self.owners[owner].pace } {
                    self.step_over(owner, root)
                } else {
                    self.owners[owner].pace = pace;
                    changed(self, owner);
                    self.step_down(owner, root)
                };
            }
        }
    }

    /// The slot may be anything.
    #[inline(always)]
    pub(in crate::scheduler) fn prefetch_branch(&self, owner: u32) {
        self.branches.prefetch(owner);
    }
}
