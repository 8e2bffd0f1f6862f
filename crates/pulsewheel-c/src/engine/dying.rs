//! Timers that were cancelled together, and whose destructors have yet to run.
//!
//! A destructor may remove and free another entity. Those of that entity's timers which an outer call
//! has cancelled, and has not yet come to, must go first.

use std::ops::Range;

use foldhash::HashMap;
use pulsewheel::{Cancelled, Owner};

use super::work::Work;

#[derive(Default)]
pub(crate) struct Dying {
    timers: Vec<Option<Cancelled<Work>>>,
    /// The places of the first `indexed` timers. Only a nested call needs them.
    by_party: HashMap<Owner, Vec<usize>>,
    indexed: usize,
    /// The children of each owner below one that is going, as they cannot be listed afterwards.
    children: HashMap<Owner, Vec<Owner>>,
}

impl Dying {
    /// A live owner and all below it.
    pub(crate) fn note_family(
        &mut self,
        root: Owner,
        children_of: impl Fn(Owner) -> Vec<Owner>,
    ) -> Vec<Owner> {
        descend(root, |owner| {
            let children = children_of(owner);
            if owner != root {
                self.children.insert(owner, children.clone());
            }
            children
        })
    }

    /// For an owner that has gone with one above it, and only once.
    pub(crate) fn take_family(&mut self, root: Owner) -> Vec<Owner> {
        match self.children.contains_key(&root) {
            true => descend(root, |owner| {
                self.children.remove(&owner).unwrap_or_default()
            }),
            false => Vec::new(),
        }
    }

    /// Returns the places of the earlier timers that are linked to `family`, and of these.
    pub(crate) fn add(
        &mut self,
        family: &[Owner],
        cancelled: Vec<Cancelled<Work>>,
    ) -> (Vec<usize>, Range<usize>) {
        let first = self.timers.len();
        for place in self.indexed..first {
            let infos = self.timers[place].iter().map(|timer| timer.info);
            for party in infos.flat_map(|it| [it.owner, it.target, it.tie]).flatten() {
                self.by_party.entry(party).or_default().push(place);
            }
        }
        self.indexed = first;
        let mut earlier = Vec::from_iter(
            family
                .iter()
                .filter_map(|it| self.by_party.remove(it))
                .flatten(),
        );
        earlier.sort_unstable();
        self.timers.extend(cancelled.into_iter().map(Some));
        (earlier, first..self.timers.len())
    }

    pub(crate) fn take(&mut self, place: usize) -> Option<Cancelled<Work>> {
        self.timers[place].take()
    }

    /// The call whose timers begin at place 0 is the outermost. The room is kept for the next.
    pub(crate) fn finish(&mut self, own: Range<usize>) {
        if own.start == 0 {
            self.timers.clear();
            self.by_party.clear();
            self.children.clear();
            self.indexed = 0;
        }
    }
}

fn descend(root: Owner, mut children_of: impl FnMut(Owner) -> Vec<Owner>) -> Vec<Owner> {
    let (mut family, mut seen) = (vec![root], 0);
    while let Some(&owner) = family.get(seen) {
        family.extend(children_of(owner));
        seen += 1;
    }
    family
}
