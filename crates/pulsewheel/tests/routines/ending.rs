//! Cancels, panics and destructors.

use std::sync::mpsc;

use pulsewheel::routine::drop_with_world;

use crate::capture::logged;
use crate::world::*;

/// Starts a routine that takes two guards, and then does as `then` says.
fn guarded<F>(
    world: &mut World,
    then: impl FnOnce(Cx<World>) -> F + Send + 'static,
) -> (EventId, Drops)
where
    F: Future<Output = ()> + Send,
{
    let drops = Drops::default();
    let seen = drops.clone();
    let id = world.start(async move |cx| {
        let _guards = (drops.guard(cx, "door"), drops.guard(cx, "torch"));
        then(cx).await;
    });
    world.tick();
    (id, seen)
}

const WITH_WORLD: [(&str, bool); 2] = [("door", true), ("torch", true)];
const WITHOUT_WORLD: [(&str, bool); 2] = [("door", false), ("torch", false)];

#[test]
fn a_cancel_runs_the_destructors_when_the_event_is_dropped_whatever_clones_are_left() {
    let mut world = World::new();
    let (id, drops) = guarded(&mut world, |cx| say_after(cx, 2, "never"));
    let _clone = world.scheduler.get(id).cloned();
    let event = world.scheduler.cancel(id).unwrap();
    world.run_to(5);
    assert_eq!(drops.seen(), []);
    drop(event);
    assert_eq!(
        (drops.seen(), world.said()),
        (WITHOUT_WORLD.into(), "".into())
    );
}

#[test]
fn the_host_can_lend_the_world_to_those_destructors() {
    let mut world = World::new();
    let (_, drops) = guarded(&mut world, |cx| say_after(cx, 2, "never"));
    let timers = world.scheduler.remove_owner(world.orc).unwrap();
    drop_with_world(&mut world, timers);
    assert_eq!(
        (drops.seen(), world.said()),
        (WITH_WORLD.into(), "1 door, 1 torch".into())
    );
}

#[test]
fn dropping_the_scheduler_ends_its_routines() {
    let mut world = World::new();
    let (_, drops) = guarded(&mut world, |_| Signal::<()>::new().wait());
    drop(world);
    assert_eq!(drops.seen(), WITHOUT_WORLD);
}

#[test]
fn one_that_is_cancelled_during_its_own_turn_is_dropped_at_its_next_await() {
    let mut world = World::new();
    let (_, drops) = guarded(&mut world, async |cx| {
        to_orc(cx, Scheduler::remove_owner);
        say(cx, "dying");
        say_after(cx, 1, "never").await;
    });
    assert_eq!(drops.seen(), WITH_WORLD);
    world.run_to(5);
    assert_eq!(world.said(), "0 dying, 0 door, 0 torch");
}

#[test]
fn guards_of_one_that_another_routine_cancels_go_without_the_world() {
    let mut world = World::new();
    let [(victim, drops), (other_victim, other_drops)] =
        [(); 2].map(|()| guarded(&mut world, |cx| say_after(cx, 5, "never")));
    world.start(async move |cx| {
        to_orc(cx, |scheduler, _| scheduler.cancel(victim).map(drop));
        drop(cx.with(|world| world.scheduler.cancel(other_victim)));
        say_after(cx, 1, "alive").await;
    });
    world.run_to(9);
    assert_eq!(
        (drops.seen(), world.said()),
        (WITHOUT_WORLD.into(), "3 alive".into())
    );
    assert_eq!(other_drops.seen(), WITHOUT_WORLD);
}

#[test]
fn a_panic_ends_that_routine_alone_and_its_guards_have_the_world() {
    let mut world = World::new();
    world.start(|cx| say_after(cx, 1, "alive"));
    let lines = logged(|| {
        let (_, drops) = guarded(&mut world, async |cx| cx.with(|_| panic!("no such room")));
        assert_eq!(drops.seen(), WITH_WORLD);
    });
    assert_eq!(world.scheduler.len(), 1);
    world.tick();
    assert_eq!(world.said(), "0 door, 0 torch, 1 alive");
    let [line] = &lines[..] else {
        panic!("{lines:?}")
    };
    assert!(
        ["routine", "prowl", "no such room"]
            .iter()
            .all(|it| line.contains(it)),
        "{line}"
    );
}

#[test]
fn a_nested_with_says_what_is_wrong() {
    let mut world = World::new();
    world.start(async |cx| cx.with(|_| say(cx, "inner")));
    let lines = logged(|| _ = world.tick());
    assert!(
        lines[0].contains("`Cx::with` was called inside `Cx::with`"),
        "{lines:?}"
    );
}

#[test]
fn a_destructor_that_panics_does_not_reach_whoever_cancelled() {
    struct Careless(Cx<World>);
    impl Drop for Careless {
        fn drop(&mut self) {
            say(self.0, "never");
        }
    }
    let mut world = World::new();
    let (_, drops) = guarded(&mut world, async |cx| {
        let _careless = Careless(cx);
        cx.sleep(Ticks(9)).await;
    });
    world.scheduler.remove_owner_with(world.orc, drop).unwrap();
    assert_eq!(drops.seen(), WITHOUT_WORLD);
    let lines = logged(|| _ = world.tick());
    assert!(
        lines[0].contains("a destructor must use `try_with`"),
        "{lines:?}"
    );
}

#[test]
fn a_routine_that_is_refused_is_dropped() {
    let (mut world, drops) = (
        World::with(Config::unbounded().max_pending(1)),
        Drops::default(),
    );
    world.start(|_| std::future::pending());
    let refused = world.scheduler.spawn(Ticks(0), "extra", |cx| {
        let guard = drops.guard(cx, "door");
        async move { drop(guard) }
    });
    assert_eq!(
        (refused, drops.seen()),
        (Err(Error::Full), vec![("door", false)])
    );
}

#[test]
fn guards_are_never_lent_another_world_of_the_same_type() {
    for is_cancelled in [false, true] {
        let (mut town, mut dungeon) = (World::new(), World::new());
        let (_, drops) = guarded(&mut dungeon, |_| std::future::pending());
        let keeper = town.start(async move |cx| {
            let _instance = dungeon;
            cx.sleep(Ticks(3)).await;
        });
        town.tick();
        if is_cancelled {
            let event = town.scheduler.cancel(keeper);
            drop_with_world(&mut town, event);
        }
        town.run_to(5);
        assert_eq!(
            (drops.seen(), town.said()),
            (WITHOUT_WORLD.into(), "".into())
        );
    }
}

#[test]
fn a_destructor_knows_its_own_routines_id() {
    struct Claim(Cx<World>, mpsc::Sender<EventId>);
    impl Drop for Claim {
        fn drop(&mut self) {
            self.1.send(self.0.id()).unwrap();
        }
    }
    async fn claim(cx: Cx<World>, ids: mpsc::Sender<EventId>) {
        ids.send(cx.id()).unwrap();
        let _claim = Claim(cx, ids);
        std::future::pending().await
    }
    let (mut world, (ids, seen)) = (World::new(), mpsc::channel());
    let parent = world.start(async move |cx| {
        cx.timeout(Ticks(3), cx.child("claim", |cx| claim(cx, ids.clone())))
            .await;
        claim(cx, ids).await;
    });
    world.run_to(5);
    world.scheduler.cancel(parent).unwrap();
    let seen = Vec::from_iter(seen.try_iter());
    assert_eq!(seen, [seen[0], seen[0], parent, parent]);
    assert_ne!(seen[0], parent);
}
