//! The resource that holds the scheduler. Its other methods are in `arming`, `own_time`, `owners`,
//! `rollback` and `saving`.

use std::fmt;
use std::time::Duration;

use bevy_ecs::prelude::*;
use pulsewheel::diagnostics::Health;
use pulsewheel::{EventId, Rate, Scheduler, Tick, Ticks};

use crate::chores::Chores;
use crate::payload::{Content, Payload};
use crate::promises::{self, Number, Promises};
use crate::shelves::Shelves;
use crate::warming::RecentOwners;
use crate::{CancelledByDespawn, Firing};

/// Names a timer. It is harmless to keep after the timer has ended, since only a
/// [rollback](Timers::roll_back) to before the timer began can give it out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimerId(Name);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Name {
    Armed(EventId),
    Promised(Number),
}

impl TimerId {
    #[inline]
    pub(crate) fn armed(timer: EventId) -> TimerId {
        TimerId(Name::Armed(timer))
    }

    #[inline]
    pub(crate) fn promised(number: Number) -> TimerId {
        TimerId(Name::Promised(number))
    }
}

/// Every pending timer. Its calls take effect at once; [`TimerCommands`](crate::TimerCommands) defers
/// them, and lets systems run in parallel.
#[derive(Resource)]
#[component(on_insert = crate::watching::note_return)]
pub struct Timers {
    pub(crate) scheduler: Scheduler<Payload>,
    pub(crate) shelves: Shelves,
    pub(crate) promises: Promises,
    pub(crate) chores: Chores,
    pub(crate) follows: Follows,
    pub(crate) step: Duration,
    pub(crate) firing: Option<Firing>,
    pub(crate) recent: RecentOwners,
    #[cfg(feature = "serde")]
    pub(crate) saved_types: Vec<crate::saving::SavedType>,
}

/// What, beside its time scale, an owner takes from its entity.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Follows {
    pub(crate) disabled: bool,
    pub(crate) hierarchy: bool,
}

impl Timers {
    pub(crate) fn new(scheduler: Scheduler<Payload>, step: Duration, follows: Follows) -> Timers {
        let mut timers = Timers {
            scheduler,
            shelves: Shelves::default(),
            promises: Promises::default(),
            chores: Chores::default(),
            follows,
            step: Duration::ZERO,
            firing: None,
            recent: RecentOwners::default(),
            #[cfg(feature = "serde")]
            saved_types: Vec::new(),
        };
        timers.set_step(step);
        timers
    }

    /// Says whether the timer was pending, or was in a command that had yet to be applied.
    pub fn cancel(&mut self, id: TimerId) -> bool {
        match (self.resolve(id), id.0) {
            (Some(timer), _) => self.cancel_armed(timer),
            (None, Name::Promised(number)) => promises::close(number),
            (None, Name::Armed(_)) => false,
        }
    }

    /// The ticks of its owner's time until it fires, if it is pending. One from a command is
    /// pending once that is applied.
    pub fn remaining(&self, id: TimerId) -> Option<Ticks> {
        self.scheduler.remaining(self.resolve(id)?)
    }

    /// The pending timer that has this owner, or none, and this [key](crate::Delay::key).
    pub fn find(&self, owner: impl Into<Option<Entity>>, key: u64) -> Option<TimerId> {
        let timer = self.keyed(owner.into(), key)?;
        Some(self.scheduler.get(timer)?.id(timer))
    }

    /// The firing whose observers are running, or whose commands are being applied.
    pub fn firing(&self) -> Option<Firing> {
        self.firing
    }

    /// The tick whose pass is running, or else the next.
    pub fn now(&self) -> Tick {
        self.scheduler.now()
    }

    /// Counts, debt and the last pass.
    pub fn health(&self) -> Health {
        self.scheduler.health()
    }

    pub(crate) fn set_step(&mut self, step: Duration) {
        if step != self.step {
            self.step = step;
            self.scheduler.set_tick_length(step, nearest_rate(step));
        }
    }

    pub(crate) fn cancel_armed(&mut self, timer: EventId) -> bool {
        let Ok(payload) = self.scheduler.cancel(timer) else {
            return false;
        };
        self.dispose(payload, None);
        true
    }

    /// For the payload of a timer that has been cancelled, or that a load did not arm.
    pub(crate) fn dispose(&mut self, payload: Payload, cause: Option<CancelledByDespawn<()>>) {
        self.release_id(&payload);
        match (payload.content, cause) {
            (Content::Event(_, ticket, _), None) => self.shelves.discard(ticket),
            ended => self.chores.ended.push_back(ended),
        }
    }

    /// For a timer that has ended. A routine may have been cancelled during its last turn.
    #[inline]
    pub(crate) fn release_id(&mut self, payload: &Payload) {
        match (payload.promise, &payload.content) {
            (None, _) => {}
            (Some(kept), Content::Event(..)) => self.promises.release(kept),
            (Some(kept), Content::Routine(_)) => self.promises.release_once(kept),
        }
    }

    fn resolve(&self, TimerId(name): TimerId) -> Option<EventId> {
        match name {
            Name::Armed(timer) => Some(timer),
            Name::Promised(number) => self.promises.find(number),
        }
    }
}

impl fmt::Debug for Timers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timers")
            .field("scheduler", &self.scheduler)
            .field("step", &self.step)
            .finish_non_exhaustive()
    }
}

pub(crate) fn nearest_rate(step: Duration) -> Rate {
    let per_second = step.as_secs_f64().recip().round().clamp(1.0, 1_000.0);
    Rate::new(per_second as u32).expect("it has been brought into range")
}
