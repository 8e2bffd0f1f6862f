//! The ways in: the loop, callbacks, and worlds that are no `Host`.

use pulsewheel::Callback;
use pulsewheel::pulse::{PulseConfig, PulseLoop};

use crate::capture::logged;
use crate::world::*;

#[test]
fn a_loop_runs_routines_and_counts_and_limits_their_panics() {
    let clock = ManualClock::new();
    let build = |scheduler| World::around(scheduler, clock.clone());
    let handle = |world: &mut World, fired, _: &mut _| world.handle(fired);
    let mut server =
        PulseLoop::with_clock(PulseConfig::default(), clock.clone(), build, handle).unwrap();
    let (world, _) = server.parts();
    world.start(|cx| say_after(cx, 2, "alive"));
    for _ in 0..500 {
        world.start(async |_| panic!("no such room"));
    }
    let lines = logged(|| (0..3).for_each(|_| server.pulse()));
    assert_eq!(server.world().said(), "2 alive");
    assert_eq!(server.context().profiler().totals().panics, 500);
    let panics = lines.iter().filter(|it| it.starts_with("panicked")).count();
    assert!((1..10).contains(&panics), "{lines:?}");
}

#[test]
fn a_scheduler_of_callbacks_takes_routines() {
    struct Inn(u32, Scheduler<Callback<Inn>>);
    impl Host for Inn {
        type Event = Callback<Inn>;
        fn scheduler(&mut self) -> &mut Scheduler<Callback<Inn>> {
            &mut self.1
        }
    }
    let mut inn = Inn(0, Scheduler::with_config(Config::unbounded()).unwrap());
    let pour = async |cx: Cx<Inn>| {
        let ale = cx.child("pour", async |cx| cx.sleep(Ticks(2)).await).await;
        cx.with(|inn| inn.0 += u32::from(ale.is_some()));
    };
    inn.1.spawn(Ticks(0), "serve", pour).unwrap();
    (0..5).for_each(|_| _ = inn.run_tick(Callback::run));
    assert_eq!((inn.0, inn.1.len()), (1, 0));
}

#[test]
fn a_world_that_is_no_host_says_where_its_scheduler_is() {
    struct Realm {
        zones: Vec<Scheduler<Routine<Realm>>>,
        log: Vec<(usize, u64)>,
    }
    let zones = [(); 2].map(|()| Scheduler::with_config(Config::unbounded()).unwrap());
    let mut realm = Realm {
        zones: zones.into(),
        log: Vec::new(),
    };
    for zone in 0..2 {
        let body = async move |cx: Cx<Realm>| {
            cx.child("nap", async move |cx| {
                cx.sleep(Ticks(3 - zone as u64)).await
            })
            .await;
            cx.checkpoint().await;
            cx.with(|realm| realm.log.push((zone, realm.zones[zone].now().0)));
        };
        realm.zones[zone].spawn(Ticks(0), "nap", body).unwrap();
    }
    for zone in (0..2).cycle().take(20) {
        while let Some(fired) = realm.zones[zone].next_due() {
            fired
                .event
                .resume_in(&mut realm, |realm| &mut realm.zones[zone], &fired);
        }
        realm.zones[zone].advance();
    }
    assert_eq!(realm.log, [(1, 4), (0, 5)]);
}

#[test]
fn a_routine_can_run_the_routines_of_an_inner_world() {
    let (mut outer, mut inner) = (World::new(), World::new());
    inner.start(|cx| say_after(cx, 2, "inner"));
    outer.start(async move |cx| {
        for _ in 0..3 {
            inner.tick();
            cx.sleep(Ticks(4)).await;
        }
        say(cx, inner.said());
    });
    outer.run_to(20);
    assert_eq!(outer.said(), "12 2 inner");
}

#[test]
fn routines_and_signals_cross_threads() {
    fn shared<T: Send + Sync>(_: &T) {}
    struct Local(#[expect(dead_code, reason = "it is only not `Send`")] std::rc::Rc<()>);
    let mut scheduler = Scheduler::<Routine<Local>>::new();
    scheduler
        .spawn(Ticks(0), "nap", |cx: Cx<Local>| cx.sleep(Ticks(1)))
        .unwrap();
    shared(&scheduler);
    shared(&Signal::<std::cell::Cell<u8>>::new());
    assert_eq!(size_of::<Cx<Local>>(), 0);
}

#[test]
fn routines_that_the_handler_does_not_resume_are_cancelled_with_a_few_warnings() {
    let mut world = World::new();
    let elf = world.scheduler.add_owner(2);
    for _ in 0..100 {
        let stun = world.orcs().pausing(elf);
        world
            .scheduler
            .spawn(stun, "stun", |cx| say_after(cx, 2, "never"))
            .unwrap();
    }
    world.run_to(2);
    world.run_tick(|_, _| {});
    let lines = logged(|| _ = world.tick());
    assert!(world.scheduler.is_empty());
    assert!(!world.scheduler.owner_is_paused(elf));
    assert_eq!(lines.len(), 7);
    assert!(
        lines[0].contains("`resume`") && lines[0].contains("stun"),
        "{lines:?}"
    );
}

#[test]
fn a_host_may_gather_a_pass_and_resume_its_routines_before_the_next() {
    let mut world = World::new();
    for text in ["a", "b", "c"] {
        world.start(|cx| say_after(cx, 2, text));
    }
    for _ in 0..5 {
        let pass = Vec::from_iter(std::iter::from_fn(|| world.scheduler.next_due()));
        world.scheduler.advance();
        pass.into_iter().for_each(|fired| world.handle(fired));
    }
    assert_eq!(world.said(), "4 a, 4 b, 4 c");
}

#[test]
fn a_cancelled_routine_that_is_scheduled_again_is_a_warning() {
    let mut world = World::new();
    let id = world.start(|cx| say_after(cx, 1, "never"));
    let event = world.scheduler.cancel(id).unwrap();
    world.scheduler.schedule(Ticks(0), event).unwrap();
    let lines = logged(|| world.run_to(5));
    assert!(lines[0].contains("scheduled again"), "{lines:?}");
    assert_eq!((world.said().as_str(), world.scheduler.len()), ("", 0));
}

#[test]
fn one_whose_scheduler_is_moved_out_of_reach_in_its_turn_leaves_no_timer() {
    let mut world = World::new();
    let (send, moved) = std::sync::mpsc::channel();
    world.start(async move |cx| {
        let old = cx.with(|world| std::mem::replace(&mut world.scheduler, Scheduler::new()));
        send.send(old).unwrap();
        say_after(cx, 1, "never").await;
    });
    let fired = world.scheduler.next_due().unwrap();
    world.handle(fired);
    world.scheduler = moved.recv().unwrap();
    world.run_to(5);
    assert_eq!((world.said().as_str(), world.scheduler.len()), ("", 0));
}
