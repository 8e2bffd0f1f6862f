//! When jobs run.

use std::time::Duration;

use pulsewheel::jobs::Outcome::*;
use pulsewheel::jobs::{Job, JobError, Outcome};
use pulsewheel::{Config, Every, Rate, Scheduler, Tick, Ticks};

use crate::support::*;

#[test]
fn a_late_rate_job_keeps_its_phase_and_counts_missed_beats() {
    let mut rig = Rig::new(rate().first(Ticks(5)));
    rig.stall_to(9);
    rig.run_to(10);
    assert_eq!((rig.next(), rig.health().missed), (Some(15), 0));
    rig.stall_to(36);
    assert_eq!(rig.run_to(37), [9, 36]);
    assert_eq!(
        (rig.next(), rig.health().missed, rig.health().rearms),
        (Some(45), 2, 0)
    );
}

#[test]
fn a_late_job_whose_period_is_no_whole_tick_returns_to_its_beats() {
    let every = Every::period(Duration::from_millis(2_500), Rate::new(1).unwrap());
    let on_time = Rig::new(Job::new(KEY, every)).run_to(30).to_vec();
    let mut rig = Rig::new(Job::new(KEY, every));
    rig.stall_to(11);
    let late = rig.run_to(30);
    let (passed, to_come) = on_time.split_at(on_time.partition_point(|&tick| tick <= 11));
    assert_eq!((late[0], &late[1..]), (11, to_come));
    assert_eq!(rig.health().missed, passed.len() as u64 - 1);
}

#[test]
fn a_job_chooses_its_retry_and_its_next_run() {
    let mut rig =
        Rig::new(delay().first(Ticks(2))).playing(&[RetryAfter(Ticks(3)), NextAfter(Ticks(7))]);
    assert_eq!(rig.run_to(13), [2, 5, 12]);
    assert_eq!((rig.health().failures, rig.health().completed), (1, 2));
}

#[test]
fn slices_keep_a_rate_jobs_phase_and_put_off_a_delay_job() {
    for (job, ticks) in [(delay(), [2, 3, 13]), (rate(), [2, 3, 12])] {
        let mut rig = Rig::new(job.first(Ticks(2))).playing(&[ContinueAfter(Ticks(1))]);
        rig.run_to(3);
        assert!(rig.jobs.list().all(|job| job.running));
        assert_eq!(rig.run_to(14), ticks);
        assert_eq!((rig.health().slices, rig.health().completed), (1, 2));
    }
}

#[test]
fn next_after_starts_a_new_phase() {
    assert_eq!(
        Rig::new(rate()).playing(&[NextAfter(Ticks(3))]).run_to(24),
        [10, 13, 23]
    );
    assert_eq!(
        Rig::new(rate()).playing(&[NextAfter(Ticks(0))]).run_to(24),
        [10, 11, 21]
    );
}

#[test]
fn a_full_scheduler_still_runs_the_job() {
    let mut rig = Rig::with_config(Config::default().max_pending(3), rate());
    let fill =
        |world: &mut World| while world.scheduler.schedule(Ticks(99), Action::Other).is_ok() {};
    fill(&mut rig.world);
    let greedy = move |world: &mut World| {
        fill(world);
        scripted(world)
    };
    rig.jobs.register(&mut rig.world, rate(), greedy).unwrap();
    assert_eq!(rig.run_to(31), [10, 20, 30]);
    assert_eq!(
        (rig.world.scheduler.len(), rig.health().schedule_failures),
        (4, 0)
    );
}

#[test]
fn an_endless_wait_never_runs_and_is_not_rearmed() {
    for wait in [NextAfter, RetryAfter, ContinueAfter] {
        let mut rig = Rig::new(rate()).playing(&[wait(Ticks(u64::MAX))]);
        assert_eq!(rig.run_to(100), [10]);
        assert_eq!(
            (rig.health().next, rig.health().rearms),
            (Some(Tick::LAST_DEADLINE), 0)
        );
    }
}

#[test]
fn times_counts_completed_runs_and_enabling_starts_again() {
    let job = Job::new(KEY, Every::rate(Ticks(10)).times(2));
    let mut rig = Rig::new(job).playing(&[ContinueAfter(Ticks(1)), RetryAfter(Ticks(1))]);
    assert_eq!(rig.run_to(50), [10, 11, 12, 20]);
    assert!(!rig.health().enabled && rig.world.scheduler.is_empty());
    rig.enable(true);
    assert_eq!(rig.run_to(100)[4..], [60, 70]);
}

#[test]
fn jitter_gives_the_ticks_that_a_repeat_gets() {
    for every in [Every::rate(Ticks(10)), Every::delay(Ticks(10))] {
        let every = every.jitter(Ticks(9));
        let (mut repeats, mut ticks) = (Scheduler::new(), Vec::new());
        repeats.repeat(Ticks(10), every, ()).unwrap();
        for _ in 0..2000 {
            repeats.run_tick(|_, fired| ticks.push(fired.due.0));
        }
        assert_eq!(Rig::new(Job::new(KEY, every)).run_to(2000), ticks);
    }
}

#[test]
fn spread_jobs_take_ticks_in_turn() {
    let mut rig = Rig::around(Scheduler::new());
    for index in 0..3 {
        let job = Job::new(&format!("zone {index}"), Every::delay(Ticks(10)).spread());
        let call = move |world: &mut World| {
            world.calls.push(world.scheduler.now().0 * 10 + index);
            Outcome::Done
        };
        rig.jobs.register(&mut rig.world, job, call).unwrap();
    }
    assert_eq!(rig.run_to(21), [100, 111, 122, 200]);
}

#[test]
fn an_urgent_job_goes_before_other_events() {
    for (job, tick) in [(rate(), 11), (rate().urgent(), 10)] {
        let mut scheduler = Scheduler::with_config(Config::default().event_budget(1)).unwrap();
        scheduler.schedule(Ticks(10), Action::Other).unwrap();
        assert_eq!(Rig::around(scheduler).with(job).run_to(12), [tick]);
    }
}

#[test]
fn a_panic_is_a_failure_with_its_message_and_is_retried_after_the_interval() {
    let mut rig = Rig::new(delay().first(Ticks(2)));
    rig.world.script.push_back(None);
    assert_eq!(rig.run_to(13), [2, 12]);
    assert_eq!(
        rig.jobs.list().next().unwrap().to_string(),
        r#"job: every 10, next at 22; calls 2, completed 1, failures 1; last panicked at tick 2: "disk 1 is\nfull""#
    );
}

#[test]
fn a_job_whose_period_is_not_whole_ticks_does_not_drift() {
    let config = Config::default().rate(Rate::new(64).unwrap());
    let every = Every::rate_duration(Duration::from_millis(100));
    for every in [every, every.jitter(Ticks(2))] {
        let mut rig = Rig::with_config(config, Job::new(KEY, every));
        let calls = rig.run_to(6_400 + 4).len();
        assert!((999..=1_001).contains(&calls), "{calls} calls in 100 s");
    }
}

#[test]
fn a_job_in_real_time_needs_a_rate() {
    let mut rig = Rig::around(Scheduler::new());
    let job = Job::new(KEY, Every::delay_duration(Duration::from_secs(1)));
    let refused = rig.jobs.register(&mut rig.world, job, scripted);
    assert_eq!(refused, Err(JobError::NoRate(KEY.into())));
}

#[test]
fn a_job_with_beats_counts_those_that_it_missed() {
    let mut rig = Rig::new(Job::new(KEY, Every::rate(Ticks(10)).beats(5)));
    rig.run_to(11);
    rig.stall_to(45);
    assert_eq!(rig.run_to(200), [10, 45, 50]);
    assert!(!rig.health().enabled);
}
