//! An app that logs its events.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::pulsewheel::Config;
use bevy_pulsewheel::{CancelledByDespawn, EntityTimeScale, TimeScale};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};

/// It is logged, and then the entity in it is despawned.
#[derive(Event, Clone, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Note(pub(crate) String, #[entities] pub(crate) Option<Entity>);

pub(crate) fn note(name: impl ToString) -> Note {
    Note(name.to_string(), None)
}

#[derive(Resource, Default)]
pub(crate) struct Log(pub(crate) Vec<String>);

pub(crate) struct Game(pub(crate) App);

/// One whose passes do not depend on the clock.
pub(crate) fn plugin() -> PulsewheelPlugin {
    PulsewheelPlugin::with_config(Config::default().time_budget(Duration::ZERO))
}

impl Game {
    pub(crate) fn new() -> Game {
        Game::with_plugin(plugin())
    }

    pub(crate) fn with_config(config: Config) -> Game {
        Game::with_plugin(PulsewheelPlugin::with_config(config))
    }

    /// At 20 steps a second.
    pub(crate) fn with_plugin(plugin: PulsewheelPlugin) -> Game {
        let log =
            |note: On<Note>, timers: Res<Timers>, mut log: ResMut<Log>, mut commands: Commands| {
                log.0.push(format!("{}@{}", note.0, timers.now()));
                note.1.inspect(|&victim| commands.entity(victim).despawn());
            };
        let mut app = App::new();
        app.add_plugins((TimePlugin, plugin))
            .init_resource::<Log>()
            .add_observer(log);
        app.world_mut()
            .resource_mut::<Time<Virtual>>()
            .set_max_delta(Duration::MAX);
        Game(app).stepping(Time::<Fixed>::from_hz(20.0))
    }

    pub(crate) fn stepping(mut self, time: Time<Fixed>) -> Game {
        self.0.insert_resource(time);
        self.frame(0);
        self
    }

    /// Also logs each note that a despawn cancels.
    pub(crate) fn mourning(mut self) -> Game {
        let log = |lost: On<CancelledByDespawn<Note>>, mut log: ResMut<Log>| {
            log.0.push(format!("lost:{}", lost.event.0));
        };
        self.0.add_observer(log);
        self
    }

    /// Runs one frame, and takes the log.
    pub(crate) fn frame(&mut self, steps: u32) -> String {
        self.0
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(steps))
            .update();
        std::mem::take(&mut self.0.world_mut().resource_mut::<Log>().0).join(" ")
    }

    pub(crate) fn spawn(&mut self) -> Entity {
        self.0.world_mut().spawn_empty().id()
    }

    pub(crate) fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.0.world_mut().entity_mut(entity)
    }

    pub(crate) fn timers(&mut self) -> Mut<'_, Timers> {
        self.0.world_mut().resource_mut()
    }

    pub(crate) fn commands<T>(&mut self, queue: impl FnOnce(&mut Commands) -> T) -> T {
        let result = queue(&mut self.0.world_mut().commands());
        self.0.world_mut().flush();
        result
    }

    /// A note of this entity's, by a command.
    pub(crate) fn after(&mut self, owner: Entity, delay: impl Into<Delay>, name: &str) -> TimerId {
        self.commands(|it| it.entity(owner).trigger_after(delay, note(name)))
    }

    /// A repeat, likewise.
    pub(crate) fn every(&mut self, owner: Entity, delay: impl Into<Delay>, name: &str) -> TimerId {
        self.commands(|it| it.entity(owner).trigger_every(delay, note(name)))
    }
}

pub(crate) fn speed(percent: u32) -> EntityTimeScale {
    EntityTimeScale(TimeScale::percent(percent))
}
