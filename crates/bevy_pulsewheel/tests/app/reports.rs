//! What observers and readers learn.

use std::time::Duration;

use bevy_app::{FixedUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::{CancelledByDespawn, Firing, TimerFired};

use crate::game::{Game, Log, Note, note};

#[derive(Resource, Default)]
struct Firings(Vec<Firing>);

fn recording() -> Game {
    let mut game = Game::new();
    let record = |_: On<Note>, timers: Res<Timers>, mut firings: ResMut<Firings>| {
        firings.0.extend(timers.firing());
    };
    game.0.init_resource::<Firings>().add_observer(record);
    game
}

fn firings(game: &Game) -> Vec<(TimerId, u64, u64, bool)> {
    let firings = &game.0.world().resource::<Firings>().0;
    Vec::from_iter(
        firings
            .iter()
            .map(|it| (it.id, it.late.0, it.missed, it.last)),
    )
}

#[test]
fn an_observer_learns_late_missed_and_last() {
    let mut game = recording();
    let orc = game.spawn();
    let id = game.every(orc, Delay::ticks(2).times(3), "");
    game.frame(3);
    game.timers().hold_entity(orc);
    game.frame(6);
    game.timers().release_entity(orc);
    assert_eq!(game.frame(9), "@9 @10");
    game.0.world_mut().trigger(note("by no timer"));
    assert_eq!(
        firings(&game),
        [(id, 0, 0, false), (id, 5, 2, false), (id, 0, 0, true)]
    );
}

#[test]
fn only_the_last_of_a_steps_beats_is_last() {
    let mut game = recording();
    let interval = Delay::time(Duration::from_millis(10)).times(3);
    let id = game.timers().trigger_every(interval, note("")).unwrap();
    assert_eq!(game.frame(3), "@1 @1 @1");
    assert_eq!(
        firings(&game),
        [false, false, true].map(|last| (id, 0, 0, last))
    );
}

#[test]
fn a_despawn_reports_each_timer_that_it_cancels_and_a_cancel_reports_none() {
    #[derive(Resource, Default)]
    struct Lost(Vec<(TimerId, Entity, Entity)>);

    let mut game = Game::new().mourning();
    let record = |it: On<CancelledByDespawn<Note>>, mut lost: ResMut<Lost>| {
        lost.0.push((it.id, it.owner, it.despawned));
    };
    game.0.init_resource::<Lost>().add_observer(record);
    let [mage, orc] = [game.spawn(), game.spawn()];
    let cancelled = game.after(orc, Ticks(5), "cancelled");
    let cast = game.after(mage, Delay::ticks(5).target(orc).holding(mage), "cast");
    let swing = game.every(orc, Ticks(5), "swing");
    let stun = game.after(orc, Delay::ticks(5).pausing(orc), "stun");
    game.timers().cancel(cancelled);
    game.entity(orc).despawn();
    let expected = [(cast, mage, orc), (swing, orc, orc), (stun, orc, orc)];
    assert_eq!(game.0.world().resource::<Lost>().0, expected);
    assert!(!game.timers().entity_is_held(mage));

    game.commands(|it| it.trigger_after(Delay::ticks(1).owner(mage).target(orc), note("vain")));
    assert_eq!(game.frame(9), "lost:cast lost:swing lost:stun lost:vain");
    game.entity(mage).despawn();
    assert_eq!(game.timers().health().owners, 0);
}

#[test]
fn a_batch_has_a_steps_events_in_order_in_place_of_their_triggers() {
    let read = |mut due: MessageReader<TimerFired<Note>>, mut log: ResMut<Log>| {
        let batch = due
            .read()
            .map(|it| format!("{}:{}", it.event.0, it.firing.last));
        log.0.push(Vec::from_iter(batch).join(","));
    };
    for per_step in [true, false] {
        let mut game = Game::new();
        game.0.add_message::<TimerFired<Note>>();
        match per_step {
            true => game
                .0
                .add_systems(FixedUpdate, read.after(PulsewheelSystems)),
            false => game.0.add_systems(Update, read),
        };
        let orc = game.spawn();
        game.every(orc, Delay::ticks(1).times(2).first_at_once(), "a");
        game.after(orc, Ticks(1), "b");
        let between = if per_step { " " } else { "," };
        assert_eq!(game.frame(2), format!("a:false{between}b:true,a:true"));
    }
}

#[test]
fn any_number_of_reports_may_each_despawn_another_entity() {
    let mut game = Game::new();
    game.0.add_observer(
        |lost: On<CancelledByDespawn<Note>>, mut commands: Commands| {
            commands.entity(lost.owner).try_despawn();
        },
    );
    let boss = game.spawn();
    for _ in 0..20_000 {
        let missile = game.spawn();
        game.after(missile, Delay::ticks(9).target(boss), "impact");
        game.after(missile, Ticks(99), "burns out");
    }
    game.entity(boss).despawn();
    assert_eq!(game.timers().health().owners, 0);
}
