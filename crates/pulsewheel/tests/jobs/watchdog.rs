//! Hosts that drop, copy, move or overwrite a job's run.

use pulsewheel::jobs::{Job, Outcome};
use pulsewheel::{Every, Tick, Ticks};

use crate::support::*;

#[test]
fn a_dropped_run_is_rearmed_alike_before_and_after_advance() {
    for (job, next) in [(delay(), 26), (rate(), 35)] {
        for watch_first in [true, false] {
            let mut rig = Rig::new(job.clone().first(Ticks(5)));
            rig.run_to(25);
            rig.world.scheduler.next_due().unwrap();
            if watch_first {
                rig.watch();
            }
            rig.world.scheduler.advance();
            rig.watch();
            assert_eq!((rig.next(), rig.health().rearms), (Some(next), 1));
            assert_eq!(rig.run_to(next + 1), [5, 15, next]);
        }
    }
}

#[test]
fn a_cancelled_rate_job_comes_back_on_the_same_beat() {
    let mut rig = Rig::new(rate());
    rig.world.scheduler.cancel(rig.successor().0).unwrap();
    let error = rig.jobs.check_invariants(&rig.world.scheduler).unwrap_err();
    assert!(error.to_string().contains("has no next run"));
    assert!(rig.world.scheduler.is_empty(), "the check only observes");
    assert_eq!(rig.run_to(21), [10, 20]);
}

#[test]
fn a_moved_or_paused_run_is_not_lost_and_the_phase_stays() {
    let mut rig = Rig::new(rate());
    rig.world
        .scheduler
        .reschedule_at(rig.successor().0, Tick(4))
        .unwrap();
    rig.watch();
    assert_eq!(rig.next(), Some(4));
    rig.run_to(15);
    let (id, _) = rig.successor();
    rig.world.scheduler.pause(id).unwrap();
    rig.run_to(38);
    assert!(rig.jobs.list().all(|job| job.paused));
    rig.world.scheduler.resume(id).unwrap();
    assert_eq!(rig.run_to(51), [4, 43, 50]);
    assert_eq!((rig.health().rearms, rig.health().missed), (0, 2));
}

#[test]
fn copies_of_a_run_do_nothing() {
    let mut rig = Rig::new(rate());
    let (_, copy) = rig.successor();
    rig.jobs.run(&mut rig.world, &copy);
    for tick in [3, 10, 14] {
        rig.world
            .scheduler
            .schedule(Tick(tick), copy.clone().into())
            .unwrap();
    }
    let error = rig.jobs.check_invariants(&rig.world.scheduler).unwrap_err();
    assert!(error.to_string().contains("not its current one"));
    assert_eq!(rig.run_to(21), [10, 20]);
    rig.check();
}

#[test]
fn a_run_pulled_before_its_job_was_disabled_does_nothing() {
    let mut rig = Rig::new(rate().first(Ticks(0)));
    let (_, run) = rig.successor();
    rig.world.scheduler.next_due().unwrap();
    for enabled in [false, true] {
        rig.enable(enabled);
        rig.jobs.run(&mut rig.world, &run);
    }
    assert_eq!(rig.health().calls, 0);
    rig.check();
}

#[test]
fn an_overwritten_run_is_reported_and_left_alone_while_other_jobs_are_mended() {
    let mut rig = Rig::new(rate());
    *rig.world.scheduler.get_mut(rig.successor().0).unwrap() = Action::Other;
    let other = Job::new("other", Every::delay(Ticks(5)));
    rig.jobs
        .register(&mut rig.world, other, |_| Outcome::Done)
        .unwrap();
    rig.world.scheduler.cancel(rig.successor().0).unwrap();

    let error = rig.jobs.watch(&mut rig.world).unwrap_err();
    assert!(
        error
            .to_string()
            .contains(r#"job "job", but is another event"#)
    );
    assert_eq!(rig.jobs.check_invariants(&rig.world.scheduler), Err(error));
    assert_eq!(rig.jobs.health("other").unwrap().rearms, 1);
    rig.enable(false);
    assert_eq!(rig.world.scheduler.len(), 2);
}

#[test]
fn watching_does_not_allocate() {
    let mut rig = Rig::new(rate());
    rig.run_to(15);
    assert_eq!(allocation_counter::measure(|| rig.watch()).count_total, 0);
}
