//! Routines on entities.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_pulsewheel::Cx;
use bevy_pulsewheel::prelude::*;
use bevy_time::Time;

use crate::game::{Game, Note, note, speed};

fn say(cx: Cx<World>, text: impl ToString) {
    cx.with(|world| world.trigger(note(text)));
}

/// Says so when it is dropped with the world at hand.
struct Guard(Cx<World>);

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.try_with(|world| world.trigger(note("dropped")));
    }
}

async fn patrol(cx: Cx<World>) {
    let _guard = Guard(cx);
    loop {
        say(cx, "step");
        cx.sleep(Ticks(4)).await;
    }
}

#[test]
fn a_routine_sleeps_in_its_entitys_time() {
    let mut game = Game::new();
    let guard = game.0.world_mut().spawn(speed(200)).id();
    game.commands(|it| it.entity(guard).spawn_routine(Ticks(2), "patrol", patrol));
    assert_eq!(game.frame(4), "step@1 step@3");
    game.after(guard, Delay::ticks(10).pausing(guard), "stun");
    assert_eq!(game.frame(7), "stun@9 step@10");
}

#[test]
fn however_it_is_ended_its_destructors_have_the_world() {
    let endings: [fn(&mut Game, Entity, TimerId); 4] = [
        |game, guard, _| game.entity(guard).despawn(),
        |game, _, id| assert!(game.timers().cancel(id)),
        |game, _, id| game.commands(|it| it.cancel_timer(id)),
        |game, guard, _| _ = game.after(guard, Delay::ticks(99).key(1), ""),
    ];
    for (end, by_command) in endings.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let mut game = Game::new();
        let guard = game.spawn();
        let delay = Delay::ticks(0).owner(guard).key(1);
        let id = match by_command {
            true => game.commands(|it| it.spawn_routine(delay, "patrol", patrol)),
            false => game
                .timers()
                .spawn_routine(delay, "patrol", patrol)
                .unwrap(),
        };
        game.frame(2);
        end(&mut game, guard, id);
        assert_eq!(game.frame(9), "dropped@2");
        assert!(!game.timers().cancel(id));
    }
}

#[test]
fn one_that_returns_panics_or_despawns_its_entity_ends_alone() {
    let mut game = Game::new();
    let orc = game.spawn();
    let suicide = async move |cx: Cx<World>| {
        cx.with(|world| world.despawn(orc));
        cx.sleep(Ticks(1)).await;
        say(cx, "ghost");
    };
    let (ended, kept) = game.commands(|it| {
        let ended = [
            it.spawn_routine(Ticks(0), "returns", async |_| {}),
            it.spawn_routine(Ticks(0), "panics", async |_| panic!("on purpose")),
            it.entity(orc).spawn_routine(Ticks(0), "suicide", suicide),
        ];
        (ended, it.trigger_after(Ticks(9), note("")))
    });
    assert_eq!(game.frame(4), "");
    assert_eq!(ended.map(|id| game.timers().cancel(id)), [false; 3]);
    assert_eq!(game.timers().remaining(kept), Some(Ticks(5)));
}

#[test]
fn its_durations_follow_the_timestep() {
    let mut game = Game::new().stepping(Time::from_seconds(0.3));
    let nap = async |cx: Cx<World>| {
        cx.sleep_duration(Duration::from_secs(30)).await;
        say(cx, "awake");
    };
    game.timers().spawn_routine(Ticks(0), "nap", nap).unwrap();
    assert_eq!(game.frame(200), "awake@100");
}

#[derive(EntityEvent, Clone)]
struct Hit(#[event_target] Entity, u32);

#[test]
fn it_waits_for_the_next_event_or_for_the_next_on_an_entity() {
    let mut game = Game::new();
    let [orc, elf] = [game.spawn(), game.spawn()];
    game.commands(|commands| {
        commands.spawn_routine(Ticks(0), "any", async |cx| {
            say(cx, format!("any:{}", cx.next_event::<Hit>().await.1));
        });
        commands.spawn_routine(Ticks(0), "elf", async move |cx| {
            say(cx, format!("elf:{}", cx.next_event_on::<Hit>(elf).await.1));
            let again = cx.timeout(Ticks(5), cx.next_event_on::<Hit>(elf)).await;
            say(cx, again.is_some());
        });
        for (entity, damage) in [(orc, 1), (elf, 2), (elf, 3)] {
            commands.trigger_after(Ticks(3), Hit(entity, damage));
        }
    });
    assert_eq!(game.frame(20), "any:1@4 elf:2@4 false@9");
}

#[test]
fn it_hears_an_event_that_comes_before_its_await_or_from_outside_the_pass() {
    let mut game = Game::new();
    let listen = async |cx: Cx<World>| {
        let echo = cx.next_event::<Note>();
        say(cx, "shout");
        say(cx, format!("heard-{}", echo.await.0));
        say(cx, format!("heard-{}", cx.next_event::<Note>().await.0));
    };
    game.commands(|it| it.spawn_routine(Ticks(0), "listen", listen));
    assert_eq!(game.frame(5), "shout@0 heard-shout@0");
    game.0.world_mut().trigger(note("bell"));
    assert_eq!(game.frame(5), "bell@5 heard-bell@5");
}

#[test]
fn waits_and_despawns_are_heard_after_every_observer_has_been_despawned() {
    let mut game = Game::new();
    let orc = game.spawn();
    let listen = |game: &mut Game| {
        let body = async |cx: Cx<World>| _ = cx.next_event::<Hit>().await;
        game.commands(|it| it.spawn_routine(Ticks(0), "listen", body));
        game.frame(1);
        game.0.world_mut().trigger(Hit(orc, 1));
    };
    listen(&mut game);
    let world = game.0.world_mut();
    let mut observers = world.query_filtered::<Entity, With<Observer>>();
    for observer in Vec::from_iter(observers.iter(world)) {
        world.despawn(observer);
    }
    listen(&mut game);
    game.every(orc, Ticks(1), "ghost");
    (game.0.world_mut()).resource_scope(|world, _: Mut<Timers>| world.despawn(orc));
    game.frame(1);
    assert_eq!(game.timers().health().pending, 0);
}
