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
