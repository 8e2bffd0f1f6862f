//! A tick's pass: calling each timer that is due, and what becomes of it afterwards.

use std::mem::{self, ManuallyDrop};

use pulsewheel::jobs::{JobEvent, JobRun};
use pulsewheel::pulse::profiler::Category;
use pulsewheel::{EventId, Fired, Tick, Ticks};

use super::running::Changes;
use super::state::{JobHost, State};
use super::work::{Call, Work};

impl State {
    pub(super) fn run_pass(&self) {
        match self.timers(|timers| timers.times_handlers()) {
            true => self.run_due::<true>(),
            false => self.run_due::<false>(),
        }
    }

    /// If the library times each handler anyway, those readings give each kind its share for free.
    #[inline(never)]
    fn run_due<const IS_TIMED: bool>(&self) {
        let (mut last_kind, mut last_began) = (None, 0);
        let mut charge_last = |next_kind| {
            if IS_TIMED {
                let now = self.timers(|timers| timers.clock_counts());
                let began = mem::replace(&mut last_began, now);
                if let Some(kind) = mem::replace(&mut last_kind, next_kind) {
                    self.kinds.charge(kind, now - began);
                }
            }
        };
        while let Some(fired) = self.timers(|timers| timers.next_due_held()) {
            charge_last(fired.event.as_call().map(|call| call.kind));
            match fired.event {
                Work::Call(call) => self.run(call, &ManuallyDrop::new(fired)),
                _ => self.run_job(fired.id, fired.event.as_job()),
            }
        }
        charge_last(None);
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
}
