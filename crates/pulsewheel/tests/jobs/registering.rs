//! Registering, enabling and listing.

use pulsewheel::jobs::{Job, JobError, JobRun, Jobs, Outcome, Registered};
use pulsewheel::{Every, Ticks};

use crate::support::*;

#[test]
fn a_duplicate_keeps_the_schedule_and_takes_the_new_callback() {
    let mut rig = Rig::new(rate());
    rig.run_to(15);
    let again = rig
        .jobs
        .register(&mut rig.world, rate().first(Ticks(10)), |world| {
            world.calls.push(1000 + world.scheduler.now().0);
            Outcome::Done
        });
    assert_eq!(
        (again, rig.health().duplicates),
        (Ok(Registered::Duplicate), 1)
    );
    assert_eq!(rig.run_to(21), [10, 1020]);
    // The function that it gave up is free for another key.
    rig.with(Job::new("other", Every::rate(Ticks(3)))).check();
}

#[test]
fn a_refused_registration_says_why_and_changes_nothing() {
    let mut rig = Rig::new(rate());
    let before = Vec::from_iter(rig.jobs.list());
    let other = |every| Job::new("other", every);
    let ten = Every::rate(Ticks(10));
    let conflict = || JobError::Conflict(KEY.into());
    for (job, error) in [
        (delay(), conflict()),
        (rate().urgent(), conflict()),
        (rate().disabled(), conflict()),
        (rate().first(Ticks(1)), conflict()),
        (
            other(Every::rate(Ticks(0))),
            JobError::ZeroInterval("other".into()),
        ),
        (other(ten.times(0)), JobError::ZeroInterval("other".into())),
        (
            other(ten).first(Ticks(u64::MAX)),
            JobError::TooFar("other".into()),
        ),
    ] {
        assert_eq!(rig.jobs.register(&mut rig.world, job, scripted), Err(error));
    }
    let shared = rig.jobs.register(&mut rig.world, other(ten), scripted);
    assert!(matches!(
        shared,
        Err(JobError::SharedCallback { key, holder, .. }) if key == "other" && holder == KEY
    ));
    let unknown = rig.jobs.set_enabled(&mut rig.world, "other", true);
    assert_eq!(unknown, Err(JobError::Unknown("other".into())));
    assert_eq!(Vec::from_iter(rig.jobs.list()), before);
    rig.check();
}

#[test]
fn disable_enable_enable_leaves_one_successor() {
    let mut rig = Rig::new(rate().first(Ticks(2)));
    rig.enable(false);
    assert_eq!((rig.next(), rig.world.scheduler.len()), (None, 0));
    rig.run_to(5);
    rig.enable(true);
    rig.enable(true);
    assert_eq!(rig.world.scheduler.len(), 1);
    assert_eq!(rig.run_to(20), [7, 17]);
}

#[test]
fn the_listing_is_in_order_of_registration_with_keys_escaped() {
    let mut rig = Rig::new(rate());
    let job = Job::new("a\n\u{1b}[2J", Every::delay(Ticks(4))).disabled();
    rig.jobs
        .register(&mut rig.world, job, |_| Outcome::Done)
        .unwrap();
    assert_eq!(
        Vec::from_iter(rig.jobs.list().map(|job| job.to_string())),
        [
            "job: every 10, next at 10; calls 0, completed 0",
            r"a\n\u{1b}[2J: every 4, disabled; calls 0, completed 0"
        ]
    );
}

#[test]
fn the_registry_is_send_and_debug_whatever_the_host_and_a_run_is_one_word() {
    fn describe(jobs: impl Send + std::fmt::Debug) -> String {
        format!("{jobs:?}")
    }
    assert_eq!(describe(Jobs::<std::rc::Rc<World>>::new()), "[]");
    assert_eq!(size_of::<JobRun>(), size_of::<usize>());
}
