//! Owners as a snapshot has them. Their rolls are not saved: installing the timers fills them.

use foldhash::HashSet;

use super::{MAX_DEPTH, OwnerRecord, Relations};
use crate::scheduler::id::Tag;
use crate::scheduler::saved::{SavedBranch, SavedOwner};
use crate::storage::{Arena, Checked, Vacancies, ensure};
use crate::time::TimeScale;

impl Relations {
    pub(in crate::scheduler) fn saved_owners(&self) -> Vec<SavedOwner> {
        let pauses = |slot| self.controls(slot).pauses.into();
        let owners = self.owners.iter();
        let saved = owners.map(|(id, owner, ())| (id.parts(), owner.key, pauses(id.index)));
        saved.collect()
    }

    /// Each comes after its parent and its elder siblings.
    pub(in crate::scheduler) fn saved_branches(&self) -> Vec<SavedBranch> {
        let with_branches = self.owners.iter().filter(|it| it.1.has_branch());
        let roots = (with_branches.map(|it| it.0.index)).filter(|&it| self.parent(it).is_none());
        let saved = roots
            .flat_map(|root| self.downwards(root))
            .filter_map(|slot| {
                let controls = self.controls(slot);
                let place = self.parent(slot).map(|it| (it, self.name(slot).is_some()));
                let by_timers = (controls.pausing_timers > 0, controls.holding_timers > 0);
                let is_plain = (place, controls.holds, controls.scale, by_timers)
                    == (None, 0, TimeScale::NORMAL, (false, false));
                let scale = controls.scale.to_thousandths();
                (!is_plain).then_some((slot, place, controls.holds, scale, by_timers))
            });
        saved.collect()
    }

    /// An owner that timers paused or held is under one stand-in for them, so that its own timers
    /// can be installed as they were saved. See [`dismiss_stand_ins`](Self::dismiss_stand_ins).
    pub(in crate::scheduler) fn rebuild(
        tag: Tag,
        (owners, branches): (&[SavedOwner], &[SavedBranch]),
        vacancies: &Vacancies,
    ) -> Checked<Relations> {
        let ids = owners.iter().map(|&(id, ..)| id);
        let mut relations = Relations {
            // A table's directory follows its highest page, so that must be in reason.
            owners: Arena::rebuild(vacancies, ids, 1 << 30)?,
            ..Relations::new(tag)
        };
        let named = branches.iter().filter(|it| matches!(it.1, Some((_, true))));
        let named = HashSet::from_iter(named.map(|it| it.0));
        for &((slot, _), key, pauses) in owners {
            let mut record = OwnerRecord::new(key);
            record.roll.marks.is_named = named.contains(&slot);
            let handle = relations.owners.take_claimed(slot).fill(record, ());
            if record.key().is_some() {
                ensure!(
                    relations.find_owner(key).is_none(),
                    "two owners have the key {key}"
                );
                relations.owners_by_key.insert(key, handle);
            }
            if pauses > 0 {
                relations.controls_mut(slot).pauses = pauses.try_into().unwrap_or(u32::MAX);
            }
        }
        let mut seen = HashSet::default();
        for branch in branches {
            ensure!(seen.insert(branch.0), "an owner has two places");
            relations.regrow(branch)?;
        }
        relations.settle_paces(|_, _| {});
        Ok(relations)
    }

    fn regrow(&mut self, &(slot, place, holds, scale, (paused, held)): &SavedBranch) -> Checked {
        let live = |slot| self.owners.get(slot).ok_or("an owner in a tree is missing");
        let (handle, ..) = live(slot)?;
        if let Some((parent, _)) = place {
            live(parent)?;
            // Only a leaf is ever linked, so there can be no cycle.
            let is_leaf = parent != slot && self.children(slot).next().is_none();
            ensure!(is_leaf, "an owner comes after its child");
            ensure!(self.depth(parent) < MAX_DEPTH, "a tree is too deep");
            if let Some(name) = self.name(slot) {
                ensure!(
                    self.find_child(parent, name).is_none(),
                    "two children have the name {name}"
                );
                self.children_by_name.insert((parent, name), handle);
            }
            self.link(slot, parent);
        }
        let controls = self.controls_mut(slot);
        (controls.holds, controls.scale) = (holds, TimeScale::thousandths(scale));
        (controls.pausing_timers, controls.holding_timers) = (paused.into(), held.into());
        Ok(())
    }

    /// Leaves owners under the timers that have been installed, and no others. It leaves them
    /// unsettled, since some of those that were saved may have been left out.
    pub(in crate::scheduler) fn dismiss_stand_ins(&mut self, branches: &[SavedBranch]) {
        for &(slot, .., (paused, held)) in branches.iter().filter(|it| it.4 != (false, false)) {
            let controls = self.controls_mut(slot);
            controls.pausing_timers -= u32::from(paused);
            controls.holding_timers -= u32::from(held);
        }
    }
}
