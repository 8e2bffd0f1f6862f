//! What a game is told about its timers.

use bevy_ecs::prelude::*;
use pulsewheel::Ticks;

use crate::TimerId;

/// One firing of a timer. An observer gets it from [`Timers::firing`](crate::Timers::firing).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Firing {
    /// The timer, by the id that scheduling it returned.
    pub id: TimerId,
    /// The steps since it fell due, during which it was held or a budget put it off.
    pub late: Ticks,
    /// The beats of a repeat that passed while it was late. They get no trigger of their own.
    pub missed: u64,
    /// False while a repeat goes on.
    pub last: bool,
}

/// A due event as a message, so that one system can handle all of a step's. Once the app has
/// `add_message::<TimerFired<E>>()`, timers write this **in place of** triggering `E`.
///
/// Read it after [`PulsewheelSystems`](crate::PulsewheelSystems). The whole batch is written before
/// any is read, so unlike an observer, the reader may find that an entity has gone.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct TimerFired<E> {
    /// The event.
    pub event: E,
    /// How it fired.
    pub firing: Firing,
}

/// Triggered for each timer of an `E` that is cancelled because an entity was despawned, so that a
/// caster can have the mana back. The entity has gone by then.
#[derive(Event, Clone, Debug)]
#[non_exhaustive]
pub struct CancelledByDespawn<E> {
    /// The event that will not be triggered.
    pub event: E,
    /// The timer, by the id that scheduling it returned.
    pub id: TimerId,
    /// The timer's owner.
    pub owner: Entity,
    /// The owner, or another entity that the timer could not outlive.
    pub despawned: Entity,
}
