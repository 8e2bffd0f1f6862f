//! Waking more routines than a pass takes in as it opens.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::world::*;

const CROWD: u64 = 5_000;

/// Each says its number once it is woken.
fn gather<T>(world: &mut World, signal: &Signal<T>, timer: impl Fn(u64) -> Timer)
where
    T: Send + 'static,
{
    for number in 0..CROWD {
        let wait = signal.wait();
        let body = async move |cx| {
            wait.await;
            say(cx, number);
        };
        world
            .scheduler
            .spawn(timer(number), "listen", body)
            .unwrap();
    }
    while world.run_tick(World::handle).deferred > 0 {}
}

fn numbers(world: &World) -> Vec<u64> {
    Vec::from_iter(world.log.iter().filter_map(|(_, text)| text.parse().ok()))
}

fn limited(events: u32) -> World {
    World::with(Config::unbounded().event_budget(events).catch_up_events(0))
}

#[test]
fn with_room_they_all_run_in_the_next_pass_urgent_ones_first() {
    let (mut world, signal) = (World::new(), Signal::new());
    let timer = world.orcs();
    gather(&mut world, &signal, |it| {
        if it % 2 == 1 { timer.urgent() } else { timer }
    });
    signal.emit(());
    let report = world.tick();
    assert_eq!((report.ran, report.stopped_by), (CROWD, Stop::Drained));
    let expected = (1..CROWD).step_by(2).chain((0..CROWD).step_by(2));
    assert_eq!(numbers(&world), Vec::from_iter(expected));
}

#[test]
fn under_a_budget_they_are_debt_and_keep_their_deadline_and_their_order() {
    let (mut world, signal) = (limited(700), Signal::new());
    let timer = world.orcs();
    gather(&mut world, &signal, |_| timer);
    let woken = world.scheduler.now();
    world
        .scheduler
        .schedule(Ticks(1), Action::Say("later".into()))
        .unwrap();
    signal.emit(());
    let report = world.tick();
    assert_eq!((report.ran, report.deferred), (700, CROWD - 700));
    let debt = world.scheduler.health().debt;
    assert_eq!(
        (debt.count, debt.oldest_deadline),
        (CROWD - 700, Some(woken))
    );
    while !world.scheduler.is_empty() {
        let report = world.run_tick(|world, fired| {
            assert_eq!(
                fired.due == woken,
                matches!(fired.event, Action::Routine(_))
            );
            world.handle(fired);
        });
        assert_eq!(report.ran == 700, report.deferred > 0);
        world.scheduler.check_invariants().unwrap();
    }
    assert_eq!(numbers(&world), Vec::from_iter(0..CROWD));
    assert_eq!(world.log.last().unwrap().1, "later");
}

#[test]
fn emitting_and_a_short_pass_do_not_visit_the_whole_crowd() {
    #[derive(Default)]
    struct Counted(Arc<AtomicUsize>);
    impl Clone for Counted {
        fn clone(&self) -> Counted {
            self.0.fetch_add(1, Relaxed);
            Counted(Arc::clone(&self.0))
        }
    }
    let (mut world, signal) = (limited(100), Signal::new());
    let timer = world.orcs();
    gather(&mut world, &signal, |_| timer);
    let clones = Arc::new(AtomicUsize::new(0));
    assert_eq!(signal.emit(Counted(Arc::clone(&clones))), CROWD as usize);
    world.tick();
    assert_eq!(clones.load(Relaxed), 100);
    assert_eq!(world.scheduler.health().waiting, CROWD as usize - 1_024);
}

#[test]
fn getting_past_a_paused_crowd_counts_against_the_budget_and_loses_no_wake() {
    let (mut world, signal) = (limited(2), Signal::new());
    let (orcs, free) = (world.orcs(), Timer::after(Ticks(0)));
    gather(&mut world, &signal, |it| {
        if it == CROWD - 1 { free } else { orcs }
    });
    world.scheduler.pause_owner(world.orc).unwrap();
    signal.emit(());
    assert_eq!(world.tick().stopped_by, Stop::Events);
    assert_eq!(numbers(&world), []);
    world.tick();
    assert_eq!(numbers(&world), [CROWD - 1]);
    world.scheduler.resume_owner(world.orc).unwrap();
    while world.run_tick(World::handle).deferred > 0 {}
    assert_eq!(numbers(&world).len() as u64, CROWD);
}

#[test]
fn a_crowd_that_ends_before_its_turn_leaves_nothing_behind() {
    let (mut world, signal) = (limited(1_000), Signal::new());
    let timer = world.orcs();
    gather(&mut world, &signal, |_| timer);
    signal.emit(());
    world.tick();
    world.scheduler.remove_owner(world.orc).unwrap();
    let report = world.tick();
    assert_eq!((report.ran, report.deferred), (0, 0));
    assert_eq!(world.scheduler.next_deadline(), None);
}
