//! Files as people save them are read, and wrong ones get their file, line and cause.

use crate::{BOOT_STORM, World, assert_says, failed, simulate};

#[test]
fn ways_of_saving_and_typing_give_the_same_result() {
    let clean = World::new(BOOT_STORM).json(&[]);
    let windows = format!("\u{feff}{}", BOOT_STORM.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let retyped = BOOT_STORM
        .replace("[pulse]", "[Pulse]")
        .replace("count", "COUNT")
        .replace("urgent_share", "urgent-share")
        .replace("spread", "Spread")
        .replace("24us", "24 µs")
        .replace("50us", "0.05MS");
    for contents in [windows.into_bytes(), utf16, retyped.into_bytes()] {
        assert_eq!(World::new(contents).json(&[]), clean);
    }
}

#[test]
fn a_wrong_file_gets_its_line_and_cause() {
    for (right, wrong, line, cause) in [
        (
            "every = 4",
            "evry = 4",
            19,
            "unknown key `evry` in [[load]]",
        ),
        ("[budget]", "[budgets]", 7, "unknown key `budgets`"),
        ("\"24us\"", "\"24 parsecs\"", 14, "is not a duration"),
        ("\"24us\"", "24", 14, "a duration in quotes"),
        ("\"24us\"", "24us", 14, "not valid TOML"),
        ("\"24us\"", "\"11s\"", 14, "at most 10 s"),
        (
            "every = 4",
            "every = 0",
            19,
            "`every` must be a whole number from 1",
        ),
        (
            "every = 4",
            "every = 4\njitter = 4",
            20,
            "less than `every`",
        ),
        ("every = 4", "every = 4\nEvery = 5", 20, "spelt another way"),
        ("every = 4", "", 20, "needs `every`"),
        ("every = 4", "every = 4\nrepeat = 'often'", 20, "\"delay\""),
        ("every = 4", "repeat = 'delay'", 19, "needs `every`"),
        ("\"spread\"", "[5]", 20, "a first and a last pulse"),
        ("\"spread\"", "[5, 4]", 20, "from 5 to"),
        ("count = 40", "count = -1", 18, "not -1"),
        ("count = 40", "", 16, "missing `count`"),
        ("rate = 4", "rate = '4'", 4, "without quotes"),
        ("rate = 4", "rate =\u{a0}4", 4, "<no-break space>"),
        ("rate = 4", "rate = 1001", 4, "from 1 to 1,000"),
        (
            "\nurgent_share = 20",
            "\nurgent_share = 91",
            8,
            "from 0 to 90",
        ),
        ("\nurgent_share = 20", "\ntime = '2s'", 8, "`time`"),
        (
            "\nurgent_share = 20",
            "\ncatch_up_time = '2s'",
            8,
            "`catch_up_time`",
        ),
        ("urgent = true", "urgent = 'yes'", 22, "true or false"),
        ("\"mob-wake\"", "\"\"", 11, "a name of 1 to 100 characters"),
        ("pulses = 240", "pulses = 10_000_001", 5, "to 10,000,000"),
        (
            "count = 50000",
            "count = 10_000_000",
            16,
            "10,000,040 timers",
        ),
    ] {
        let error = World::new(BOOT_STORM.replace(right, wrong)).error(&[]);
        assert_says(&error, &format!("world.toml:{line}: "));
        assert_says(&error, cause);
    }
}

#[test]
fn files_that_are_no_workload_are_refused() {
    assert_says(&World::new("").error(&[]), "[pulse] is missing");
    assert_says(&World::with_loads(1, &[]).error(&[]), "no [[load]]");
    assert_says(
        &World::new(b"\n# 24\xb5s").error(&[]),
        "world.toml:2: this is not UTF-8",
    );
    assert_says(
        &World::new(format!("a = {}", "[".repeat(100_000))).error(&[]),
        "world.toml:1: ",
    );
    assert_says(
        &failed(simulate().arg("absent.toml").output().unwrap()),
        "cannot read absent.toml",
    );
}

#[test]
fn work_past_the_limits_is_refused() {
    assert_says(
        &World::new("#".repeat((4 << 20) + 1)).error(&[]),
        "limit of 4 MiB",
    );
    let many = World::with_loads(1, &["kind = 'a', count = 1"; 1001]);
    assert_says(
        &many.error(&[]),
        "world.toml:1003: this load makes 1,001 loads",
    );
    let busy = World::with_loads(1, &["kind = 'a', count = 1000, every = 1"]);
    assert_says(
        &busy.error(&["--pulses", "1000001"]),
        "1,000,001,000 events",
    );
}

#[test]
fn a_wrong_flag_is_named() {
    let world = World::new(BOOT_STORM);
    for flags in [
        ["--urgent-share", "91"],
        ["--time-budget", "2s"],
        ["--time-budget", "25"],
        ["--catch-up-events", "1000001"],
        ["--pulses", "0"],
    ] {
        assert_says(&world.error(&flags), flags[0]);
    }
}
