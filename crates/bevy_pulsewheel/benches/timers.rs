//! 100,000 entities with delays of 60 to 600 ticks, against a `Timer` component that a system ticks and
//! handles in place. The figure is the time of one `FixedUpdate`.
//!
//! In the first race each timer repeats, and a firing is only counted. In the second, each entity's own
//! data gives it a new delay.

use std::time::{Duration, Instant};

use bevy_app::{App, FixedUpdate};
use bevy_ecs::prelude::*;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::pulsewheel::Config;
use bevy_time::{TimePlugin, Timer, TimerMode};

const ENTITIES: u64 = 100_000;
const STEPS_IN_A_ROUND: u32 = 600;
const ROUNDS: usize = 7;
const STEP: Duration = Duration::from_micros(15_625);

/// Its delays depend on nothing else, so every contender does the same work.
#[derive(Component)]
struct Mob(fastrand::Rng);

impl Mob {
    fn act(&mut self, acts: &mut Acts) -> u32 {
        acts.0 += 1;
        self.0.u32(60..=600)
    }
}

#[derive(Resource, Default)]
struct Acts(u64);

#[derive(Component)]
struct Cooldown(Timer);

#[derive(EntityEvent, Clone)]
struct Act(Entity);

/// `arm` gives an entity its first delay.
fn app(arm: impl Fn(&mut World, Entity, u32), add: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    add(app.add_plugins(TimePlugin).init_resource::<Acts>());
    for seed in 0..ENTITIES {
        let mut mob = Mob(fastrand::Rng::with_seed(seed));
        let first = mob.act(&mut Acts(0));
        let entity = app.world_mut().spawn(mob).id();
        arm(app.world_mut(), entity, first);
    }
    app
}

fn repeating_components() -> App {
    let tick = |mut cooldowns: Query<&mut Cooldown>, mut acts: ResMut<Acts>| {
        cooldowns
            .iter_mut()
            .for_each(|mut cooldown| acts.0 += u64::from(cooldown.0.tick(STEP).just_finished()));
    };
    let arm = |world: &mut World, entity: Entity, ticks: u32| {
        world
            .entity_mut(entity)
            .insert(Cooldown(Timer::new(STEP * ticks, TimerMode::Repeating)));
    };
    app(arm, |app| _ = app.add_systems(FixedUpdate, tick))
}

fn repeating_pulsewheel() -> App {
    let arm = |world: &mut World, entity, ticks: u32| {
        let interval = Delay::ticks(ticks.into()).owner(entity);
        world
            .resource_mut::<Timers>()
            .trigger_every(interval, Act(entity))
            .unwrap();
    };
    let count = |_: On<Act>, mut acts: ResMut<Acts>| acts.0 += 1;
    past_tick_0(app(arm, |app| {
        _ = app.add_plugins(plugin()).add_observer(count)
    }))
}

/// A `Timer` counts the first step, which for us is tick 0.
fn past_tick_0(mut app: App) -> App {
    app.world_mut().run_schedule(FixedUpdate);
    app
}

/// A limit is on, as by default, but a busy machine cannot make it cut a pass short.
fn plugin() -> PulsewheelPlugin {
    PulsewheelPlugin::with_config(Config::default().time_budget(Duration::from_secs(1)))
}

fn with_components() -> App {
    let tick = |mut mobs: Query<(&mut Cooldown, &mut Mob)>, mut acts: ResMut<Acts>| {
        mobs.iter_mut().for_each(|(mut cooldown, mut mob)| {
            if cooldown.0.tick(STEP).just_finished() {
                cooldown.0 = Timer::new(STEP * mob.act(&mut acts), TimerMode::Once);
            }
        });
    };
    let arm = |world: &mut World, entity: Entity, ticks: u32| {
        world
            .entity_mut(entity)
            .insert(Cooldown(Timer::new(STEP * ticks, TimerMode::Once)));
    };
    app(arm, |app| _ = app.add_systems(FixedUpdate, tick))
}

fn with_pulsewheel(add_observer: fn(&mut App) -> &mut App) -> App {
    let arm = |world: &mut World, entity, ticks: u32| {
        let delay = Delay::ticks(ticks.into()).owner(entity);
        world
            .resource_mut::<Timers>()
            .trigger_after(delay, Act(entity))
            .unwrap();
    };
    past_tick_0(app(arm, |app| _ = add_observer(app.add_plugins(plugin()))))
}

fn by_resource(
    act: On<Act>,
    mut mobs: Query<&mut Mob>,
    mut acts: ResMut<Acts>,
    mut timers: ResMut<Timers>,
) {
    let ticks = mobs.get_mut(act.0).unwrap().act(&mut acts);
    timers
        .trigger_after(Delay::ticks(ticks.into()).owner(act.0), Act(act.0))
        .unwrap();
}

fn by_commands(
    act: On<Act>,
    mut mobs: Query<&mut Mob>,
    mut acts: ResMut<Acts>,
    mut commands: Commands,
) {
    let ticks = mobs.get_mut(act.0).unwrap().act(&mut acts);
    commands
        .entity(act.0)
        .trigger_after(Ticks(ticks.into()), Act(act.0));
}

fn main() {
    race([
        ("repeating components", repeating_components()),
        ("pulsewheel", repeating_pulsewheel()),
    ]);
    race([
        ("re-armed components", with_components()),
        (
            "pulsewheel, by resource",
            with_pulsewheel(|app| app.add_observer(by_resource)),
        ),
        (
            "pulsewheel, by commands",
            with_pulsewheel(|app| app.add_observer(by_commands)),
        ),
    ]);
}

fn race<const N: usize>(contenders: [(&str, App); N]) {
    let mut contenders = contenders.map(|(name, app)| (name, app, Vec::new()));
    for _ in 0..ROUNDS {
        let acts = contenders.each_mut().map(|(_, app, times)| {
            let start = Instant::now();
            (0..STEPS_IN_A_ROUND).for_each(|_| app.world_mut().run_schedule(FixedUpdate));
            times.push(start.elapsed() / STEPS_IN_A_ROUND);
            app.world().resource::<Acts>().0
        });
        assert_eq!(acts, [acts[0]; N], "they did different work");
    }
    let medians = contenders.map(|(name, _, mut times)| {
        times.sort();
        (name, times[ROUNDS / 2])
    });
    println!("{:24} {:8.1?}", medians[0].0, medians[0].1);
    for (name, time) in &medians[1..] {
        let lead = medians[0].1.div_duration_f64(*time);
        println!(
            "{name:24} {time:8.1?}  {lead:.1}x less  {}",
            if lead >= 5.0 { "" } else { "MISSED 5x" }
        );
    }
}
