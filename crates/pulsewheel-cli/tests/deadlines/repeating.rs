//! Adding repeats, and `pause`, `resume` and `trigger`.

use crate::{Fixture, key_of, text};

const RESET: [&str; 6] = [
    "add",
    "reset",
    "--cron",
    "0 4 * * MON",
    "--zone",
    "Europe/Berlin",
];

fn with<'a>(args: &[&'a str], more: &[&'a str]) -> Vec<&'a str> {
    [args, more].concat()
}

#[test]
fn a_repeat_is_shown_from_its_stored_time_in_its_zone() {
    let store = Fixture::sqlite();
    let first = ["--at", "2131-03-10T12:00:00Z", "--downtime", "Skip"];
    assert_eq!(
        store.run(&with(&RESET, &first)),
        "added \"reset\"
next times in Europe/Berlin:
  Sat 2131-03-10T13:00:00+01:00
  Mon 2131-03-12T04:00:00+01:00
  Mon 2131-03-19T04:00:00+01:00
  Mon 2131-03-26T04:00:00+02:00
  Mon 2131-04-02T04:00:00+02:00
"
    );
    assert_eq!(
        store.list()[0]["repeat"],
        "cron 0 4 * * MON in Europe/Berlin; after downtime: skip; outlives dead runs"
    );

    let printed = store.run(&["add", "save", "--every", "90m", "--at", first[1]]);
    let start = "in UTC:\n  Sat 2131-03-10T12:00:00+00:00\n  Sat 2131-03-10T13:30:00+00:00\n";
    assert!(printed.contains(start), "{printed}");
    assert_eq!(
        store.list()[1]["repeat"],
        "every PT1H30M; after downtime: once; outlives dead runs"
    );
}

#[test]
fn adding_the_same_repeat_again_keeps_its_missed_run() {
    let store = Fixture::sqlite();
    store.run(&with(&RESET, &["--at", "2001-01-01T03:00:00Z"]));
    let before = store.list();
    for again in [
        RESET.to_vec(),
        with(&RESET, &["--keep"]),
        with(&RESET, &["--replace"]),
        with(&RESET, &["--in", "1h"]),
        vec![
            "add",
            "reset",
            "--cron",
            " 0  4 * * mon",
            "--zone",
            "europe/berlin ",
        ],
    ] {
        let printed = store.run(&again);
        let start =
            "kept the existing \"reset\"\nnext times in Europe/Berlin:\n  Mon 2001-01-01T04:00";
        assert!(printed.starts_with(start), "{printed}");
        assert_eq!(store.list(), before);
    }
    store.run(&with(
        &RESET,
        &["--replace", "--at", "2002-01-01T00:00:00Z"],
    ));
    assert_eq!(store.list()[0]["due"], "2002-01-01T00:00:00Z");
}

#[test]
fn a_repeat_replaces_a_one_shot_but_another_repeat_only_when_told_to() {
    let store = Fixture::sqlite();
    for (other, effect) in [
        (vec!["add", "reset", "--every", "1h"], "every PT1H"),
        (with(&RESET, &["--downtime", "each"]), "downtime: each"),
        (with(&RESET, &["--payload", "new"]), "change its payload"),
    ] {
        store.run(&["add", "reset", "--in", "1h", "--replace"]);
        assert!(store.run(&RESET).starts_with("replaced"));
        let before = store.list();
        let refusal = store.refusal(&other);
        assert!(
            refusal.contains(effect) && refusal.contains("--replace"),
            "{refusal}"
        );
        assert!(store.run(&with(&other, &["--keep"])).starts_with("kept"));
        assert_eq!(store.list(), before);
        assert!(
            store
                .run(&with(&other, &["--replace"]))
                .starts_with("replaced")
        );
        assert_ne!(store.list(), before);
    }
}

#[test]
fn a_bad_repeat_is_refused_before_a_store_is_made() {
    let store = Fixture::sqlite();
    for (args, reason) in [
        (
            &["--cron", "0 0 30 2 *", "--zone", "UTC"][..],
            "day of the month field",
        ),
        (&["--cron", "0 25 * * *", "--zone", "UTC"], "hour field"),
        (
            &["--cron", "@daily", "--zone", "Berlin"],
            "no time zone named",
        ),
        (&["--cron", "@daily"], "--zone"),
        (&["--in", "1h", "--zone", "UTC"], "--cron"),
        (&["--every", "1h", "--zone", "UTC"], "cannot be used with"),
        (
            &["--every", "1h", "--cron", "@daily", "--zone", "UTC"],
            "cannot be used with",
        ),
        (&["--every", "0s"], "interval"),
        (&["--every", "1h", "--downtime", "all"], "skip, once, each"),
        (&["--in", "1h", "--downtime", "skip"], "--every"),
    ] {
        let refusal = store.refusal(&with(&["add", "key"], args));
        assert!(refusal.contains(reason), "{refusal}");
    }
    assert_eq!(store.folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_paused_deadline_waits_until_it_is_resumed() {
    let store = Fixture::sqlite();
    store.run(&["add", "save", "--every", "1h", "--in", "0s"]);
    for _ in 0..2 {
        assert_eq!(store.run(&["pause", "save"]), "paused \"save\"\n");
    }
    assert_eq!(store.list()[0]["state"], "paused");
    assert_eq!(store.run(&["take"]), "");
    let again = store.command(&["add", "save", "--every", "1h"]).output();
    assert!(text(again.unwrap().stderr).contains("is paused"));

    assert_eq!(store.run(&["resume", "save"]), "resumed \"save\"\n");
    assert_eq!(key_of(&store.run(&["take"])), "save");
    for command in ["pause", "resume", "trigger"] {
        assert!(
            store
                .refusal(&[command, "safe"])
                .contains("no deadline \"safe\"")
        );
    }
}

#[test]
fn a_trigger_adds_one_run_and_leaves_the_schedule() {
    let store = Fixture::sqlite();
    store.run(&with(&RESET, &["--in", "1d"]));
    store.run(&["pause", "reset"]);
    let before = store.list();
    assert_eq!(store.run(&["trigger", "reset"]), "triggered \"reset\"\n");
    assert_eq!(key_of(&store.run(&["take"])), "reset");
    assert_eq!(store.list(), before);

    store.run(&["add", "ban", "--in", "1h"]);
    assert!(store.refusal(&["trigger", "ban"]).contains("repeat"));
}
