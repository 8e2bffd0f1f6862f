use std::panic::resume_unwind;
use std::time::Duration;

use pulsewheel::jobs::Jobs;
use pulsewheel::pulse::Task;
use pulsewheel::{Config, Host};

use crate::*;

const HOUR: u64 = 14_400;
const PERIOD: Duration = Duration::from_millis(250);

/// It bypasses the hook, which would print each one.
fn fail<T>() -> T {
    resume_unwind(Box::new("no"))
}

/// The lines of an hour in a loop, and the panics that its profiler counted under "work".
fn hour_in_a_loop(add: impl FnOnce(&mut PulseLoop<World>)) -> (Vec<String>, u64) {
    let clock = ManualClock::new();
    let mut server = server(&clock);
    add(&mut server);
    let lines = panics_logged(|| {
        for _ in 0..HOUR {
            server.pulse();
            clock.advance(PERIOD);
        }
    });
    (lines, server.context().profiler().totals().panics)
}

#[test]
fn a_job_is_counted_and_limited_as_a_task_is_with_or_without_a_loop() {
    let (of_task, counted) = hour_in_a_loop(|server| {
        let task = Task::each_pulse("work");
        server.parts().1.add_task(task, |_, _| fail()).unwrap();
    });
    assert_eq!((of_task.len(), counted), (15, HOUR));
    let expected = Vec::from_iter(of_task.iter().map(|line| line.replace("=task", "=job")));

    let in_loop = hour_in_a_loop(|server| {
        let (world, context) = server.parts();
        let jobs = context.jobs_mut();
        jobs.register(world, each_tick("work"), |_| fail()).unwrap();
    });
    assert_eq!(in_loop, (expected.clone(), HOUR));

    let (clock, mut jobs) = (ManualClock::new(), Jobs::new());
    let mut world = World::with_clock(Config::default(), clock.clone()).unwrap();
    jobs.register(&mut world, each_tick("work"), |_| fail())
        .unwrap();
    let bare = panics_logged(|| {
        for _ in 0..HOUR {
            Host::run_tick(&mut world, |world, fired| jobs.run(world, &fired.event));
            clock.advance(PERIOD);
        }
    });
    assert_eq!(bare, expected);
    assert_eq!(jobs.health("work").unwrap().failures, HOUR);
}

#[test]
fn a_bare_job_that_always_panics_does_not_hide_another() {
    let mut world = World::with_clock(Config::default(), ManualClock::new()).unwrap();
    let mut jobs = Jobs::new();
    for (key, first) in [("always", 0), ("once", 99)] {
        let job = each_tick(key).first(Ticks(first));
        jobs.register(&mut world, job, broken(key)).unwrap();
    }
    let lines = panics_logged(|| {
        for _ in 0..100 {
            world.run_tick(|world, fired| jobs.run(world, &fired.event));
        }
    });
    let last = r#"panicked tick=99 category=job name="once" cause="once" suppressed=0"#;
    assert_eq!((lines.len(), lines[5].as_str()), (6, last));
}

#[test]
fn a_payload_that_panics_when_dropped_does_not_end_the_loop() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            fail()
        }
    }
    let mut server = server(&ManualClock::new());
    let throw = |_: &mut World, _: &mut _| resume_unwind(Box::new(Bomb));
    server
        .parts()
        .1
        .add_task(Task::once("bomb"), throw)
        .unwrap();
    server.pulse();
    assert_eq!(server.context().profiler().totals().panics, 1);
}
