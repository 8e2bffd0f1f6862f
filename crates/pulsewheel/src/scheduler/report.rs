//! What the scheduler tells the host about timers and passes.

use std::time::Duration;

use super::{EventId, Every, Owner};
use crate::time::{Tick, Ticks};

/// An event whose time has come. The host owns it now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fired<E> {
    /// The timer's id. It is still live unless this is the [`last`](Fired::last) run.
    pub id: EventId,
    /// The event; a clone if the timer goes on.
    pub event: E,
    /// Its deadline.
    pub due: Tick,
    /// How long after its deadline it was handed out, including any time for which it was held.
    pub late: Ticks,
    /// The beats of a [`rate`](Every::rate) that passed while this run was late. They are skipped.
    pub missed: u64,
    /// False while a repeat goes on, and for a routine.
    pub last: bool,
    /// The timer's owner, which is alive.
    pub owner: Option<Owner>,
    /// The timer's target, which is alive.
    pub target: Option<Owner>,
    /// The timer's tie, which is alive.
    pub tie: Option<Owner>,
    /// The timer's key.
    pub key: Option<u64>,
}

impl<E> Fired<E> {
    pub(crate) fn with_event<T>(&self, event: T) -> Fired<T> {
        let Fired {
            id,
            due,
            late,
            missed,
            last,
            owner,
            target,
            tie,
            key,
            ..
        } = *self;
        Fired {
            id,
            event,
            due,
            late,
            missed,
            last,
            owner,
            target,
            tie,
            key,
        }
    }
}

/// The state of a pending timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimerInfo {
    /// Ticks of its owner's time until it may run, rounded up; zero when it is due or late. It is
    /// the most that there can be while it is [`waiting`](Self::waiting).
    pub remaining: Ticks,
    /// Whether it is paused, or its owner or one above that is.
    pub paused: bool,
    /// Whether its owner or one above that is held.
    pub held: bool,
    /// Whether it is a [routine](crate::routine) that has no sleep, or is taking its turn.
    pub waiting: bool,
    /// Whether it was armed as urgent.
    pub urgent: bool,
    /// Its key.
    pub key: Option<u64>,
    /// How it repeats. The count, if any, is of the runs or beats that are left.
    pub every: Option<Every>,
    /// Its owner.
    pub owner: Option<Owner>,
    /// Its target.
    pub target: Option<Owner>,
    /// Its tie.
    pub tie: Option<Owner>,
}

/// A timer that was cancelled through an owner.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cancelled<E> {
    /// The id that it had.
    pub id: EventId,
    /// Its event.
    pub event: E,
    /// Its state just before.
    pub info: TimerInfo,
}

/// What one pass did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PassReport {
    /// The tick whose pass it was.
    pub tick: Tick,
    /// Events handed out, and the [checkpoints](crate::routine::Cx::checkpoint) that routines passed.
    pub ran: u64,
    /// Events that were due and are left for later passes.
    pub deferred: u64,
    /// What ended it.
    pub stopped_by: Stop,
    /// The time from its opening to its stop, handlers included.
    pub elapsed: Duration,
    /// Where it ended, for [`Scheduler::replay`](crate::Scheduler::replay).
    pub cut: Cut,
}

/// What ended a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Stop {
    /// Nothing was left due.
    Drained,
    /// The event budget ran out.
    Events,
    /// The time budget ran out.
    Time,
    /// The host advanced while events were still due.
    Host,
}

/// Where a pass and its urgent share ended. Real time affects the order of a scheduler's events in no
/// other way, so the same calls and the same cuts replay it exactly. A loop depends on the clock in more ways,
/// and is replayed from a tape: see the `tape` module, which needs the `serde` feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cut {
    pub(crate) share: u64,
    pub(crate) ran: u64,
    pub(crate) stop: Stop,
}
