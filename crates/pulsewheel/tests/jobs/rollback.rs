//! Jobs across a roll back of their scheduler.

use pulsewheel::jobs::Job;
use pulsewheel::{Every, Ticks};

use crate::support::*;

#[test]
fn a_job_runs_again_on_the_same_ticks() {
    let finite = Job::new(KEY, Every::rate(Ticks(10)).times(3));
    let jittered = Job::new(KEY, Every::rate(Ticks(10)).jitter(Ticks(4)));
    for job in [rate(), delay(), finite, jittered] {
        for saved_at in [3, 10, 21, 30] {
            let mut rig = Rig::new(job.clone());
            let calls_before = rig.run_to(saved_at).len();
            let savepoint = rig.world.scheduler.savepoint().unwrap();
            let first = (rig.run_to(55).to_vec(), rig.next());
            rig.world.scheduler.roll_back(&savepoint).unwrap();
            rig.world.calls.truncate(calls_before);
            assert_eq!((rig.run_to(55).to_vec(), rig.next()), first);
            assert_eq!(rig.health().rearms, 0);
            rig.check();
        }
    }
}

#[test]
fn a_job_that_was_registered_after_the_savepoint_is_armed_again() {
    let mut rig = Rig::around(Default::default());
    let savepoint = rig.world.scheduler.savepoint().unwrap();
    rig = rig.with(rate());
    rig.world.scheduler.roll_back(&savepoint).unwrap();
    let bystander = rig
        .world
        .scheduler
        .schedule(Ticks(99), Action::Other)
        .unwrap();
    assert_eq!(rig.run_to(25).len(), 2);
    assert!(rig.world.scheduler.get(bystander).is_some());
    rig.check();
}
