use jiff::civil::{self, Weekday};
use pulsewheel_durable::{Downtime, Repeat};

use crate::*;

on_each_store!(
    a_short_restart_keeps_the_beat,
    after_downtime_the_policy_decides,
    skipping_spares_a_time_that_has_only_just_passed_and_a_retry,
    every_attempt_delivers_the_same_run,
    a_released_first_attempt_catches_up_afresh,
    a_released_retry_is_still_the_same_run,
    start_up_keeps_a_missed_run_unless_the_repeat_or_payload_has_changed,
    local_times_follow_the_clocks,
    a_repeat_that_cannot_be_read_is_left_to_a_worker_that_can,
);

fn hourly(downtime: Downtime) -> Deadline {
    Deadline::repeating(
        "job",
        Repeat::every(seconds(3_600))
            .unwrap()
            .after_downtime(downtime),
    )
}

fn today(clock: &str) -> Timestamp {
    time(&format!("2030-01-01T{clock}Z"))
}

fn a_short_restart_keeps_the_beat(mut rig: Rig) {
    rig.put(hourly(Downtime::Once));
    rig.set_time(today("12:41:00"));
    let put = rig
        .queue
        .put(&mut rig.store, &hourly(Downtime::Once), IfExists::Keep);
    assert_eq!(put.unwrap(), Put::Kept);
    assert_eq!(rig.get("job").unwrap().due, today("13:00:00"));
}

fn after_downtime_the_policy_decides(mut rig: Rig) {
    for (downtime, expected) in [
        (Downtime::Skip, &[][..]),
        (Downtime::Once, &[("15:00:00", 3)]),
        (
            Downtime::Each,
            &[("13:00:00", 1), ("14:00:00", 1), ("15:00:00", 1)],
        ),
    ] {
        rig.set_time(today("12:00:00"));
        rig.put(hourly(downtime));
        rig.set_time(today("15:10:00"));
        let runs = Vec::from_iter(rig.take_all().iter().map(|run| (run.due(), run.runs())));
        assert_eq!(
            runs,
            Vec::from_iter(expected.iter().map(|&(clock, runs)| (today(clock), runs)))
        );
        assert_eq!(rig.get("job").unwrap().due, today("16:00:00"));
    }
}

fn skipping_spares_a_time_that_has_only_just_passed_and_a_retry(mut rig: Rig) {
    rig.put(hourly(Downtime::Skip));
    rig.set_time(today("15:00:20"));
    let run = rig.claim_one();
    assert_eq!((run.due(), run.runs()), (today("15:00:00"), 1));
    rig.wait(600);
    assert_eq!(rig.claim_one().due(), run.due());
}

fn every_attempt_delivers_the_same_run(mut rig: Rig) {
    rig.put(hourly(Downtime::Once));
    rig.set_time(today("14:10:00"));
    rig.claim_one();
    rig.set_time(today("17:10:00"));
    let runs = Vec::from_iter(
        rig.take_all()
            .iter()
            .map(|run| (run.due(), run.runs(), run.attempt())),
    );
    assert_eq!(runs, [(today("14:00:00"), 2, 2), (today("17:00:00"), 3, 1)]);
}

fn a_released_first_attempt_catches_up_afresh(mut rig: Rig) {
    for (downtime, expected) in [
        (Downtime::Skip, None),
        (Downtime::Once, Some((today("17:00:00"), 5))),
    ] {
        rig.set_time(today("12:00:00"));
        rig.put(hourly(downtime));
        rig.set_time(today("14:00:10"));
        let held = [rig.claim_one()];
        assert_eq!(rig.queue.release(&mut rig.store, &held).unwrap(), 1);
        rig.set_time(today("17:10:00"));
        let runs = Vec::from_iter(rig.take_all().iter().map(|run| (run.due(), run.runs())));
        assert_eq!(runs, Vec::from_iter(expected));
    }
}

fn a_released_retry_is_still_the_same_run(mut rig: Rig) {
    rig.put(hourly(Downtime::Once));
    rig.set_time(today("14:10:00"));
    rig.claim_one();
    rig.wait(30);
    let held = [rig.claim_one()];
    rig.queue.release(&mut rig.store, &held).unwrap();
    rig.set_time(today("17:10:00"));
    let run = rig.claim_one();
    assert_eq!((run.due(), run.runs()), (today("14:00:00"), 2));
}

fn start_up_keeps_a_missed_run_unless_the_repeat_or_payload_has_changed(mut rig: Rig) {
    let reset = |hour| {
        Deadline::repeating(
            "reset",
            Repeat::daily(civil::time(hour, 0, 0, 0), "UTC").unwrap(),
        )
    };
    for (clock, deadline, expected, due) in [
        ("12:00:00", reset(13), Put::Added, "13:00:00"),
        ("14:00:00", reset(13), Put::Kept, "13:00:00"),
        ("14:00:00", reset(15), Put::Replaced, "15:00:00"),
        (
            "14:00:00",
            reset(15).payload("new"),
            Put::Replaced,
            "15:00:00",
        ),
        (
            "14:00:00",
            Deadline::after("reset", seconds(9)).payload("new"),
            Put::Replaced,
            "14:00:09",
        ),
    ] {
        rig.set_time(today(clock));
        let put = rig
            .queue
            .put(&mut rig.store, &deadline, IfExists::ReplaceIfChanged);
        assert_eq!(
            (put.unwrap(), rig.get("reset").unwrap().due),
            (expected, today(due))
        );
    }
}

fn local_times_follow_the_clocks(mut rig: Rig) {
    let half_past_two = civil::time(2, 30, 0, 0);
    let berlin = Repeat::daily(half_past_two, "europe/berlin").unwrap();
    let sundays = Repeat::weekly(
        Weekday::Sunday,
        civil::time(20, 0, 0, 0),
        "America/New_York",
    )
    .unwrap();
    let samoa = Repeat::daily(half_past_two, "Pacific/Apia").unwrap();
    for (repeat, from, expected) in [
        // 02:30 does not happen on 31 March, and happens twice on 27 October.
        (
            &berlin,
            "2024-03-29T12:00Z",
            [
                "2024-03-30T02:30+01",
                "2024-03-31T03:30+02",
                "2024-04-01T02:30+02",
            ],
        ),
        (
            &berlin,
            "2024-10-25T12:00Z",
            [
                "2024-10-26T02:30+02",
                "2024-10-27T02:30+02",
                "2024-10-28T02:30+01",
            ],
        ),
        (
            &sundays,
            "2024-03-01T12:00Z",
            [
                "2024-03-03T20:00-05",
                "2024-03-10T20:00-04",
                "2024-03-17T20:00-04",
            ],
        ),
        // Samoa had no 30 December 2011.
        (
            &samoa,
            "2011-12-29T00:00Z",
            [
                "2011-12-29T02:30-10",
                "2011-12-31T02:30+14",
                "2012-01-01T02:30+14",
            ],
        ),
    ] {
        rig.set_time(time(from));
        rig.put(Deadline::repeating(
            "reset",
            repeat.clone().after_downtime(Downtime::Each),
        ));
        rig.set_time(time(expected[2]));
        assert_eq!(
            Vec::from_iter(rig.take_all().iter().map(Delivery::due)),
            expected.map(time)
        );

        rig.set_time(time(from));
        rig.put(Deadline::repeating("reset", repeat.clone()));
        rig.set_time(time(expected[2]));
        assert_eq!(rig.claim_one().runs(), 3);
    }
}

fn a_repeat_that_cannot_be_read_is_left_to_a_worker_that_can(mut rig: Rig) {
    rig.put(hourly(Downtime::Once));
    rig.script("UPDATE pulsewheel_deadlines SET repeat = 'every day at 04:00:00 in Mars/Olympus; after downtime: once'");
    rig.put(Deadline::after("other", seconds(3_600)));
    rig.wait(3_600);
    assert_eq!(keys(&rig.claim()), ["other"]);
    assert!(
        rig.get("job")
            .unwrap()
            .last_error
            .unwrap()
            .contains("Mars/Olympus")
    );
    let until_others_lease_ends = rig.queue.time_until_ready(&mut rig.store).unwrap();
    assert_eq!(until_others_lease_ends, Some(seconds(30)));

    // What a machine that knows the zone finds.
    rig.script("UPDATE pulsewheel_deadlines SET repeat = replace(repeat, 'Mars/Olympus', 'UTC')");
    let run = rig.claim_one();
    assert_eq!((run.key(), run.attempt()), ("job", 1));
}

#[test]
fn a_zero_interval_and_an_unknown_zone_are_refused() {
    assert!(
        Repeat::every(Duration::ZERO)
            .unwrap_err()
            .to_string()
            .contains("interval")
    );
    assert!(
        Repeat::daily(civil::Time::MIN, "Berlin")
            .unwrap_err()
            .to_string()
            .contains("\"Berlin\"")
    );
}
