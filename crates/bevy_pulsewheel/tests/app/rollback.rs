//! Savepoints, with a small rollback framework round them.

use std::time::Duration;

use bevy_app::FixedMain;
use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::pulsewheel::{Config, RollbackError};
use bevy_pulsewheel::{CancelledByDespawn, EntityTimeScale, TimerRollbackError, TimerSavepoint};
use fastrand::Rng;

use crate::game::{Game, Log, Note, note, plugin, speed};

fn registered(mut game: Game) -> Game {
    game.0.register_timer_event::<Note>();
    game
}

#[test]
fn steps_that_run_again_do_not_count_twice() {
    let mut game = registered(Game::new());
    let id = game.commands(|it| it.trigger_after(Ticks(10), note("bomb")));
    let savepoint = game.timers().savepoint().unwrap();
    game.frame(5);
    game.timers().roll_back(&savepoint).unwrap();
    game.frame(5);
    assert_eq!(game.timers().remaining(id), Some(Ticks(5)));

    assert_eq!(game.frame(9), "bomb@10");
    let mispredicted = game.commands(|it| it.trigger_after(Ticks(1), note("")));
    game.timers().roll_back(&savepoint).unwrap();
    assert_eq!(
        [mispredicted, id].map(|id| game.timers().cancel(id)),
        [false, true]
    );
}

#[derive(Event)]
struct Unique;

#[test]
fn what_cannot_be_copied_is_refused_by_name_and_is_dropped_by_a_rollback() {
    let mut game = registered(Game::new());
    let mut savepoint = game.timers().savepoint().unwrap();
    game.timers().trigger_after(Ticks(1), Unique).unwrap();
    let refusal = game.timers().update_savepoint(&mut savepoint).unwrap_err();
    assert!(matches!(refusal, TimerRollbackError::Unregistered(it) if it.ends_with("::Unique")));
    game.timers().roll_back(&savepoint).unwrap();

    game.commands(|it| it.spawn_routine(Ticks(1), "patrol", async |_| {}));
    let refusal = RollbackError::Routine("patrol".into());
    assert_eq!(game.timers().savepoint().unwrap_err(), refusal.into());
    game.timers().roll_back(&savepoint).unwrap();
    assert_eq!(game.timers().health().pending, 0);

    let foreign = Game::new().timers().roll_back(&savepoint);
    assert_eq!(foreign, Err(RollbackError::Foreign.into()));
}

#[test]
fn another_apps_savepoint_can_lend_its_room() {
    let [mut first, mut second] = [Game::new(), Game::new()];
    first.timers().trigger_after(Ticks(0), Unique).unwrap();
    first.frame(1);
    let mut savepoint = first.timers().savepoint().unwrap();
    second.0.register_timer_event::<Note>();
    second
        .timers()
        .trigger_after(Ticks(0), note("kept"))
        .unwrap();
    second.timers().update_savepoint(&mut savepoint).unwrap();
    second.timers().roll_back(&savepoint).unwrap();
    assert_eq!(second.frame(1), "kept@0");
}

#[test]
fn an_entity_that_does_not_come_back_counts_as_despawned() {
    let mut game = registered(Game::new());
    let orc = game.spawn();
    game.after(orc, Ticks(0), "swing");
    let savepoint = game.timers().savepoint().unwrap();
    game.entity(orc).despawn();
    game.timers().roll_back(&savepoint).unwrap();
    assert_eq!(game.mourning().frame(3), "lost:swing");
}

#[test]
fn timer_calls_made_while_entities_come_back_do_not_harm_the_restored_timers() {
    let mut game = registered(Game::new()).mourning();
    let orc = game.spawn();
    game.after(orc, Ticks(1), "restored");
    let savepoint = game.timers().savepoint().unwrap();
    game.entity(orc).despawn();
    game.frame(0);

    game.timers().roll_back(&savepoint).unwrap();
    let respawned = game.spawn();
    game.after(respawned, Ticks(1), "from a hook");
    game.timers().map_entities(&mut (orc, respawned));
    assert_eq!(game.frame(3), "restored@1");
}

#[test]
fn entities_can_swap_their_ids() {
    let mut game = registered(Game::new());
    let [orc, elf] = [game.spawn(), game.spawn()];
    game.after(orc, Ticks(1), "was the orc's");
    game.after(elf, Ticks(1), "was the elf's");
    (game.timers()).map_entities(&mut EntityHashMap::from_iter([(orc, elf), (elf, orc)]));
    game.entity(orc).despawn();
    assert_eq!(game.frame(2), "was the orc's@1");
}

#[test]
fn the_pass_can_run_in_a_rollback_crates_own_schedule() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Predicted;

    let mut game = Game::with_plugin(plugin().in_schedule(Predicted));
    game.timers().trigger_after(Ticks(1), note("")).unwrap();
    assert_eq!(game.frame(5), "");
    (0..2).for_each(|_| game.0.world_mut().run_schedule(Predicted));
    assert_eq!(game.frame(0), "@1");
}

#[derive(Event, Clone, MapEntities)]
struct Plain;

#[test]
fn a_warm_ring_of_savepoints_allocates_nothing() {
    let mut game = Game::new();
    game.0.register_timer_event::<Plain>();
    for ticks in 0..500 {
        let orc = game.spawn();
        game.commands(|it| it.entity(orc).trigger_every(Ticks(1 + ticks % 6), Plain));
    }
    let mut ring = [(); 4].map(|()| game.timers().savepoint().unwrap());
    let mut run = |rounds| {
        for _ in 0..rounds {
            for savepoint in &mut ring {
                game.timers().update_savepoint(savepoint).unwrap();
                game.0.world_mut().run_schedule(FixedMain);
                game.0.world_mut().clear_trackers();
            }
            game.timers().roll_back(&ring[1]).unwrap();
        }
    };
    run(200);
    assert_eq!(allocation_counter::measure(|| run(60)).count_total, 0);
}

/// All that the random game keeps outside its timers and its entities.
#[derive(Resource, Clone)]
struct State {
    dice: Rng,
    /// A dead one is replaced at once. Any may be the child of the one at half its place.
    fighters: [Entity; 8],
    ids: Vec<TimerId>,
}

#[derive(Event, Clone, MapEntities)]
struct Act(u32, #[entities] Entity);

fn despawn_alone(world: &mut World, entity: Entity) {
    world.entity_mut(entity).detach_all_children();
    world.despawn(entity);
}

/// One random deed. What it logs says nothing of the ids of entities.
fn play(world: &mut World) {
    world.resource_scope(|world, state: Mut<State>| {
        let State {
            dice,
            fighters,
            ids,
        } = state.into_inner();
        let place = dice.usize(..fighters.len());
        let (one, other) = (fighters[place], fighters[dice.usize(..fighters.len())]);
        let delay = match dice.u8(..8) {
            0 => Delay::ticks(dice.u64(1..5)).pausing(one),
            1 => Delay::ticks(dice.u64(1..5)).holding(one),
            2 => Delay::time(Duration::from_millis(dice.u64(20..200))),
            3 => Delay::ticks(dice.u64(1..9)).key(dice.u64(..2)).urgent(),
            _ => Delay::ticks(dice.u64(1..9)).target(other),
        };
        let (delay, act) = (delay.owner(one), Act(dice.u32(..), one));
        match dice.u8(..20) {
            0..5 => ids.push(world.commands().trigger_after(delay, act)),
            5..8 => ids.push(world.commands().trigger_every(delay.times(3), act)),
            8..13 => {
                let id = world
                    .resource_mut::<Timers>()
                    .trigger_after(delay, act)
                    .unwrap();
                world.resource_mut::<Log>().0.push(format!("{id:?}"));
                ids.push(id);
            }
            13 if !ids.is_empty() => {
                let id = ids[ids.len() - 1 - dice.usize(..ids.len().min(9))];
                let was_pending = world.resource_mut::<Timers>().cancel(id);
                world.resource_mut::<Log>().0.push(was_pending.to_string());
            }
            14 => _ = world.entity_mut(one).insert(speed(dice.u32(50..300))),
            15 if dice.u8(..4) == 0 => _ = world.entity_mut(one).insert(Disabled),
            15 | 16 => _ = world.entity_mut(one).remove::<Disabled>(),
            17 if place > 0 => _ = world.entity_mut(one).insert(ChildOf(fighters[place / 2])),
            18 => {
                despawn_alone(world, one);
                fighters[place] = world.spawn_empty().id();
            }
            _ => _ = world.entity_mut(one).remove::<(ChildOf, EntityTimeScale)>(),
        }
        world.flush();
    });
}

fn random_game(seed: u64) -> Game {
    let config = Config::unbounded().event_budget(5).tag(1);
    let plugin = PulsewheelPlugin::with_config(config);
    let mut game = Game::with_plugin(plugin.follow_hierarchy().pause_disabled());
    let state = State {
        dice: Rng::with_seed(seed),
        fighters: [(); _].map(|()| game.spawn()),
        ids: Vec::new(),
    };
    let act = |act: On<Act>,
               timers: Res<Timers>,
               state: Res<State>,
               mut log: ResMut<Log>,
               mut commands: Commands| {
        let (place, firing) = (
            state.fighters.iter().position(|&it| it == act.1),
            timers.firing().unwrap(),
        );
        let by_id = state.ids.iter().position(|&id| id == firing.id);
        log.0.push(format!(
            "{}:{}:{}:{}",
            act.0,
            place.unwrap(),
            by_id.unwrap(),
            firing.late
        ));
        if act.0.is_multiple_of(3) {
            commands.queue(play);
        }
    };
    let mourn = |lost: On<CancelledByDespawn<Act>>, mut log: ResMut<Log>| {
        log.0.push(format!("lost:{}", lost.event.0));
    };
    let around = || (play, play).chain();
    let systems = (
        around().before(PulsewheelSystems),
        around().after(PulsewheelSystems),
    );
    (game.0.insert_resource(state).register_timer_event::<Act>())
        .add_systems(bevy_app::FixedUpdate, systems)
        .add_observer(act)
        .add_observer(mourn);
    game
}

/// A fighter's speed, whether it is disabled, and its parent.
type Components = (Option<EntityTimeScale>, bool, Option<Entity>);

struct Saved(TimerSavepoint, State, [Components; 8]);

fn save(world: &World) -> Saved {
    let state = world.resource::<State>().clone();
    let components = (state.fighters.map(|it| world.entity(it))).map(|it| {
        (
            it.get().copied(),
            it.contains::<Disabled>(),
            it.get().map(ChildOf::parent),
        )
    });
    Saved(
        world.resource::<Timers>().savepoint().unwrap(),
        state,
        components,
    )
}

/// As rollback crates do, it gives new ids to the entities that it brings back.
fn restore(world: &mut World, Saved(timers, state, components): &Saved, timers_first: bool) {
    let roll_back = |world: &mut World| world.resource_mut::<Timers>().roll_back(timers).unwrap();
    timers_first.then(|| roll_back(world));
    for fighter in world.resource::<State>().fighters {
        if !state.fighters.contains(&fighter) {
            despawn_alone(world, fighter);
        }
    }
    let mut map = EntityHashMap::from_iter(state.fighters.map(|old| match world.get_entity(old) {
        Ok(_) => (old, old),
        Err(_) => (old, world.spawn_empty().id()),
    }));
    for (old, &(speed, is_disabled, parent)) in state.fighters.iter().zip(components).rev() {
        let mut fighter = world.entity_mut(map[old]);
        fighter.remove::<(EntityTimeScale, Disabled, ChildOf)>();
        speed.inspect(|&it| _ = fighter.insert(it));
        parent.inspect(|it| _ = fighter.insert(ChildOf(map[it])));
        is_disabled.then(|| fighter.insert(Disabled));
    }
    (!timers_first).then(|| roll_back(world));
    world.resource_mut::<Log>().0.clear();
    world.resource_mut::<Timers>().map_entities(&mut map);
    let mut state = state.clone();
    state.fighters.map_entities(&mut map);
    world.insert_resource(state);
}

#[test]
fn a_game_that_mispredicts_and_rolls_back_at_random_agrees_with_one_that_never_does() {
    // In 178, a mispredicted step leaves an entity watched.
    for seed in (0..60).chain([178]) {
        let mut straight = random_game(seed);
        let expected = Vec::from_iter((0..200).map(|_| straight.frame(1)));
        assert!(expected.concat().matches("lost").count() > 10);

        let (mut game, mut dice) = (random_game(seed), Rng::with_seed(!seed));
        for (step, expected) in expected.iter().enumerate() {
            if dice.u8(..3) == 0 {
                let saved = save(game.0.world());
                game.0.world_mut().resource_mut::<State>().dice = dice.fork();
                game.frame(dice.u32(..8));
                restore(game.0.world_mut(), &saved, seed % 2 == 0);
            }
            assert_eq!(&game.frame(1), expected, "seed {seed}, step {step}");
        }
    }
}
