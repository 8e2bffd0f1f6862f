//! Removing a job, and the runs of it that turn up afterwards.

use pulsewheel::jobs::{Job, JobError, Outcome, Registered};
use pulsewheel::{Every, Ticks};

use crate::support::*;

#[test]
fn the_run_goes_and_the_key_and_the_callback_are_free() {
    let mut rig = Rig::new(rate());
    let other = Job::new("other", Every::rate(Ticks(7)));
    let register = |rig: &mut Rig, job: &Job| {
        rig.jobs
            .register(&mut rig.world, job.clone(), |_| Outcome::Done)
    };
    register(&mut rig, &other).unwrap();
    rig.run_to(15);

    rig.jobs.remove(&mut rig.world, KEY).unwrap();
    assert_eq!((rig.world.scheduler.len(), rig.jobs.health(KEY)), (1, None));
    let again = rig.jobs.remove(&mut rig.world, KEY);
    assert_eq!(again, Err(JobError::Unknown(KEY.into())));
    rig.check();
    assert_eq!(register(&mut rig, &other), Ok(Registered::Duplicate));

    let mut rig = rig.with(Job::new("renamed", Every::rate(Ticks(20))));
    assert_eq!(rig.run_to(40), [10, 35]);
    rig.jobs.remove(&mut rig.world, "renamed").unwrap();
    let mut rig = rig.with(Job::new(KEY, Every::rate(Ticks(3))));
    assert_eq!(rig.run_to(47), [10, 35, 43, 46]);
    rig.check();
}

#[test]
fn a_run_that_was_pulled_before_is_not_owed_to_the_next_job_of_that_key() {
    let mut rig = Rig::new(rate());
    let (id, run) = rig.successor();
    rig.world.scheduler.cancel(id).unwrap();
    rig.jobs.remove(&mut rig.world, KEY).unwrap();
    rig.jobs.run(&mut rig.world, &run);
    rig.run_to(3);

    let mut rig = rig.with(rate());
    rig.jobs.run(&mut rig.world, &run);
    assert_eq!(rig.run_to(24), [13, 23]);
}

#[cfg(feature = "serde")]
#[test]
fn a_run_that_a_rollback_brings_back_is_adopted_or_dropped() {
    for (registered_at, calls) in [(5, [10, 20]), (12, [22, 32])] {
        let mut rig = Rig::new(rate());
        let saved = crate::restoring::copy_of(&rig);
        rig.jobs.remove(&mut rig.world, KEY).unwrap();
        rig.world.scheduler = saved;
        rig.run_to(registered_at);
        let mut rig = rig.with(rate());
        rig.check();
        assert_eq!(rig.run_to(calls[1] + 1), calls);
    }
}
