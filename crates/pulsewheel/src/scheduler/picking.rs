//! Finding the next due timer, and asking for the memory of those after it.
//!
//! Most events take the plain path, which is inlined into the host's loop: the next one in the
//! ordinary wheel's batch. The rest are chosen by the pass.

use super::pass::{Heads, Lane};
use super::{Event, Scheduler};
use crate::time::Tick;

impl<E: Event> Scheduler<E> {
    /// The deadline and slot of the timer that the plain path would take. It stays where it is.
    #[inline(always)]
    pub(super) fn expected(&self) -> Option<(Tick, u32)> {
        self.first_in_batch(Lane::Ordinary)
    }

    /// For when nothing is [`expected`](Self::expected), and so the clock has not been read.
    #[inline(never)]
    pub(super) fn lap_and_pick(&mut self) -> Option<(Tick, u32)> {
        match self.pass.lap() && self.pass.has_room_for_batch() && self.refill(Lane::Ordinary) {
            true => self.pop(Lane::Ordinary),
            false => self.pick(),
        }
    }

    /// For when a timer is [`expected`](Self::expected), but the plain path cannot take it.
    #[inline(never)]
    pub(super) fn watch_or_pick(&mut self, due: Tick, index: u32) -> Option<(Tick, u32)> {
        if !self.pass.is_sure_but_watched() {
            return self.pick();
        }
        let elapsed = self.pass.stopwatch.elapsed();
        self.observer.handler_returned(self.now(), elapsed);
        self.announce(due, index, elapsed);
        self.agenda[Lane::Ordinary].wheel.batch.remove_first();
        Some((due, index))
    }

    /// Tells the observer of the next event. It stays filed meanwhile, so that a panic in `kind`
    /// loses nothing.
    #[inline(always)]
    pub(super) fn announce(&mut self, due: Tick, index: u32, elapsed: u64) {
        let (_, record, event) = self.timers.live(index);
        let mut late = self.now() - due;
        if record.is_special() {
            late -= self.fines[index].time_held;
        }
        self.observer
            .handing_out(event.kind(), late, self.timers.len(), elapsed);
        if self.observer.tally.is_some() {
            self.tally_run(index, late);
        }
    }

    /// Takes the timer that the pass chooses out of the agenda, and gives its deadline and its slot.
    #[inline(never)]
    fn pick(&mut self) -> Option<(Tick, u32)> {
        self.open_pass();
        let has_wakes = self.backlog_of_wakes() > 0;
        if has_wakes {
            self.catch_up_with_wakes();
        }
        let mut heads = self.heads();
        heads.any_latecomer |= has_wakes;
        let watched_for = self.handler_returned();
        let lane = self.pass.choose(heads, self.now())?;
        let head = self.agenda[lane].head(|index| self.timers[index].sequence())?;
        if let Some(elapsed) = watched_for {
            self.announce(head.deadline, head.index, elapsed);
        }
        if !head.is_latecomer {
            return self.pop(lane);
        }
        self.agenda[lane].latecomers.remove_first_ready();
        Some((head.deadline, head.index))
    }

    /// Asks the pass for room for work of a lane that is no timer's run, and counts it as an event.
    pub(super) fn step(&mut self, lane: Lane) -> bool {
        self.pass.lap();
        let heads = self.heads();
        let elapsed = self.pass.watched.then(|| self.pass.observed_elapsed());
        let is_admitted = self.pass.step(lane, heads, self.now());
        // Otherwise the handler's call lasts until it does return.
        if is_admitted && let Some(elapsed) = elapsed {
            self.observer.handler_returned(self.now(), elapsed);
        }
        is_admitted
    }

    /// Tells the observer, if it is watching, and gives the time that it was told.
    #[inline(always)]
    fn handler_returned(&mut self) -> Option<u64> {
        let elapsed = self.pass.watched.then(|| self.pass.observed_elapsed())?;
        self.observer.handler_returned(self.now(), elapsed);
        self.look_for_successor();
        Some(elapsed)
    }

    #[inline(always)]
    fn heads(&mut self) -> Heads {
        Heads {
            ordinary: self.first_due(Lane::Ordinary),
            urgent: self.first_due(Lane::Urgent),
            any_latecomer: self.agenda[Lane::Ordinary].latecomers.ready_len() > 0,
        }
    }

    #[inline(always)]
    pub(super) fn first_due(&mut self, lane: Lane) -> Option<Tick> {
        self.refill(lane);
        self.agenda[lane].first_due()
    }

    /// Returns whether there is a new batch.
    #[inline(always)]
    fn refill(&mut self, lane: Lane) -> bool {
        let refilled = self.agenda[lane].wheel.refill();
        if refilled && self.agenda[lane].wheel.batch.unhinted().next().is_some() {
            self.prefetch_unhinted(lane);
        }
        refilled
    }

    #[inline(always)]
    fn pop(&mut self, lane: Lane) -> Option<(Tick, u32)> {
        let first = self.first_in_batch(lane);
        self.agenda[lane].wheel.batch.remove_first();
        first
    }

    /// It also asks for one timer a batch ahead, and for the owners of one half a batch ahead. A
    /// processor drops requests that come in a burst.
    #[inline(always)]
    fn first_in_batch(&self, lane: Lane) -> Option<(Tick, u32)> {
        let batch = &self.agenda[lane].wheel.batch;
        let (first, hints) = (batch.first()?, batch.hints());
        self.timers.prefetch(hints.far);
        if self.has_parts {
            self.prefetch_parts(hints.far);
            self.prefetch_parties(hints.near);
        }
        Some(first)
    }

    /// For `pulsewheel-lua`, and no part of the API. The slots of timers that will probably be
    /// handed out soon, and a little later. They may be anything.
    #[doc(hidden)]
    #[inline]
    pub fn upcoming_slots(&self) -> [u32; 2] {
        let hints = self.agenda[Lane::Ordinary].wheel.batch.hints();
        [hints.near, hints.far]
    }

    /// For `bevy_pulsewheel`, and no part of the API. A few events that will probably be handed out
    /// next. Their slots have been prefetched.
    #[doc(hidden)]
    #[inline]
    pub fn upcoming_events(&self) -> impl Iterator<Item = &E> {
        let items = self.agenda[Lane::Ordinary].wheel.batch.items();
        items.filter_map(|(slot, _)| Some(self.timers.get(slot)?.2))
    }

    /// Asks for what a new batch needs and no hint has told of, so that the cache misses overlap.
    #[inline(never)]
    fn prefetch_unhinted(&self, lane: Lane) {
        let batch = &self.agenda[lane].wheel.batch;
        let unhinted = batch.unhinted();
        unhinted.clone().for_each(|it| self.timers.prefetch(it));
        if self.has_parts {
            unhinted.clone().for_each(|it| self.prefetch_parts(it));
            unhinted.for_each(|it| self.prefetch_parties(it));
        }
    }

    #[inline(always)]
    fn prefetch_parts(&self, index: u32) {
        self.rhythms.prefetch(index);
        self.watches.prefetch(index);
        self.relations.prefetch_bond(index);
    }

    /// Only a timer's last run changes the records of its owners.
    #[inline(always)]
    fn prefetch_parties(&self, index: u32) {
        let Some(record) = self.timers.peek(index) else {
            return;
        };
        if record.is_special() {
            self.fines.prefetch(index);
        }
        if record.is_routine() {
            return self.watches[index].footprint.prefetch();
        }
        if !record.repeats() {
            self.relations.prefetch_parties(index, record);
        }
    }
}
