//! Running ticks: opening a pass, handing out its events, and moving time on.

use super::pass::Lane;
use super::record::{Position, Record};
use super::timer::Links;
use super::{Cut, Event, Fired, Host, PassReport, Scheduler};
use crate::storage::{Handle, prefetch};
use crate::time::{Tick, Ticks};

impl<E: Event> Scheduler<E> {
    /// Hands each due event to `handler` until the pass stops, then advances one tick. For a
    /// handler that needs a world which holds the scheduler, see [`Host`].
    ///
    /// # Panics
    /// As [`Host::run_tick`].
    #[inline]
    #[track_caller]
    pub fn run_tick(&mut self, handler: impl FnMut(&mut Self, Fired<E>)) -> PassReport {
        Host::run_tick(self, handler)
    }

    /// The next due event. The first call of a tick opens its pass; from then on, new timers land
    /// on later ticks. After `None` there is nothing more until [`advance`](Self::advance).
    ///
    /// The time until the next call counts as this event's cost.
    ///
    /// # Panics
    /// If called from inside a `run_tick` handler.
    #[inline(always)]
    #[track_caller]
    pub fn next_due(&mut self) -> Option<Fired<E>> {
        self.forbid_in_handler("next_due");
        self.pull()
    }

    /// [`next_due`](Self::next_due), but a timer's last run does not end it. It stays pending with
    /// its id, links and key, [paused](Self::pause) with no time left, and a clone is handed out.
    ///
    /// Then [`cancel`](Self::cancel) it, or [`resume_after`](Self::resume_after) a delay. It is for
    /// bindings in which a callback decides, by what it returns, whether its timer goes on.
    ///
    /// # Panics
    /// If called from inside a `run_tick` handler.
    #[inline(always)]
    #[track_caller]
    pub fn next_due_held(&mut self) -> Option<Fired<E>>
    where
        E: Clone,
    {
        self.forbid_in_handler("next_due_held");
        let (due, index) = self.pop_due()?;
        let next = self.rearm(due, index);
        if next.is_none() {
            let record = &mut self.timers[index];
            record.set_paused(true);
            record.set_position(Position::Frozen(self.agenda.frozen.insert(Ticks(0))));
            if let Some(rhythm) = record.rhythm.take() {
                self.rhythms.remove(rhythm);
            }
        }
        let (handle, record, event) = self.timers.live(index);
        let links = self.relations.links(record.link);
        Some(self.fired(handle, due, links, next, event.clone()))
    }

    /// Closes this tick's pass, and adds one to [`now`](Self::now). Events that are still due keep
    /// their deadlines and their order.
    ///
    /// # Panics
    /// If called from inside a `run_tick` handler.
    #[track_caller]
    pub fn advance(&mut self) -> PassReport {
        self.forbid_in_handler("advance");
        self.open_pass();
        let report = self.pass.close(self.now(), self.agenda.due_len());
        self.agenda.now += Ticks(1);
        self.observer
            .pass_closed(&report, self.timers.len(), self.pass.last_reading());
        report
    }

    /// Makes the next pass to open end where a recorded one did, whatever the clock and the limits
    /// say. See [`PassReport::cut`].
    pub fn replay(&mut self, cut: Cut) {
        self.pass.next_replay = Some(cut);
    }

    /// The earliest deadline of a timer that is not paused. It is in the past if events are overdue.
    pub fn next_deadline(&self) -> Option<Tick> {
        self.agenda.first_deadline()
    }

    /// Jumps over ticks on which nothing is due, to `until` at most, and returns how far it went.
    /// The cost does not depend on the distance. It does nothing while a pass is open, and never
    /// goes past tick 2^62.
    pub fn skip_idle(&mut self, until: Tick) -> Ticks {
        if self.pass.is_open() {
            return Ticks(0);
        }
        let stop = until
            .min(self.next_deadline().unwrap_or(until))
            .min(Tick::LAST_JUMP);
        let from = self.now();
        let skipped = stop - from;
        if skipped > Ticks(0) {
            self.agenda.skip_to(stop);
            self.pass.budget.end_pass(0);
            self.observer.skipped(from, stop, self.timers.len());
        }
        skipped
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn forbid_in_handler(&self, method: &str) {
        if self.in_handler {
            nested_call(method);
        }
    }

    #[inline(always)]
    pub(crate) fn pull(&mut self) -> Option<Fired<E>> {
        let (due, index) = self.pop_due()?;
        Some(self.hand_out(due, index))
    }

    /// Takes the next due timer out of its wheel, and gives its deadline and its slot.
    #[inline(always)]
    fn pop_due(&mut self) -> Option<(Tick, u32)> {
        self.pass.lap();
        let next = if self.pass.is_plain()
            && let Some(next) = self.pop(Lane::Ordinary)
        {
            next
        } else {
            self.choose_and_pop()?
        };
        self.pass.count_event();
        Some(next)
    }

    #[inline(never)]
    fn choose_and_pop(&mut self) -> Option<(Tick, u32)> {
        self.open_pass();
        for lane in [Lane::Ordinary, Lane::Urgent] {
            if self.agenda[lane].refill() {
                self.prefetch(lane);
            }
        }
        if self.pass.watched {
            return self.watch_and_pop();
        }
        let lane = self.pass.choose(self.agenda.heads(), self.now())?;
        self.pop(lane)
    }

    #[inline(never)]
    fn watch_and_pop(&mut self) -> Option<(Tick, u32)> {
        let (now, elapsed) = (self.now(), self.pass.observed_elapsed());
        self.observer.handler_returned(now, elapsed);
        let lane = self.pass.choose(self.agenda.heads(), now)?;
        let batch = &self.agenda[lane].batch;
        // The event stays filed meanwhile, so that a panic in `kind` loses nothing.
        let (due, (index, _)) = batch.deadline().zip(batch.items().next())?;
        let kind = self.timers.live(index).2.kind();
        self.observer
            .handing_out(kind, now - due, self.timers.len(), elapsed);
        self.pop(lane)
    }

    /// Asks for one slot of the next batch each time. A processor drops requests that come in a burst.
    #[inline(always)]
    fn pop(&mut self, lane: Lane) -> Option<(Tick, u32)> {
        let batch = &mut self.agenda[lane].batch;
        self.timers.prefetch(batch.hint());
        batch.pop()
    }

    fn open_pass(&mut self) {
        if !self.pass.is_open() {
            self.pass.watched = self.observer.pass_opens(self.pass.budget.is_timed());
            self.pass.open(self.agenda.due_len());
            self.agenda.release();
        }
    }

    /// Asks for all that a new batch will need, so that the cache misses overlap. Met one by one
    /// between handlers, each would be paid in full.
    fn prefetch(&self, lane: Lane) {
        let batch = &self.agenda[lane].batch;
        batch
            .unhinted()
            .for_each(|index| self.timers.prefetch(index));
        if self.relations.any_links() || self.rhythms.len() > 0 {
            batch
                .items()
                .for_each(|(index, _)| self.prefetch_parts(&self.timers[index]));
            let records = batch.items().map(|(index, _)| &self.timers[index]);
            let one_shots = records.filter(|record| record.rhythm.is_none());
            for link in one_shots.filter_map(|record| record.link) {
                self.relations.prefetch_owner(link);
            }
        }
    }

    #[inline]
    fn prefetch_parts(&self, record: &Record) {
        if let Some(link) = record.link {
            self.relations.prefetch(link);
        }
        if let Some(rhythm) = record.rhythm {
            prefetch(&self.rhythms[rhythm]);
        }
    }

    #[inline(always)]
    fn hand_out(&mut self, due: Tick, index: u32) -> Fired<E> {
        if self.timers[index].has_parts() {
            return self.hand_out_with_parts(due, index);
        }
        let (handle, _, event) = self.timers.remove(index);
        self.fired(handle, due, Links::default(), None, event)
    }

    #[inline(always)]
    fn hand_out_with_parts(&mut self, due: Tick, index: u32) -> Fired<E> {
        let (handle, record, _) = self.timers.live(index);
        let links = self.relations.links(record.link);
        let (missed, event) = self.rearm_or_finish(due, index);
        self.fired(handle, due, links, missed, event)
    }

    /// `missed` is `None` on a last run.
    #[inline(always)]
    fn fired(
        &self,
        handle: Handle,
        due: Tick,
        links: Links,
        missed: Option<u64>,
        event: E,
    ) -> Fired<E> {
        Fired {
            id: self.id(handle),
            event,
            due,
            late: self.now() - due,
            missed: missed.unwrap_or(0),
            last: missed.is_none(),
            owner: links.owner,
            target: links.target,
            tie: links.tie,
            key: links.key,
        }
    }

    /// Files a repeat for its next run, if it has one, and returns the beats that it has missed.
    #[inline(always)]
    fn rearm(&mut self, due: Tick, index: u32) -> Option<u64> {
        let record = &mut self.timers[index];
        let next = self.rhythms[record.rhythm?].next(due, self.agenda.now, &mut self.dealer)?;
        self.agenda.file(index, record, next.deadline, false);
        Some(next.missed)
    }

    /// Returns what [`rearm`](Self::rearm) does, and the event.
    #[inline(never)]
    fn rearm_or_finish(&mut self, due: Tick, index: u32) -> (Option<u64>, E) {
        if let Some(missed) = self.rearm(due, index) {
            // Cloned last, so that a panic in `clone` finds everything in order.
            let clone = self
                .clone_event
                .expect("arming a repeat sets the clone function");
            return (Some(missed), clone(self.timers.live(index).2));
        }
        let (_, record, event) = self.timers.remove(index);
        self.free_parts(&record);
        (None, event)
    }
}

#[cold]
#[track_caller]
fn nested_call(method: &str) -> ! {
    panic!(
        "`{method}` was called from inside a `run_tick` handler or a pulse, but a tick has only one pass"
    )
}
