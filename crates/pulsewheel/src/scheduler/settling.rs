//! Bringing timers into line with their owners.
//!
//! Whatever changes an owner's controls or its parent leaves it unsettled, and ends by calling
//! [`Scheduler::settle`]. So a call that ends several stuns re-arms all their timers in one order.

use std::mem;

use super::relations::{Pace, Role};
use super::standing::Standing;
use super::{Event, Scheduler};

impl<E: Event> Scheduler<E> {
    #[inline(always)]
    pub(super) fn settle_if_needed(&mut self) {
        if self.relations.unsettled_len() > 0 {
            self.settle();
        }
    }

    /// Derives the paces that have changed, and puts those owners' timers under them.
    #[inline(never)]
    pub(super) fn settle(&mut self) {
        let (mut listed, may_overlap) = (
            mem::take(&mut self.paced),
            self.relations.unsettled_len() > 1,
        );
        self.relations.settle_paces(|relations, owner| {
            let owner = &relations.owners[owner];
            relations.timers(owner, &[Role::Owned]).for_each(|index| {
                self.timers.prefetch(index);
                self.fines.prefetch(index);
                listed.push((index, owner.pace));
            });
        });
        if may_overlap {
            listed.sort_unstable_by_key(|&(index, _)| index);
            listed.dedup_by_key(|&mut (index, _)| index);
            for (index, pace) in &mut listed {
                *pace = self.relations.pace(self.timers[*index].owner);
            }
        }
        for &(index, _) in &listed {
            self.agenda.prefetch(&self.timers[index]);
        }
        for (index, pace) in listed.drain(..) {
            self.follow(index, pace);
        }
        self.paced = listed;
        self.finish_moves();
    }

    /// Puts a timer under its owner's pace. If that frees it, or changes when it falls due, this
    /// begins a move. Otherwise it keeps its sequence.
    #[inline(always)]
    pub(super) fn follow(&mut self, index: u32, pace: Pace) {
        let (now, timer) = (self.now(), self.filed(index));
        let (old, standing) = (timer.countdown(), timer.record.standing_under(pace));
        let is_routine = timer.record.is_routine();
        let is_freed = standing < timer.record.standing();
        let (new, moves) = if old.fine.speed != pace.speed() {
            let is_counting = standing != Standing::Frozen && old.timing.runs_at > now;
            (old.with_speed(pace.speed(), now), is_freed || is_counting)
        } else if is_freed {
            (old.within_range(now), true)
        } else {
            (old, false)
        };
        match moves {
            true => timer.begin_move([old, new], standing),
            false => timer.put_in_place(new, standing),
        }
        if is_routine {
            self.keep_clock(index, [old, new]);
        }
    }
}
