//! A fixed number of timers on one queue, each armed again as soon as it fires or is cancelled.
//! A timer's event is its number.

use std::marker::PhantomData;

use fastrand::Rng;

use super::delays::{Churning, Delays, within};
use crate::harness::{Tally, dice};
use crate::queues::{Cancel, Queue};

/// Timers that only fire. No ids are kept.
pub(crate) struct Firing<Q, D> {
    queue: Q,
    now: u64,
    delays: PhantomData<D>,
}

impl<Q: Queue, D: Delays> Firing<Q, D> {
    pub(crate) fn new(mut queue: Q, timers: u64) -> Self {
        queue.enter(|queue| {
            for event in 0..timers {
                queue.schedule(D::first(&mut dice(event, 0)), event);
            }
        });
        Self {
            queue,
            now: 0,
            delays: PhantomData,
        }
    }

    /// Runs whole ticks until at least `operations` are done.
    pub(crate) fn run(&mut self, operations: u64) -> Tally {
        self.queue.enter(|queue| {
            let mut tally = Tally::default();
            while tally.operations < operations {
                let now = self.now;
                let next_delay = |event| {
                    tally.count(event, now);
                    Some(D::next(&mut dice(event, now)))
                };
                queue.tick_repeating(next_delay, |_, _| {});
                self.now += 1;
            }
            tally
        })
    }

    pub(crate) fn into_queue(self) -> Q {
        self.queue
    }
}

/// Timers of which one in 200, picked at random, is cancelled before each tick.
pub(crate) struct Churn<Q: Queue> {
    queue: Q,
    now: u64,
    ids: Vec<Q::Id>,
    victims: Rng,
}

impl<Q: Cancel> Churn<Q> {
    pub(crate) fn new(mut queue: Q, timers: u64) -> Self {
        let ids = queue.enter(|queue| {
            let arm = |event| queue.schedule(Churning::first(&mut dice(event, 0)), event);
            (0..timers).map(arm).collect()
        });
        Self {
            queue,
            now: 0,
            ids,
            victims: Rng::with_seed(1),
        }
    }

    /// Runs whole ticks until at least `operations` are done.
    pub(crate) fn run(&mut self, operations: u64) -> Tally {
        let Self {
            queue,
            ids,
            victims,
            ..
        } = self;
        queue.enter(|queue| {
            let ids = ids.as_mut_slice();
            let mut tally = Tally::default();
            while tally.operations < operations {
                let now = self.now;
                // A local, so that drawing the next victim does not wait on this one's stores.
                let mut victims = victims.fork();
                for _ in 0..ids.len().div_ceil(200) {
                    let roll = victims.u64(..);
                    let victim = within(0, ids.len() as u64 - 1, roll >> 32) as usize;
                    tally.count(queue.cancel(ids[victim]), now);
                    ids[victim] = queue.schedule(Churning::of_roll(roll), victim as u64);
                }
                queue.tick(|queue, event| {
                    tally.count(event, now);
                    let delay = Churning::next(&mut dice(event, now));
                    ids[event as usize] = queue.schedule(delay, event);
                });
                self.now += 1;
            }
            tally
        })
    }

    pub(crate) fn into_queue(self) -> Q {
        self.queue
    }
}
