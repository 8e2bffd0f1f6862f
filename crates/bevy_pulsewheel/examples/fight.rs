//! The fight that docs/bevy.md walks through. An orc attacks a mage, who poisons it, stuns it and begins
//! a fireball. The poison wins.

use std::time::Duration;

use bevy_app::{App, FixedUpdate};
use bevy_ecs::entity::MapEntities;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::pulsewheel::Config;
use bevy_pulsewheel::pulsewheel_console::ConsoleConfig;
use bevy_pulsewheel::{
    CancelledByDespawn, Cx, EntityTimeScale, TimeScale, TimerConsole, TimerConsolePlugin,
    TimerFired,
};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy)]
struct Health(u32);

#[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize)]
struct Hit {
    #[entities]
    entity: Entity,
    by: String,
    damage: u32,
}

#[derive(Event, Clone, MapEntities)]
struct Regenerate(#[entities] Entity);

#[derive(Event, Clone, MapEntities)]
struct StunEnds;

fn hit(entity: Entity, by: &str, damage: u32) -> Hit {
    let by = by.to_owned();
    Hit { entity, by, damage }
}

fn millis(millis: u64) -> Delay {
    Delay::time(Duration::from_millis(millis))
}

fn app() -> App {
    // With no time budget, steps that are run again come out the same.
    let config = Config::default().time_budget(Duration::ZERO);
    let timers = PulsewheelPlugin::with_config(config);
    let console = ConsoleConfig::default().address(([127, 0, 0, 1], 0));

    let mut app = App::new();
    app.add_plugins((TimePlugin, timers.follow_hierarchy().pause_disabled()))
        .add_plugins(TimerConsolePlugin::with_config(console))
        .register_saved_timer_event::<Hit>("hit")
        .register_timer_event::<Regenerate>()
        .register_timer_event::<StunEnds>()
        .add_observer(wound)
        .add_observer(fizzle)
        .add_message::<TimerFired<Regenerate>>()
        .add_systems(FixedUpdate, regenerate.after(PulsewheelSystems));
    app
}

fn start(mut commands: Commands) -> (Entity, Entity) {
    let haste = EntityTimeScale(TimeScale::percent(150));
    let mage = commands.spawn((Health(500), haste)).id();
    let orc = commands.spawn(Health(900)).id();
    let axe = commands.spawn(ChildOf(orc)).id();

    let tactics = move |cx| fight_back(cx, mage, orc, axe);
    let at_once = Delay::ticks(0).target(orc);
    commands
        .entity(mage)
        .spawn_routine(at_once, "fight back", tactics);

    let swings = millis(700).first_at_once().target(mage);
    commands
        .entity(axe)
        .trigger_every(swings, hit(mage, "the axe", 40));
    commands
        .entity(orc)
        .trigger_every(millis(10), Regenerate(orc));
    (mage, orc)
}

fn wound(
    hit: On<Hit>,
    timers: Res<Timers>,
    mut healths: Query<&mut Health>,
    mut commands: Commands,
) -> Result {
    let mut health = healths.get_mut(hit.entity)?;
    let missed = timers.firing().map_or(0, |firing| firing.missed as u32);
    health.0 = health.0.saturating_sub(hit.damage * (1 + missed));
    println!("{:3}: {} leaves {}", timers.now().0, hit.by, health.0);
    if health.0 == 0 {
        commands.entity(hit.entity).despawn();
    }
    Ok(())
}

fn fizzle(lost: On<CancelledByDespawn<Hit>>, timers: Res<Timers>) {
    if lost.despawned != lost.owner {
        println!("{:3}: {} loses its target", timers.now().0, lost.event.by);
    }
}

fn regenerate(mut beats: MessageReader<TimerFired<Regenerate>>, mut healths: Query<&mut Health>) {
    for fired in beats.read() {
        if let Ok(mut health) = healths.get_mut(fired.event.0) {
            health.0 += 1;
        }
    }
}

async fn fight_back(cx: Cx<World>, mage: Entity, orc: Entity, axe: Entity) {
    cx.next_event_on::<Hit>(mage).await;
    cx.with(|world| curse(world.commands().entity(orc), axe));
    cx.sleep_duration(Duration::from_millis(600)).await;
    cx.with(|world| cast(world.commands().entity(mage), orc));
}

const POISON: u64 = 1;

fn curse(mut orc: EntityCommands, axe: Entity) {
    orc.trigger_every(millis(1_000).key(POISON), hit(orc.id(), "poison", 300));
    orc.trigger_after(millis(1_500).pausing(axe), StunEnds);
}

fn cast(mut mage: EntityCommands, orc: Entity) {
    let casting = millis(12_000).holding(mage.id()).target(orc);
    mage.trigger_after(casting, hit(orc, "the fireball", 2_000));
}

fn mispredict(app: &mut App, fighters: [Entity; 2]) -> Result {
    let savepoint = app.world().resource::<Timers>().savepoint()?;
    let healths = fighters.map(|it| (it, app.world().get::<Health>(it).copied().unwrap()));
    run(app, 40);

    println!("     (rolled back)");
    let world = app.world_mut();
    world.insert_batch(healths);
    world.resource_mut::<Timers>().roll_back(&savepoint)?;
    Ok(())
}

fn reconnect(world: &mut World, mage: Entity) -> Result {
    let bytes = world.resource::<Timers>().export_entity(mage)?;
    let components = world.entity_mut(mage).take::<(Health, EntityTimeScale)>();
    world.despawn(mage);

    let mage = world.spawn(components.unwrap()).id();
    // In the same world, the orc is the entity that it was. In another, it would not be.
    let here = |other| Some(other);
    world
        .resource_mut::<Timers>()
        .import_entity(mage, &bytes, here)?;
    Ok(())
}

/// A real game leaves this to `App::run`.
fn run(app: &mut App, steps: u32) {
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    (0..steps).for_each(|_| app.update());
}

fn main() -> Result {
    let mut app = app();
    app.update();
    let (mage, orc) = start(app.world_mut().commands());
    app.world_mut().flush();
    run(&mut app, 128);

    mispredict(&mut app, [mage, orc])?;
    run(&mut app, 40);

    println!("     (the orc is banished for a second)");
    app.world_mut().entity_mut(orc).insert(Disabled);
    run(&mut app, 64);
    app.world_mut().entity_mut(orc).remove::<Disabled>();

    println!("     (the mage reconnects)");
    reconnect(app.world_mut(), mage)?;
    run(&mut app, 256);

    if std::env::args().any(|it| it == "--console") {
        println!("Open {}", app.world().resource::<TimerConsole>().url());
        loop {
            let (mage, _) = start(app.world_mut().commands());
            app.world_mut().flush();
            for _ in 0..512 {
                run(&mut app, 1);
                std::thread::sleep(Duration::from_secs(1) / 64);
            }
            app.world_mut().despawn(mage);
        }
    }
    Ok(())
}
