//! The samples rebuild a store as a release wrote it. They must open for ever.

use crate::*;

on_each_store!(a_version_1_store_opens_whole, a_newer_schema_is_refused);

fn a_version_1_store_opens_whole(mut rig: Rig) {
    rig.script("DROP TABLE pulsewheel_deadlines; DROP TABLE pulsewheel_schema");
    if rig.is_sqlite() {
        rig.script(concat!(
            "DROP TABLE pulsewheel_tokens;",
            include_str!("samples/v1.sqlite.sql")
        ));
    } else {
        rig.script(concat!(
            "DROP SEQUENCE pulsewheel_tokens;",
            include_str!("samples/v1.postgres.sql")
        ));
    }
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

fn a_newer_schema_is_refused(mut rig: Rig) {
    rig.script("UPDATE pulsewheel_schema SET version = 2");
    assert!(matches!(
        Store::open(&rig.address),
        Err(Error::NewerSchema {
            found: 2,
            supported: 1,
            ..
        })
    ));
}
