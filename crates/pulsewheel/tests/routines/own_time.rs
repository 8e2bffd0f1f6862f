//! A routine's sleeps are in its owner's time.

use futures_lite::future::zip;

use crate::world::*;

type Change = fn(&mut Scheduler<Action>, Owner) -> Result<(), Error>;

async fn two_sleeps(cx: Cx<World>) {
    zip(say_after(cx, 4, "a"), say_after(cx, 20, "b")).await;
}

#[test]
fn each_change_of_the_owners_time_reaches_sleeps_that_run_side_by_side() {
    let nothing: Change = |_, _| Ok(());
    let cases: [(Change, Change, &str); 6] = [
        (
            Scheduler::pause_owner,
            Scheduler::resume_owner,
            "12 a, 28 b",
        ),
        (
            Scheduler::hold_owner,
            Scheduler::release_owner,
            "10 a, 20 b",
        ),
        (
            |it, orc| it.delay_owner(orc, Ticks(3)),
            nothing,
            "7 a, 23 b",
        ),
        (|it, orc| it.elapse(orc, Ticks(7)), nothing, "2 a, 13 b"),
        (
            |it, orc| it.set_time_scale(orc, TimeScale::percent(200)),
            nothing,
            "3 a, 11 b",
        ),
        (
            Scheduler::hold_owner,
            |it, orc| {
                it.set_time_scale(orc, TimeScale::percent(200))
                    .and(it.release_owner(orc))
            },
            "10 a, 15 b",
        ),
    ];
    for (at_2, at_10, expected) in cases {
        let mut world = World::new();
        world.start(two_sleeps);
        for (tick, change) in [(2, at_2), (10, at_10)] {
            world.run_to(tick);
            change(&mut world.scheduler, world.orc).unwrap();
        }
        world.run_to(40);
        assert_eq!(world.said(), expected);
    }
}

#[test]
fn so_does_each_that_is_made_during_its_own_turn() {
    let cases: [(Change, &str); 6] = [
        (|it, orc| it.elapse(orc, Ticks(7)), "1 a, 13 b"),
        (
            |it, orc| it.delay_owner(orc, Ticks(3)).and(it.hold_owner(orc)),
            "10 a, 23 b",
        ),
        (Scheduler::pause_owner, "14 a, 30 b"),
        (Scheduler::hold_owner, "10 a, 20 b"),
        (|it, orc| it.delay_owner(orc, Ticks(3)), "7 a, 23 b"),
        (
            |it, orc| it.set_time_scale(orc, TimeScale::percent(200)),
            "2 a, 10 b",
        ),
    ];
    for (change, expected) in cases {
        let mut world = World::new();
        world.start(async move |cx| {
            to_orc(cx, change);
            two_sleeps(cx).await;
        });
        world.run_to(10);
        world.scheduler.resume_owner(world.orc).unwrap();
        world.scheduler.release_owner(world.orc).unwrap();
        world.run_to(40);
        assert_eq!(world.said(), expected);
    }
}

#[test]
fn a_routine_that_hastens_itself_by_a_whole_sleep_goes_on_in_the_next_pass() {
    let mut world = World::new();
    world.start(async |cx| {
        to_orc(cx, |scheduler, _| scheduler.hasten_by(cx.id(), Ticks(4)));
        two_sleeps(cx).await;
    });
    world.run_to(20);
    assert_eq!(world.said(), "1 a, 16 b");
}

#[test]
fn a_routine_that_pauses_itself_stays_paused() {
    let mut world = World::new();
    let id = world.start(async |cx| {
        to_orc(cx, |scheduler, _| scheduler.pause(cx.id()));
        say_after(cx, 2, "awake").await;
    });
    world.run_to(10);
    world.scheduler.resume(id).unwrap();
    world.run_to(20);
    assert_eq!(world.said(), "12 awake");
}

#[test]
fn a_routine_that_is_a_cast_holds_its_tie_until_it_ends() {
    let mut world = World::new();
    let actions = world.scheduler.add_child(world.orc, 1).unwrap();
    let cast = async |cx| {
        say_after(cx, 2, "chant").await;
        say_after(cx, 2, "boom").await;
    };
    world
        .scheduler
        .spawn(world.orcs().holding(actions), "cast", cast)
        .unwrap();
    let kick = Timer::after(Ticks(1)).owner(actions);
    world
        .scheduler
        .schedule(kick, Action::Say("kick".into()))
        .unwrap();
    world.run_to(9);
    assert_eq!(world.said(), "2 chant, 4 boom, 5 kick");
}
