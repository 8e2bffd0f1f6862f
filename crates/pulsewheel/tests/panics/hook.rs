//! A hook belongs to the whole process, so each test runs again as a child and reads its stderr.

use std::panic::{self, catch_unwind};
use std::process::Command;
use std::{env, thread};

use pulsewheel::jobs::Jobs;
use pulsewheel::pulse::Task;
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::{Cadence, silence_caught_panics};

use crate::*;

const IS_CHILD: &str = "PULSEWHEEL_TEST_CHILD";

/// Whether a child that ran `play` under both hooks ended well, and its stderr.
fn in_child(play: impl FnOnce()) -> (bool, String) {
    if env::var_os(IS_CHILD).is_some() {
        panic::set_hook(Box::new(|info| {
            eprintln!("host hook: {}", info.payload_as_str().unwrap());
        }));
        silence_caught_panics();
        silence_caught_panics();
        play();
        std::process::exit(0);
    }
    let child = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env(IS_CHILD, "1")
        .output()
        .unwrap();
    let stderr = String::from_utf8(child.stderr).unwrap();
    (child.status.success(), stderr)
}

/// Runs `work` as a task, and copies the log to stderr.
fn as_task(work: fn()) {
    let mut server = server(&ManualClock::new());
    let task = Task::once("task");
    server.parts().1.add_task(task, move |_, _| work()).unwrap();
    tell(|| server.pulse());
}

fn tell(play: impl FnOnce()) {
    for line in panics_logged(play) {
        eprintln!("{line}");
    }
}

fn run_bare_job(message: &'static str) {
    let (mut world, mut jobs) = (World::new(), Jobs::new());
    jobs.register(&mut world, each_tick("bare"), broken(message))
        .unwrap();
    world.run_tick(|world, fired| jobs.run(world, &fired.event));
}

struct OnDrop(fn());

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0();
    }
}

#[test]
fn what_we_catch_is_only_in_the_log_with_its_place() {
    const LINE: u32 = line!() + 2;
    fn fault() {
        panic!("a bug");
    }
    let (ended_well, stderr) = in_child(|| {
        let mut server = server(&ManualClock::new());
        let (world, context) = server.parts();
        let job = |_: &mut World| {
            fault();
            Outcome::Done
        };
        let jobs = context.jobs_mut();
        jobs.register(world, each_tick("job"), job).unwrap();
        let sweep = Sweep::new("sweep", Cadence::pulses(4)).offset(0);
        context.add_sweep(sweep, |_, _| fault()).unwrap();
        let rebuild = context.maintenance_mut().add(|_, _| fault());
        context.maintenance_mut().schedule(world, rebuild).unwrap();
        tell(|| server.pulse());
        as_task(fault);
    });
    let expected = ["job", "sweep", "maintenance", "task"].map(|it| {
        let at = format!("{}:{LINE}:9", file!());
        format!(
            "panicked tick=0 category={it} name={it:?} cause=\"a bug\" at={at:?} suppressed=0\n"
        )
    });
    assert_eq!((ended_well, stderr), (true, expected.concat()));
}

#[test]
fn other_threads_and_uncaught_panics_reach_the_earlier_hook_once() {
    let (ended_well, stderr) = in_child(|| {
        as_task(|| drop(thread::spawn(|| panic!("elsewhere")).join()));
        run_bare_job("caught");
        panic!("uncaught");
    });
    let expected = "host hook: elsewhere\nhost hook: uncaught\n";
    assert_eq!((ended_well, stderr.as_str()), (false, expected));
}

#[test]
fn a_panic_that_the_host_catches_inside_a_task_is_not_lost() {
    let (ended_well, stderr) = in_child(|| {
        as_task(|| drop(catch_unwind(|| panic!("first"))));
        as_task(|| {
            drop(catch_unwind(|| panic!("second")));
            panic::resume_unwind(Box::new("third"));
        });
    });
    let lines = Vec::from_iter(stderr.lines());
    assert!(ended_well && lines[0].starts_with(concat!("panicked at ", file!())));
    assert_eq!((lines.len(), lines[1], lines[3]), (5, "first", "second"));
    assert!(lines[4].ends_with(r#"cause="third" suppressed=0"#));
}

#[test]
fn a_catch_during_an_unwinding_keeps_the_two_places_apart() {
    let (ended_well, stderr) = in_child(|| {
        as_task(|| {
            let _guard = OnDrop(|| run_bare_job("inner"));
            panic!("outer");
        });
    });
    let lines = Vec::from_iter(stderr.lines());
    assert!(ended_well && lines.len() == 2, "{stderr}");
    assert!(lines[0].contains(r#""inner" at="#) && lines[0].contains("main.rs:"));
    assert!(lines[1].contains(r#""outer" at="#) && lines[1].contains("hook.rs:"));
}

#[test]
fn an_abort_shows_both_of_its_panics() {
    let (ended_well, stderr) = in_child(|| {
        as_task(|| {
            let _guard = OnDrop(|| panic!("second"));
            panic!("first");
        });
    });
    assert!(!ended_well);
    assert!(stderr.contains("\nfirst\nhost hook: second\n"), "{stderr}");
}
