//! Starting, sleeping, and the one timer.

use std::time::Duration;

use futures_lite::future::poll_once;

use crate::world::*;

#[test]
fn it_starts_when_its_timer_is_due_and_ends_with_its_future() {
    let mut world = World::new();
    let body = async |cx| {
        say(cx, "halt");
        say_after(cx, 8, "who goes there").await;
        say_after(cx, 0, "pass").await;
    };
    let id = world.scheduler.spawn(Ticks(3), "guard", body).unwrap();
    assert_eq!(world.said(), "");
    world.run_to(20);
    assert_eq!(world.said(), "3 halt, 11 who goes there, 12 pass");
    assert_eq!(world.scheduler.cancel(id).unwrap_err(), Error::Inactive);
}

#[test]
fn it_keeps_its_id_links_key_and_urgency_for_life() {
    let mut world = World::new();
    let [elf, wand] = [2, 3].map(|key| world.scheduler.add_owner(key));
    let timer = world.orcs().target(elf).tie(wand).key(9).urgent();
    let body = async |cx: Cx<World>| {
        loop {
            let id = cx.id();
            cx.with(|world| assert_eq!(world.scheduler.find(Some(world.orc), 9), Some(id)));
            say_after(cx, 2, "chant").await;
        }
    };
    let id = world.scheduler.spawn(timer, "chant", body).unwrap();
    world
        .scheduler
        .schedule(Ticks(4), Action::Say("bell".into()))
        .unwrap();
    world.run_to(5);
    assert_eq!(world.said(), "2 chant, 4 chant, 4 bell");
    world.tick();
    let fired = world.scheduler.next_due().unwrap();
    assert_eq!((fired.id, fired.last, fired.key), (id, false, Some(9)));
    assert_eq!(
        (fired.owner, fired.target, fired.tie),
        (Some(world.orc), Some(elf), Some(wand))
    );
    assert_eq!(
        world.scheduler.spawn(timer, "again", body),
        Err(Error::Duplicate(id))
    );
}

#[test]
fn a_sleep_counts_from_its_first_poll_and_goes_on_while_it_is_not_polled() {
    let mut world = World::new();
    let signal = Signal::new();
    let wait = signal.wait();
    world.start(async move |cx| {
        let (unpolled, mut polled) = (cx.sleep(Ticks(5)), cx.sleep(Ticks(10)));
        poll_once(&mut polled).await;
        cx.sleep(Ticks(1)).await;
        wait.await;
        polled.await;
        say(cx, "polled");
        unpolled.await;
        say(cx, "unpolled");
    });
    world.run_to(6);
    signal.emit(());
    world.run_to(20);
    assert_eq!(world.said(), "10 polled, 15 unpolled");
}

#[test]
fn a_late_routine_counts_its_next_sleep_from_when_it_runs() {
    let mut world = World::new();
    world.start(async |cx| {
        say_after(cx, 1, "late").await;
        say_after(cx, 3, "next").await;
    });
    world.tick();
    (1..6).for_each(|_| _ = world.scheduler.advance());
    world.run_to(12);
    assert_eq!(world.said(), "6 late, 9 next");
}

#[test]
fn durations_are_converted_at_the_schedulers_rate_and_need_one() {
    let body = async |cx: Cx<World>| {
        for millis in [2_000, 260, 0] {
            cx.sleep_duration(Duration::from_millis(millis)).await;
            say(cx, millis);
        }
        let never = Signal::<()>::new().wait();
        say(
            cx,
            cx.timeout_duration(Duration::from_secs(5), never)
                .await
                .is_some(),
        );
    };
    let mut world = World::with(Config::for_rate(pulsewheel::Rate::new(4).unwrap()));
    world.start(body);
    world.run_to(40);
    assert_eq!(world.said(), "8 2000, 10 260, 11 0, 31 false");

    let mut world = World::new();
    world.start(body);
    let lines = crate::capture::logged(|| _ = world.tick());
    assert!(
        lines[0].contains(&format!("cannot sleep for 2s: {}", Error::NoRate)),
        "{lines:?}"
    );
}

#[test]
fn the_longest_sleep_does_not_wrap_at_any_speed() {
    let mut world = World::new();
    world.start(async |cx| {
        let mut short = cx.sleep(Ticks(1_000));
        poll_once(&mut short).await;
        cx.timeout(Ticks(2), cx.sleep(Ticks(u64::MAX))).await;
        futures_lite::future::or(cx.sleep(Ticks(u64::MAX)), short).await;
        say_after(cx, u64::MAX, "never").await;
    });
    world.run_to(1_001);
    for thousandths in [1, 1_000_000, 1_000] {
        let scale = TimeScale::thousandths(thousandths);
        world.scheduler.set_time_scale(world.orc, scale).unwrap();
        assert_eq!(world.tick().ran, 0);
    }
    assert_eq!((world.said().as_str(), world.scheduler.len()), ("", 1));
}

#[test]
fn moving_its_timer_moves_its_sleeps() {
    type Move = fn(&mut Scheduler<Action>, EventId) -> Result<(), Error>;
    let moves: [(Move, &str); 5] = [
        (|it, id| it.hasten_by(id, Ticks(15)), "2 a, 5 b"),
        (|it, id| it.hasten_by(id, Ticks(3)), "7 a, 17 b"),
        (|it, id| it.delay_by(id, Ticks(3)), "13 a, 23 b"),
        (|it, id| it.reschedule_after(id, Ticks(0)), "2 a, 12 b"),
        (|it, id| it.resume_after(id, Ticks(1)), "3 a, 13 b"),
    ];
    for (change, expected) in moves {
        let mut world = World::new();
        let id = world.start(async |cx| {
            futures_lite::future::zip(say_after(cx, 10, "a"), say_after(cx, 20, "b")).await;
        });
        world.run_to(2);
        change(&mut world.scheduler, id).unwrap();
        world.run_to(30);
        assert_eq!(world.said(), expected);
    }
}

#[test]
fn a_routine_with_no_sleep_has_no_time_to_move() {
    let mut world = World::new();
    let id = world.start(|_| std::future::pending());
    world.tick();
    world.scheduler.reschedule_after(id, Ticks(0)).unwrap();
    world.scheduler.hasten_by(id, Ticks(u64::MAX)).unwrap();
    world.scheduler.pause(id).unwrap();
    world.scheduler.resume_after(id, Ticks(0)).unwrap();
    let info = world.scheduler.info(id).unwrap();
    assert_eq!(
        (info.waiting, info.paused, world.tick().ran),
        (true, false, 0)
    );
}

#[test]
fn resuming_twice_or_after_a_cancel_does_nothing() {
    let mut world = World::new();
    let [first, second] = ["a", "b"].map(|text| {
        world.start(async move |cx| {
            say(cx, text);
            say_after(cx, 5, text).await;
        })
    });
    let fired = [(); 2].map(|()| world.scheduler.next_due().unwrap());
    let _kept = world.scheduler.cancel(second).unwrap();
    for fired in fired.iter().chain(&fired) {
        world.handle(fired.clone());
    }
    assert_eq!(world.scheduler.remaining(first), Some(Ticks(5)));
    world.run_to(9);
    assert_eq!(world.said(), "0 a, 5 a");
}

#[test]
fn it_goes_on_after_the_scheduler_has_shrunk_and_changed_threads() {
    let mut world = World::new();
    let signal = Signal::new();
    let wait = signal.wait();
    world.start(|cx| say_after(cx, 4, "slept"));
    world.start(async move |cx| say(cx, wait.await));
    world.tick();
    world.scheduler.shrink_to_fit();
    signal.emit("woken");
    let play = move || {
        world.run_to(6);
        world.said()
    };
    assert_eq!(std::thread::spawn(play).join().unwrap(), "1 woken, 4 slept");
}
