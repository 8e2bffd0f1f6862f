//! Checks every link from both ends: from the timer, and from the owner's roll.

use foldhash::HashMap;

use super::tree::linked;
use super::{Bond, Controls, MAX_DEPTH, Mention, Party, Record, Relations, Role, scoped};
use crate::storage::{Checked, Handle, ensure};

impl Relations {
    /// `timers` is every timer.
    pub(in crate::scheduler) fn check<'a>(
        &self,
        timers: impl Iterator<Item = (u32, &'a Record)>,
    ) -> Checked {
        self.check_trees()?;
        let (mut mentions, mut keys_in_table) = (0, 0);
        let mut restraints = HashMap::<u32, Controls>::default();
        for (timer, record) in timers {
            let bond = match record.is_bonded() {
                true => *self.bonds.get(timer).ok_or("a bond does not exist")?,
                false => Bond::default(),
            };
            let mut is_inline = |party: Option<Handle>, role: Party| {
                mentions += usize::from(party.is_some());
                party.map_or(Ok(false), |party| self.check_mention(party, timer, role))
            };
            let key_is_inline = is_inline(record.owner, Party::Owner)?;
            for (aim, party) in bond.aims() {
                is_inline(aim, party)?;
                ensure!(
                    aim.is_none() || record.owner.is_some(),
                    "timer {timer} is aimed, but has no owner"
                );
            }
            if let Some(restraint) = bond.restraint {
                let tie = bond.tie.ok_or("a timer restrains no tie")?;
                *restraints
                    .entry(tie.index)
                    .or_default()
                    .timers_mut(restraint) += 1;
                ensure!(
                    !self.stops_itself(&self.links(timer, record)),
                    "timer {timer} stops itself"
                );
            }
            if let Some(key) = bond.key() {
                let holder = match key_is_inline {
                    true => self.keyed(record.owner.map(|it| self.owner(it)), key),
                    false => self.timers_by_key.get(&scoped(record.owner, key)),
                };
                ensure!(
                    holder == Some(timer),
                    "key {key} does not lead to its timer, {timer}"
                );
                keys_in_table += usize::from(!key_is_inline);
            }
        }
        ensure!(
            mentions == self.check_owners()?,
            "an owner lists a timer that is not bound to it"
        );
        ensure!(
            keys_in_table == self.timers_by_key.len(),
            "a key outlived its timer"
        );
        self.check_paces(&restraints)
    }

    /// It trusts no link, so that the walks of the other checks can.
    fn check_trees(&self) -> Checked {
        let branch = |slot: u32| {
            let has_one = self.owners.get(slot).is_some_and(|it| it.1.has_branch());
            let branch = self.branches.get(slot).filter(|_| has_one);
            branch.ok_or_else(|| format!("owner {slot} is linked to, but is in no tree"))
        };
        let (mut with_parents, mut in_rings) = (0, 0);
        for (handle, ..) in self.owners.iter().filter(|it| it.1.has_branch()) {
            let (slot, mut depth) = (handle.index, 1);
            let mut above = linked(branch(slot)?.parent);
            with_parents += usize::from(above.is_some());
            while let Some(parent) = above {
                (above, depth) = (linked(branch(parent)?.parent), depth + 1);
                ensure!(
                    depth <= MAX_DEPTH,
                    "owner {slot} is too deep, or in a cycle"
                );
            }
            let first = linked(branch(slot)?.first_child);
            let mut next = first;
            while let Some(child) = next {
                let links = branch(child)?;
                ensure!(
                    links.parent == slot && branch(links.next)?.previous == child,
                    "the children of owner {slot} do not link back"
                );
                in_rings += 1;
                next = Some(links.next).filter(|&next| Some(next) != first);
            }
        }
        ensure!(with_parents == in_rings, "a parent has lost a child");
        Ok(())
    }

    /// `restraints` counts the timers that pause and hold each owner.
    fn check_paces(&self, restraints: &HashMap<u32, Controls>) -> Checked {
        ensure!(
            self.unsettled.is_empty(),
            "an owner has been left unsettled"
        );
        let timers = |it: Controls| (it.pausing_timers, it.holding_timers);
        for (Handle { index, .. }, owner, ()) in self.owners.iter() {
            ensure!(
                timers(self.controls(index))
                    == timers(restraints.get(&index).copied().unwrap_or_default()),
                "owner {index} miscounts the timers that pause or hold it"
            );
            ensure!(
                self.derived_pace(index) == { owner.pace },
                "owner {index} is out of step with its controls or its parent"
            );
        }
        Ok(())
    }

    /// Returns whether the mention is inline.
    fn check_mention(&self, owner: Handle, timer: u32, party: Party) -> Checked<bool> {
        let owner = self.owners.find(owner);
        let owner = owner.map_err(|_| format!("timer {timer} outlived its {party:?}"))?;
        let found = owner.roll.locate(Mention::new(timer, party), &self.spills);
        found.ok_or_else(|| format!("timer {timer} is missing from the roll of its {party:?}"))
    }

    /// Returns how many mentions their rolls hold.
    fn check_owners(&self) -> Checked<usize> {
        self.owners.check()?;
        ensure!(
            self.owners.len() == self.owners_by_key.len() + self.children_by_name.len(),
            "an owner key outlived its owner"
        );
        let (mut mentions, mut large) = (0, 0);
        for (handle, owner, ()) in self.owners.iter() {
            let name = owner.key;
            let found = match (owner.key(), self.parent(handle.index)) {
                (Some(key), _) => self.owners_by_key.get(&key),
                (None, parent) => parent.and_then(|it| self.children_by_name.get(&(it, name))),
            };
            ensure!(
                found == Some(handle),
                "owner {name} is not found by its key"
            );
            mentions += self.timers(owner, &[Role::Owned, Role::Aimed]).count();
            large += usize::from(owner.roll.has_spilled());
        }
        ensure!(large == self.spills.len(), "a list outlived its owner");
        Ok(mentions)
    }
}

#[cfg(test)]
mod tests {
    use super::super::roll::{INLINE, Roll};
    use super::*;
    use crate::{Scheduler, Ticks, Timer};

    #[test]
    fn the_check_sees_each_kind_of_damage() {
        type Damage = fn(&mut Relations);
        let cases: [(Damage, &str); 9] = [
            (
                |it| it.owners[0].roll = Roll::default(),
                "roll of its Owner",
            ),
            (
                |it| it.owners[1].roll = Roll::default(),
                "roll of its Target",
            ),
            (|it| it.owners.remove(1), "outlived its Target"),
            (|it| it.bonds[0].target = None, "not bound to it"),
            (|it| it.owners[0].key = 11, "owner 11 is not found"),
            (|it| it.bonds[0].key = 77, "key 77 does not lead"),
            (
                |it| it.timers_by_key.remove(&(0, 8), 8),
                "key 8 does not lead",
            ),
            (|it| it.timers_by_key.insert((0, 9), 0), "a key outlived"),
            (
                |it| it.spills.release(&{ it.owners[0].roll }),
                "a list outlived",
            ),
        ];
        for (damage, expected) in cases {
            let mut scheduler = Scheduler::new();
            let [caster, victim] = [10, 20].map(|key| scheduler.add_owner(key));
            let rest = Timer::after(Ticks(9)).owner(caster);
            scheduler.schedule(rest.target(victim).key(0), ()).unwrap();
            for key in 1..=INLINE as u64 {
                scheduler.schedule(rest.key(key), ()).unwrap();
            }
            assert_eq!(scheduler.check_invariants(), Ok(()));
            damage(&mut scheduler.relations);
            let found = scheduler.check_invariants().unwrap_err().to_string();
            assert!(found.contains(expected), "{found}");
        }
    }

    #[test]
    fn the_check_sees_each_kind_of_damage_to_a_tree() {
        type Damage = fn(&mut Relations);
        let cases: [(Damage, &str); 9] = [
            (|it| it.branches[0].parent = 1, "in a cycle"),
            (|it| it.branches[1].next = 7, "is in no tree"),
            (|it| it.branches[2].previous = 2, "do not link back"),
            (|it| it.branches[0].first_child = u32::MAX, "lost a child"),
            (|it| it.owners[1].key = 9, "owner 9 is not found"),
            (|it| it.branches[0].controls.holds = 1, "out of step"),
            (|it| it.branches[2].controls.pausing_timers = 2, "miscounts"),
            (|it| it.unsettled.push(0), "left unsettled"),
            (
                |it| {
                    it.move_under(1, Some(2));
                    it.unsettled.clear();
                },
                "stops itself",
            ),
        ];
        for (damage, expected) in cases {
            let mut scheduler = Scheduler::new();
            let mage = scheduler.add_owner(10);
            let [buffs, actions] = [1, 2].map(|name| scheduler.add_child(mage, name).unwrap());
            let stun = Timer::after(Ticks(9)).owner(buffs).pausing(actions);
            scheduler.schedule(stun, ()).unwrap();
            assert_eq!(scheduler.check_invariants(), Ok(()));
            damage(&mut scheduler.relations);
            let found = scheduler.check_invariants().unwrap_err().to_string();
            assert!(found.contains(expected), "{found}");
        }
    }
}
