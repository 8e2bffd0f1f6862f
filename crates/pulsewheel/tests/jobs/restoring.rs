//! Jobs across snapshots.

use pulsewheel::jobs::Outcome::*;
use pulsewheel::jobs::{Job, JobRun};
use pulsewheel::{Config, Every, ManualClock, Scheduler, Ticks};

use crate::support::*;

pub(crate) fn copy_of(rig: &Rig) -> Scheduler<Action> {
    let bytes = rig.world.scheduler.snapshot().unwrap();
    Scheduler::restore_with_clock(&bytes, Config::default(), ManualClock::new()).unwrap()
}

/// A new process, with no job registered, from a save at 13: the run of 10 goes on at 14.
fn restarted_mid_run() -> Rig {
    let mut rig = Rig::new(rate()).playing(&[ContinueAfter(Ticks(1)), RetryAfter(Ticks(3))]);
    rig.run_to(13);
    Rig::around(copy_of(&rig))
}

#[test]
fn registering_adopts_the_saved_run_and_its_phase() {
    let mut rig = restarted_mid_run().with(rate());
    rig.check();
    assert_eq!(rig.run_to(31), [14, 20, 30]);
}

#[test]
fn a_run_that_fired_before_its_job_was_registered_is_owed() {
    let mut rig = restarted_mid_run();
    rig.run_to(17);
    assert_eq!(rig.with(rate()).run_to(31), [17, 20, 30]);
}

#[test]
fn a_saved_run_that_the_host_cancelled_is_not_adopted() {
    let mut rig = restarted_mid_run();
    let (id, _) = rig.successor();
    let other = Job::new("other", Every::rate(Ticks(99)));
    rig.jobs.register(&mut rig.world, other, |_| Done).unwrap();
    rig.world.scheduler.cancel(id).unwrap();
    assert_eq!(rig.with(rate()).run_to(31), [23]);
}

#[test]
fn a_job_now_disabled_holds_its_saved_run_until_it_is_enabled() {
    let mut rig = restarted_mid_run().with(rate().disabled());
    assert!(rig.world.scheduler.is_empty());
    rig.run_to(16);
    rig.enable(true);
    assert_eq!(rig.run_to(31), [16, 20, 30]);
}

#[test]
fn a_new_definition_applies_after_the_saved_run() {
    let mut rig = restarted_mid_run().with(Job::new(KEY, Every::rate(Ticks(7))).urgent());
    assert!(rig.world.scheduler.info(rig.successor().0).unwrap().urgent);
    rig.check();
    assert_eq!(rig.run_to(25), [14, 17, 24]);
}

#[test]
fn a_count_of_runs_survives() {
    let job = Job::new(KEY, Every::rate(Ticks(10)).times(3));
    let mut rig = Rig::new(job.clone());
    rig.run_to(25);
    assert_eq!(Rig::around(copy_of(&rig)).with(job).run_to(99), [30]);
}

#[test]
fn a_registry_follows_its_scheduler_through_a_rollback() {
    for saved_at in [3, 10, 20] {
        let mut rig = Rig::new(rate());
        rig.run_to(saved_at);
        let (earlier, calls) = (copy_of(&rig), rig.world.calls.clone());
        rig.run_to(21);
        (rig.world.scheduler, rig.world.calls) = (earlier, calls);
        assert_eq!(rig.run_to(31), [10, 20, 30]);
        assert_eq!(rig.health().rearms, 0);
        rig.check();
    }
}

#[test]
fn registering_again_adopts_from_a_later_save() {
    let mut rig = Rig::new(rate());
    let mut ahead = Rig::around(copy_of(&rig))
        .with(rate())
        .playing(&[NextAfter(Ticks(7))]);
    ahead.run_to(12);
    rig.world.scheduler = copy_of(&ahead);
    let mut rig = rig.with(rate());
    rig.check();
    assert_eq!(rig.run_to(28), [17, 27]);
}

#[test]
fn a_version_1_run_is_read_and_written_unchanged() {
    let sample = include_str!("job-run.v1.json").trim_end();
    let run: JobRun = serde_json::from_str(sample).unwrap();
    assert_eq!(run, restarted_mid_run().successor().1);
    assert_eq!(serde_json::to_string(&run).unwrap(), sample);

    let newer = sample.replace(r#""version":1"#, r#""version":2"#);
    let error = serde_json::from_str::<JobRun>(&newer).unwrap_err();
    assert!(error.to_string().contains("format version 2"));
}

#[test]
fn a_stored_run_with_extreme_figures_does_not_panic() {
    for (most, offset) in [
        (u64::MAX, i64::MIN),
        (u64::MAX, i64::MAX),
        (0, i64::MIN),
        (0, i64::MAX),
    ] {
        let stored = serde_json::json!({
            "version": 1, "key": KEY, "serial": most, "due": most, "offset": offset,
            "completed": most, "begun": true,
        });
        let mut scheduler = Scheduler::new();
        scheduler
            .schedule(
                Ticks(0),
                Action::Job(serde_json::from_value(stored).unwrap()),
            )
            .unwrap();
        let mut rig =
            Rig::around(scheduler).with(Job::new(KEY, Every::rate(Ticks(10)).jitter(Ticks(3))));
        assert_eq!(rig.run_to(30)[0], 0);
        rig.check();
    }
}

#[test]
fn a_rollback_revives_a_job_that_had_used_up_its_times() {
    use pulsewheel::jobs::{Job, JobRun, Jobs, Outcome};
    use pulsewheel::{Config, Every, Host, Scheduler, Ticks};

    let (mut world, mut jobs) = ((0, Scheduler::<JobRun>::new()), Jobs::new());
    let once = Job::new("once", Every::rate(Ticks(2)).times(1));
    let count = |world: &mut (u32, _)| {
        world.0 += 1;
        Outcome::Done
    };
    jobs.register(&mut world, once, count).unwrap();
    let bytes = world.1.snapshot().unwrap();
    for replays in 1..=2 {
        for _ in 0..9 {
            world.run_tick(|world, fired| jobs.run(world, &fired.event));
            jobs.watch(&mut world).unwrap();
        }
        assert_eq!(world.0, replays);
        world.1 = Scheduler::restore(&bytes, Config::default()).unwrap();
    }
}
