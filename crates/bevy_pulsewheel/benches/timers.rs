//! 100,000 entities with delays of 60 to 600 ticks, against a `Timer` component that a system ticks and
//! handles in place. The figure is the time of one `FixedUpdate`.
//!
//! In the first race each timer repeats, and a firing is only counted. In the second, each entity's own
//! data gives it a new delay. Each race also has a *floor*: a bare ring of lists, with no ids, owners or
//! budget, that triggers the same observer. What it takes is nearly all Bevy's, and the game's.

use std::mem;
use std::time::{Duration, Instant};

use bevy_app::{App, FixedUpdate};
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_pulsewheel::TimerFired;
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

#[derive(EntityEvent, Clone, MapEntities)]
struct Act(#[entities] Entity);

/// `arm` gives an entity its first delay.
fn app(entities: u64, arm: fn(&mut World, Entity, u32), add: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    add(app.add_plugins(TimePlugin).init_resource::<Acts>());
    for seed in 0..entities {
        let mut mob = Mob(fastrand::Rng::with_seed(seed));
        let first = mob.act(&mut Acts(0));
        let entity = app.world_mut().spawn(mob).id();
        arm(app.world_mut(), entity, first);
    }
    app
}

fn count(_: On<Act>, mut acts: ResMut<Acts>) {
    acts.0 += 1;
}

mod components {
    use super::*;

    #[derive(Component)]
    struct Cooldown(Timer);

    fn arm<const REPEATS: bool>(world: &mut World, entity: Entity, ticks: u32) {
        let mode = [TimerMode::Once, TimerMode::Repeating][usize::from(REPEATS)];
        let timer = Timer::new(STEP * ticks, mode);
        world.entity_mut(entity).insert(Cooldown(timer));
    }

    pub(super) fn repeating() -> App {
        let tick = |mut cooldowns: Query<&mut Cooldown>, mut acts: ResMut<Acts>| {
            (cooldowns.iter_mut())
                .for_each(|mut it| acts.0 += u64::from(it.0.tick(STEP).just_finished()));
        };
        app(ENTITIES, arm::<true>, |app| {
            _ = app.add_systems(FixedUpdate, tick)
        })
    }

    pub(super) fn rearmed() -> App {
        let tick = |mut mobs: Query<(&mut Cooldown, &mut Mob)>, mut acts: ResMut<Acts>| {
            mobs.iter_mut().for_each(|(mut cooldown, mut mob)| {
                if cooldown.0.tick(STEP).just_finished() {
                    cooldown.0 = Timer::new(STEP * mob.act(&mut acts), TimerMode::Once);
                }
            });
        };
        app(ENTITIES, arm::<false>, |app| {
            _ = app.add_systems(FixedUpdate, tick)
        })
    }
}

mod floor {
    use super::*;

    /// For each step, its entities, each with its interval if it repeats.
    #[derive(Resource)]
    struct Ring {
        now: usize,
        lists: [Vec<(Entity, u32)>; 1_024],
    }

    impl Ring {
        fn add(&mut self, delay: u32, entry: (Entity, u32)) {
            self.lists[(self.now + delay as usize) % self.lists.len()].push(entry);
        }
    }

    fn step(world: &mut World) {
        let ring = world.resource_mut::<Ring>().into_inner();
        ring.now = (ring.now + 1) % ring.lists.len();
        let (now, mut due) = (ring.now, mem::take(&mut ring.lists[ring.now]));
        due.iter()
            .filter(|it| it.1 > 0)
            .for_each(|&it| ring.add(it.1, it));
        for (entity, _) in due.drain(..) {
            world.trigger(Act(entity));
            world.flush();
        }
        world.resource_mut::<Ring>().lists[now] = due;
    }

    fn with_ring<const REPEATS: bool>(observer: fn(&mut App) -> &mut App) -> App {
        let arm = |world: &mut World, entity, ticks| {
            (world.resource_mut::<Ring>()).add(ticks, (entity, ticks * u32::from(REPEATS)));
        };
        let lists = [const { Vec::new() }; _];
        app(ENTITIES, arm, |app| {
            observer(app.insert_resource(Ring { now: 0, lists })).add_systems(FixedUpdate, step);
        })
    }

    pub(super) fn repeating() -> App {
        with_ring::<true>(|app| app.add_observer(count))
    }

    pub(super) fn by_resource() -> App {
        fn act(
            on: On<Act>,
            mut mobs: Query<&mut Mob>,
            mut acts: ResMut<Acts>,
            mut ring: ResMut<Ring>,
        ) {
            ring.add(mobs.get_mut(on.0).unwrap().act(&mut acts), (on.0, 0));
        }
        with_ring::<false>(|app| app.add_observer(act))
    }

    pub(super) fn by_commands() -> App {
        fn act(
            on: On<Act>,
            mut mobs: Query<&mut Mob>,
            mut acts: ResMut<Acts>,
            mut commands: Commands,
        ) {
            let (ticks, entry) = (mobs.get_mut(on.0).unwrap().act(&mut acts), (on.0, 0));
            commands.queue(move |world: &mut World| world.resource_mut::<Ring>().add(ticks, entry));
        }
        with_ring::<false>(|app| app.add_observer(act))
    }
}

mod ours {
    use super::*;

    fn with_plugin<const REPEATS: bool>(entities: u64, handler: fn(&mut App) -> &mut App) -> App {
        let arm = |world: &mut World, entity, ticks: u32| {
            let (delay, mut timers) = (Delay::ticks(ticks.into()), world.resource_mut::<Timers>());
            let armed = match REPEATS {
                true => timers.trigger_every(delay.owner(entity), Act(entity)),
                false => timers.trigger_after(delay.owner(entity), Act(entity)),
            };
            armed.unwrap();
        };
        // A limit is on, as by default, but a busy machine cannot make it cut a pass short.
        let config = Config::default().time_budget(Duration::from_secs(1));
        let mut app = app(entities, arm, |app| {
            handler(app.add_plugins(PulsewheelPlugin::with_config(config)));
        });
        // A `Timer` counts the first step, which for us is tick 0.
        app.world_mut().run_schedule(FixedUpdate);
        app
    }

    fn in_batches<M>(app: &mut App, system: impl IntoSystem<(), (), M>) -> &mut App {
        // Otherwise each frame does this, and no frames run here.
        let swap = |mut messages: ResMut<Messages<TimerFired<Act>>>| messages.update();
        let systems = (IntoSystem::into_system(system), swap).chain();
        (app.add_message::<TimerFired<Act>>())
            .add_systems(FixedUpdate, systems.after(PulsewheelSystems))
    }

    pub(super) fn repeating() -> App {
        with_plugin::<true>(ENTITIES, |app| app.add_observer(count))
    }

    pub(super) fn repeating_in_batches() -> App {
        fn count(mut due: MessageReader<TimerFired<Act>>, mut acts: ResMut<Acts>) {
            due.read().for_each(|_| acts.0 += 1);
        }
        with_plugin::<true>(ENTITIES, |app| in_batches(app, count))
    }

    fn act(entity: Entity, mobs: &mut Query<&mut Mob>, acts: &mut Acts) -> Delay {
        Delay::ticks(mobs.get_mut(entity).unwrap().act(acts).into())
    }

    fn act_by_resource(
        on: On<Act>,
        mut mobs: Query<&mut Mob>,
        mut acts: ResMut<Acts>,
        mut timers: ResMut<Timers>,
    ) {
        let delay = act(on.0, &mut mobs, &mut acts).owner(on.0);
        timers.trigger_after(delay, Act(on.0)).unwrap();
    }

    pub(super) fn by_resource() -> App {
        with_plugin::<false>(ENTITIES, |app| app.add_observer(act_by_resource))
    }

    pub(super) fn by_commands() -> App {
        fn observer(
            on: On<Act>,
            mut mobs: Query<&mut Mob>,
            mut acts: ResMut<Acts>,
            mut commands: Commands,
        ) {
            let delay = act(on.0, &mut mobs, &mut acts);
            commands.entity(on.0).trigger_after(delay, Act(on.0));
        }
        with_plugin::<false>(ENTITIES, |app| app.add_observer(observer))
    }

    pub(super) fn by_resource_in_batches() -> App {
        fn system(
            mut due: MessageReader<TimerFired<Act>>,
            mut mobs: Query<&mut Mob>,
            mut acts: ResMut<Acts>,
            mut timers: ResMut<Timers>,
            mut rolled: Local<Vec<(Entity, u32)>>,
        ) {
            // In a short loop of their own, the reads of many mobs overlap.
            let roll = |entity| (entity, mobs.get_mut(entity).unwrap().act(&mut acts));
            rolled.extend(due.read().map(|it| it.event.0).map(roll));
            for (entity, ticks) in rolled.drain(..) {
                // The pass is over, so a delay now counts from the next step.
                let delay = Delay::ticks(u64::from(ticks) - 1).owner(entity);
                timers.trigger_after(delay, Act(entity)).unwrap();
            }
        }
        with_plugin::<false>(ENTITIES, |app| in_batches(app, system))
    }

    /// What a step pays for its savepoint, and a rollback for itself and the look at every owner.
    pub(super) fn time_rollback() {
        let mut app = with_plugin::<false>(10_000, |app| {
            app.register_timer_event::<Act>()
                .add_observer(act_by_resource)
        });
        let world = app.world_mut();
        (0..STEPS_IN_A_ROUND).for_each(|_| world.run_schedule(FixedUpdate));
        let mut savepoint = world.resource::<Timers>().savepoint().unwrap();
        let rounds = [(); 201].map(|()| {
            [
                timed(|| {
                    world
                        .resource::<Timers>()
                        .update_savepoint(&mut savepoint)
                        .unwrap()
                }),
                timed(|| world.run_schedule(FixedUpdate)),
                timed(|| {
                    world
                        .resource_mut::<Timers>()
                        .roll_back(&savepoint)
                        .unwrap()
                }),
                timed(|| world.run_schedule(FixedUpdate)),
            ]
        });
        let names = ["savepoint", "step", "roll back", "the step after it"];
        for (at, name) in names.into_iter().enumerate() {
            println!(
                "10,000 timers: {name:21} {:8.1?}",
                median(rounds.map(|it| it[at]))
            );
        }
    }
}

/// The least lead that is required, and the one that is aimed for.
type Target = Option<(f64, f64)>;

fn main() {
    race([
        ("repeating components", components::repeating(), None),
        ("pulsewheel", ours::repeating(), Some((6.0, 10.0))),
        ("  its floor", floor::repeating(), None),
        ("pulsewheel, in batches", ours::repeating_in_batches(), None),
    ]);
    race([
        ("re-armed components", components::rearmed(), None),
        (
            "pulsewheel, by resource",
            ours::by_resource(),
            Some((4.0, 6.0)),
        ),
        ("  its floor", floor::by_resource(), None),
        (
            "pulsewheel, by commands",
            ours::by_commands(),
            Some((3.0, 5.0)),
        ),
        ("  its floor", floor::by_commands(), None),
        (
            "pulsewheel, by resource in batches",
            ours::by_resource_in_batches(),
            None,
        ),
    ]);
    ours::time_rollback();
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median<const N: usize>(mut times: [Duration; N]) -> Duration {
    times.sort();
    times[N / 2]
}

fn race<const N: usize>(mut contenders: [(&str, App, Target); N]) {
    let rounds = [(); ROUNDS].map(|()| {
        let times = contenders.each_mut().map(|(_, app, _)| {
            let steps =
                || (0..STEPS_IN_A_ROUND).for_each(|_| app.world_mut().run_schedule(FixedUpdate));
            timed(steps) / STEPS_IN_A_ROUND
        });
        let acts = contenders
            .each_ref()
            .map(|it| it.1.world().resource::<Acts>().0);
        assert_eq!(acts, [acts[0]; N], "they did different work");
        times
    });
    let time_of = |at: usize| median(rounds.map(|times| times[at]));
    for (at, (name, _, target)) in contenders.iter().enumerate() {
        let lead = time_of(0).div_duration_f64(time_of(at));
        let verdict = match *target {
            Some((required, _)) if lead < required => format!("MISSED {required}x"),
            Some((_, aim)) if lead < aim => format!("short of the aim, {aim}x"),
            _ => String::new(),
        };
        println!("{name:36} {:8.1?}  {lead:4.1}x  {verdict}", time_of(at));
    }
}
