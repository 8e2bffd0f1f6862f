//! Pausing, resuming and triggering, and repeats that meet a dead run or a wrong clock.

use pulsewheel_durable::jiff::civil;
use pulsewheel_durable::{Downtime, Repeat};

use crate::*;

on_each_store!(
    a_pause_holds_a_repeat_and_counts_as_downtime,
    a_claimed_run_finishes_though_its_repeat_is_paused,
    a_pause_outlasts_a_lease_a_replacement_and_a_death,
    a_trigger_adds_one_run_and_leaves_the_schedule,
    only_a_repeat_can_be_triggered,
    cancelling_a_repeat_ends_its_own_runs_and_no_others,
    a_dead_run_is_listed_and_tomorrows_is_still_delivered,
    a_run_that_dies_by_its_lease_is_outlived_too,
    a_repeat_that_a_fast_clock_left_ahead_is_brought_back,
    a_repeat_that_is_ahead_by_right_is_kept,
    a_worker_warns_when_the_clock_goes_back,
);

fn every(secs: u64) -> Repeat {
    Repeat::every(seconds(secs)).unwrap()
}

fn state(rig: &mut Rig, key: &str) -> State {
    rig.get(key).unwrap().state
}

fn pause(rig: &mut Rig, key: &str) {
    assert!(rig.queue.pause(&mut rig.store, key).unwrap());
}

fn resume(rig: &mut Rig, key: &str) {
    assert!(rig.queue.resume(&mut rig.store, key).unwrap());
}

fn put_if_changed(rig: &mut Rig, deadline: &Deadline) -> Put {
    let put = rig
        .queue
        .put(&mut rig.store, deadline, IfExists::ReplaceIfChanged);
    put.unwrap()
}

fn a_pause_holds_a_repeat_and_counts_as_downtime(mut rig: Rig) {
    let skipping = every(3_600).after_downtime(Downtime::Skip);
    for (key, repeat) in [("once", every(3_600)), ("skip", skipping)] {
        rig.put(Deadline::repeating(key, repeat));
        pause(&mut rig, key);
        pause(&mut rig, key);
        assert_eq!(state(&mut rig, key), State::Paused);
    }
    rig.set_time(time("2030-01-01T15:10Z"));
    assert_eq!(rig.claim(), []);
    assert_eq!(rig.queue.time_until_ready(&mut rig.store).unwrap(), None);

    resume(&mut rig, "once");
    resume(&mut rig, "skip");
    let [run] = rig.take_all().try_into().unwrap();
    assert_eq!(
        (run.key(), run.runs(), run.due()),
        ("once", 3, time("2030-01-01T15:00Z"))
    );
    for key in ["once", "skip"] {
        resume(&mut rig, key);
        let entry = rig.get(key).unwrap();
        assert_eq!(
            (entry.state, entry.due),
            (State::Waiting, time("2030-01-01T16:00Z"))
        );
    }
    assert!(!rig.queue.pause(&mut rig.store, "missing").unwrap());
    assert!(!rig.queue.resume(&mut rig.store, "missing").unwrap());
}

fn a_claimed_run_finishes_though_its_repeat_is_paused(mut rig: Rig) {
    rig.put(Deadline::repeating("job", every(10)));
    rig.wait(10);
    let run = rig.claim_one();
    pause(&mut rig, "job");
    resume(&mut rig, "job");
    assert_eq!(rig.claim(), [], "its lease still holds");

    pause(&mut rig, "job");
    rig.acknowledge(&run).unwrap();
    rig.wait(10);
    assert_eq!(
        (rig.claim(), state(&mut rig, "job")),
        (vec![], State::Paused)
    );
    resume(&mut rig, "job");
    assert_eq!(rig.claim_one().due(), rig.now());
}

fn a_pause_outlasts_a_lease_a_replacement_and_a_death(mut rig: Rig) {
    rig.queue = rig.queue.clone().max_attempts(1).unwrap();
    rig.put(Deadline::after("job", Duration::ZERO));
    let run = rig.claim_one();
    pause(&mut rig, "job");
    rig.wait(60);
    assert_eq!(rig.claim(), []);

    rig.queue.fail(&mut rig.store, &run, "no").unwrap();
    assert_eq!(state(&mut rig, "job"), State::Dead);
    assert!(rig.queue.retry(&mut rig.store, "job").unwrap());
    assert_eq!(
        (rig.claim(), state(&mut rig, "job")),
        (vec![], State::Paused)
    );

    rig.put(Deadline::after("job", Duration::ZERO).payload("new"));
    assert_eq!(rig.claim(), []);
    resume(&mut rig, "job");
    assert_eq!(rig.claim_one().payload(), b"new");
}

fn a_trigger_adds_one_run_and_leaves_the_schedule(mut rig: Rig) {
    rig.put(Deadline::repeating("mail@home", every(10)).payload("news"));
    rig.wait(10);
    let regular = rig.claim_one();
    pause(&mut rig, "mail@home");
    assert!(rig.queue.trigger(&mut rig.store, "mail@home").unwrap());
    assert_eq!(
        state(&mut rig, "mail@home@2030-01-01T12:00:10Z"),
        State::Waiting
    );

    let extra = rig.claim_one();
    assert_eq!(
        (extra.key(), extra.payload(), extra.due()),
        ("mail@home", &b"news"[..], rig.now())
    );
    assert_eq!(
        rig.queue
            .acknowledge_all(&mut rig.store, &[extra, regular])
            .unwrap(),
        2
    );
    let [left] = rig
        .queue
        .list(&mut rig.store, "", 10)
        .unwrap()
        .try_into()
        .unwrap();
    assert_eq!(
        (left.state, left.due),
        (State::Paused, time("2030-01-01T12:00:20Z"))
    );
}

fn only_a_repeat_can_be_triggered(mut rig: Rig) {
    assert!(!rig.queue.trigger(&mut rig.store, "ban").unwrap());
    rig.put(Deadline::after("ban", seconds(60)));
    let refused = rig.queue.trigger(&mut rig.store, "ban");
    assert!(matches!(refused, Err(Error::Invalid(_))), "{refused:?}");
    assert_eq!(rig.claim(), []);
}

fn cancelling_a_repeat_ends_its_own_runs_and_no_others(mut rig: Rig) {
    for key in ["siege", "siege@2"] {
        rig.put(Deadline::repeating(key, every(3_600)));
        assert!(rig.queue.trigger(&mut rig.store, key).unwrap());
    }
    rig.put(Deadline::after("siege@dawn", Duration::ZERO));
    let mut game = Game::start(&rig, rig.queue.clone());
    let deliveries = game.gather(3);

    let cancelled = game.worker.cancel("siege");
    let stale = Vec::from_iter(deliveries.iter().filter(|it| it.is_stale()).cloned());
    assert_eq!(keys(&stale), ["siege"]);
    assert!(cancelled.wait().unwrap());
    assert!(matches!(rig.acknowledge(&stale[0]), Err(Error::Stale)));
    let left = rig.queue.list(&mut rig.store, "", 10).unwrap();
    assert_eq!(
        Vec::from_iter(left.into_iter().map(|it| it.key)),
        ["siege@2", "siege@2@2030-01-01T12:00:00Z", "siege@dawn"]
    );
}

fn put_daily_reset(rig: &mut Rig) {
    rig.queue = rig.queue.clone().max_attempts(2).unwrap();
    let at_four = Repeat::daily(civil::time(4, 0, 0, 0), "UTC").unwrap();
    rig.put(Deadline::repeating("reset", at_four.outlive_dead_runs()).payload("all zones"));
    rig.set_time(time("2030-01-02T04:00Z"));
}

const DEAD_RUN: &str = "reset@2030-01-02T04:00:00Z";

fn a_dead_run_is_listed_and_tomorrows_is_still_delivered(mut rig: Rig) {
    put_daily_reset(&mut rig);
    for _ in 0..2 {
        let run = rig.claim_one();
        rig.queue.fail(&mut rig.store, &run, "a bug").unwrap();
        assert!(matches!(
            rig.queue.fail(&mut rig.store, &run, "again"),
            Err(Error::Stale)
        ));
        rig.wait(60);
    }
    rig.set_time(time("2030-01-03T04:00Z"));
    let [tomorrows] = rig.take_all().try_into().unwrap();
    assert_eq!(
        (tomorrows.due(), tomorrows.runs(), tomorrows.attempt()),
        (rig.now(), 1, 1)
    );

    let [dead] = rig
        .queue
        .list_dead(&mut rig.store, "", 10)
        .unwrap()
        .try_into()
        .unwrap();
    assert_eq!(
        (&*dead.key, dead.attempts, dead.last_error.as_deref()),
        (DEAD_RUN, 2, Some("a bug"))
    );
    assert!(rig.queue.retry(&mut rig.store, DEAD_RUN).unwrap());
    let [retried] = rig.take_all().try_into().unwrap();
    assert_eq!(
        (retried.key(), retried.payload(), retried.due()),
        ("reset", &b"all zones"[..], time("2030-01-02T04:00Z"))
    );
    assert_eq!(rig.get(DEAD_RUN), None);
    assert_eq!(rig.get("reset").unwrap().due, time("2030-01-04T04:00Z"));
}

fn a_run_that_dies_by_its_lease_is_outlived_too(mut rig: Rig) {
    put_daily_reset(&mut rig);
    for _ in 0..2 {
        rig.claim_one();
        rig.wait(60);
    }
    rig.set_time(time("2030-01-03T04:00Z"));
    assert_eq!(rig.claim_one().due(), rig.now());
    assert_eq!(state(&mut rig, DEAD_RUN), State::Dead);
}

fn a_repeat_that_a_fast_clock_left_ahead_is_brought_back(mut rig: Rig) {
    let key = format!("tick:{}", fastrand::u64(..));
    let (repeat, log) = (Deadline::repeating(&key, every(10)), Log::about(&key));
    rig.put(repeat.clone());
    rig.set_time(time("2031-01-01T12:00Z"));
    assert_eq!(rig.take_all().len(), 1);

    rig.set_time(time("2030-01-01T12:01Z"));
    assert_eq!(put_if_changed(&mut rig, &repeat), Put::Replaced);
    assert_eq!(put_if_changed(&mut rig, &repeat), Put::Kept);
    let [warning] = log.lines().try_into().unwrap();
    assert!(
        warning.contains("WARN") && warning.contains("wrong clock"),
        "{warning}"
    );
    rig.wait(10);
    assert_eq!(rig.claim_one().due(), rig.now());
}

fn a_repeat_that_is_ahead_by_right_is_kept(mut rig: Rig) {
    let opening = Deadline::at("season", time("2031-01-01T00:00Z")).then(every(10));
    let one_shot = Deadline::after("ban", seconds(1_000_000));
    rig.put(opening.clone());
    rig.put(one_shot);
    rig.put(Deadline::after("tick", seconds(20)).then(every(10)));
    let again = [
        opening,
        Deadline::after("ban", seconds(1)),
        Deadline::repeating("tick", every(10)),
    ];
    let stored = rig
        .queue
        .put_all(&mut rig.store, &again, IfExists::ReplaceIfChanged);
    assert_eq!(stored.unwrap(), 0);
}

fn a_worker_warns_when_the_clock_goes_back(mut rig: Rig) {
    let log = Log::about("clock has gone back");
    let warned_before = log.lines().len();
    let mut game = Game::start(&rig, rig.queue.clone());
    rig.put(Deadline::after("first", Duration::ZERO));
    game.gather(1);
    rig.set_time(time("2029-01-01T12:00Z"));
    eventually(|| log.lines().len() > warned_before);
}
