//! Plain timers, their ids, and their deaths.

use std::time::Duration;

use bevy_app::FixedUpdate;
use bevy_diagnostic::DiagnosticsStore;
use bevy_ecs::prelude::*;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::pulsewheel::{Config, Error};
use bevy_time::{Fixed, Time, Virtual};

use crate::game::{Game, Log, Note, note};

#[test]
fn each_timer_is_seen_once_however_steps_fall_into_frames() {
    let mut game = Game::new();
    game.frame(1);
    (1..=4).for_each(|due| {
        _ = game
            .timers()
            .trigger_after(Ticks(due - 1), note(due))
            .unwrap()
    });
    assert_eq!(
        [0, 3, 0, 1].map(|steps| game.frame(steps)),
        ["", "1@1 2@2 3@3", "", "4@4"]
    );
}

#[test]
fn a_despawned_entitys_timers_never_fire_and_others_do() {
    let mut game = Game::new();
    let [doomed, other] = [game.spawn(), game.spawn()];
    game.commands(|commands| {
        commands
            .entity(doomed)
            .trigger_after(Ticks(20), note("own"));
        commands
            .entity(doomed)
            .trigger_every(Ticks(40), note("repeat"));
        commands
            .entity(other)
            .trigger_after(Delay::ticks(20).target(doomed), note("aimed"));
        commands
            .entity(other)
            .trigger_after(Ticks(40), note("other"));
    });
    game.frame(10);
    game.0.world_mut().despawn(doomed);
    assert_eq!(
        (game.timers().health().pending, game.frame(100)),
        (1, "other@40".into())
    );
}

#[test]
fn a_despawn_cancels_a_timer_that_is_due_later_in_the_same_pass() {
    let mut game = Game::new();
    let [parent, child] = [game.spawn(), game.spawn()];
    game.0.world_mut().entity_mut(parent).add_child(child);
    game.commands(|commands| {
        commands.trigger_after(Ticks(1), Note("blast".into(), Some(parent)));
        commands
            .entity(child)
            .trigger_after(Ticks(1), note("too late"));
        commands.trigger_after(Ticks(1), note("after"));
    });
    assert_eq!(game.frame(3), "blast@1 after@1");
}

#[test]
fn a_timer_for_an_entity_that_has_gone_is_dropped_and_one_not_yet_spawned_waits() {
    let mut game = Game::new();
    let gone = game.spawn();
    game.0.world_mut().despawn(gone);
    let mut queue = bevy_ecs::world::CommandQueue::default();
    let coming = Commands::new(&mut queue, game.0.world()).spawn_empty().id();
    for (entity, name) in [(gone, "gone"), (coming, "coming")] {
        game.timers()
            .trigger_every(Delay::ticks(2).owner(entity), note(name))
            .unwrap();
    }
    game.frame(1);
    queue.apply(game.0.world_mut());
    assert_eq!(game.frame(2), "coming@2");
    game.0.world_mut().despawn(coming);
    assert_eq!(game.timers().health().owners, 0);
}

#[test]
fn an_id_from_a_command_cancels_at_once_or_later() {
    let mut game = Game::new();
    let owner = game.spawn();
    let [later, kept] = game.commands(|commands| {
        let at_once = commands.trigger_after(Ticks(1), note("at once"));
        commands.cancel_timer(at_once);
        [
            commands
                .entity(owner)
                .trigger_every(Ticks(1), note("later")),
            commands.trigger_after(Ticks(3), note("kept")),
        ]
    });
    assert_eq!(game.frame(2), "later@1");
    assert_eq!(game.timers().remaining(kept), Some(Ticks(1)));
    assert_eq!(
        [game.timers().cancel(later), game.timers().cancel(later)],
        [true, false]
    );
    assert_eq!(game.frame(9), "kept@3");
}

#[test]
fn durations_round_up_to_steps_of_the_current_length() {
    let mut game = Game::new();
    let ticks = |game: &mut Game, millis| {
        let id = game
            .commands(|commands| commands.trigger_after(Duration::from_millis(millis), note("")));
        game.timers().remaining(id).unwrap().0
    };
    assert_eq!(
        [950, 500, 10, 2_592_000_000].map(|millis| ticks(&mut game, millis)),
        [19, 10, 1, 51_840_000]
    );
    for hertz in [30, 60, 64] {
        game.0.insert_resource(Time::<Fixed>::from_hz(hertz as f64));
        assert_eq!(ticks(&mut game, 10_000), 10 * hertz);
    }
}

#[test]
fn pausing_virtual_time_or_an_entity_pauses_its_timers() {
    let mut game = Game::new();
    let owner = game.spawn();
    game.timers()
        .trigger_every(Delay::ticks(2).times(2).owner(owner), note("beat"))
        .unwrap();
    game.0.world_mut().resource_mut::<Time<Virtual>>().pause();
    assert_eq!(game.frame(10), "");
    game.0.world_mut().resource_mut::<Time<Virtual>>().unpause();
    assert_eq!(game.frame(3), "beat@2");

    game.timers().pause_entity(owner);
    assert_eq!(game.frame(10), "");
    game.timers().resume_entity(owner);
    assert_eq!(game.frame(10), "beat@14");
}

#[test]
fn systems_are_ordered_around_the_set() {
    let mut game = Game::new();
    let before = |mut commands: Commands| _ = commands.trigger_after(Ticks(0), note("asked"));
    let after = |mut log: ResMut<Log>| log.0.push("after".into());
    game.0.add_systems(
        FixedUpdate,
        (
            after.after(PulsewheelSystems),
            before.before(PulsewheelSystems),
        ),
    );
    assert_eq!(game.frame(2), "asked@0 after asked@1 after");
}

#[test]
fn a_budget_defers_in_order_and_shows_in_diagnostics() {
    let mut game = Game::with_config(Config::unbounded().event_budget(2).catch_up_events(0));
    for delay in [
        Delay::ticks(0),
        Delay::ticks(0),
        Delay::ticks(0).urgent(),
        Delay::ticks(9),
    ]
    .into_iter()
    .zip(0..)
    {
        game.timers().trigger_after(delay.0, note(delay.1)).unwrap();
    }
    assert_eq!(game.frame(1), "2@0 0@0");
    let store = game.0.world().resource::<DiagnosticsStore>();
    let paths = [
        PulsewheelPlugin::RAN,
        PulsewheelPlugin::DEFERRED,
        PulsewheelPlugin::PENDING,
    ];
    assert_eq!(
        paths.map(|path| store.get(&path).unwrap().value()),
        [2.0, 1.0, 2.0].map(Some)
    );
    assert_eq!(game.frame(1), "1@1");
}

#[test]
fn a_repeat_of_zero_and_a_count_without_a_repeat_are_refused() {
    let mut game = Game::new();
    assert_eq!(
        game.timers().trigger_every(Ticks(0), note("")),
        Err(Error::ZeroInterval)
    );
    assert_eq!(
        game.timers()
            .trigger_after(Delay::ticks(1).times(2), note("")),
        Err(Error::NotRepeating)
    );
}

#[test]
fn random_timers_and_despawns_agree_with_a_plain_list() {
    for seed in 0..20 {
        let (mut game, mut dice) = (Game::new(), fastrand::Rng::with_seed(seed));
        let (mut entities, mut list) = ([(); 5].map(|()| game.spawn()), Vec::new());
        for name in 0..400 {
            let (now, slot) = (game.timers().now().0, dice.usize(..5));
            let (owner, target, ticks) = (entities[slot], entities[dice.usize(..5)], dice.u64(..6));
            let delay = Delay::ticks(ticks).owner(owner).target(target);
            match dice.u8(..10) {
                0 => {
                    game.0.world_mut().despawn(owner);
                    entities[slot] = game.spawn();
                    list.retain(|&(_, _, parties, _): &(u64, i32, [Entity; 2], TimerId)| {
                        !parties.contains(&owner)
                    });
                }
                1 if !list.is_empty() => assert!(
                    game.timers()
                        .cancel(list.remove(dice.usize(..list.len())).3)
                ),
                2..5 => list.push((
                    now + ticks,
                    name,
                    [owner, target],
                    game.timers().trigger_after(delay, note(name)).unwrap(),
                )),
                5..8 => list.push((
                    now + ticks,
                    name,
                    [owner, target],
                    game.commands(|it| it.trigger_after(delay, note(name))),
                )),
                _ => {
                    let due = list
                        .extract_if(.., |timer| timer.0 == now)
                        .map(|timer| format!("{}@{now}", timer.1));
                    assert_eq!(game.frame(1), Vec::from_iter(due).join(" "), "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn a_despawn_inside_a_resource_scope_cancels_too() {
    let mut game = Game::new();
    let owner = game.spawn();
    game.commands(|commands| {
        commands
            .entity(owner)
            .trigger_every(Ticks(1), note("ghost"))
    });
    game.0
        .world_mut()
        .resource_scope(|world, _: Mut<Timers>| world.despawn(owner));
    assert_eq!(game.frame(3), "");
}

#[test]
fn an_owner_named_beside_entity_commands_still_counts() {
    let mut game = Game::new();
    let [wizard, wand] = [game.spawn(), game.spawn()];
    game.commands(|commands| {
        commands
            .entity(wizard)
            .trigger_after(Delay::ticks(1).owner(wand), note("zap"))
    });
    game.0.world_mut().despawn(wand);
    assert_eq!(
        (game.timers().health().pending, game.frame(3)),
        (0, String::new())
    );
}
