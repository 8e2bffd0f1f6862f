//! The samples rebuild a store as a release wrote it. They must open for ever.

use pulsewheel_durable::Repeat;

use crate::*;

on_each_store!(
    a_version_1_store_opens_whole,
    a_version_1_store_is_read_without_an_upgrade,
    a_version_2_store_opens_whole,
    a_newer_schema_is_refused,
);

fn load(rig: &mut Rig, sqlite: &str, postgres: &str) {
    let (tokens, sample) = match rig.is_sqlite() {
        true => ("TABLE", sqlite),
        false => ("SEQUENCE", postgres),
    };
    rig.script(&format!(
        "DROP TABLE pulsewheel_deadlines; DROP TABLE pulsewheel_schema; DROP {tokens} pulsewheel_tokens; {sample}"
    ));
}

fn load_version_1(rig: &mut Rig) {
    load(
        rig,
        include_str!("samples/v1.sqlite.sql"),
        include_str!("samples/v1.postgres.sql"),
    );
}

fn a_version_1_store_opens_whole(mut rig: Rig) {
    load_version_1(&mut rig);
    rig.store = Store::open(&rig.address).unwrap();

    let dead = rig.get("refund").unwrap();
    assert_eq!(
        (dead.state, dead.last_error.as_deref()),
        (State::Dead, Some("no such player"))
    );
    rig.set_time(time("2030-01-02T03:30:00Z"));
    let runs = rig.take_all();
    assert_eq!(keys(&runs), ["auction:17", "hourly", "reset", "siege"]);
    assert_eq!(
        (runs[0].payload(), runs[0].attempt(), runs[0].token()),
        (&b"sword"[..], 2, 42)
    );
    assert_eq!(runs[1].runs(), 15);
    let next = ["hourly", "reset", "siege"].map(|key| rig.get(key).unwrap().due);
    assert_eq!(
        next,
        [
            "2030-01-02T04:00Z",
            "2030-01-03T03:00Z",
            "2030-01-09T03:30Z"
        ]
        .map(time)
    );
}

fn a_version_1_store_is_read_without_an_upgrade(mut rig: Rig) {
    load_version_1(&mut rig);
    let mut old = Store::open_read_only(&rig.address).unwrap().unwrap();
    let entries = rig.queue.list(&mut old, "", 10).unwrap();
    assert_eq!(
        rig.queue.time_until_ready(&mut old).unwrap(),
        Some(seconds(30))
    );
    assert!(matches!(
        rig.queue.cancel(&mut old, "refund"),
        Err(Error::Invalid(_))
    ));
    // It fails if the column has been added.
    rig.script("BEGIN; ALTER TABLE pulsewheel_deadlines ADD COLUMN paused INTEGER; ROLLBACK");

    rig.store = Store::open(&rig.address).unwrap();
    assert_eq!(entries.len(), 5);
    for store in [&mut rig.store, &mut old] {
        assert_eq!(rig.queue.list(store, "", 10).unwrap(), entries);
    }
}

fn a_version_2_store_opens_whole(mut rig: Rig) {
    load(
        &mut rig,
        include_str!("samples/v2.sqlite.sql"),
        include_str!("samples/v2.postgres.sql"),
    );
    rig.store = Store::open(&rig.address).unwrap();
    assert_eq!(rig.get("rent").unwrap().state, State::Paused);
    // The same repeats are still written alike, so a restart keeps them.
    let siege = Repeat::cron("0 20 * * mon#1", "Europe/Berlin")
        .unwrap()
        .outlive_dead_runs();
    let rent = Repeat::monthly(31, jiff::civil::time(12, 0, 0, 0), "UTC").unwrap();
    let same = [
        Deadline::repeating("siege", siege).payload("keep"),
        Deadline::repeating("rent", rent),
    ];
    assert_eq!(
        rig.queue
            .put_all(&mut rig.store, &same, IfExists::ReplaceIfChanged)
            .unwrap(),
        0
    );

    assert!(rig.queue.resume(&mut rig.store, "rent").unwrap());
    assert_eq!(rig.queue.retry_all(&mut rig.store).unwrap(), 1);

    rig.set_time(time("2030-01-31T12:00Z"));
    let runs = rig.take_all();
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| (run.key(), run.due()))),
        [
            ("siege", time("2029-12-03T19:00Z")),
            ("siege", time("2030-01-07T19:00Z")),
            ("rent", time("2030-01-31T12:00Z")),
        ]
    );
    let next = ["rent", "siege"].map(|key| rig.get(key).unwrap().due);
    assert_eq!(next, ["2030-02-28T12:00Z", "2030-02-04T19:00Z"].map(time));
}

fn a_newer_schema_is_refused(mut rig: Rig) {
    rig.script("UPDATE pulsewheel_schema SET version = 3");
    for opened in [
        Store::open(&rig.address).map(Some),
        Store::open_read_only(&rig.address),
    ] {
        assert!(matches!(
            opened,
            Err(Error::NewerSchema {
                found: 3,
                supported: 2,
                ..
            })
        ));
    }
}
