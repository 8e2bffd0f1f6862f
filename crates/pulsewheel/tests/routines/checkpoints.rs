//! Long work that keeps to the budget.

use std::time::Duration;

use futures_lite::future::zip;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use crate::world::*;

const MILLISECOND: Duration = Duration::from_millis(1);

async fn grind(cx: Cx<World>, steps: u64) {
    for step in 0..steps {
        cx.with(|world| world.clock.advance(MILLISECOND));
        say(cx, step);
        cx.checkpoint().await;
    }
}

/// How many lines were said on each tick.
fn steps(world: &World) -> Vec<usize> {
    Vec::from_iter(world.log.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len))
}

#[test]
fn it_goes_straight_on_until_either_budget_is_spent() {
    let cases = [
        (Config::unbounded(), vec![25], Stop::Drained),
        (
            Config::unbounded().event_budget(10),
            vec![10, 10, 5],
            Stop::Events,
        ),
        (
            Config::unbounded().time_budget(MILLISECOND * 8),
            vec![8, 8, 8, 1],
            Stop::Time,
        ),
    ];
    for (config, expected, stop) in cases {
        let mut world = World::with(config);
        world.start(|cx| grind(cx, 25));
        assert_eq!(world.tick().stopped_by, stop);
        world.run_to(9);
        assert_eq!(steps(&world), expected);
    }
}

#[test]
fn checkpoints_among_many_events_never_take_a_pass_over_its_limit() {
    for limit in 30..75 {
        let mut world = World::with(Config::unbounded().event_budget(limit));
        world
            .scheduler
            .spawn(world.orcs().urgent(), "grind", |cx| grind(cx, 9))
            .unwrap();
        world.start(|cx| grind(cx, 9));
        for _ in 0..200 {
            world
                .scheduler
                .schedule(Ticks(0), Action::Say("hum".into()))
                .unwrap();
        }
        assert_eq!(world.tick().ran, limit.into());
    }
}

#[test]
fn an_urgent_routine_that_has_used_its_share_gives_way_only_to_a_backlog() {
    for (is_behind, first_steps) in [(true, 2), (false, 10)] {
        let mut world = World::with(Config::unbounded().event_budget(10).urgent_share(20));
        let hum = Timer::at(Tick(if is_behind { 0 } else { 1 }));
        (world.scheduler.schedule(hum, Action::Say("hum".into()))).unwrap();
        world.scheduler.advance();
        let urgent = world.orcs().urgent();
        (world.scheduler.spawn(urgent, "grind", |cx| grind(cx, 25))).unwrap();
        world.tick();
        let before_hum = world.log.iter().take_while(|(_, text)| text != "hum");
        assert_eq!(before_hum.count(), first_steps, "{}", world.said());
    }
}

#[test]
fn it_yields_to_the_next_tick_however_slow_its_owner_is() {
    let mut world = World::with(Config::unbounded().event_budget(2));
    world
        .scheduler
        .set_time_scale(world.orc, TimeScale::percent(1))
        .unwrap();
    world.start(|cx| grind(cx, 4));
    world.run_to(5);
    assert_eq!(world.said(), "0 0, 0 1, 1 2, 1 3");
}

#[test]
fn it_stops_a_routine_that_was_paused_held_or_cancelled() {
    type Change = fn(&mut Scheduler<Action>, Owner) -> Result<(), Error>;
    let cases: [(Change, &str); 3] = [
        (Scheduler::pause_owner, "6 on"),
        (Scheduler::hold_owner, "5 on"),
        (|it, orc| it.cancel_owned(orc, |_| true).map(drop), ""),
    ];
    for (change, expected) in cases {
        let mut world = World::new();
        world.start(async move |cx| {
            to_orc(cx, change);
            cx.checkpoint().await;
            say(cx, "on");
        });
        world.run_to(5);
        world.scheduler.resume_owner(world.orc).unwrap();
        world.scheduler.release_owner(world.orc).unwrap();
        world.run_to(9);
        assert_eq!(world.said(), expected);
    }
}

fn busy_world(config: Config) -> World {
    let mut world = World::with(config);
    world
        .scheduler
        .spawn(world.orcs().urgent(), "grind", |cx| grind(cx, 200))
        .unwrap();
    world.start(|cx| grind(cx, 40));
    for tick in 0..30 {
        world
            .scheduler
            .schedule(Ticks(tick), Action::Say("hum".into()))
            .unwrap();
    }
    world
}

#[test]
fn an_urgent_routine_does_not_starve_the_rest_beyond_its_share() {
    let mut world = busy_world(
        Config::unbounded()
            .time_budget(MILLISECOND * 10)
            .urgent_share(20),
    );
    world.run_to(12);
    assert!(
        world.log.iter().filter(|(_, text)| text == "hum").count() >= 8,
        "{}",
        world.said()
    );
}

#[test]
fn cuts_replay_it_without_the_clock() {
    for share in [0, 20, 50] {
        let config = Config::unbounded()
            .time_budget(MILLISECOND * 7)
            .urgent_share(share);
        let (mut played, mut replayed) = (busy_world(config), busy_world(Config::unbounded()));
        while !played.scheduler.is_empty() {
            replayed.scheduler.replay(played.tick().cut);
            replayed.tick();
        }
        assert_eq!(replayed.said(), played.said());
    }
}

#[test]
fn each_step_is_a_call_of_its_own_and_not_one_slow_handler() {
    let mut world = World::with(Config::unbounded().time_budget(MILLISECOND * 8));
    world.start(|cx| grind(cx, 20));
    let lines = crate::capture::logged(|| world.run_to(5));
    assert!(
        lines.iter().any(|it| it.starts_with("budget exhausted")),
        "{lines:?}"
    );
    assert!(
        !lines.iter().any(|it| it.starts_with("slow handler")),
        "{lines:?}"
    );
}

#[test]
fn branches_side_by_side_keep_to_the_budget_once_each_has_reached_a_checkpoint() {
    let mut world = World::with(Config::unbounded().time_budget(MILLISECOND * 8));
    world.start(async |cx| {
        FuturesUnordered::from_iter((0..50).map(|_| grind(cx, 4)))
            .count()
            .await;
    });
    let mut passes = Vec::new();
    while !world.scheduler.is_empty() {
        passes.push(world.tick().elapsed.as_millis() as usize);
    }
    passes.retain(|&time| time > 0);
    assert_eq!(passes, steps(&world));
    // The first turn has the first step of every branch.
    assert_eq!(passes[0], 56);
    assert!(passes[1..].iter().all(|&time| time <= 9), "{passes:?}");
}

#[test]
fn an_endless_branch_does_not_starve_the_one_beside_it() {
    let mut world = World::with(Config::unbounded().event_budget(5));
    world.start(async |cx| {
        let modest = async {
            grind(cx, 3).await;
            say(cx, "done");
        };
        zip(grind(cx, u64::MAX), modest).await;
    });
    world.run_to(9);
    assert!(world.said().contains("6 done"), "{}", world.said());
}

#[test]
fn what_a_turn_does_after_the_budget_is_spent_is_still_timed() {
    let mut world = World::with(Config::unbounded().time_budget(MILLISECOND * 8));
    world.start(async |cx| {
        let heavy = async { cx.with(|world| world.clock.advance(MILLISECOND * 100)) };
        zip(grind(cx, 20), heavy).await;
    });
    let lines = crate::capture::logged(|| assert_eq!(world.tick().elapsed, MILLISECOND * 108));
    let is_blamed = |line: &String| line.starts_with("slow handler") && line.contains("prowl");
    assert!(lines.iter().any(is_blamed), "{lines:?}");
}
