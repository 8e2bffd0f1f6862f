//! Running ticks: opening a pass, handing out its events, and moving time on.

use super::agenda::Route;
use super::pass::Lane;
use super::timer::Links;
use super::timing::Timing;
use super::{Cut, Event, Fired, Host, PassReport, Scheduler};
use crate::storage::Handle;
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
        self.forbid_if_claimed("next_due");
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
        self.forbid_if_claimed("next_due_held");
        self.hand_out(Some(E::clone))
    }

    /// Closes this tick's pass, and adds one to [`now`](Self::now). Events that are still due keep
    /// their deadlines and their order.
    ///
    /// # Panics
    /// If called from inside a `run_tick` handler.
    #[track_caller]
    pub fn advance(&mut self) -> PassReport {
        self.forbid_if_claimed("advance");
        self.open_pass();
        let report = self.pass.close(self.now(), self.agenda.due_len());
        self.agenda.advance();
        self.observer.pass_closed(
            &report,
            self.timers.len(),
            self.pass.stopwatch.last_reading(),
        );
        report
    }

    /// Makes the next pass to open end where a recorded one did, whatever the clock and the limits
    /// say. See [`PassReport::cut`].
    pub fn replay(&mut self, cut: Cut) {
        self.pass.next_replay = Some(cut);
    }

    /// The earliest deadline of a timer that is not paused. It is in the past if events are overdue.
    /// A late timer that must still wait counts at the tick on which it may run.
    pub fn next_deadline(&self) -> Option<Tick> {
        self.agenda.first_tick()
    }

    /// Jumps over ticks on which nothing is due, to `until` at most, and returns how far it went.
    /// The cost does not depend on the distance. It does nothing while a pass is open or a
    /// pulse has yet to advance, and never goes past tick 2^62.
    pub fn skip_idle(&mut self, until: Tick) -> Ticks {
        if self.pass.is_open() || self.tick_is_claimed {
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

    /// While the tick is claimed, only [`pull`](Self::pull) runs it, and time stands still.
    #[inline]
    pub(crate) fn claim_tick(&mut self, claimed: bool) {
        self.tick_is_claimed = claimed;
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn forbid_if_claimed(&self, method: &str) {
        if self.tick_is_claimed {
            nested_call(method);
        }
    }

    #[inline(always)]
    pub(crate) fn pull(&mut self) -> Option<Fired<E>> {
        self.hand_out(None)
    }

    pub(super) fn open_pass(&mut self) {
        if !self.pass.is_open() {
            self.pass.watched = self.observer.pass_opens(self.pass.budget.is_timed());
            self.pass.open(self.agenda.due_len());
            self.agenda.release();
        }
    }

    /// With a way to `copy` the event, a timer outlives its last run.
    #[inline(always)]
    fn hand_out(&mut self, copy: Option<fn(&E) -> E>) -> Option<Fired<E>> {
        let (due, mut timer) = 'next: {
            let picked = match self.expected() {
                Some((due, index)) => {
                    // Found before the clock is read, so that the one wait hides the other.
                    let timer = self.timers.occupant(index);
                    if self.pass.lap() {
                        self.agenda[Lane::Ordinary].wheel.batch.remove_first();
                        break 'next (due, timer);
                    }
                    self.watch_or_pick(due, index)
                }
                None => self.lap_and_pick(),
            };
            picked.map(|(due, index)| (due, self.timers.occupant(index)))?
        };
        self.pass.count_event();

        let (handle @ Handle { index, .. }, (record, event)) = (timer.handle, timer.contents());
        if !record.has_parts() && copy.is_none() {
            let event = timer.remove();
            return Some(self.fired(handle, due, Links::default(), None, event));
        }
        let (links, now) = (self.relations.links(index, record), self.agenda.now);
        // Events are cloned last, so that a panic in `clone` finds everything in order.
        let (missed, event) = if record.repeats()
            && let Some(next) = self.rhythms[index].next(due, now, &mut self.dealer)
        {
            self.agenda.file(index, record, Route::Wheel(next.deadline));
            let clone = copy.or(self.clone_event).expect("arming a repeat sets it");
            (Some(next.missed), clone(event))
        } else if let Some(copy) = copy {
            record.set_paused(true);
            record.set_repeats(false);
            self.agenda.file_frozen(record, Timing::on_time(now));
            (None, copy(event))
        } else {
            self.relations.detach(index, record);
            (None, timer.remove())
        };
        Some(self.fired(handle, due, links, missed, event))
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
}

#[cold]
#[track_caller]
fn nested_call(method: &str) -> ! {
    panic!(
        "`{method}` was called from inside a `run_tick` handler or a pulse, but a tick has only one pass"
    )
}
