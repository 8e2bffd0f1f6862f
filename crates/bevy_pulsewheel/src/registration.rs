//! Telling the plugin what it may do with the events of a type.

use bevy_app::App;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;

use crate::Timers;

/// Registers event types for rollback and saving, which copy waiting events and mend the entities
/// in them. Any event can be scheduled without this.
///
/// # Panics
/// If the [`PulsewheelPlugin`](crate::PulsewheelPlugin) has not been added yet.
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait RegisterTimerEvent: HasTimers {
    /// Lets timers of `E` be in a [savepoint](Timers::savepoint). If you derive `MapEntities`, mark
    /// each field that holds an entity with `#[entities]`, or it will not be mended.
    fn register_timer_event<E>(&mut self) -> &mut Self
    where
        E: for<'a> Event<Trigger<'a>: Default> + Clone + MapEntities,
    {
        let shelf = self.timers().shelves.of_type::<E>();
        shelf.clone = Some(E::clone);
        shelf.map_entities = Some(|event, mut mapper| event.map_entities(&mut mapper));
        self
    }

    /// [`register_timer_event`](Self::register_timer_event), and [`Timers::export_entity`] keeps timers of
    /// `E` too. Saves know the type by `name`, so keep that when you rename or move it.
    ///
    /// # Panics
    /// If another type has the name.
    #[cfg(feature = "serde")]
    #[track_caller]
    fn register_saved_timer_event<E>(&mut self, name: &'static str) -> &mut Self
    where
        E: for<'a> Event<Trigger<'a>: Default> + Clone + MapEntities,
        E: serde::Serialize + serde::de::DeserializeOwned,
    {
        self.timers().add_saved_type::<E>(name);
        self.register_timer_event::<E>()
    }
}

impl RegisterTimerEvent for App {}

trait HasTimers {
    fn timers(&mut self) -> &mut Timers;
}

impl HasTimers for App {
    fn timers(&mut self) -> &mut Timers {
        let timers = self.world_mut().get_resource_mut::<Timers>();
        (timers.expect("add the PulsewheelPlugin before registering timer events")).into_inner()
    }
}
