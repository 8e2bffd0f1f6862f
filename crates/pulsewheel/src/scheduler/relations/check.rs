//! Checks every link from both ends: from the timer, and from the owner's list.

use foldhash::HashMap;

use super::{Link, Relations, Role, scoped};
use crate::storage::{Checked, Key, ensure};

impl Relations {
    /// `bound` is every timer that has a link, with that link.
    pub(crate) fn check(&self, bound: impl Iterator<Item = (u32, Key<Link>)>) -> Checked {
        let mut listed = self.check_lists()?;
        let (mut links, mut extras_seen, mut keys) = (0, 0, 0);
        let mut claim = |timer: u32, key: Key<Link>, role: Role| {
            let link = self.links.get(key).filter(|link| link.timer == timer);
            let link = link.ok_or_else(|| format!("timer {timer} has another timer's link"))?;
            ensure!(
                listed.remove(&key.bits()) == link.owner.map(|_| role),
                "timer {timer} is missing from an owner's {role:?} list"
            );
            links += 1;
            Ok(link)
        };
        for (timer, key) in bound {
            let link = claim(timer, key, Role::Owned)?;
            let Some(extras) = link.extras else { continue };
            let extras = self
                .extras
                .get(extras)
                .ok_or("a link's extras do not exist")?;
            extras_seen += 1;
            for aimed in [extras.target, extras.tie].into_iter().flatten() {
                ensure!(
                    link.owner.is_some(),
                    "timer {timer} is aimed, but has no owner"
                );
                claim(timer, aimed, Role::Aimed)?;
            }
            if let Some(key) = extras.key {
                let holder = self.timers_by_key.get(&scoped(link.owner, key));
                ensure!(
                    holder == Some(timer),
                    "key {key} does not lead to its timer, {timer}"
                );
                keys += 1;
            }
        }
        ensure!(
            listed.is_empty(),
            "an owner lists a timer that is not bound to it"
        );
        ensure!(keys == self.timers_by_key.len(), "a key outlived its timer");
        ensure!(
            links == self.links.len() && extras_seen == self.extras.len(),
            "a link outlived its timer"
        );
        Ok(())
    }

    /// Returns the role of each link that is on a list.
    fn check_lists(&self) -> Checked<HashMap<u32, Role>> {
        self.owners.check()?;
        ensure!(
            self.owners.len() == self.owners_by_key.len(),
            "an owner key outlived its owner"
        );
        let mut listed = HashMap::default();
        for (handle, owner, ()) in self.owners.iter() {
            let name = owner.key;
            ensure!(
                self.owners_by_key.get(&name) == Some(handle),
                "owner {name} is not found by its key"
            );
            for role in [Role::Owned, Role::Aimed] {
                let (mut previous, mut next) = (None, owner.first_links[role as usize]);
                while let Some(key) = next {
                    let link = self.links.get(key);
                    let link =
                        link.filter(|link| link.previous == previous && link.owner == Some(handle));
                    let link =
                        link.ok_or_else(|| format!("the {role:?} list of owner {name} is broken"))?;
                    listed.insert(key.bits(), role);
                    (previous, next) = (next, link.next);
                }
            }
        }
        Ok(listed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Scheduler, Ticks, Timer};

    #[test]
    fn the_check_sees_each_kind_of_damage() {
        type Damage = fn(&mut Relations);
        let cases: [(Damage, &str); 7] = [
            (
                |it| it.owners[0].first_links[0] = None,
                "missing from an owner's Owned list",
            ),
            (
                |it| it.owners[1].first_links[1] = None,
                "missing from an owner's Aimed list",
            ),
            (
                |it| it.owners[1].first_links[0] = it.owners[0].first_links[0],
                "list of owner 20 is broken",
            ),
            (
                |it| {
                    let [head, _] = it.owners[0].first_links;
                    let second = it.links[head.unwrap()].next.unwrap();
                    it.links[second].previous = Some(second);
                },
                "list of owner 10 is broken",
            ),
            (|it| it.owners[0].key = 11, "owner 11 is not found"),
            (
                |it| _ = it.timers_by_key.remove(&(0, 7)),
                "key 7 does not lead",
            ),
            (|it| it.timers_by_key.insert((0, 8), 0), "a key outlived"),
        ];
        for (damage, expected) in cases {
            let mut scheduler = Scheduler::new();
            let [caster, victim] = [10, 20].map(|key| scheduler.add_owner(key));
            let cast = Timer::after(Ticks(3)).owner(caster).target(victim).key(7);
            scheduler.schedule(cast, ()).unwrap();
            let rest = Timer::after(Ticks(9)).owner(caster);
            scheduler.schedule(rest, ()).unwrap();
            damage(&mut scheduler.relations);
            let found = scheduler.check_invariants().unwrap_err().to_string();
            assert!(found.contains(expected), "{found}");
        }
    }
}
