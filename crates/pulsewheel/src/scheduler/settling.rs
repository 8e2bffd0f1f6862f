//! Bringing timers into line with their owners, many at a time.
//!
//! Whatever changes an owner's controls or its parent leaves it unsettled, and ends by calling
//! [`Scheduler::settle`]. So a call that ends several stuns re-arms all their timers in one order.

use std::mem;

use super::agenda::Standing;
use super::relations::Role;
use super::work::Work;
use super::{Event, Scheduler};
use crate::time::{Tick, Ticks};

/// A timer that a call is about to re-arm. They are taken in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ranked {
    deadline: Tick,
    work: Work,
    sequence: u64,
    index: u32,
}

impl<E: Event> Scheduler<E> {
    #[inline(always)]
    pub(super) fn settle_if_needed(&mut self) {
        if self.relations.is_unsettled() {
            self.settle();
        }
    }

    /// Derives the paces that have changed, and puts those owners' timers under them.
    #[inline(never)]
    pub(super) fn settle(&mut self) {
        self.scratch.clear();
        self.relations.settle_paces(|relations, owner| {
            for index in relations.timers(&relations.owners[owner], &[Role::Owned]) {
                self.timers.prefetch(index);
                self.fines.prefetch(index);
                self.scratch.push((0, index));
            }
        });
        self.prefetch_deadlines();
        for at in 0..self.scratch.len() {
            let index = self.scratch[at].1;
            if !self.follow_owner_in_place(index) {
                self.ranked.push(self.rank(index));
            }
        }
        self.in_rank(Self::follow_owner);
    }

    /// Calls `shift` for each timer within an owner, with `ticks` of that owner's time as its work.
    pub(super) fn shift_within(
        &mut self,
        root: u32,
        ticks: Ticks,
        shift: fn(&mut Self, u32, Work),
    ) {
        self.list_slots(root, &[Role::Owned]);
        self.prefetch_deadlines();
        for &(_, index) in &self.scratch {
            self.ranked.push(self.rank(index));
        }
        self.in_rank(|scheduler, index| {
            let owner = scheduler.timers[index].owner.map_or(root, |it| it.index);
            let speed = scheduler.relations.speed_within(owner, root);
            shift(scheduler, index, speed.over(ticks));
        });
    }

    /// Makes the changes that keep a timer's sequence. Returns false if it must be re-armed.
    #[inline]
    fn follow_owner_in_place(&mut self, index: u32) -> bool {
        let record = &self.timers[index];
        let pace = self.relations.pace(record.owner);
        let (was, is) = (record.standing(), Standing::of(record.is_paused(), pace));
        if is < was {
            return false;
        }
        let mut countdown = self.countdown(index, record);
        if countdown.fine.speed != pace.speed() {
            if is != Standing::Frozen && countdown.timing.runs_at > self.now() {
                return false;
            }
            countdown = countdown.with_speed(pace.speed(), self.now());
        }
        self.put_in_place(index, countdown, is);
        true
    }

    /// Re-arms a timer that is not paused, at its owner's pace.
    #[inline]
    pub(super) fn follow_owner(&mut self, index: u32) {
        let record = &self.timers[index];
        let (pace, old) = (
            self.relations.pace(record.owner),
            self.countdown(index, record),
        );
        let countdown = match old.fine.speed == pace.speed() {
            true => old.within_range(self.now()),
            false => old.with_speed(pace.speed(), self.now()),
        };
        self.rearm(index, countdown, Standing::of(false, pace));
    }

    #[inline]
    fn prefetch_deadlines(&self) {
        for &(_, index) in &self.scratch {
            self.agenda.prefetch(&self.timers[index]);
        }
    }

    #[inline]
    pub(super) fn rank(&self, index: u32) -> Ranked {
        let record = &self.timers[index];
        let countdown = self.countdown(index, record);
        Ranked {
            deadline: countdown.timing.deadline(),
            work: countdown.work(self.now()),
            sequence: record.sequence(),
            index,
        }
    }

    #[inline]
    pub(super) fn in_rank(&mut self, mut rearm: impl FnMut(&mut Self, u32)) {
        let mut ranked = mem::take(&mut self.ranked);
        ranked.sort_unstable();
        ranked.dedup_by_key(|it| it.index);
        ranked.drain(..).for_each(|it| rearm(self, it.index));
        self.ranked = ranked;
    }
}
