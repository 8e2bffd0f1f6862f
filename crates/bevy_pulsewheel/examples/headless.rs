//! A mage poisons an orc and begins a long spell at it. The poison wins, and the spell is never cast.

use std::time::Duration;

use bevy_app::{App, AppExit, ScheduleRunnerPlugin, Startup};
use bevy_ecs::prelude::*;
use bevy_pulsewheel::prelude::*;
use bevy_time::TimePlugin;

#[derive(Component)]
struct Health(u32);

#[derive(EntityEvent, Clone)]
struct Hit {
    entity: Entity,
    by: &'static str,
    damage: u32,
}

#[derive(Event)]
struct End;

fn start(mut commands: Commands) {
    let (mage, orc) = (
        commands.spawn(Health(10)).id(),
        commands.spawn(Health(9)).id(),
    );
    let poison = Hit {
        entity: orc,
        by: "poison",
        damage: 3,
    };
    commands
        .entity(orc)
        .trigger_every(Duration::from_millis(200), poison);

    let fireball = Hit {
        entity: orc,
        by: "a fireball",
        damage: 50,
    };
    commands.entity(mage).trigger_after(
        Delay::time(Duration::from_millis(800)).target(orc),
        fireball,
    );
    commands.trigger_after(Duration::from_secs(1), End);
}

fn wound(
    hit: On<Hit>,
    mut healths: Query<&mut Health>,
    timers: Res<Timers>,
    mut commands: Commands,
) -> Result {
    // This cannot fail: a timer never fires for an entity that has gone.
    let mut health = healths.get_mut(hit.entity)?;
    health.0 = health.0.saturating_sub(hit.damage);
    println!(
        "tick {}: hit by {}, {} left",
        timers.now(),
        hit.by,
        health.0
    );
    if health.0 == 0 {
        commands.entity(hit.entity).despawn();
    }
    Ok(())
}

fn main() -> AppExit {
    App::new()
        .add_plugins((
            ScheduleRunnerPlugin::run_loop(Duration::from_millis(10)),
            TimePlugin,
        ))
        .add_plugins(PulsewheelPlugin::default())
        .add_systems(Startup, start)
        .add_observer(wound)
        .add_observer(|_: On<End>, mut exit: MessageWriter<AppExit>| {
            _ = exit.write(AppExit::Success)
        })
        .run()
}
