//! Turning a [`Delay`] into a timer of the scheduler.

use std::borrow::Cow;
use std::time::Duration;

use bevy_ecs::prelude::*;
use pulsewheel::routine::Cx;
use pulsewheel::{Error, EventId, Every, Ticks, Timer};

use crate::delay::{Length, Tie};
use crate::payload::{Kind, Payload, Triggered};
use crate::promises::Number;
use crate::shelves::Ticket;
use crate::{Delay, TimerId, Timers};

impl Timers {
    /// Triggers `event` once, after `delay`.
    pub fn trigger_after(
        &mut self,
        delay: impl Into<Delay>,
        event: impl for<'a> Event<Trigger<'a>: Default>,
    ) -> Result<TimerId, Error> {
        self.once(&delay.into(), event).map(TimerId::armed)
    }

    /// Triggers a clone of `event` each time that `interval` has passed.
    pub fn trigger_every(
        &mut self,
        interval: impl Into<Delay>,
        event: impl for<'a> Event<Trigger<'a>: Default> + Clone,
    ) -> Result<TimerId, Error> {
        self.repeat(&interval.into(), event).map(TimerId::armed)
    }

    /// Starts a [routine](pulsewheel::routine) after `delay`: `async` code that has the world
    /// between its awaits. It is one timer for life, so it sleeps in its owner's time, dies with its
    /// entities, and ends if its id is cancelled. `name` is its kind in the console and in logs.
    pub fn spawn_routine<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        delay: impl Into<Delay>,
        name: impl Into<Cow<'static, str>>,
        body: impl FnOnce(Cx<World>) -> F,
    ) -> Result<TimerId, Error> {
        (self.routine(&delay.into(), name.into(), body)).map(TimerId::armed)
    }

    #[inline]
    pub(crate) fn once<E: Triggered>(&mut self, delay: &Delay, event: E) -> Result<EventId, Error> {
        let ticket = self.shelves.put(event);
        self.arm_once(delay, Kind::of::<E>(), ticket)
    }

    pub(crate) fn repeat<E: Triggered + Clone>(
        &mut self,
        interval: &Delay,
        event: E,
    ) -> Result<EventId, Error> {
        self.shelves.of_type().clone = Some(E::clone);
        let ticket = self.shelves.put(event);
        self.arm_repeat(
            interval,
            Payload::event(Kind::of::<E>(), ticket, interval.owner),
        )
        .inspect_err(|_| self.shelves.discard(ticket))
    }

    pub(crate) fn routine<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        delay: &Delay,
        name: Cow<'static, str>,
        body: impl FnOnce(Cx<World>) -> F,
    ) -> Result<EventId, Error> {
        let timer = Timer::after(self.ticks_of(delay)?);
        let timer = self.linked(timer, delay);
        if let Some(holder) = self.holder_of_key(delay) {
            // A refusal uses up the body, so an empty one finds out if the key is all that is wrong.
            match self.scheduler.spawn(timer, "", async |_| {}) {
                Ok(trial) => _ = self.scheduler.cancel(trial),
                Err(Error::Duplicate(_)) => {}
                Err(reason) => return Err(reason),
            }
            self.cancel_armed(holder);
        }
        self.scheduler.spawn(timer, name, body)
    }

    /// Makes a command's id lead to the timer that it has just armed.
    #[inline]
    pub(crate) fn keep_promise(&mut self, number: Number, timer: EventId) {
        if let Some(payload) = self.scheduler.get_mut(timer) {
            payload.promise = Some(self.promises.keep(number, timer));
        }
    }

    /// The payload is put together last, since copying one that was just written stalls the processor.
    fn arm_once(
        &mut self,
        delay: &Delay,
        kind: &'static Kind,
        ticket: Ticket,
    ) -> Result<EventId, Error> {
        let payload = || Payload::event(kind, ticket, delay.owner);
        let armed = self
            .ticks_of(delay)
            .and_then(|ticks| match delay.plain_owner() {
                Some(entity) => {
                    let timer = Timer::after(ticks).owner(self.owner(entity));
                    Ok(self.scheduler.schedule(timer, payload())?)
                }
                None => self.arm(Timer::after(ticks), delay, None, payload()),
            });
        armed.inspect_err(|_| self.shelves.discard(ticket))
    }

    fn arm_repeat(&mut self, interval: &Delay, payload: Payload) -> Result<EventId, Error> {
        let (mut first, every) = match interval.length {
            Length::Ticks(ticks) => (Timer::after(ticks), Every::rate(ticks)),
            Length::Time(Duration::ZERO) => (Timer::after(Ticks(0)), Every::rate(Ticks(0))),
            Length::Time(time) => {
                // The scheduler counts in millionths of a step, and would take less for zero.
                let time = time.max(self.step / 1_000_000 + Duration::from_nanos(1));
                (Timer::after_duration(time), Every::rate_duration(time))
            }
        };
        if interval.is_first_at_once {
            first = Timer::after(Ticks(0));
        }
        let every = interval.times.map_or(every, |times| every.times(times));
        self.arm(first, interval, Some(every), payload)
    }

    /// A refusal leaves the timer that had the key.
    #[inline(never)]
    fn arm(
        &mut self,
        timer: Timer,
        delay: &Delay,
        every: Option<Every>,
        payload: Payload,
    ) -> Result<EventId, Error> {
        let (timer, holder) = (self.linked(timer, delay), self.holder_of_key(delay));
        loop {
            let armed = match every {
                Some(every) => self.scheduler.repeat(timer, every, payload.clone()),
                None => self.scheduler.schedule(timer, payload.clone()),
            };
            match armed.map_err(Error::from) {
                Err(Error::Duplicate(holder)) => _ = self.cancel_armed(holder),
                // The scheduler knows of no clash between an owner and its shadow.
                armed => return armed.inspect(|_| _ = holder.map(|it| self.cancel_armed(it))),
            }
        }
    }

    /// For a timer that fires once.
    #[inline(always)]
    fn ticks_of(&self, delay: &Delay) -> Result<Ticks, Error> {
        match delay.length {
            _ if delay.times.is_some() || delay.is_first_at_once => Err(Error::NotRepeating),
            Length::Ticks(ticks) => Ok(ticks),
            Length::Time(time) => self.scheduler.ticks_in(time),
        }
    }

    fn linked(&mut self, mut timer: Timer, delay: &Delay) -> Timer {
        if let Some(entity) = delay.owner {
            timer = timer.owner(self.owner(entity));
        }
        if let Some(entity) = delay.target {
            timer = timer.target(self.owner(entity));
        }
        if let Some((entity, tie)) = delay.tie {
            let tied = self.owner(entity);
            timer = match tie {
                Tie::Plain => timer.tie(tied),
                Tie::Pausing => timer.pausing(tied),
                Tie::Holding => timer.holding(tied),
            };
            if delay.owner.is_none_or(|owner| owner == entity) {
                timer = timer.owner(self.shadow(tied));
            }
        }
        timer = delay.key.map_or(timer, |key| timer.key(key));
        match delay.is_urgent {
            true => timer.urgent(),
            false => timer,
        }
    }

    fn holder_of_key(&self, delay: &Delay) -> Option<EventId> {
        let key = delay.key?;
        self.keyed(delay.owner.or(delay.tie.map(|(entity, _)| entity)), key)
    }
}
