//! Tapes that start in a game that is already running.

use pulsewheel::pulse::Idle;
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::tape;

use super::*;

fn add_work(server: &mut Server) {
    let (world, context) = server.parts();
    let upkeep = context
        .maintenance_mut()
        .add(|world: &mut World, _| world.note("upkeep"));
    let wages =
        Task::every("wages", Cadence::pulses(7)).priority(pulsewheel::pulse::Priority::FINAL);
    let pay = move |world: &mut World, context: &mut Context<World>| {
        world.note("wages");
        context.maintenance_mut().schedule(world, upkeep).unwrap();
    };
    context.add_task(wages, pay).unwrap();
    for (name, every) in [("rooms", 4), ("mobs", 6)] {
        let sweep = Sweep::new(name, Cadence::pulses(every)).wait_for_quiet(Cadence::pulses(2));
        let visit = move |world: &mut World, _: &mut Context<World>| world.note(name);
        context
            .add_sweep(sweep.then(&format!("{name} again")), visit)
            .unwrap();
    }
    let census = |world: &mut World, _: &mut Context<World>| {
        world.note("census");
        Outcome::Done
    };
    (context.add_job(world, Job::new("census", Every::rate(Ticks(5))), census)).unwrap();
    let (twice, events) = (
        Every::rate(Ticks(3)).jitter(Ticks(1)).times(2),
        Every::rate(Ticks(4)),
    );
    for (job, name) in [
        (Job::new("welcome", twice), "welcome"),
        (Job::new("fair", events).disabled(), "fair"),
    ] {
        let call = move |world: &mut World, _: &mut Context<World>| {
            world.note(name);
            Outcome::Done
        };
        context.add_job(world, job, call).unwrap();
    }
    context.add_idle(Idle::new("console"), |world, context| {
        if let tick @ (11 | 23) = context.now().0 {
            context
                .set_job_enabled(world, "census", tick == 23)
                .unwrap();
            context.set_job_enabled(world, "fair", tick == 11).unwrap();
        }
    });
    let boot = Task::once("boot").after(Cadence::pulses(9));
    context
        .add_task(boot, |world, _| world.note("boot"))
        .unwrap();
    context.add_idle(Idle::new("saving"), |world, context| {
        world.note(context.has_time())
    });
    each_pulse(server, "io", |world, _| {
        let delay = tape::input("line", || fastrand::u64(..9));
        _ = world.scheduler.schedule(Ticks(delay), Action::Hit(delay));
    });
}

fn restore(world: &mut World, snapshot: &[u8]) {
    let config = PulseConfig::default().scheduler_config();
    world.scheduler = Scheduler::restore_with_clock(snapshot, config, world.clock.clone()).unwrap();
}

fn spawn_routines(world: &mut World) {
    let patrol = |cx: Cx<World>| async move {
        for step in 0.. {
            cx.with(|world| world.note(format!("patrol {step}")));
            cx.sleep(Ticks(3)).await;
        }
    };
    world.scheduler.spawn(Ticks(0), "patrol", patrol).unwrap();
}

/// Runs up to `tick`, and starts a tape there. Returns it, and how long the log was then.
fn start_tape_at(server: &mut Server, tick: u64, has_routines: bool) -> (Tape, usize) {
    let (tape, logged) = (Tape::default(), Arc::new(Mutex::new(0)));
    pulses((tick - server.context().now().0) as usize)(server);
    let (file, length) = (tape.clone(), Arc::clone(&logged));
    server.parts().1.start_recording(move |world, _| {
        let snapshot = world.scheduler.snapshot().unwrap();
        if has_routines {
            restore(world, &snapshot);
            spawn_routines(world);
        }
        *length.lock().unwrap() = world.log.len();
        Ok(Recorder::new(file).starting_from(&snapshot))
    });
    server.pulse();
    (tape, *logged.lock().unwrap())
}

fn from_its_snapshot(tape: &Tape, has_routines: bool) -> impl Fn(&mut Server) {
    let snapshot: Vec<u8> = tape.replay().starting_state().unwrap();
    move |server| {
        restore(server.parts().0, &snapshot);
        add_work(server);
        if has_routines {
            spawn_routines(server.parts().0);
        }
    }
}

#[test]
fn a_tape_starts_from_a_snapshot_on_any_tick_and_the_one_before_it_ends_there() {
    for (tick, has_routines) in (1..30).flat_map(|tick| [(tick, false), (tick, true)]) {
        let mut server = server_with(PulseConfig::default());
        add_work(&mut server);
        let (first, first_from) = start_tape_at(&mut server, tick, has_routines);
        let (second, second_from) = start_tape_at(&mut server, tick + 20, has_routines);
        pulses(20)(&mut server);
        let log = server.into_world().log;
        let replayed = [&first, &second].map(|it| it.log(from_its_snapshot(it, has_routines)));
        assert_eq!(
            replayed,
            [&log[first_from..second_from], &log[second_from..]],
            "tick {tick}"
        );
    }
}

#[test]
fn routines_that_the_snapshot_left_out_are_missed_at_once() {
    let mut server = server_with(PulseConfig::default());
    add_work(&mut server);
    spawn_routines(server.parts().0);
    let (tape, _) = start_tape_at(&mut server, 5, false);
    drop(server);
    let message = tape.divergence(from_its_snapshot(&tape, false));
    assert!(
        message.starts_with(
            "the replay diverged on tick 5: the number of \"patrol\" timers starts at 0"
        ),
        "{message}"
    );
}

#[test]
fn a_game_that_restores_itself_on_the_tape_is_replayed() {
    let set_up = |server: &mut Server| {
        add_work(server);
        let saved = Arc::new(Mutex::new(Vec::new()));
        let mut pulse = 0;
        each_pulse(server, "rollback", move |_, context| {
            let saved = Arc::clone(&saved);
            pulse += 1;
            context.request_reload(move |world, _| match pulse % 10 {
                3 => *saved.lock().unwrap() = world.scheduler.snapshot().unwrap(),
                4 | 8 => restore(world, &saved.lock().unwrap()),
                _ => {}
            });
        });
    };
    let (tape, log) = record(set_up, pulses(40));
    assert_eq!(tape.log(set_up), log);
}

#[test]
fn a_start_of_another_type_is_an_error() {
    let replay = record(|_| {}, pulses(1)).0.replay();
    assert!(matches!(
        replay.starting_state::<String>(),
        Err(Error::Decode(_))
    ));
}

#[test]
fn closures_that_a_snapshot_cannot_hold_are_missed_at_once() {
    type Change = fn(&mut Context<World>);
    let changes: [(Change, _); 3] = [
        (
            |it| _ = it.add_task(Task::once("refund").after(Cadence::pulses(50)), |_, _| {}),
            "the loop lacks a task \"refund\"",
        ),
        (
            |it| (0..20).for_each(|_| it.when_quiet("reset", |_, _| {})),
            "the queue of quiet work",
        ),
        (
            |it| _ = it.maintenance_mut().add(|_, _| {}),
            "maintenance has other tasks",
        ),
    ];
    for (change, expected) in changes {
        let mut server = server_with(PulseConfig::default());
        add_work(&mut server);
        change(server.parts().1);
        let (tape, _) = start_tape_at(&mut server, 2, false);
        drop(server);
        let message = tape.divergence(from_its_snapshot(&tape, false));
        assert!(message.contains(expected), "{message}");
    }
}
