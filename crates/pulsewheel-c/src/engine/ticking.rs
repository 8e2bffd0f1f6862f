//! Running a tick, and the pulse around it.

use std::time::Duration;

use pulsewheel::jobs::{JobEvent, JobRun};
use pulsewheel::pulse::profiler::Category;
use pulsewheel::{Clock, EventId, Fired, PassReport, Tick, Ticks};

use super::running::Changes;
use super::state::{JobHost, State};
use super::sweeps::{Roster, SweepWork};
use super::work::{Call, Work};
use crate::abi::Outcome;

impl State {
    pub(crate) fn tick(&self) -> PassReport {
        self.logging(|| {
            if self.pulses.borrow().has_ticked() {
                self.end_pulse();
            }
            let (tick, now) = (self.timers(|timers| timers.now()), self.clock.now());
            let slot = self.beats.borrow_mut().pay(now);
            self.pulses.borrow_mut().begin_tick(tick, slot, now);
            let report = self.call_c(|_| self.run_parts(tick));
            self.pulses.borrow_mut().end_tick();
            self.end_pulse_if_complete();
            report
        })
    }

    fn run_parts(&self, tick: Tick) -> PassReport {
        let letters = self.postbox.collect();
        if !letters.is_empty() {
            let deliver = || letters.into_iter().for_each(|it| self.deliver(it));
            self.timed("mailbox", Category::Mailbox, deliver);
        }
        self.counted.set(Ticks(0));
        self.timed("events", Category::Events, || {
            match self.timers(|it| it.times_handlers()) {
                true => self.run_pass::<true>(),
                false => self.run_pass::<false>(),
            }
        });
        while let Some((name, work)) = self.sweeps.next_due(tick) {
            self.timed(&name, Category::Sweep, || match *work {
                // SAFETY: the host gave it with this payload, which must outlast the scheduler.
                SweepWork::Whole {
                    callback, payload, ..
                } => unsafe { callback(self.handle(), payload) },
                SweepWork::Sliced(ref roster) => self.run_slice(roster, tick),
            });
        }
        let report = self.timers(|timers| timers.advance());
        self.counted.set(self.settings.counted_between_ticks);
        self.watch_jobs();
        report
    }

    fn timed(&self, name: &str, category: Category, work: impl FnOnce()) {
        let mark = self
            .pulses
            .borrow_mut()
            .enter(name, category, self.clock.now());
        work();
        self.pulses.borrow_mut().leave(mark, self.clock.now());
    }

    /// If the library times each handler anyway, those readings give each kind its share for free.
    #[inline(never)]
    fn run_pass<const IS_TIMED: bool>(&self) {
        // The last callback's kind, and when it began.
        let mut last = None;
        loop {
            let next = self.timers(|timers| timers.next_due_held());
            let now = self.timers(|timers| timers.pass_nanos());
            let ended = match &next {
                Some(
                    fired @ Fired {
                        event: Work::Call(call),
                        ..
                    },
                ) => {
                    self.run(*call, fired);
                    last.replace((call.kind, now))
                }
                Some(fired) => {
                    self.run_job(fired.id, fired.event.as_job());
                    last.take()
                }
                None => last.take(),
            };
            if IS_TIMED && let Some((kind, began)) = ended {
                self.kinds.charge(kind, now - began);
            }
            if next.is_none() {
                return;
            }
        }
    }

    #[inline(always)]
    fn run(&self, call: Call, fired: &Fired<Work>) {
        let (id, last, behaviour) = (fired.id, fired.last, &call.kind.get().behaviour);
        // SAFETY: the host gave it with this payload, whose destructor has not run.
        let callback = || unsafe { (behaviour.callback)(self.handle(), call.payload) };
        let (again, changes) = self.running.during(fired, callback);
        let has_had_its_count = last && behaviour.repeats;
        let delay = (again > 0 && !has_had_its_count).then_some(Ticks(again as u64));
        if let Some(changes) = changes
            && self.follow_changes(call, fired, delay, changes)
        {
            return;
        }
        // The timer is pending, and its deadline is brought into range, so neither can fail.
        match delay {
            Some(delay) => _ = self.timers(|timers| timers.resume_after(id, delay)),
            None if last => {
                self.timers(|timers| timers.cancel_spent(id));
                self.destroy(call, false);
            }
            None => {}
        }
    }

    /// Returns whether what the callback did to its own timer has settled what becomes of it.
    #[inline(never)]
    fn follow_changes(
        &self,
        call: Call,
        fired: &Fired<Work>,
        delay: Option<Ticks>,
        changes: Changes,
    ) -> bool {
        let id = fired.id;
        match delay {
            _ if changes.was_removed => self.destroy(call, changes.was_cancelled),
            Some(delay) if changes.was_paused => {
                _ = self
                    .timers(|it| it.reschedule_at(id, (it.now() + delay).min(Tick::LAST_DEADLINE)));
            }
            None if changes.was_moved && changes.was_paused => {}
            None if changes.was_moved && fired.last => _ = self.timers(|timers| timers.resume(id)),
            _ => return false,
        }
        true
    }

    #[inline(never)]
    fn run_job(&self, held: EventId, run: Option<&JobRun>) {
        let run = run.expect("nothing else outlasts a save or a restore");
        _ = self.timers(|timers| timers.cancel(held));
        let (mut jobs, host) = (self.jobs.borrow_mut(), &mut JobHost::of(self));
        self.timed(run.key(), Category::Job, || jobs.run(host, run));
        if self.job_asked_to_stop.take() {
            _ = jobs.set_enabled(host, run.key(), false);
        }
    }

    pub(super) fn watch_jobs(&self) {
        // C has no ids of jobs' timers, so it cannot have put another event in one's place.
        _ = self.jobs.borrow_mut().watch(&mut JobHost::of(self));
    }

    fn run_slice(&self, roster: &Roster, tick: Tick) {
        while let Some((owner, entity)) = roster.next(tick) {
            if !self.is_live(owner) {
                roster.leave(owner);
            } else if !self.timers(|it| it.owner_is_paused(owner) || it.owner_is_held(owner)) {
                // SAFETY: the host gave it with this payload, and the entity's owner is live.
                unsafe { (roster.visit)(self.handle(), entity, roster.payload) };
            }
        }
    }

    pub(crate) fn begin_span(&self, name: &str) -> Outcome {
        let tick = (!self.beats.borrow().is_frozen()).then(|| self.timers(|it| it.now()));
        self.pulses
            .borrow_mut()
            .begin_span(name, tick, self.clock.now())
    }

    pub(crate) fn end_span(&self) -> Outcome {
        self.logging(|| {
            self.pulses.borrow_mut().end_span(self.clock.now())?;
            self.end_pulse_if_complete();
            Ok(())
        })
    }

    fn end_pulse_if_complete(&self) {
        if self.pulses.borrow().is_complete() {
            self.end_pulse();
        }
    }

    fn end_pulse(&self) {
        self.pulses.borrow_mut().end_work(self.clock.now());
        if self.console.is_running() {
            self.timed("console", Category::Idle, || self.publish());
        }
        self.pulses
            .borrow_mut()
            .end_pulse(self.clock.now(), || self.kinds.shares());
        self.kinds.clear_shares();
    }

    /// The ticks that are owed, and how long to wait.
    pub(crate) fn pace(&self) -> (usize, Duration) {
        self.logging(|| {
            self.console.offer_control(|| self.beats.borrow().control());
            let pace = self.beats.borrow_mut().poll(self.clock.now());
            // The page's requests wait for this, and a frozen or slowed game has no pulse to do it.
            if self.beats.borrow().is_stalling() {
                self.publish();
            }
            pace
        })
    }

    fn publish(&self) {
        let (pulses, dropped) = (self.pulses.borrow(), self.beats.borrow().dropped());
        self.console.publish(
            (&mut JobHost::of(self), &mut *self.jobs.borrow_mut()),
            (pulses.profiler(), self.settings.rate, dropped),
            &|| self.sweeps.planned(),
        );
    }
}
