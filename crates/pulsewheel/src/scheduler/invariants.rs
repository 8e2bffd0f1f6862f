//! The slow, obvious check that the scheduler's parts agree with each other.

use std::sync::PoisonError;

use super::pass::Lane;
use super::record::Position;
use super::{Corruption, Event, Scheduler};
use crate::storage::{Checked, ensure};
use crate::time::Ticks;

impl<E: Event> Scheduler<E> {
    /// Checks every internal structure against the others, and says what is wrong. It repairs
    /// nothing. It takes O(n log n), so it is for tests and for an operator's command.
    /// [`health`](Self::health) shows the latest result.
    pub fn check_invariants(&self) -> Result<(), Corruption> {
        let result = self.check().map_err(Corruption);
        let last_check = self.observer.last_check.lock();
        *last_check.unwrap_or_else(PoisonError::into_inner) = Some((self.now(), result.clone()));
        result
    }

    fn check(&self) -> Checked {
        self.timers.check()?;
        let bound = self
            .timers
            .iter()
            .filter_map(|(handle, record, _)| Some((handle.index, record.link?)));
        self.relations.check(bound)?;
        let running = self.check_lane(Lane::Ordinary)? + self.check_lane(Lane::Urgent)?;
        let frozen = self.check_pauses()?;
        ensure!(
            running + frozen == self.len(),
            "{running} timers run and {frozen} are paused, but {} are pending",
            self.len()
        );
        self.check_rhythms()?;
        self.check_sequences()?;
        self.check_debt()
    }

    /// Returns how many timers the lane holds.
    fn check_lane(&self, lane: Lane) -> Checked<usize> {
        let earliest = self.now() + Ticks(self.pass.is_open().into());
        ensure!(
            self.agenda[lane].cursor() == earliest,
            "the {lane:?} wheel is not at tick {earliest}"
        );
        let (mut count, mut previous) = (0, None);
        self.agenda[lane].check(|deadline, index, place| {
            let Some((_, record, _)) = self.timers.get(index) else {
                return Err(format!("the wheel holds timer {index}, which has finished"));
            };
            ensure!(
                record.position() == Position::Running(place) && self.agenda.lane(record) == lane,
                "timer {index} is not where its slot says"
            );
            if let Some((earlier, sequence)) = previous.replace((deadline, record.sequence())) {
                ensure!(
                    earlier != deadline || sequence < record.sequence(),
                    "tick {deadline} is out of sequence"
                );
            }
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    /// Returns how many timers are frozen.
    fn check_pauses(&self) -> Checked<usize> {
        let mut frozen = 0;
        for (handle, record, _) in self.timers.iter() {
            let held = record.is_paused() || self.relations.owner_is_paused(record.link);
            ensure!(
                held == record.is_frozen(),
                "timer {} disagrees with its pauses",
                handle.index
            );
            frozen += usize::from(held);
        }
        ensure!(
            frozen == self.agenda.frozen.len(),
            "the remaining times do not match the paused timers"
        );
        Ok(frozen)
    }

    fn check_rhythms(&self) -> Checked {
        let mut repeats = 0;
        for (handle, record, _) in self.timers.iter() {
            let Some(key) = record.rhythm else { continue };
            let valid = self
                .rhythms
                .get(key)
                .is_some_and(|rhythm| rhythm.every.validate().is_ok());
            ensure!(valid, "timer {} has no valid repeat", handle.index);
            repeats += 1;
        }
        ensure!(repeats == self.rhythms.len(), "a repeat outlived its timer");
        Ok(())
    }

    fn check_sequences(&self) -> Checked {
        let mut sequences: Vec<u64> = self
            .timers
            .iter()
            .map(|(_, record, _)| record.sequence())
            .collect();
        sequences.sort_unstable();
        ensure!(
            sequences.is_sorted_by(|a, b| a < b),
            "two timers share a sequence"
        );
        ensure!(
            sequences.last() < Some(&self.agenda.next_sequence),
            "a timer has a sequence that is yet to be issued"
        );
        Ok(())
    }

    fn check_debt(&self) -> Checked {
        let earliest = self.agenda.floor(false);
        let running = self
            .timers
            .iter()
            .filter(|(_, record, _)| !record.is_frozen());
        let (mut due, mut overdue) = (0, 0);
        for deadline in running.map(|(_, record, _)| self.agenda.deadline(record)) {
            due += u64::from(deadline < earliest);
            overdue += u64::from(deadline < self.now());
        }
        ensure!(
            due == self.agenda.due_len(),
            "{due} timers are due, but the count is {}",
            self.agenda.due_len()
        );
        ensure!(
            overdue == self.agenda.overdue_len(),
            "{overdue} timers are overdue, but the count is {}",
            self.agenda.overdue_len()
        );
        ensure!(
            self.pass.is_open() || self.pass.budget.window_is_valid(due),
            "a debt of {due} has no window for repayment"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Every, Scheduler, Ticks, Timer};

    #[test]
    fn the_check_sees_each_kind_of_damage_and_repairs_none() {
        type Damage = fn(&mut Scheduler<()>);
        let cases: [(Damage, &str); 10] = [
            (|it| _ = it.timers.remove(0), "has finished"),
            (|it| it.agenda.unfile(&it.timers[0]), "are pending"),
            (|it| it.timers[0] = it.timers[1], "not where its slot says"),
            (|it| it.timers[0].set_sequence(2), "out of sequence"),
            (|it| it.timers[2].set_sequence(0), "share a sequence"),
            (|it| it.agenda.next_sequence = 1, "yet to be issued"),
            (
                |it| it.relations.owners[0].pauses = 1,
                "disagrees with its pauses",
            ),
            (|it| it.timers[2].rhythm = None, "repeat outlived"),
            (|it| it.pass.budget.window = None, "a debt of 2"),
            (|it| it.agenda.now += Ticks(1), "not at tick 2"),
        ];
        for (damage, expected) in cases {
            let mut scheduler = Scheduler::new();
            let mob = scheduler.add_owner(1);
            scheduler.schedule(Ticks(0), ()).unwrap();
            scheduler.schedule(Ticks(0), ()).unwrap();
            scheduler
                .repeat(Timer::after(Ticks(9)).owner(mob), Every::rate(Ticks(9)), ())
                .unwrap();
            scheduler.advance();
            assert_eq!(scheduler.check_invariants(), Ok(()));

            damage(&mut scheduler);
            let found = scheduler.check_invariants().unwrap_err();
            assert!(found.to_string().contains(expected), "{found}");
            assert_eq!(
                scheduler
                    .observer
                    .last_check
                    .lock()
                    .unwrap()
                    .clone()
                    .unwrap()
                    .1,
                Err(found.clone())
            );
            assert_eq!(scheduler.check_invariants(), Err(found));
        }
    }
}
