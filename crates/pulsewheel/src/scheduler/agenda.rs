//! When each timer is due: a wheel for each lane, and the remaining times of frozen timers.
//! Every timer is in exactly one of the three.

use std::ops::{Index, IndexMut};

use super::pass::{Heads, Lane};
use super::record::{Position, Record};
use super::wheel::Wheel;
use crate::storage::Pool;
use crate::time::{Tick, Ticks};

#[derive(Debug)]
pub(crate) struct Agenda {
    pub(crate) now: Tick,
    pub(crate) next_sequence: u64,
    /// Where urgent timers go, which is with the rest if priorities are off.
    urgent_lane: Lane,
    wheels: [Wheel; 2],
    pub(crate) frozen: Pool<Ticks>,
}

impl Agenda {
    pub(crate) fn new(now: Tick, priorities: bool) -> Agenda {
        Agenda {
            now,
            next_sequence: 0,
            urgent_lane: if priorities {
                Lane::Urgent
            } else {
                Lane::Ordinary
            },
            wheels: [Wheel::new(now), Wheel::new(now)],
            frozen: Pool::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn lane(&self, record: &Record) -> Lane {
        match record.is_urgent() {
            true => self.urgent_lane,
            false => Lane::Ordinary,
        }
    }

    /// The lowest deadline that a timer can be given. A running one cannot join an open pass; a
    /// frozen one meets that rule only when it resumes.
    #[inline(always)]
    pub(crate) fn floor(&self, frozen: bool) -> Tick {
        if frozen {
            self.now
        } else {
            self[Lane::Ordinary].cursor()
        }
    }

    /// A frozen timer's deadline counts as `now` plus its remaining time.
    pub(crate) fn deadline(&self, record: &Record) -> Tick {
        match record.position() {
            Position::Running(place) => self[self.lane(record)].deadline(place),
            Position::Frozen(key) => self.now + self.frozen[key],
        }
    }

    /// Prepares for reading or changing a timer's deadline.
    #[inline]
    pub(crate) fn prefetch(&self, record: &Record) {
        if let Position::Running(place) = record.position() {
            self[self.lane(record)].prefetch(place);
        }
    }

    pub(crate) fn remaining(&self, record: &Record) -> Ticks {
        self.deadline(record) - self.now
    }

    /// Files a timer that is filed nowhere, with a fresh sequence. The deadline is in range.
    #[inline(always)]
    pub(crate) fn file(&mut self, index: u32, record: &mut Record, deadline: Tick, frozen: bool) {
        record.set_sequence(self.next_sequence);
        self.next_sequence += 1;
        let position = if frozen {
            Position::Frozen(self.frozen.insert(deadline - self.now))
        } else {
            let lane = self.lane(record);
            Position::Running(self[lane].insert(deadline, index))
        };
        record.set_position(position);
    }

    #[inline(always)]
    pub(crate) fn unfile(&mut self, record: &Record) {
        let lane = self.lane(record);
        match record.position() {
            Position::Running(place) => self[lane].remove(place),
            Position::Frozen(key) => _ = self.frozen.remove(key),
        }
    }

    /// Moves a timer, bringing the deadline into range.
    pub(crate) fn refile(&mut self, index: u32, record: &mut Record, deadline: Tick, frozen: bool) {
        self.unfile(record);
        let deadline = deadline.max(self.floor(frozen)).min(Tick::LAST_DEADLINE);
        self.file(index, record, deadline, frozen);
    }

    /// Stops a timer's countdown, if it is running. It keeps its sequence.
    pub(crate) fn freeze(&mut self, record: &mut Record) {
        if !record.is_frozen() {
            let remaining = self.remaining(record);
            self.unfile(record);
            record.set_position(Position::Frozen(self.frozen.insert(remaining)));
        }
    }

    /// Timers in released ticks: the debt before a pass, and what is left during one.
    #[inline]
    pub(crate) fn due_len(&self) -> u64 {
        self.wheels
            .iter()
            .map(|wheel| u64::from(wheel.due_len()))
            .sum()
    }

    /// Running timers with a deadline before `now`, during a pass or between two.
    pub(crate) fn overdue_len(&self) -> u64 {
        let overdue = |wheel: &Wheel| u64::from(wheel.due_before(self.now));
        self.wheels.iter().map(overdue).sum()
    }

    /// Both wheels have been refilled.
    #[inline]
    pub(crate) fn heads(&self) -> Heads {
        Heads {
            ordinary: self[Lane::Ordinary].batch.deadline(),
            urgent: self[Lane::Urgent].batch.deadline(),
        }
    }

    pub(crate) fn first_deadline(&self) -> Option<Tick> {
        self.wheels.iter().filter_map(Wheel::first).min()
    }

    /// Makes this tick's timers due.
    pub(crate) fn release(&mut self) {
        self.wheels.iter_mut().for_each(Wheel::release);
    }

    /// Moves to `now`, making due whatever is passed on the way.
    #[cfg(feature = "serde")]
    pub(crate) fn release_before(&mut self, now: Tick) {
        for wheel in &mut self.wheels {
            while let Some(tick) = wheel.first_waiting().filter(|&tick| tick < now) {
                wheel.skip_to(tick);
                wheel.release();
            }
        }
        self.skip_to(now);
    }

    /// Moves over ticks that have no timers.
    pub(crate) fn skip_to(&mut self, tick: Tick) {
        self.now = tick;
        self.wheels.iter_mut().for_each(|wheel| wheel.skip_to(tick));
    }
}

impl Index<Lane> for Agenda {
    type Output = Wheel;

    #[inline(always)]
    fn index(&self, lane: Lane) -> &Wheel {
        &self.wheels[lane as usize]
    }
}

impl IndexMut<Lane> for Agenda {
    #[inline(always)]
    fn index_mut(&mut self, lane: Lane) -> &mut Wheel {
        &mut self.wheels[lane as usize]
    }
}
