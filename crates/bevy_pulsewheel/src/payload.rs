//! A Bevy event of any type, waiting on the scheduler.

use bevy_ecs::event::Event;
use bevy_ecs::world::World;

pub(crate) struct Payload(Box<dyn Waiting>);

trait Waiting: Send + Sync {
    fn trigger(self: Box<Self>, world: &mut World);

    fn type_name(&self) -> &'static str;

    fn duplicate(&self) -> Payload {
        unreachable!("only repeats are cloned")
    }
}

struct Once<E>(E);
struct Repeated<E>(E);

impl Payload {
    pub(crate) fn once(event: impl for<'a> Event<Trigger<'a>: Default>) -> Payload {
        Payload(Box::new(Once(event)))
    }

    pub(crate) fn repeated(event: impl for<'a> Event<Trigger<'a>: Default> + Clone) -> Payload {
        Payload(Box::new(Repeated(event)))
    }

    pub(crate) fn trigger(self, world: &mut World) {
        self.0.trigger(world);
    }
}

impl<E: for<'a> Event<Trigger<'a>: Default>> Waiting for Once<E> {
    fn trigger(self: Box<Self>, world: &mut World) {
        world.trigger(self.0);
    }

    fn type_name(&self) -> &'static str {
        std::any::type_name::<E>()
    }
}

impl<E: for<'a> Event<Trigger<'a>: Default> + Clone> Waiting for Repeated<E> {
    fn trigger(self: Box<Self>, world: &mut World) {
        world.trigger(self.0);
    }

    fn type_name(&self) -> &'static str {
        std::any::type_name::<E>()
    }

    fn duplicate(&self) -> Payload {
        Payload::repeated(self.0.clone())
    }
}

impl Clone for Payload {
    fn clone(&self) -> Payload {
        self.0.duplicate()
    }
}

impl pulsewheel::Event for Payload {
    fn kind(&self) -> &str {
        self.0.type_name()
    }
}
