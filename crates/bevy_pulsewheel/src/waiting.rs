//! Routines that wait for Bevy's events.

use std::sync::{Arc, Weak};

use bevy_ecs::prelude::*;
use foldhash::HashMap;
use pulsewheel::routine::{Cx, Signal};

/// Lets a routine wait for an event that anything triggers. It goes on in the next pass to start.
///
/// Each call gives the first event after the call, even one that comes before the first `await`.
/// Like [`Cx::with`], it panics inside another `with`.
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait NextEvent: Sealed {
    /// The next `E`.
    fn next_event<E: Event + Clone>(self) -> impl Future<Output = E> + Send + 'static;

    /// The next `E` that reaches `entity`. If that is despawned, none ever will, so make it the
    /// routine's [target](crate::Delay::target), or use a [`timeout`](Cx::timeout).
    fn next_event_on<E: EntityEvent + Clone>(
        self,
        entity: Entity,
    ) -> impl Future<Output = E> + Send + 'static;
}

trait Sealed {}

impl Sealed for Cx<World> {}

impl NextEvent for Cx<World> {
    fn next_event<E: Event + Clone>(self) -> impl Future<Output = E> + Send + 'static {
        self.with(|world| subscribe(world, (), |_| ()))
    }

    fn next_event_on<E: EntityEvent + Clone>(
        self,
        entity: Entity,
    ) -> impl Future<Output = E> + Send + 'static {
        self.with(|world| subscribe(world, entity, E::event_target))
    }
}

/// What is awaited of one type of event. The waiters own each signal.
#[derive(Resource)]
struct Awaited<K: Topic, E: Event> {
    signals: HashMap<K, Weak<Signal<E>>>,
    observer: Option<Entity>,
}

/// What tells the events of one type apart.
trait Topic: std::hash::Hash + Eq + Send + Sync + 'static {}

impl Topic for () {}
impl Topic for Entity {}

fn subscribe<K: Topic, E: Event + Clone>(
    world: &mut World,
    topic: K,
    topic_of: fn(&E) -> K,
) -> impl Future<Output = E> + Send + use<K, E> {
    let awaited = world.get_resource_or_insert_with(|| Awaited::<K, E> {
        signals: HashMap::default(),
        observer: None,
    });
    // A game that clears its world may have despawned it.
    let observer = awaited.observer.filter(|&it| world.get_entity(it).is_ok());
    let observer = observer.unwrap_or_else(|| {
        let emit = move |event: On<E>, mut awaited: ResMut<Awaited<K, E>>| {
            let signal = awaited.signals.remove(&topic_of(&event));
            (signal.and_then(|it| it.upgrade())).map(|it| it.emit(event.event().clone()));
        };
        world.add_observer(emit).id()
    });
    let awaited = world.resource_mut::<Awaited<K, E>>().into_inner();
    awaited.observer = Some(observer);
    let signals = &mut awaited.signals;
    // Those whose waiters have all ended go before the map grows.
    if signals.len() == signals.capacity() {
        signals.retain(|_, signal| signal.strong_count() > 0);
        signals.reserve(signals.len());
    }
    let known = signals.entry(topic).or_default();
    let signal = known.upgrade().unwrap_or_default();
    *known = Arc::downgrade(&signal);
    let next = signal.wait();
    async move {
        let _kept = signal;
        next.await
    }
}
