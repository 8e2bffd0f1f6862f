//! Running ticks: opening a pass, handing out its events, and moving time on.

use std::hint::black_box;

use super::pass::Lane;
use super::timer::Links;
use super::{Cut, Event, Fired, Host, PassReport, Scheduler};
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
        let skipped = stop - self.now();
        if skipped > Ticks(0) {
            self.agenda.skip_to(stop);
            self.pass.budget.end_pass(0);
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
    pub(super) fn pull(&mut self) -> Option<Fired<E>> {
        self.pass.lap();
        let (due, index) = if self.pass.is_plain() && self.agenda[Lane::Ordinary].due_len() > 0 {
            self.pop(Lane::Ordinary)
        } else {
            self.choose_and_pop()?
        };
        Some(self.hand_out(due, index))
    }

    #[inline(never)]
    fn choose_and_pop(&mut self) -> Option<(Tick, u32)> {
        self.open_pass();
        let lane = self.pass.choose(self.agenda.heads(), self.now())?;
        Some(self.pop(lane))
    }

    fn open_pass(&mut self) {
        if !self.pass.is_open() {
            self.pass.open(self.agenda.due_len());
            self.agenda.release();
        }
    }

    #[inline(always)]
    fn pop(&mut self, lane: Lane) -> (Tick, u32) {
        self.pass.count_event();
        let (due, index, new_batch) = self.agenda[lane].pop_due();
        if new_batch {
            self.prefetch(lane);
        }
        (due, index)
    }

    /// Reads the timers that are next in a lane. These loads do not depend on each other, so their
    /// cache misses overlap; met one by one between handlers, each would be paid in full.
    #[inline(never)]
    fn prefetch(&self, lane: Lane) {
        let records = self.agenda[lane]
            .upcoming()
            .map(|index| self.timers.live(index));
        let (mut touched, mut has_parts) = (0, false);
        for (handle, record, _) in records.clone() {
            touched ^= record.sequence() ^ u64::from(handle.generation.get());
            has_parts |= record.link.is_some() | record.cadence.is_some();
        }
        if has_parts {
            for (_, record, _) in records {
                touched ^= record
                    .link
                    .map_or(0, |link| self.relations.timer(link).into());
                touched ^= record
                    .cadence
                    .map_or(0, |key| self.cadences[key].every.interval.0);
            }
        }
        black_box(touched);
    }

    #[inline(always)]
    fn hand_out(&mut self, due: Tick, index: u32) -> Fired<E> {
        let (handle, &record, _) = self.timers.live(index);
        let Links { owner, target, .. } = self.relations.links(record.link);
        let rearmed = match record.cadence {
            Some(_) => self.rearm(due, index),
            None => None,
        };
        let (last, missed, event) = match rearmed {
            Some((missed, event)) => (false, missed, event),
            None => {
                let event = self.timers.remove(index);
                self.free_parts(&record);
                (true, 0, event)
            }
        };
        Fired {
            id: self.id(handle),
            event,
            due,
            late: self.now() - due,
            missed,
            last,
            owner,
            target,
        }
    }

    /// Files a repeat's next run, if it has one. Returns the beats missed, and a clone of the event.
    #[inline(never)]
    fn rearm(&mut self, due: Tick, index: u32) -> Option<(u64, E)> {
        let (record, event) = self.timers.live_mut(index);
        let next = self.cadences[record.cadence?].next(due, self.agenda.now, &mut self.dealer)?;
        self.agenda.file(index, record, next.deadline, false);
        // Cloned last, so that a panic in `clone` finds everything in order.
        let clone = self
            .clone_event
            .expect("arming a repeat sets the clone function");
        Some((next.missed, clone(event)))
    }
}

#[cold]
#[track_caller]
fn nested_call(method: &str) -> ! {
    panic!("`{method}` was called from inside a `run_tick` handler, but a tick has only one pass")
}
