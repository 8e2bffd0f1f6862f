//! A Bevy event of any type, waiting on the scheduler.

use std::any::type_name;
use std::sync::Arc;

use bevy_ecs::event::Event;
use bevy_ecs::world::World;

pub(crate) enum Payload {
    Once(Box<dyn Consumed>),
    /// Shared, so that a run allocates nothing.
    Repeated(Arc<dyn Cloned>),
}

pub(crate) trait Consumed: Send + Sync {
    fn trigger(self: Box<Self>, world: &mut World);

    fn type_name(&self) -> &'static str {
        type_name::<Self>()
    }
}

pub(crate) trait Cloned: Consumed {
    fn trigger_clone(&self, world: &mut World);
}

impl<E: for<'a> Event<Trigger<'a>: Default>> Consumed for E {
    fn trigger(self: Box<Self>, world: &mut World) {
        world.trigger(*self);
    }
}

impl<E: for<'a> Event<Trigger<'a>: Default> + Clone> Cloned for E {
    fn trigger_clone(&self, world: &mut World) {
        world.trigger(self.clone());
    }
}

impl Payload {
    pub(crate) fn once(event: impl Consumed + 'static) -> Payload {
        Payload::Once(Box::new(event))
    }

    pub(crate) fn repeated(event: impl Cloned + 'static) -> Payload {
        Payload::Repeated(Arc::new(event))
    }

    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Payload::Once(event) => event.type_name(),
            Payload::Repeated(event) => event.type_name(),
        }
    }

    pub(crate) fn trigger(self, world: &mut World) {
        match self {
            Payload::Once(event) => event.trigger(world),
            Payload::Repeated(event) => event.trigger_clone(world),
        }
    }
}

impl Clone for Payload {
    fn clone(&self) -> Payload {
        match self {
            Payload::Once(_) => unreachable!("the scheduler clones only repeats"),
            Payload::Repeated(event) => Payload::Repeated(Arc::clone(event)),
        }
    }
}

impl pulsewheel::Event for Payload {
    fn kind(&self) -> &str {
        self.type_name()
    }
}
