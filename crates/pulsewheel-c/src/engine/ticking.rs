//! The parts of a tick, in order. All of them run inside one [`State::call_c`].

use pulsewheel::pulse::profiler::Category;
use pulsewheel::{PassReport, Scheduler, Tick};

use super::roster::Roster;
use super::state::{JobHost, State};
use super::sweeps::SweepWork;

impl State {
    pub(crate) fn tick(&self) -> PassReport {
        self.logging(|| {
            let tick = self.now();
            self.begin_tick(tick);
            let report = self.call_c(|_| self.run_parts(tick));
            self.end_tick();
            report
        })
    }

    fn run_parts(&self, tick: Tick) -> PassReport {
        let letters = self.postbox.collect();
        if !letters.is_empty() {
            let deliver = || letters.into_iter().for_each(|it| self.deliver(it));
            self.timed("mailbox", Category::Mailbox, deliver);
        }
        self.timers(Scheduler::step_forward);
        self.timed("events", Category::Events, || self.run_pass());
        while let Some(sweep) = self.sweeps.next_due(tick) {
            self.timed(&sweep.name, Category::Sweep, || {
                self.run_sweep(&sweep.work, tick)
            });
        }
        let report = self.timers(|timers| timers.advance());
        self.watch_jobs();
        self.timers(|timers| self.settings.linger(timers));
        report
    }

    pub(super) fn watch_jobs(&self) {
        // C has no ids of jobs' timers, so it cannot have put another event in one's place.
        _ = self.jobs.borrow_mut().watch(&mut JobHost::of(self));
    }

    fn run_sweep(&self, work: &SweepWork, tick: Tick) {
        match *work {
            SweepWork::Whole { callback, payload } => {
                // SAFETY: the host gave it with this payload, which must outlast the scheduler.
                unsafe { callback(self.handle(), payload) }
            }
            SweepWork::Sliced(ref roster) => self.run_slice(roster, tick),
        }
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
}
