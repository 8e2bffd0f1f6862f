//! Signals, timeouts, and when a woken routine runs.

use std::task::{Poll, Waker};

use crate::world::*;

fn listen(world: &mut World, signal: &Signal<&'static str>, name: &'static str) -> EventId {
    let wait = signal.wait();
    world.start(async move |cx| say(cx, format!("{name} {}", wait.await)))
}

#[test]
fn a_signal_remembers_nothing_and_a_wait_subscribes_when_called() {
    let (mut world, signal) = (World::new(), Signal::default());
    assert_eq!(signal.emit("lost"), 0);
    listen(&mut world, &signal, "early");
    assert_eq!((signal.emit("first"), signal.emit("second")), (1, 0));
    listen(&mut world, &signal, "late");
    drop(signal.wait());
    world.run_to(3);
    assert_eq!(signal.clone().emit("third"), 1);
    world.run_to(5);
    assert_eq!(world.said(), "0 early first, 3 late third");
}

#[test]
fn woken_routines_run_in_the_next_pass_to_open_in_the_order_of_the_wakes() {
    let mut world = World::new();
    let [one, other] = [Signal::new(), Signal::new()];
    for (signal, name) in [(&one, "a"), (&other, "b"), (&one, "c")] {
        listen(&mut world, signal, name);
    }
    world
        .scheduler
        .schedule(Ticks(3), Action::Say("timer".into()))
        .unwrap();
    world.start(async move |cx| {
        cx.sleep(Ticks(2)).await;
        other.emit("1");
        one.emit("2");
    });
    world.run_to(5);
    assert_eq!(world.said(), "3 timer, 3 b 1, 3 a 2, 3 c 2");
}

#[test]
fn a_wake_waits_out_a_pause_or_a_hold_and_is_not_lost() {
    type Change = fn(&mut Scheduler<Action>, Owner, EventId) -> Result<(), Error>;
    let cases: [[Change; 2]; 3] = [
        [
            |it, orc, _| it.pause_owner(orc),
            |it, orc, _| it.resume_owner(orc),
        ],
        [
            |it, orc, _| it.hold_owner(orc),
            |it, orc, _| it.release_owner(orc),
        ],
        [|it, _, id| it.pause(id), |it, _, id| it.resume(id)],
    ];
    for [stop, go] in cases {
        let (mut world, signal) = (World::new(), Signal::new());
        let id = listen(&mut world, &signal, "heard");
        world.tick();
        stop(&mut world.scheduler, world.orc, id).unwrap();
        signal.emit("it");
        assert_eq!(world.scheduler.next_deadline(), None);
        world.run_to(6);
        go(&mut world.scheduler, world.orc, id).unwrap();
        world.run_to(9);
        assert_eq!(world.said(), "6 heard it");
    }
}

#[test]
fn a_value_beats_a_timeout_on_the_same_tick_and_takes_no_second_turn() {
    for (emitted_at, expected) in [(2, "2 Some(7)"), (5, "5 Some(7)"), (6, "5 None")] {
        let (mut world, signal) = (World::new(), Signal::new());
        let wait = signal.wait();
        world.start(async move |cx| {
            say(cx, format!("{:?}", cx.timeout(Ticks(5), wait).await));
            std::future::pending().await
        });
        world.run_to(emitted_at);
        assert_eq!(signal.emit(7), usize::from(emitted_at <= 5));
        world.run_to(12);
        assert_eq!(world.said(), expected);
        assert_eq!(world.scheduler.health().totals.ran, 2);
    }
}

#[test]
fn a_wake_does_not_cut_a_sleep_short_and_many_make_one_turn() {
    let mut world = World::new();
    let (sender, wakers) = std::sync::mpsc::channel::<Waker>();
    world.start(async move |cx| {
        let waker = std::future::poll_fn(|it| Poll::Ready(it.waker().clone())).await;
        sender.send(waker).unwrap();
        say_after(cx, 10, "slept").await;
    });
    world.run_to(4);
    let waker = wakers.recv().unwrap();
    (0..1_000).for_each(|_| waker.wake_by_ref());
    world.run_to(20);
    assert_eq!(
        (world.said().as_str(), world.scheduler.health().totals.ran),
        ("10 slept", 3)
    );

    // Its slot now has another routine.
    world.start(|_| std::future::pending());
    world.tick();
    waker.wake();
    assert_eq!(
        (world.scheduler.next_deadline(), world.tick().ran),
        (None, 0)
    );
}

#[test]
fn idle_ticks_are_not_skipped_past_a_wake() {
    let (mut world, signal) = (World::new(), Signal::new());
    listen(&mut world, &signal, "heard");
    world.tick();
    assert_eq!(world.scheduler.skip_idle(Tick(50)), Ticks(49));
    signal.emit("it");
    assert_eq!(world.scheduler.next_deadline(), Some(Tick(50)));
    assert_eq!(world.scheduler.skip_idle(Tick(99)), Ticks(0));
    world.tick();
    assert_eq!(world.said(), "50 heard it");
}

#[test]
fn one_signal_serves_several_schedulers_and_other_executors() {
    let (mut worlds, signal) = ([World::new(), World::new()], Signal::new());
    for world in &mut worlds {
        listen(world, &signal, "heard");
        world.tick();
    }
    let wait = signal.wait();
    let thread = std::thread::spawn(move || futures_lite::future::block_on(wait));
    assert_eq!(signal.emit("dawn"), 3);
    assert_eq!(thread.join().unwrap(), "dawn");
    for world in &mut worlds {
        world.tick();
        assert_eq!(world.said(), "1 heard dawn");
    }
}
