use pulsewheel::Every;
use pulsewheel::jobs::{Job, Outcome};
use pulsewheel::pulse::sweeps::Sweep;

use crate::*;

#[test]
fn a_pulse_is_one_tick_with_every_part_in_its_place() {
    let mut server = server();
    let (world, context) = server.parts();
    context.add_idle(Idle::sockets(), noting("idle"));
    context.request_snapshot(noting("snapshot"));
    context.request_reload(noting("reload"));
    for (name, priority) in [
        ("write", Priority::IO_WRITE),
        ("round", Priority::ROUND),
        ("auto", Priority::AUTO),
    ] {
        context
            .add_task(Task::once(name).priority(priority), noting(name))
            .unwrap();
    }
    let rebuild = context
        .maintenance_mut()
        .add(|world, _| world.note("maintenance"));
    let read = move |world: &mut World, context: &mut Context<World>| {
        assert_eq!(world.scheduler.len(), 2, "the mailbox comes first");
        world.note("read");
        context.maintenance_mut().schedule(world, rebuild).unwrap();
    };
    context
        .add_task(Task::once("read").priority(Priority::IO_READ), read)
        .unwrap();
    context
        .add_sweep(
            Sweep::new("sweep", Cadence::pulses(4)).offset(0),
            noting("sweep"),
        )
        .unwrap();
    let job = |world: &mut World| {
        world.note("job");
        Outcome::Done
    };
    context
        .jobs_mut()
        .register(
            world,
            Job::new("job", Every::rate(Ticks(9))).first(Ticks(0)),
            job,
        )
        .unwrap();
    drop(
        context
            .mailbox()
            .sender()
            .schedule(Ticks(0), event("mail"))
            .unwrap(),
    );

    let order = "read@0 job@0 mail@0 sweep@0 auto@0 round@0 maintenance@0 write@0 reload@1 snapshot@1 idle@1";
    assert_eq!(pulses(&mut server, 1), order);
}

#[test]
fn the_watchdog_rearms_a_job_whose_run_was_cancelled() {
    let mut server = server();
    let (world, context) = server.parts();
    context
        .jobs_mut()
        .register(world, Job::new("job", Every::delay(Ticks(9))), |_| {
            Outcome::Done
        })
        .unwrap();
    let run = world.scheduler.pending().next().unwrap().0;
    world.scheduler.cancel(run).unwrap();
    pulses(&mut server, 2);
    let health = server.context().jobs().health("job").unwrap();
    assert_eq!((health.rearms, health.calls), (1, 1));
}

#[test]
fn a_panic_anywhere_is_counted_and_the_pulse_goes_on() {
    let mut server = server();
    let (world, context) = server.parts();
    let fault = |_: &mut World, context: &mut Context<World>| {
        context.measure("inner", |_| panic!("on purpose"))
    };
    context
        .add_task(Task::each_pulse("task").priority(Priority::IO_READ), fault)
        .unwrap();
    context
        .add_sweep(Sweep::new("sweep", Cadence::pulses(4)).offset(0), fault)
        .unwrap();
    context.add_idle(Idle::saving(), fault);
    context.request_reload(fault);
    let rebuild = context.maintenance_mut().add(|_, _| panic!("on purpose"));
    context.maintenance_mut().schedule(world, rebuild).unwrap();
    world
        .scheduler
        .schedule(
            Ticks(0),
            Callback::new("fault", |_, _| panic!("on purpose")),
        )
        .unwrap();
    world.scheduler.schedule(Ticks(0), event("event")).unwrap();
    context
        .add_task(
            Task::each_pulse("final").priority(Priority::FINAL),
            noting("final"),
        )
        .unwrap();

    assert_eq!(pulses(&mut server, 2), "event@0 final@0 final@1");
    assert_eq!(server.context().profiler().totals().panics, 8);
}

#[test]
fn a_task_cannot_run_a_tick_of_its_own() {
    let mut server = server();
    server
        .parts()
        .1
        .add_task(Task::once("rogue"), |world, _| {
            _ = world.scheduler.advance()
        })
        .unwrap();
    server.pulse();
    assert_eq!(server.world().scheduler.now(), Tick(1));
    assert_eq!(server.context().profiler().totals().panics, 1);
}

#[test]
fn five_resets_that_are_due_at_once_take_the_next_five_quiet_pulses() {
    let mut server = server();
    let context = server.parts().1;
    context
        .add_sweep(Sweep::new("heavy", Cadence::pulses(3)).offset(1), |_, _| {})
        .unwrap();
    for area in ["a", "b", "c", "d", "e"] {
        context.when_quiet("reset", noting(area));
    }
    assert_eq!(pulses(&mut server, 12), "a@0 b@2 c@3 d@5 e@6");
}

#[test]
fn a_staged_sweep_is_told_its_stage_until_it_is_removed() {
    let mut server = server();
    let hour = Sweep::new("weather", Cadence::pulses(10))
        .offset(2)
        .then("objects")
        .then("rooms");
    let id = server
        .parts()
        .1
        .add_sweep(hour, |world, context| {
            world.note(&context.stage().to_string())
        })
        .unwrap();
    assert_eq!(pulses(&mut server, 13), "0@2 1@3 2@4 0@12");
    assert!(server.parts().1.remove(id));
    assert_eq!(pulses(&mut server, 20), "");
}

#[test]
fn dropped_pulses_do_not_move_the_tick() {
    let mut server = server();
    paced(&mut server, 1);
    server.world().clock.advance(Duration::from_secs(3_600));
    while server.poll() == Some(Duration::ZERO) {}
    let (ticks, dropped) = (
        server.context().now().0,
        server.context().pacer().totals().dropped,
    );
    assert!(ticks < 20);
    assert_eq!(ticks + dropped, 2 + 3_600 * 4);
}

#[test]
fn the_blocking_runner_can_be_stopped_from_another_thread() {
    let mut server = PulseLoop::new(
        PulseConfig::default(),
        |scheduler| scheduler,
        |_: &mut Scheduler<()>, _, _| {},
    )
    .unwrap();
    let (pulsed, first_pulse) = std::sync::mpsc::channel();
    server
        .parts()
        .1
        .add_task(Task::once("signal"), move |_, _| pulsed.send(()).unwrap())
        .unwrap();
    let control = server.context().control();
    let game = std::thread::spawn(move || {
        server.run();
        server.into_world()
    });
    first_pulse.recv().unwrap();
    control.stop();
    assert!(game.join().unwrap().now() >= Tick(1));
}
