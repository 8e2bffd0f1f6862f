//! Routines cannot be put aside, and a roll back ends them.

use std::future::poll_fn;
use std::sync::mpsc::channel;
use std::task::Poll;

use pulsewheel::RollbackError;

use crate::capture::logged;
use crate::world::*;

#[test]
fn no_savepoint_is_taken_while_a_routine_is_pending() {
    let mut world = World::new();
    let mut savepoint = world.scheduler.savepoint().unwrap();
    world.start(|cx| say_after(cx, 2, "growl"));
    let refusal = RollbackError::Routine("prowl".into());
    assert_eq!(world.scheduler.savepoint().unwrap_err(), refusal);
    assert_eq!(
        world.scheduler.update_savepoint(&mut savepoint),
        Err(refusal)
    );
    world.run_to(4);
    assert_eq!(world.said(), "2 growl");
    world.scheduler.savepoint().unwrap();
    world.scheduler.roll_back(&savepoint).unwrap();
    assert_eq!(world.scheduler.now(), Tick(0));
}

#[test]
fn a_roll_back_ends_routines_and_their_end_notes_spare_the_next_holder_of_the_id() {
    let (mut world, drops) = (World::new(), Drops::default());
    let savepoint = world.scheduler.savepoint().unwrap();
    let (guards, (send, handles)) = (drops.clone(), channel());
    world.start(async move |cx| {
        let _guard = guards.guard(cx, "parent");
        let _child = cx.child("held", |cx| say_after(cx, 9, "never"));
        send.send(cx.child("sent", |cx| say_after(cx, 9, "never")))
            .unwrap();
        say_after(cx, 9, "never").await;
    });
    world.run_to(3);
    let old_ids = Vec::from_iter(world.scheduler.pending().map(|(id, _)| id));
    world.scheduler.roll_back(&savepoint).unwrap();
    assert_eq!(drops.seen(), [("parent", false)]);

    let ids = ["a", "b", "c"].map(|text| {
        world
            .scheduler
            .schedule(Ticks(2), Action::Say(text.into()))
            .unwrap()
    });
    assert_eq!(old_ids, ids);
    drop(handles);
    world.run_to(20);
    assert_eq!(world.said(), "2 a, 2 b, 2 c");
}

#[test]
fn old_wakes_spare_the_next_holder_of_the_id_and_new_ones_still_rouse_the_host() {
    let mut world = World::new();
    let ((rouse, roused), (send, wakers)) = (channel(), channel());
    world.scheduler.on_wake(move || rouse.send(()).unwrap());
    let savepoint = world.scheduler.savepoint().unwrap();
    let start = |world: &mut World| {
        let send = send.clone();
        let id = world.start(|cx| {
            poll_fn(move |context| {
                say(cx, "turn");
                send.send(context.waker().clone()).unwrap();
                Poll::Pending
            })
        });
        world.tick();
        (id, wakers.recv().unwrap())
    };
    for wakes_before in [true, false] {
        let (old_id, old) = start(&mut world);
        if wakes_before {
            old.wake_by_ref();
            roused.try_recv().unwrap();
        }
        world.scheduler.roll_back(&savepoint).unwrap();
        world.log.clear();
        let (id, new) = start(&mut world);
        assert_eq!(id, old_id);
        old.wake();
        world.run_to(3);
        assert_eq!(roused.try_iter().count(), 0);
        new.wake();
        assert_eq!(roused.try_iter().count(), 1);
        world.run_to(5);
        assert_eq!(world.said(), "0 turn, 3 turn");
        wakers.try_recv().unwrap();
        world.scheduler.roll_back(&savepoint).unwrap();
    }
}

#[test]
fn a_routine_that_was_handed_out_before_a_roll_back_does_not_run_after_it() {
    let mut world = World::new();
    let savepoint = world.scheduler.savepoint().unwrap();
    world.start(async |cx| say(cx, "old"));
    let fired = world.scheduler.next_due().unwrap();
    world.scheduler.advance();
    world.scheduler.roll_back(&savepoint).unwrap();
    assert_eq!(world.start(async |cx| say(cx, "new")), fired.id);
    world.handle(fired);
    world.run_to(3);
    assert_eq!(world.said(), "0 new");
}

#[test]
fn a_destructor_that_panics_in_a_roll_back_is_logged() {
    struct Trap;
    impl Drop for Trap {
        fn drop(&mut self) {
            panic!("sprung");
        }
    }
    let (mut world, trap) = (World::new(), Trap);
    let savepoint = world.scheduler.savepoint().unwrap();
    world.start(async move |_| drop(trap));
    let lines = logged(|| world.scheduler.roll_back(&savepoint).unwrap());
    assert!(lines.iter().any(|it| it.contains("sprung")), "{lines:?}");
}
