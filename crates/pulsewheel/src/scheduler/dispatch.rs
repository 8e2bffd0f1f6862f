//! Running ticks: opening a pass, handing out its events, and moving time on.

use std::hint::cold_path;

use super::agenda::Route;
use super::countdown::{Countdown, Fine};
use super::pass::Lane;
use super::timer::Links;
use super::timing::Timing;
use super::{Cut, Event, Fired, Host, PassReport, Scheduler};
use crate::storage::Handle;
use crate::time::{Tick, Ticks};

/// What a [`Fired`] says of a repeat.
#[derive(Clone, Copy)]
struct Run {
    missed: u64,
    last: bool,
}

impl Run {
    const LAST: Run = Run {
        missed: 0,
        last: true,
    };
    const ONE_OF_MANY: Run = Run {
        missed: 0,
        last: false,
    };
}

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
    /// If it is [pausing](crate::Timer::pausing) or holding an owner, it goes on doing so. The
    /// name has nothing to do with [`hold_owner`](Self::hold_owner).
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
        let report = self.pass.close(self.now(), self.due_len());
        self.agenda.advance();
        self.observer.pass_closed(
            &report,
            self.timers.len(),
            self.pass.stopwatch.last_reading(),
        );
        report
    }

    /// For `pulsewheel-c`, and no part of the API. Between passes, goes back into the tick that has
    /// just run, so that timers are armed, moved and paused as at the end of its pass. Call
    /// [`step_forward`](Self::step_forward) before a pass, a snapshot, a check or a report of health.
    #[doc(hidden)]
    pub fn step_back(&mut self) {
        self.agenda.now = self.earliest() - Ticks(1);
    }

    /// For `pulsewheel-c`, and no part of the API. Says whether there was a step back to undo.
    #[doc(hidden)]
    pub fn step_forward(&mut self) -> bool {
        let is_back = !self.pass.is_open() && self.now() < self.earliest();
        self.agenda.now += Ticks(is_back.into());
        is_back
    }

    /// Makes the next pass to open end where a recorded one did, whatever the clock and the limits
    /// say. See [`PassReport::cut`].
    pub fn replay(&mut self, cut: Cut) {
        self.pass.next_replay = Some(cut);
    }

    /// The earliest deadline of a timer that is neither paused nor held. It is in the past if events
    /// are overdue. A late timer that must still wait counts at the tick on which it may run.
    ///
    /// A [routine](crate::routine) that has been woken counts at the next pass to open, and one
    /// that waits with no sleep does not count.
    pub fn next_deadline(&self) -> Option<Tick> {
        let firsts = [self.agenda.first_tick(), self.first_wake()];
        firsts.into_iter().flatten().min()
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
            if !self.unresumed.is_empty() {
                self.end_unresumed();
            }
            let debt = self.due_len();
            self.collect_wakes();
            self.pass.watched = self.observer.pass_opens(self.pass.budget.is_timed());
            self.pass.open(debt);
            self.agenda.release();
        }
    }

    #[inline]
    fn due_len(&self) -> u64 {
        self.agenda.due_len() + self.backlog_of_wakes()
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
        if !record.has_parts() {
            let event = match copy {
                None => timer.remove(),
                Some(copy) => {
                    self.agenda.keep_spent(record);
                    copy(event)
                }
            };
            return Some(self.fired(handle, due, Links::default(), Run::LAST, event));
        }
        let (links, now) = (self.relations.links(index, record), self.agenda.now);
        // Events are cloned last, so that a panic in `clone` finds everything in order.
        let (run, event) = if record.needs_care() {
            cold_path();
            let run = if record.is_routine() {
                self.await_turn(index, due);
                Run::ONE_OF_MANY
            } else {
                self.run_special(index, due, copy.is_some())
            };
            match copy.or(self.clone_event.filter(|_| !run.last)) {
                Some(clone) => (run, clone(self.timers.live(index).2)),
                None => (run, self.timers.remove(index)),
            }
        } else if record.repeats()
            && let Some(next) = self.rhythms[index].next(due, now, &mut self.dealer)
        {
            self.agenda.file(index, record, Route::Wheel(next.deadline));
            let clone = copy.or(self.clone_event).expect("arming a repeat sets it");
            let (missed, last) = (next.missed, false);
            (Run { missed, last }, clone(event))
        } else if let Some(copy) = copy {
            self.agenda.keep_spent(record);
            (Run::LAST, copy(event))
        } else {
            self.relations.detach(index, record);
            (Run::LAST, timer.remove())
        };
        Some(self.fired(handle, due, links, run, event))
    }

    /// All that the run of a special timer changes, but for emptying its slot.
    #[inline(never)]
    fn run_special(&mut self, index: u32, due: Tick, keeps_spent: bool) -> Run {
        let (now, record) = (self.now(), &mut self.timers[index]);
        let fine = &mut self.fines[index];
        let countdown = Countdown {
            timing: Timing::of_deadline(due, now),
            fine: *fine,
        };
        let (missed, next) = match record.repeats() {
            true => self.rhythms[index].next_finely(&countdown, now, &mut self.dealer),
            false => (0, None),
        };
        if let Some(next) = next {
            *fine = next.fine;
            (self.agenda).file(index, record, Route::Wheel(next.timing.runs_at));
        } else if keeps_spent {
            *fine = Fine::at(fine.speed);
            self.agenda.keep_spent(record);
        } else {
            self.relations.detach(index, record);
            self.end_restraint(index);
        }
        let last = next.is_none();
        Run { missed, last }
    }

    #[inline(always)]
    fn fired(&self, handle: Handle, due: Tick, links: Links, run: Run, event: E) -> Fired<E> {
        Fired {
            id: self.id(handle),
            event,
            due,
            late: self.now() - due,
            missed: run.missed,
            last: run.last,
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
