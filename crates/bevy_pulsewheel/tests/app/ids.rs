//! The ids that commands promise, keys, and what waiting events hold on to.

use std::sync::Arc;
use std::thread;

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::pulsewheel::Error;

use crate::game::{Game, note};

#[test]
fn the_resource_cancels_a_command_that_has_not_been_applied() {
    let (mut game, mut queue) = (Game::new(), CommandQueue::default());
    let mut commands = Commands::new(&mut queue, game.0.world());
    let [doomed, _] = ["doomed", "kept"].map(|it| commands.trigger_after(Ticks(1), note(it)));
    game.frame(5);
    assert_eq!(
        [(); 2].map(|()| game.timers().cancel(doomed)),
        [true, false]
    );
    queue.apply(game.0.world_mut());
    assert_eq!(game.frame(3), "kept@6");
}

#[test]
fn an_id_whose_command_was_dropped_or_whose_timer_has_fired_cancels_nothing() {
    let (mut game, mut queue) = (Game::new(), CommandQueue::silent());
    let dropped = Commands::new(&mut queue, game.0.world()).trigger_after(Ticks(1), note(""));
    drop(queue);
    let fired = game.commands(|it| it.trigger_after(Ticks(0), note("")));
    game.frame(1);
    game.commands(|it| it.trigger_after(Ticks(0), note("new")));
    assert_eq!(
        [dropped, fired].map(|id| game.timers().cancel(id)),
        [false; 2]
    );
    assert_eq!(game.frame(1), "new@1");
}

#[test]
fn ids_from_many_threads_and_apps_lead_to_their_own_timers() {
    let mut games = [Game::new(), Game::new()];
    let world = games[0].0.world();
    let fill = |first: u64| {
        let mut queue = CommandQueue::default();
        let mut commands = Commands::new(&mut queue, world);
        let arm = |ticks| (ticks, commands.trigger_after(Ticks(ticks), note("")));
        (Vec::from_iter((first..first + 100).map(arm)), queue)
    };
    let filled = thread::scope(|scope| {
        let threads = Vec::from_iter((0..70).map(|it| scope.spawn(move || fill(it * 100))));
        Vec::from_iter(threads.into_iter().map(|it| it.join().unwrap()))
    });
    let mut ids = Vec::new();
    for (of_thread, mut queue) in filled.into_iter().rev() {
        queue.apply(games[0].0.world_mut());
        ids.extend(of_thread);
    }
    games[0].frame(3_333);
    for (ticks, id) in ids {
        assert!(!games[1].timers().cancel(id));
        assert_eq!(
            games[0].timers().remaining(id),
            ticks.checked_sub(3_333).map(Ticks)
        );
    }
}

#[test]
fn a_key_finds_a_timer_and_a_second_replaces_it() {
    let mut game = Game::new();
    let [orc, elf] = [game.spawn(), game.spawn()];
    game.every(orc, Delay::ticks(2).key(1), "weak poison");
    game.after(elf, Delay::ticks(1).key(1), "the elf's");
    game.commands(|it| it.trigger_after(Delay::ticks(1).key(1), note("nobody's")));
    let strong = game.every(orc, Delay::ticks(3).key(1), "strong");
    assert_eq!(game.timers().find(orc, 1), Some(strong));
    assert!(game.timers().find(None, 1).is_some_and(|it| it != strong));
    assert_eq!(game.timers().find(orc, 2), None);
    assert_eq!(game.frame(4), "the elf's@1 nobody's@1 strong@3");
}

#[test]
fn a_stun_and_a_plain_timer_share_their_entitys_keys() {
    let mut game = Game::new();
    let orc = game.spawn();
    game.after(orc, Delay::ticks(1).key(1), "plain");
    let stun = game.after(orc, Delay::ticks(9).key(1).pausing(orc), "stun");
    assert_eq!(game.timers().find(orc, 1), Some(stun));
    game.after(orc, Delay::ticks(2).key(1), "last");
    assert_eq!(game.frame(20), "last@2");
}

#[test]
fn a_refused_timer_leaves_the_one_that_has_its_key() {
    let mut game = Game::new();
    let orc = game.spawn();
    game.after(orc, Delay::ticks(1).key(1), "kept");
    let zero = Delay::ticks(0).owner(orc).key(1);
    assert_eq!(
        game.timers().trigger_every(zero, note("")),
        Err(Error::ZeroInterval)
    );
    let never = Delay::ticks(u64::MAX).owner(orc).key(1);
    assert_eq!(
        game.timers().spawn_routine(never, "", async |_| {}),
        Err(Error::TooFar)
    );
    assert_eq!(game.frame(2), "kept@1");
}

#[derive(Event, Clone)]
struct Counted(#[expect(dead_code)] Arc<()>);

#[test]
fn an_event_is_dropped_however_its_timer_ends() {
    let (mut game, count) = (Game::new(), Arc::new(()));
    let [orc, doomed] = [game.spawn(), game.spawn()];
    let event = || Counted(Arc::clone(&count));
    game.commands(|commands| {
        commands.trigger_after(Ticks(1), event());
        commands.trigger_every(Delay::ticks(1).times(2), event());
        let millis = std::time::Duration::from_millis(1);
        commands.trigger_every(Delay::time(millis).times(7), event());
        let cancelled = commands.trigger_after(Ticks(99), event());
        commands.cancel_timer(cancelled);
        commands.entity(doomed).trigger_every(Ticks(99), event());
        commands
            .entity(orc)
            .trigger_after(Delay::ticks(99).key(1), event());
        commands
            .entity(orc)
            .trigger_after(Delay::ticks(1).key(1), event());
        commands.entity(doomed).despawn();
    });
    assert!(game.timers().trigger_every(Ticks(0), event()).is_err());
    assert!(
        game.timers()
            .trigger_after(Delay::ticks(1).first_at_once(), event())
            .is_err()
    );
    game.frame(3);
    assert_eq!(Arc::strong_count(&count), 1);
}

#[derive(Event)]
struct Again(u64);

#[test]
fn a_warm_game_allocates_nothing_for_its_timers() {
    let mut game = Game::new();
    game.0
        .add_observer(|again: On<Again>, mut commands: Commands| {
            commands.trigger_after(Ticks(again.0), Again(again.0));
        });
    (0..300).for_each(|it| game.0.world_mut().trigger(Again(1 + it % 6)));
    let mut run = |steps| {
        let step = |_| game.0.world_mut().run_schedule(bevy_app::FixedUpdate);
        allocation_counter::measure(|| (0..steps).for_each(step)).count_total
    };
    run(600);
    // 7,000 events. A hash table may still tidy itself once.
    assert!(run(60) <= 1);
}
