//! What surrounds a tick: the pacer before it, the profiler through it, and the console after it.

use std::time::Duration;

use pulsewheel::pulse::profiler::Category;
use pulsewheel::{Clock, Tick};

use super::state::{JobHost, State};
use crate::abi::Outcome;

impl State {
    pub(super) fn begin_tick(&self, tick: Tick) {
        if self.pulses.borrow().has_ticked() {
            self.end_pulse();
        }
        let now = self.clock.now();
        let slot = self.beats.borrow_mut().pay(now);
        self.pulses.borrow_mut().begin_tick(tick, slot, now);
    }

    pub(super) fn end_tick(&self) {
        self.pulses.borrow_mut().end_tick();
        self.end_pulse_if_complete();
    }

    pub(super) fn timed(&self, name: &str, category: Category, work: impl FnOnce()) {
        let mark = self
            .pulses
            .borrow_mut()
            .enter(name, category, self.clock.now());
        work();
        self.pulses.borrow_mut().leave(mark, self.clock.now());
    }

    pub(crate) fn begin_span(&self, name: &str) -> Outcome {
        let tick = (!self.beats.borrow().is_frozen()).then(|| self.now());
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
        self.pulses.borrow_mut().end_pulse(self.clock.now(), || {
            self.kinds
                .shares(|counts| self.timers(|it| it.time_in_counts(counts)))
        });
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
        self.stepped_forward(|| {
            self.console.publish(
                (&mut JobHost::of(self), &mut *self.jobs.borrow_mut()),
                (pulses.profiler(), self.settings.rate, dropped),
                &|| self.sweeps.planned(),
            )
        });
    }
}
