//! Checks every link from both ends: from the timer, and from the owner's roll.

use super::{Bond, Mention, Party, Record, Relations, Role, scoped};
use crate::storage::{Checked, Handle, ensure};

impl Relations {
    /// `timers` is every timer.
    pub(in crate::scheduler) fn check<'a>(
        &self,
        timers: impl Iterator<Item = (u32, &'a Record)>,
    ) -> Checked {
        let (mut mentions, mut keys_in_table) = (0, 0);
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
            if let Some(key) = bond.key {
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
            self.owners.len() == self.owners_by_key.len(),
            "an owner key outlived its owner"
        );
        let (mut mentions, mut large) = (0, 0);
        for (handle, owner, ()) in self.owners.iter() {
            let name = owner.key;
            ensure!(
                self.owners_by_key.get(&name) == Some(handle),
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
            (|it| it.bonds[0].key = Some(77), "key 77 does not lead"),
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
}
