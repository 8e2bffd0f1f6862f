//! Jobs that have the context, and what they may do with it.

use pulsewheel::Every;
use pulsewheel::jobs::{Job, JobHealth, Jobs, Outcome, Registered};

use crate::*;

fn every(key: &str, interval: u64) -> Job {
    Job::new(key, Every::rate(Ticks(interval)))
}

fn noting_job(name: &'static str) -> impl FnMut(&mut World, &mut Context<World>) -> Outcome + Send {
    move |world, _| {
        world.note(name);
        Outcome::Done
    }
}

/// A loop with the job "job", which is due every 3 pulses, notes its calls and then does `act`.
fn server_whose_job(act: fn(&mut World, &mut Context<World>)) -> PulseLoop<World> {
    let mut server = server();
    let (world, context) = server.parts();
    let call = move |world: &mut World, context: &mut Context<World>| {
        world.note("job");
        act(world, context);
        context.check_invariants(world).unwrap();
        Outcome::Done
    };
    context.add_job(world, every("job", 3), call).unwrap();
    server
}

fn checked(server: &mut PulseLoop<World>, count: u64) -> String {
    let log = pulses(server, count);
    let (world, context) = server.parts();
    context.check_invariants(world).unwrap();
    assert_eq!(context.profiler().totals().panics, 0);
    assert!(context.jobs().list().all(|job| job.health.rearms == 0));
    log
}

fn health(server: &PulseLoop<World>) -> JobHealth {
    server.context().jobs().health("job").unwrap()
}

#[test]
fn a_job_asks_for_a_snapshot_which_holds_its_next_run() {
    let mut server = server_whose_job(|_, context| {
        context.request_snapshot(|world, _| world.note(&format!("save {}", world.scheduler.len())));
    });
    assert_eq!(checked(&mut server, 7), "job@3 save 1@4 job@6 save 1@7");
}

#[test]
fn a_job_sees_itself_running_and_the_watchdog_leaves_it_alone() {
    let mut server = server_whose_job(|world, context| {
        context.jobs_mut().watch(world).unwrap();
        context.set_job_enabled(world, "job", true).unwrap();
        world.note(&context.jobs().list().next().unwrap().to_string());
    });
    let log = "job@3 job: every 3, running; calls 1, completed 0@3";
    assert_eq!(checked(&mut server, 6), log);
    assert_eq!(health(&server).next, Some(Tick(6)));
}

#[test]
fn a_job_that_disables_itself_is_counted_and_stays_off() {
    let mut server = server_whose_job(|world, context| {
        context.set_job_enabled(world, "job", false).unwrap();
    });
    assert_eq!(checked(&mut server, 10), "job@3");
    assert_eq!(
        (health(&server).enabled, health(&server).completed),
        (false, 1)
    );
    let (world, context) = server.parts();
    context.set_job_enabled(world, "job", true).unwrap();
    assert_eq!(checked(&mut server, 10), "job@13");
}

#[test]
fn a_job_that_restarts_itself_has_one_successor() {
    let mut server = server_whose_job(|world, context| {
        for enabled in [false, true] {
            context.set_job_enabled(world, "job", enabled).unwrap();
        }
    });
    assert_eq!(checked(&mut server, 7), "job@3 job@6");
    assert_eq!(health(&server).completed, 2);
}

#[test]
fn a_job_removes_itself_and_its_callback_is_dropped() {
    let (mut server, held) = (server(), std::sync::Arc::new(()));
    let (world, context) = server.parts();
    let captured = held.clone();
    let call = move |world: &mut World, context: &mut Context<World>| {
        world.note(&std::sync::Arc::strong_count(&captured).to_string());
        context.jobs_mut().remove(world, "job").unwrap();
        Outcome::ContinueAfter(Ticks(1))
    };
    context.add_job(world, every("job", 3), call).unwrap();
    assert_eq!(checked(&mut server, 10), "2@3");
    assert!(server.world().scheduler.is_empty());
    assert_eq!(std::sync::Arc::strong_count(&held), 1);
}

#[test]
fn a_job_gives_itself_another_callback_or_another_definition() {
    let mut server = server_whose_job(|world, context| {
        let registered = context.add_job(world, every("job", 3), noting_job("new"));
        assert_eq!(registered, Ok(Registered::Duplicate));
    });
    assert_eq!(checked(&mut server, 7), "job@3 new@6");

    let mut server = server_whose_job(|world, context| {
        context.jobs_mut().remove(world, "job").unwrap();
        let registered = context.add_job(world, every("job", 5), noting_job("new"));
        assert_eq!(registered, Ok(Registered::New));
    });
    assert_eq!(checked(&mut server, 14), "job@3 new@8 new@13");
    assert_eq!((health(&server).calls, health(&server).completed), (2, 2));
}

#[test]
fn a_job_removes_those_before_and_after_it_and_adds_another() {
    let mut server = server();
    let (world, context) = server.parts();
    let purge = |world: &mut World, context: &mut Context<World>| {
        if context.jobs_mut().remove(world, "a").is_ok() {
            context.jobs_mut().remove(world, "c").unwrap();
            let job = every("d", 2);
            context.add_job(world, job, noting_job("d")).unwrap();
        }
        Outcome::Done
    };
    context
        .add_job(world, every("a", 3), noting_job("a"))
        .unwrap();
    context.add_job(world, every("job", 3), purge).unwrap();
    context
        .add_job(world, every("c", 3), noting_job("c"))
        .unwrap();
    assert_eq!(checked(&mut server, 8), "a@3 d@5 d@7");
    assert_eq!(health(&server).completed, 2);
}

#[test]
fn a_job_that_panics_is_counted_under_its_key_and_called_again() {
    let mut server = server_whose_job(|_, context| context.measure("inner", |_| panic!("a bug")));
    assert_eq!(pulses(&mut server, 7), "job@3 job@6");
    let report = server.context().profiler().report();
    let label = report.labels.iter().find(|it| it.name == "job").unwrap();
    assert_eq!((label.panics, report.totals.panics), (2, 2));
    assert_eq!(health(&server).failures, 2);
}

#[test]
fn outside_its_loop_a_job_that_needs_the_context_fails() {
    let mut server = server_whose_job(|_, _| {});
    let mut jobs: Jobs<World> = std::mem::take(server.parts().1.jobs_mut());
    let mut world = server.into_world();
    for _ in 0..4 {
        world.run_tick(|world, fired| jobs.run(world, fired.event.as_job().unwrap()));
    }
    let status = jobs.list().next().unwrap().to_string();
    assert!(status.contains("only a loop can run"), "{status}");
}

#[test]
fn a_group_takes_its_jobs_and_their_work_with_it_but_not_a_registered_one() {
    let mut server = server();
    let (world, context) = server.parts();
    context.in_group("plugin", |context| {
        let spawn = |_: &mut World, context: &mut Context<World>| {
            let task = Task::once("task").after(Cadence::pulses(3));
            context.add_task(task, noting("task")).unwrap();
            Outcome::Done
        };
        context.add_job(world, every("job", 3), spawn).unwrap();
        let (jobs, job) = (context.jobs_mut(), every("plain", 50));
        jobs.register(world, job, |_| Outcome::Done).unwrap();
    });
    checked(&mut server, 4);
    let context = server.parts().1;
    context.request_reload(|_, context| assert_eq!(context.remove_group("plugin"), 2));
    context.request_snapshot(|world, _| world.note(&world.scheduler.len().to_string()));
    assert_eq!(checked(&mut server, 10), "1@5");
    assert_eq!(server.context().jobs().list().next().unwrap().key, "plain");
}

#[test]
fn a_job_that_is_added_after_its_group_was_removed_starts_afresh() {
    let mut server = server();
    for (pulses, log) in [(2, ""), (6, "job@5")] {
        let (world, context) = server.parts();
        context.remove_group("plugin");
        let add = |context: &mut Context<World>| {
            context.add_job(world, every("job", 3), noting_job("job"))
        };
        context.in_group("plugin", add).unwrap();
        assert_eq!(checked(&mut server, pulses), log);
    }
}

#[test]
fn a_replaced_group_keeps_the_beat_of_the_jobs_that_it_adds_again() {
    let mut server = server();
    let load = |server: &mut PulseLoop<World>, jobs: &[(&'static str, u64)]| {
        let (world, context) = server.parts();
        context.replace_group("plugin", |context| {
            for &(key, interval) in jobs {
                let job = every(key, interval);
                context.add_job(world, job, noting_job(key)).unwrap();
            }
        });
    };
    load(
        &mut server,
        &[("job", 4), ("faster", 7), ("off", 6), ("gone", 6)],
    );
    assert_eq!(checked(&mut server, 5), "job@4");
    let (world, context) = server.parts();
    context.set_job_enabled(world, "off", false).unwrap();

    load(&mut server, &[("job", 4), ("faster", 2), ("off", 6)]);
    assert_eq!(checked(&mut server, 5), "faster@7 job@8 faster@9");
    assert_eq!(
        (health(&server).completed, server.world().scheduler.len()),
        (2, 2)
    );
}

#[test]
fn a_job_keeps_up_in_a_loop_at_twice_the_load() {
    let mut server = server();
    let (world, context) = server.parts();
    let mut slices = (0..30).rev().cycle();
    let autosave = move |_: &mut World, _: &mut Context<World>| match slices.next() {
        Some(0) => Outcome::Done,
        _ => Outcome::ContinueAfter(Ticks(1)),
    };
    let job = every("job", 60).keep_up();
    context.add_job(world, job, autosave).unwrap();
    let load = |world: &mut World, _: &mut Context<World>| {
        for _ in 0..50 {
            let event = Callback::new("load", |world: &mut World, _| world.spend(5));
            world.scheduler.schedule(Ticks(1), event).unwrap();
        }
    };
    context.add_task(Task::each_pulse("load"), load).unwrap();
    checked(&mut server, 600);
    assert!(server.world().scheduler.len() > 10_000);
    assert_eq!((health(&server).completed, health(&server).missed), (9, 0));
}
