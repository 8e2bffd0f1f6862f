//! What a timer carries, and how its event reaches the world once its type has been forgotten.

use std::any::type_name;

use bevy_ecs::entity::EntityIndex;
use bevy_ecs::prelude::*;
use pulsewheel::EventId;
use pulsewheel::routine::Routine;

use crate::pass::{Next, Pass, deliver};
use crate::promises::Kept;
use crate::shelves::Ticket;
use crate::{CancelledByDespawn, TimerId, Timers};

/// An event that `World::trigger` takes.
pub(crate) trait Triggered: for<'a> Event<Trigger<'a>: Default> {}

impl<E: for<'a> Event<Trigger<'a>: Default>> Triggered for E {}

#[derive(Clone, Debug)]
pub(crate) struct Payload {
    pub(crate) content: Content,
    /// If a command made the timer.
    pub(crate) promise: Option<Kept>,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// The last is its owner's index when it was armed, and is only a hint for the cache.
    Event(&'static Kind, Ticket, Option<EntityIndex>),
    Routine(Routine<World>),
}

/// What can be done with the events of one type.
#[derive(Debug)]
pub(crate) struct Kind {
    pub(crate) name: fn() -> &'static str,
    pub(crate) deliver: fn(&mut World, &mut Pass, Ticket) -> Next,
    /// It takes the event.
    pub(crate) report_despawn: fn(&mut World, Ticket, CancelledByDespawn<()>),
}

impl Kind {
    pub(crate) fn of<E: Triggered>() -> &'static Kind {
        &Kind {
            name: type_name::<E>,
            deliver: deliver::<E>,
            report_despawn: report_despawn::<E>,
        }
    }
}

fn report_despawn<E: Triggered>(world: &mut World, ticket: Ticket, report: CancelledByDespawn<()>) {
    let mut timers = world.resource_mut::<Timers>();
    let event = timers.shelves.holding::<E>(ticket).take(ticket);
    world.trigger(CancelledByDespawn {
        event,
        id: report.id,
        owner: report.owner,
        despawned: report.despawned,
    });
}

impl Payload {
    #[inline]
    pub(crate) fn event(kind: &'static Kind, ticket: Ticket, owner: Option<Entity>) -> Payload {
        Payload {
            content: Content::Event(kind, ticket, owner.map(Entity::index)),
            promise: None,
        }
    }

    /// The id that the game has for this payload's timer.
    #[inline]
    pub(crate) fn id(&self, timer: EventId) -> TimerId {
        (self.promise).map_or(TimerId::armed(timer), |it| TimerId::promised(it.number))
    }
}

impl From<Routine<World>> for Payload {
    fn from(routine: Routine<World>) -> Payload {
        Payload {
            content: Content::Routine(routine),
            promise: None,
        }
    }
}

impl pulsewheel::Event for Payload {
    fn kind(&self) -> &str {
        match &self.content {
            Content::Event(kind, ..) => (kind.name)(),
            Content::Routine(routine) => routine.kind(),
        }
    }
}

// With the scheduler's own record, it fills one cache line.
const _: () = assert!(size_of::<Payload>() <= 40);
