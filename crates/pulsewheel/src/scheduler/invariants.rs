//! The slow, obvious check that the scheduler's parts agree with each other.

use super::pass::Lane;
use super::queue::Queue;
use super::record::Position;
use super::standing::Standing;
use super::{Corruption, Event, Scheduler};
use crate::panics::lock;
use crate::storage::{Checked, Handle, ensure};
use crate::time::Ticks;

impl<E: Event> Scheduler<E> {
    /// Checks every internal structure against the others, and says what is wrong. It repairs
    /// nothing. It takes O(n log n), so it is for tests and for an operator's command.
    /// [`health`](Self::health) shows the latest result.
    pub fn check_invariants(&self) -> Result<(), Corruption> {
        let result = self.check().map_err(Corruption);
        *lock(&self.observer.last_check) = Some((self.now(), result.clone()));
        result
    }

    fn check(&self) -> Checked {
        self.timers.check()?;
        let records = self.timers.iter().map(|(id, record, _)| (id.index, record));
        self.relations.check(records)?;
        let running = self.check_lane(Lane::Ordinary)? + self.check_lane(Lane::Urgent)?;
        let aside = self.check_standings()?;
        ensure!(
            running + aside == self.len(),
            "{running} timers run and {aside} are paused or held, but {} are pending",
            self.len()
        );
        self.check_rhythms()?;
        self.check_countdowns()?;
        self.check_sequences()?;
        self.check_debt()
    }

    /// Returns how many timers the lane holds.
    fn check_lane(&self, lane: Lane) -> Checked<usize> {
        let Queue { wheel, latecomers } = &self.agenda[lane];
        let earliest = self.now() + Ticks(self.pass.is_open().into());
        ensure!(
            wheel.cursor() == earliest,
            "the {lane:?} wheel is not at tick {earliest}"
        );
        let (mut count, mut previous) = (0, None);
        let mut sequence_at = |index: u32, position: Position| {
            let Some((_, record, _)) = self.timers.get(index) else {
                return Err(format!("timer {index} is filed, but has finished"));
            };
            ensure!(
                record.position() == position && self.agenda.lane(record) == lane,
                "timer {index} is not where its slot says"
            );
            count += 1;
            Ok(record.sequence())
        };
        wheel.check(|deadline, index, place| {
            let sequence = sequence_at(index, Position::Wheel(place))?;
            if let Some((earlier, before)) = previous.replace((deadline, sequence)) {
                ensure!(
                    earlier != deadline || before < sequence,
                    "tick {deadline} is out of sequence"
                );
            }
            Ok(())
        })?;
        latecomers.check(|entry, key| {
            ensure!(
                sequence_at(entry.item, Position::Latecomer(key))? == entry.sequence,
                "latecomer {} is out of sequence",
                entry.item
            );
            Ok(())
        })?;
        Ok(count)
    }

    /// Returns how many timers are frozen or held.
    fn check_standings(&self) -> Checked<usize> {
        let (mut frozen, mut held, mut waiting) = (0, 0, 0);
        for (handle, record, _) in self.timers.iter() {
            let standing = record.standing_under(self.relations.pace(record.owner));
            ensure!(
                standing == record.standing(),
                "timer {} disagrees with its pauses and holds",
                handle.index
            );
            frozen += usize::from(standing == Standing::Frozen);
            held += usize::from(standing == Standing::Held && !record.is_waiting());
            waiting += usize::from(standing == Standing::Held && record.is_waiting());
        }
        ensure!(
            (frozen, held) == (self.agenda.frozen_len(), self.agenda.held_len())
                && waiting == self.agenda.waiting_len(),
            "the remaining times do not match the paused and held timers"
        );
        Ok(frozen + held + waiting)
    }

    fn check_countdowns(&self) -> Checked {
        for (Handle { index, .. }, record, _) in self.timers.iter() {
            let needs_care = self.relations.links(index, record).restraint.is_some()
                || (record.repeats() && !self.rhythms[index].every.is_simple());
            ensure!(
                match record.is_special() {
                    true => self.fines.get(index).is_some(),
                    false => !needs_care,
                },
                "timer {index} is wrongly marked as special or simple"
            );
            ensure!(
                match record.is_routine() {
                    true => self.watches.get(index).is_some() && !record.repeats(),
                    false => !record.is_waiting(),
                },
                "timer {index} is only partly a routine"
            );
            let countdown = self.countdown(index, record);
            ensure!(
                countdown.fine.speed == self.relations.pace(record.owner).speed(),
                "timer {index} does not run at its owner's speed"
            );
            ensure!(
                countdown.is_sound(self.now()),
                "the fractions of timer {index} do not fit its deadline"
            );
        }
        Ok(())
    }

    fn check_rhythms(&self) -> Checked {
        for (handle, ..) in self.timers.iter().filter(|it| it.1.repeats()) {
            let rhythm = self.rhythms.get(handle.index);
            let valid = rhythm.is_some_and(|rhythm| rhythm.every.admitted(None).is_ok());
            ensure!(valid, "timer {} has no valid repeat", handle.index);
        }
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
        let earliest = self.earliest();
        let (mut due, mut overdue) = (0, 0);
        for (_, record, _) in self.timers.iter() {
            let deadline = self.agenda.timing(record).0.deadline();
            let may_run = match record.position() {
                Position::Wheel(_) => deadline < earliest,
                Position::Latecomer(key) => {
                    let latecomers = &self.agenda[self.agenda.lane(record)].latecomers;
                    latecomers.entry(key).ready_at <= self.now()
                }
                Position::Frozen(_) | Position::Spent | Position::Held(_) => false,
            };
            due += u64::from(may_run);
            overdue += u64::from(may_run && deadline < self.now());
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
        self.pass.budget.check()
    }
}

#[cfg(test)]
mod tests {
    use crate::scheduler::countdown::Fine;
    use crate::scheduler::work::{Speed, Work};
    use crate::{Every, Scheduler, Ticks, TimeScale, Timer};

    #[test]
    fn the_check_sees_each_kind_of_damage_and_repairs_none() {
        type Damage = fn(&mut Scheduler<()>);
        let cases: [(Damage, &str); 15] = [
            (|it| it.timers.remove(0), "has finished"),
            (|it| it.agenda.unfile(&it.timers[0]), "are pending"),
            (|it| it.timers[0] = it.timers[1], "not where its slot says"),
            (|it| it.timers[0].set_sequence(2), "out of sequence"),
            (|it| it.timers[2].set_sequence(0), "share a sequence"),
            (|it| it.agenda.next_sequence = 1, "yet to be issued"),
            (|it| it.timers[2].set_paused(true), "with its pauses"),
            (|it| it.timers[2].set_special(), "wrongly marked"),
            (
                |it| it.rhythms[2].every = Every::rate(Ticks(9)).beats(2),
                "wrongly marked",
            ),
            (
                |it| {
                    let fine = Fine::at(Speed::NORMAL.times(TimeScale::percent(50)));
                    it.fines.keep(2, &mut it.timers[2], fine);
                },
                "its owner's speed",
            ),
            (
                |it| {
                    let overshoot = Work::of(Ticks(1));
                    let fine = Fine {
                        overshoot,
                        ..Fine::WHOLE
                    };
                    it.fines.keep(2, &mut it.timers[2], fine);
                },
                "do not fit its deadline",
            ),
            (|it| it.timers[0].set_routine(), "partly a routine"),
            (|it| it.timers[0].set_repeats(true), "no valid repeat"),
            (|it| it.pass.budget.window = Some(0), "window"),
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
