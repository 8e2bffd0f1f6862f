//! Loading timers that were saved at another rate.

use pulsewheel::Restored;
use pulsewheel::jobs::{Job, JobRun, Jobs, Outcome};

use crate::*;

fn at(per_second: u32) -> Config {
    Config::unbounded().rate(rate(per_second))
}

fn rescaled(world: &World, per_second: u32) -> World {
    let restored = (Loader::new().rescale()).restore(&world.snapshot().unwrap(), at(per_second));
    let world = restored.unwrap().scheduler;
    world.check_invariants().unwrap();
    world
}

#[test]
fn six_minutes_stay_six_minutes_only_if_rescaled() {
    let mut old = World::with_config(at(20)).unwrap();
    let mage = old.add_owner(1);
    let curse = Timer::after_duration(Duration::from_secs(360)).owner(mage);
    let curse = old.schedule(curse, say("curse")).unwrap();
    let export = old.export_owner(mage).unwrap();

    for (loader, ticks) in [(Loader::new().rescale(), 10_800), (Loader::new(), 7_200)] {
        let restored = loader.restore::<Action>(&old.snapshot().unwrap(), at(30));
        let mut new = restored.unwrap().scheduler;
        let imported = loader.import_owner(&mut new, mage, &export).unwrap();
        assert_eq!(new.remaining(curse), Some(Ticks(ticks)));
        assert_eq!(new.remaining(imported.timers[0]), Some(Ticks(ticks)));
        assert_eq!(new.rate(), Some(rate(30)));
    }
}

#[test]
fn an_interval_that_no_longer_fits_whole_ticks_does_not_drift() {
    let mut old = World::with_config(at(20)).unwrap();
    let beat = Every::rate(Ticks(5)).jitter(Ticks(2));
    old.repeat(Ticks(5), beat, say("")).unwrap();
    let mut new = rescaled(&old, 30);
    let runs: u64 = (0..3_000).map(|_| new.run_tick(|_, _| {}).ran).sum();
    assert!((399..=400).contains(&runs), "{runs} runs in 100 s");
}

#[test]
fn timers_that_come_to_share_a_tick_keep_their_order() {
    let mut old = World::with_config(at(100)).unwrap();
    let mage = old.add_owner(1);
    for (delay, text) in [(9, "third"), (3, "first"), (6, "second")] {
        old.schedule(after(delay).owner(mage), say(text)).unwrap();
    }
    let mut shard = World::with_config(at(10)).unwrap();
    let (owner, export) = (shard.add_owner(1), old.export_owner(mage).unwrap());
    (Loader::new()
        .rescale()
        .import_owner(&mut shard, owner, &export))
    .unwrap();
    for mut new in [rescaled(&old, 10), shard] {
        assert_eq!(run_until(&mut new, 9), "first@1 second@1 third@1");
    }
}

#[test]
fn pauses_holds_scales_and_lateness_are_rescaled_too() {
    let mut new = rescaled(&dungeon_world(), 40);
    let buffs = new.find_child(new.find_owner(1).unwrap(), BUFFS);
    new.release_owner(buffs.unwrap()).unwrap();
    // Twice as far from tick 5 as at the old rate, but for rounding up.
    assert_eq!(
        run_until(&mut new, 99),
        "bite@5 stun@5 bite@15 bite@27 cast@32 cleave@33 bite@39 fireball@45"
    );
}

#[test]
fn rescaling_needs_a_rate_to_go_to_and_leaves_bytes_without_one_alone() {
    let mut old = world();
    let id = old.schedule(Ticks(40), say("curse")).unwrap();
    let refused =
        (Loader::new().rescale()).restore::<Action>(&old.snapshot().unwrap(), Config::default());
    assert_eq!(refused.unwrap_err(), Error::NoRate.into());
    assert_eq!(rescaled(&old, 30).remaining(id), Some(Ticks(40)));
}

#[test]
fn an_assumed_rate_is_used_only_for_bytes_that_record_none() {
    let loader = Loader::new().rescale().assume_rate(rate(10));
    for (saved, ticks) in [(Config::default(), 120), (at(20), 60)] {
        let mut old = World::with_config(saved).unwrap();
        let id = old.schedule(Ticks(40), say("curse")).unwrap();
        let new = loader.restore::<Action>(&old.snapshot().unwrap(), at(30));
        assert_eq!(new.unwrap().scheduler.remaining(id), Some(Ticks(ticks)));
    }
}

#[test]
fn a_job_goes_on_from_its_rescaled_run() {
    let register = |scheduler: &mut Scheduler<JobRun>| {
        let (mut jobs, every) = (Jobs::new(), Every::rate_duration(Duration::from_secs(10)));
        let job = Job::new("autosave", every);
        jobs.register(scheduler, job, |_| Outcome::Done).unwrap();
        jobs
    };
    let mut old = Scheduler::with_config(at(30)).unwrap();
    register(&mut old);
    let restored = (Loader::new().rescale()).restore(&old.snapshot().unwrap(), at(20));
    // It may be saved again before the job is registered.
    let bytes = restored
        .map(|it: Restored<JobRun>| it.scheduler.snapshot())
        .unwrap();
    let mut new = Scheduler::restore(&bytes.unwrap(), at(20)).unwrap();
    let (mut jobs, mut runs) = (register(&mut new), Vec::new());
    for _ in 0..=600 {
        new.run_tick(|new, fired| {
            runs.push(new.now().0);
            jobs.run(new, &fired.event);
        });
    }
    assert_eq!(runs, [200, 400, 600]);
}
