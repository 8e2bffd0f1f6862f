//! The resource that holds the scheduler.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bevy_ecs::prelude::*;
use pulsewheel::diagnostics::Health;
use pulsewheel::{Error, EventId, Every, Owner, Scheduler, Tick, Ticks, Timer};

use crate::Delay;
use crate::payload::Payload;

/// Names a timer. It is never used again, so it is harmless to keep after the timer has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimerId(Name);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Name {
    Armed(EventId),
    /// A command needs its id before there is a timer, so it picks a key for the timer to have.
    Promised(Option<Entity>, u64),
}

impl TimerId {
    /// With the key that keeps the promise.
    pub(crate) fn promise(owner: Option<Entity>) -> (TimerId, u64) {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let key = NEXT.fetch_add(1, Ordering::Relaxed);
        (TimerId(Name::Promised(owner, key)), key)
    }
}

/// Every pending timer. Its calls take effect at once; [`TimerCommands`](crate::TimerCommands) defers
/// them, and lets systems run in parallel.
#[derive(Resource, Debug)]
pub struct Timers {
    pub(crate) scheduler: Scheduler<Payload>,
    pub(crate) step: Duration,
    /// Entities that have become owners, and are not yet watched for their despawning.
    pub(crate) unwatched: Vec<Entity>,
    /// The owner of the event that fired last. Its observer is likely to arm another, and
    /// this saves a search that would miss the cache.
    pub(crate) fired_for: Option<Owner>,
}

impl Timers {
    /// Triggers `event` once, after `delay`.
    pub fn trigger_after(
        &mut self,
        delay: impl Into<Delay>,
        event: impl for<'a> Event<Trigger<'a>: Default>,
    ) -> Result<TimerId, Error> {
        self.once(delay.into(), None, Payload::once(event))
    }

    /// Triggers a clone of `event` each time that `interval` has passed.
    pub fn trigger_every(
        &mut self,
        interval: impl Into<Delay>,
        event: impl for<'a> Event<Trigger<'a>: Default> + Clone,
    ) -> Result<TimerId, Error> {
        self.repeat(interval.into(), None, Payload::repeated(event))
    }

    /// Says whether it was pending. One from a command that has not been applied is not yet, so cancel
    /// that by a command too.
    pub fn cancel(&mut self, id: TimerId) -> bool {
        self.find(id)
            .is_some_and(|id| self.scheduler.cancel(id).is_ok())
    }

    /// The ticks until it fires, if it is pending. One from a command is pending once that is applied.
    pub fn remaining(&self, id: TimerId) -> Option<Ticks> {
        self.scheduler.remaining(self.find(id)?)
    }

    /// Freezes the timers that an entity owns, and any that it is given meanwhile. Pauses nest.
    pub fn pause_entity(&mut self, entity: Entity) {
        let owner = self.owner(entity);
        _ = self.scheduler.pause_owner(owner);
    }

    /// Undoes one [`pause_entity`](Self::pause_entity).
    pub fn resume_entity(&mut self, entity: Entity) {
        self.find_owner(entity)
            .map(|owner| self.scheduler.resume_owner(owner));
    }

    /// The tick whose pass is running, or else the next.
    pub fn now(&self) -> Tick {
        self.scheduler.now()
    }

    /// Counts, debt and the last pass.
    pub fn health(&self) -> Health {
        self.scheduler.health()
    }

    pub(crate) fn once(
        &mut self,
        delay: Delay,
        key: Option<u64>,
        payload: Payload,
    ) -> Result<TimerId, Error> {
        if delay.times.is_some() {
            return Err(Error::NotRepeating);
        }
        let timer = self.timer(delay, key);
        Ok(TimerId(Name::Armed(
            self.scheduler.schedule(timer, payload)?,
        )))
    }

    pub(crate) fn repeat(
        &mut self,
        interval: Delay,
        key: Option<u64>,
        payload: Payload,
    ) -> Result<TimerId, Error> {
        let (timer, every) = (
            self.timer(interval, key),
            Every::rate(interval.in_ticks(self.step)),
        );
        let every = interval.times.map_or(every, |times| every.times(times));
        Ok(TimerId(Name::Armed(
            self.scheduler.repeat(timer, every, payload)?,
        )))
    }

    /// Cancels its timers, and those aimed at it.
    pub(crate) fn forget(&mut self, entity: Entity) {
        self.find_owner(entity)
            .map(|owner| self.scheduler.remove_owner(owner));
    }

    fn timer(&mut self, delay: Delay, key: Option<u64>) -> Timer {
        let mut timer = Timer::after(delay.in_ticks(self.step));
        timer = delay
            .owner
            .map_or(timer, |entity| timer.owner(self.owner(entity)));
        timer = delay
            .target
            .map_or(timer, |entity| timer.target(self.owner(entity)));
        timer = delay
            .tie
            .map_or(timer, |entity| timer.tie(self.owner(entity)));
        timer = key.map_or(timer, |key| timer.key(key));
        if delay.is_urgent {
            timer.urgent()
        } else {
            timer
        }
    }

    fn find(&self, TimerId(name): TimerId) -> Option<EventId> {
        match name {
            Name::Armed(id) => Some(id),
            Name::Promised(None, key) => self.scheduler.find(None, key),
            Name::Promised(Some(entity), key) => {
                self.scheduler.find(Some(self.find_owner(entity)?), key)
            }
        }
    }

    fn find_owner(&self, entity: Entity) -> Option<Owner> {
        let key = entity.to_bits();
        let is_it = |&owner: &Owner| self.scheduler.owner_key(owner) == Some(key);
        self.fired_for
            .filter(is_it)
            .or_else(|| self.scheduler.find_owner(key))
    }

    fn owner(&mut self, entity: Entity) -> Owner {
        self.find_owner(entity).unwrap_or_else(|| {
            self.unwatched.push(entity);
            self.scheduler.add_owner(entity.to_bits())
        })
    }
}
