//! What pauses, holds and scales do to timers. After any change it is all worked out again.

use std::collections::HashMap;

use pulsewheel::Owner;

use super::entry::Standing;
use super::{Entry, List};
use crate::spec::Effect;

impl List {
    /// The standing of a timer of this owner that is not paused by its id.
    pub(crate) fn standing_under(&self, owner: Option<Owner>) -> Standing {
        let mut standing = Standing {
            paused: false,
            held: false,
            scale: self.tree.scale(owner, None),
        };
        for node in self.tree.lineage(owner) {
            standing.paused |= node.pauses > 0 || self.has_timer(Effect::Pause, node.owner);
            standing.held |= node.holds > 0 || self.has_timer(Effect::Hold, node.owner);
        }
        standing
    }

    fn has_timer(&self, effect: Effect, tie: Owner) -> bool {
        let mut specs = self.entries.iter().map(|entry| &entry.spec);
        specs.any(|spec| spec.effect == Some(effect) && spec.tie == Some(tie))
    }

    /// Gives every entry its present standing, and re-arms those that this lets go or moves.
    pub(super) fn settle(&mut self) {
        let owners = self.tree.nodes.iter().map(|node| Some(node.owner));
        let standings: HashMap<_, _> = (owners.chain([None]))
            .map(|owner| (owner, self.standing_under(owner)))
            .collect();
        for index in self.ranked(|_| true) {
            let entry = &mut self.entries[index];
            let (old, mut new) = (entry.standing, standings[&entry.spec.owner]);
            new.paused |= entry.paused_by_id;
            entry.standing = new;
            let (work, rescaled) = (entry.work, new.scale != old.scale);
            if !new.paused && (old.paused || old.held && !new.held || rescaled && work > 0) {
                self.rearm(index, work);
            } else if rescaled {
                entry.set_work(work, self.now);
            }
        }
    }

    /// The indices of the wanted entries, in the order in which one call re-arms them.
    pub(super) fn ranked(&self, wanted: impl Fn(&Entry) -> bool) -> Vec<usize> {
        let mut found = Vec::from_iter(0..self.entries.len());
        found.retain(|&index| wanted(&self.entries[index]));
        found.sort_by_cached_key(|&index| self.entries[index].rank(self.now));
        found
    }
}
