//! Routines that start others.

use std::pin::Pin;

use futures_lite::future::zip;

use crate::world::*;

async fn fetch(cx: Cx<World>, ticks: u64) -> u64 {
    say_after(cx, ticks, "found").await;
    ticks
}

#[test]
fn children_run_beside_their_parent_and_give_it_their_results() {
    let mut world = World::new();
    world.start(async |cx| {
        let [near, far] = [2, 6].map(|ticks| cx.child("fetch", move |cx| fetch(cx, ticks)));
        say_after(cx, 4, "waiting").await;
        say(cx, format!("{:?}", zip(near, far).await));
    });
    world.run_to(12);
    assert_eq!(
        world.said(),
        "3 found, 4 waiting, 7 found, 8 (Some(2), Some(6))"
    );
    assert!(world.scheduler.is_empty());
}

#[test]
fn a_child_has_its_parents_links_but_not_its_key() {
    let mut world = World::new();
    let [elf, wand] = [2, 3].map(|key| world.scheduler.add_owner(key));
    let timer = world.orcs().target(elf).tie(wand).key(9).urgent();
    let parent = async |cx: Cx<World>| _ = cx.child("fetch", |cx| fetch(cx, 9)).await;
    let parent = world.scheduler.spawn(timer, "parent", parent).unwrap();
    world.tick();
    let (child, _) = world.scheduler.pending().find(|it| it.0 != parent).unwrap();
    let info = world.scheduler.info(child).unwrap();
    assert_eq!(
        (info.owner, info.target, info.tie),
        (Some(world.orc), Some(elf), Some(wand))
    );
    assert_eq!((info.key, info.urgent), (None, true));
}

#[test]
fn dropping_a_child_cancels_it_at_once() {
    let (mut world, drops) = (World::new(), Drops::default());
    world.start(async move |cx| {
        let child = cx.child("fetch", async move |cx| {
            let _guard = drops.guard(cx, "door");
            fetch(cx, 9).await
        });
        let found = cx.timeout(Ticks(3), child).await;
        cx.with(|world| world.say(format!("{found:?} of {}", world.scheduler.len())));
    });
    world.run_to(20);
    assert_eq!(world.said(), "3 door, 3 None of 1");
}

#[test]
fn cancelling_a_parent_ends_its_child_even_a_paused_one() {
    let (mut world, drops) = (World::new(), Drops::default());
    let seen = drops.clone();
    let parent = world.start(async move |cx| {
        let child = async move |cx| {
            let _guard = drops.guard(cx, "door");
            fetch(cx, 9).await
        };
        cx.child("fetch", child).await;
    });
    world.run_to(3);
    world.scheduler.pause_owner(world.orc).unwrap();
    world.scheduler.cancel(parent).unwrap();
    assert_eq!(seen.seen(), [("door", false)]);
    assert_eq!((world.tick().ran, world.scheduler.len()), (0, 0));
}

#[test]
fn a_child_that_panics_is_cancelled_or_is_refused_gives_none() {
    let mut world = World::with(Config::unbounded().max_pending(3));
    world.start(async |cx| {
        let broken = cx.child("broken", async |_| -> u64 { panic!("no path") });
        let quitter = cx.child("quitter", async |cx| {
            to_orc(cx, |scheduler, _| scheduler.cancel(cx.id()));
            fetch(cx, 1).await
        });
        let refused = cx.child("refused", |cx| fetch(cx, 1));
        say(
            cx,
            format!("{:?}", [refused.await, broken.await, quitter.await]),
        );
    });
    world.run_to(9);
    assert_eq!(world.said(), "1 [None, None, None]");
}

#[test]
fn a_long_line_of_children_ends_without_overflowing_the_stack() {
    const LINE: u64 = 50_000;
    fn descend(cx: Cx<World>) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(async move { _ = cx.child("heir", descend).await })
    }
    let mut world = World::new();
    let founder = world.start(descend);
    (0..LINE).for_each(|_| _ = world.run_tick(World::handle));
    assert_eq!(world.scheduler.len() as u64, LINE + 1);
    world.scheduler.cancel(founder).unwrap();
    world.tick();
    assert!(world.scheduler.is_empty());
}

#[test]
fn a_loop_whose_children_are_refused_does_not_spin() {
    for (is_full, expected) in [(true, "1 None, 2 None, 3 None"), (false, "")] {
        let mut world = World::with(Config::unbounded().max_pending(1));
        world.start(async move |cx| {
            if !is_full {
                to_orc(cx, Scheduler::remove_owner);
            }
            for _ in 0..1_000 {
                say(
                    cx,
                    format!("{:?}", cx.child("fetch", |cx| fetch(cx, 1)).await),
                );
            }
        });
        world.run_to(4);
        assert_eq!(world.said(), expected);
    }
}
