//! Cron expressions, monthly repeats and time zones.

mod model;

use std::process::Command;
use std::{env, fs};

use jiff::civil::{self, Weekday};
use jiff::tz::TimeZone;
use pulsewheel_durable::{Downtime, Repeat};

use crate::*;

on_each_store!(
    each_form_keeps_its_stored_text_and_is_read_back,
    case_and_spacing_are_no_change,
    downtime_is_as_for_any_repeat,
);

fn cron(expression: &str, zone: &str) -> Repeat {
    Repeat::cron(expression, zone).unwrap()
}

#[track_caller]
fn assert_times(repeat: &Repeat, after: &str, expected: &[&str]) {
    assert_eq!(
        Vec::from_iter(repeat.occurrences_after(time(after)).take(expected.len())),
        Vec::from_iter(expected.iter().copied().map(time)),
        "{repeat}"
    );
}

#[test]
fn expressions_name_the_days_that_a_wall_calendar_shows() {
    for (expression, days) in [
        ("0 0 * * MON#1", ["2030-01-07", "2030-02-04", "2030-03-04"]),
        ("0 0 ? * 5#3", ["2030-01-18", "2030-02-15", "2030-03-15"]),
        ("0 0 * * FRI#L", ["2030-01-25", "2030-02-22", "2030-03-29"]),
        ("0 0 * * 7L", ["2030-01-27", "2030-02-24", "2030-03-31"]),
        ("0 0 L * *", ["2030-01-31", "2030-02-28", "2030-03-31"]),
        ("0 0 LW * *", ["2030-01-31", "2030-02-28", "2030-03-29"]),
        ("0 0 2W * *", ["2030-01-02", "2030-02-01", "2030-03-01"]),
        ("0 0 31 * *", ["2030-01-31", "2030-03-31", "2030-05-31"]),
        ("0 0 5/15 * *", ["2030-01-05", "2030-01-20", "2030-02-05"]),
        ("0 0 29 feb *", ["2032-02-29", "2036-02-29", "2040-02-29"]),
        ("0 0 * 2 MON#5", ["2044-02-29", "2072-02-29", "2112-02-29"]),
        (
            "0 0 * * sat-sun",
            ["2030-01-05", "2030-01-06", "2030-01-12"],
        ),
        // Either day field is enough, unless one begins with `*` or the weekday with `+`.
        ("0 0 13 * FRI", ["2030-01-04", "2030-01-11", "2030-01-13"]),
        ("0 0 30 2 MON", ["2030-02-04", "2030-02-11", "2030-02-18"]),
        (
            "0 0 1-31/2 * FRI",
            ["2030-01-03", "2030-01-04", "2030-01-05"],
        ),
        ("0 0 */2 * FRI", ["2030-01-11", "2030-01-25", "2030-02-01"]),
        ("0 0 13 * +FRI", ["2030-09-13", "2030-12-13", "2031-06-13"]),
        ("@daily", ["2030-01-02", "2030-01-03", "2030-01-04"]),
        ("@weekly", ["2030-01-06", "2030-01-13", "2030-01-20"]),
        ("@monthly", ["2030-02-01", "2030-03-01", "2030-04-01"]),
        ("@yearly", ["2031-01-01", "2032-01-01", "2033-01-01"]),
    ] {
        let midnights = days.map(|day| format!("{day}T00:00Z"));
        let midnights = midnights.each_ref().map(String::as_str);
        assert_times(&cron(expression, "UTC"), "2030-01-01T00:00Z", &midnights);
    }
}

#[test]
fn a_month_that_lacks_the_day_runs_on_its_last() {
    let monthly = |day| Repeat::monthly(day, civil::time(4, 0, 0, 0), "Europe/Berlin");
    assert_times(
        &monthly(31).unwrap(),
        "2032-01-31T04:00+01",
        &[
            "2032-02-29T04:00+01",
            "2032-03-31T04:00+02",
            "2032-04-30T04:00+02",
        ],
    );
    for day in [-1, 0, 32] {
        let error = monthly(day).unwrap_err().to_string();
        assert!(error.contains("day of the month"), "{error}");
    }
}

#[test]
fn skipped_times_run_late_but_in_order_and_doubled_ones_run_once() {
    let half_hourly = cron("*/30 * * * *", "Europe/Berlin");
    assert_times(
        &half_hourly,
        "2024-03-31T01:30+01",
        &[
            "2024-03-31T03:00+02",
            "2024-03-31T03:30+02",
            "2024-03-31T04:00+02",
        ],
    );
    assert_times(
        &half_hourly,
        "2024-10-27T02:00+02",
        &["2024-10-27T02:30+02", "2024-10-27T03:00+01"],
    );
    // The clocks go from 02:00 to 02:30, which puts 02:20 after 02:40.
    assert_times(
        &cron("20,40 2 * * *", "Australia/Lord_Howe"),
        "2024-10-06T00:00+10:30",
        &[
            "2024-10-06T02:40+11",
            "2024-10-06T02:50+11",
            "2024-10-07T02:20+11",
        ],
    );
}

#[test]
fn coming_times_are_exact_to_both_ends_of_time() {
    let each_second = cron("* * * * * *", "Pacific/Kiritimati");
    for (after, next) in [
        ("2030-01-01T00:00:00.999999999Z", "2030-01-01T00:00:01Z"),
        ("1960-01-01T00:00:00.999999999Z", "1960-01-01T00:00:01Z"),
    ] {
        assert_times(&each_second, after, &[next]);
    }
    let first = each_second.occurrences_after(Timestamp::MIN).next();
    assert_eq!(first, Some(Timestamp::MIN + seconds(1)));
    let near_the_end = Timestamp::MAX - seconds(3);
    assert_eq!(each_second.occurrences_after(near_the_end).count(), 3);
    let leap_days = cron("0 0 29 2 *", "America/New_York");
    assert_eq!(
        leap_days
            .occurrences_after(time("9990-01-01T00:00Z"))
            .count(),
        2
    );

    let last_moment = Repeat::daily(civil::Time::MAX, "UTC").unwrap();
    assert_times(&last_moment, "2030-01-01T00:00Z", &["2030-01-02T00:00Z"]);
    let interval = Repeat::every(seconds(90)).unwrap();
    assert_times(
        &interval,
        "2030-01-01T00:00Z",
        &["2030-01-01T00:01:30Z", "2030-01-01T00:03Z"],
    );
}

#[test]
fn a_wrong_or_impossible_expression_names_the_field_at_fault() {
    for (expression, expected) in [
        ("60 * * * * *", "its second field, \"60\""),
        ("60 * * * *", "its minute field, \"60\""),
        ("*/0 * * * *", "its minute field"),
        (
            "*/90 * * * *",
            "its minute field, \"*/90\", has a step of over 60",
        ),
        ("L * * * *", "its minute field"),
        ("0 24 * * *", "its hour field, \"24\""),
        ("0 */36 * * *", "its hour field"),
        ("0 22-2 * * *", "its hour field"),
        ("0 ４ * * *", "its hour field"),
        ("0 0 0 * *", "its day of the month field, \"0\""),
        ("0 0 MON * *", "its day of the month field"),
        ("0 0 30 2 *", "its day of the month field, \"30\", never"),
        (
            "0 0 31 4,6 +MON",
            "its day of the month field, \"31\", never",
        ),
        ("0 0 1 13 *", "its month field, \"13\""),
        ("0 4 * * MON, WED", "without spaces"),
        ("0 0 * * 8", "its day of the week field, \"8\""),
        ("0 0 * * FRI#6", "its day of the week field"),
        ("0 0 * * MONDAY", "SUN to SAT"),
        ("0 0 * * \u{1b}[2J", "its day of the week field"),
        (
            "0 0 1 * +MON#2",
            "its day of the week field, \"+MON#2\", never",
        ),
        ("0 4 * *", "but has 4"),
        ("0 0 4 * * * 2030", "but has 7"),
        (" ", "but has 0"),
        ("", "length"),
        ("@reboot", "@hourly"),
        (&format!("{}0 * * * *", "0,".repeat(500)), "to 1000"),
    ] {
        let error = Repeat::cron(expression, "UTC").unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert!(!error.contains(char::is_control), "{error:?}");
    }
}

#[test]
fn any_jumble_is_refused_or_has_a_next_time() {
    let pieces = Vec::from_iter("* * * ? , - / # + L W @ 0 1 2 7 31 65535 FEB SUN é ſ".split(' '));
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut fields = ["*"; 6].map(String::from);
        for _ in 0..random.usize(1..3) {
            let jumble = (0..random.usize(1..5)).map(|_| pieces[random.usize(..pieces.len())]);
            let jumble = String::from_iter(jumble);
            fields[random.usize(..6)] = jumble;
        }
        match Repeat::cron(&fields.join(" "), "UTC") {
            Ok(repeat) => {
                let next = repeat.occurrences_after(Timestamp::UNIX_EPOCH).next();
                assert!(next.is_some(), "{repeat}");
                accepted += 1;
            }
            Err(error) => assert!(error.to_string().contains(" field, "), "{error}"),
        }
    }
    assert!(accepted > 500, "{accepted}");
}

fn each_form_keeps_its_stored_text_and_is_read_back(mut rig: Rig) {
    let (four, zone) = (civil::time(4, 0, 0, 0), "europe/berlin");
    for (repeat, rule) in [
        (Repeat::every(seconds(5_400)), "every PT1H30M"),
        (
            Repeat::daily(civil::time(4, 0, 0, 500), zone),
            "every day at 04:00:00.0000005 in Europe/Berlin",
        ),
        (
            Repeat::weekly(Weekday::Sunday, four, zone),
            "every Sunday at 04:00:00 in Europe/Berlin",
        ),
        (
            Repeat::monthly(31, four, zone),
            "every month on day 31 at 04:00:00 in Europe/Berlin",
        ),
        (
            Repeat::cron("0 4 * * mon#1", zone),
            "cron 0 4 * * MON#1 in Europe/Berlin",
        ),
        (
            Repeat::cron("5 0 4 l * ?", zone),
            "cron 5 0 4 L * ? in Europe/Berlin",
        ),
        (Repeat::cron("@Daily", zone), "cron @daily in Europe/Berlin"),
    ] {
        let repeat = repeat.unwrap().after_downtime(Downtime::Each);
        let expected = Vec::from_iter(repeat.occurrences_after(rig.now()).take(3));
        rig.put(Deadline::repeating("job", repeat));
        let stored = rig.get("job").unwrap().repeat;
        assert_eq!(stored, Some(format!("{rule}; after downtime: each")));
        rig.set_time(expected[2]);
        assert_eq!(
            Vec::from_iter(rig.take_all().iter().map(Delivery::due)),
            expected
        );
    }
}

fn case_and_spacing_are_no_change(mut rig: Rig) {
    for (expression, zone, expected) in [
        ("0 4 L JAN-JUN FRI", "Europe/Berlin", Put::Added),
        (" 0\t4  l\u{a0}Jan-jun fri\r\n", "EUROPE/berlin", Put::Kept),
        ("0 5 L JAN-JUN FRI", "Europe/Berlin", Put::Replaced),
        ("@daily", "UTC", Put::Replaced),
        (" @DAILY ", "utc", Put::Kept),
    ] {
        let deadline = Deadline::repeating("job", cron(expression, zone));
        let put = rig
            .queue
            .put(&mut rig.store, &deadline, IfExists::ReplaceIfChanged);
        assert_eq!(put.unwrap(), expected, "{expression:?}");
    }
}

fn downtime_is_as_for_any_repeat(mut rig: Rig) {
    let at = |clock| time(&format!("2030-01-01T{clock}Z"));
    for (downtime, expected) in [
        (Downtime::Skip, vec![]),
        (Downtime::Once, vec![(at("14:00"), 2)]),
        (Downtime::Each, vec![(at("13:00"), 1), (at("14:00"), 1)]),
    ] {
        rig.set_time(at("12:50"));
        let hourly = cron("@hourly", "UTC").after_downtime(downtime);
        rig.put(Deadline::repeating("job", hourly));
        rig.set_time(at("14:10"));
        let runs = Vec::from_iter(rig.take_all().iter().map(|run| (run.due(), run.runs())));
        assert_eq!(runs, expected);
        assert_eq!(rig.get("job").unwrap().due, at("15:00"));
    }
}

/// Visiting each of these times would take hours.
#[test]
fn centuries_of_missed_seconds_are_counted_exactly() {
    let mut rig = Rig::sqlite();
    let now = rig.now();
    for (zone, due, passed_twice) in [
        ("UTC", "0001-01-01T00:00Z", 0),
        ("Europe/Berlin", "2029-01-01T12:00Z", 3_600),
        ("Australia/Lord_Howe", "2000-01-01T00:00Z", 30 * 1_800),
        // The clocks went back by 18:59 in 1888, and by an hour in each year from 1948 to 1951.
        ("Asia/Tokyo", "1600-01-01T00:00Z", 1_139 + 4 * 3_600),
    ] {
        rig.put(Deadline::at("job", time(due)).then(cron("* * * * * *", zone)));
        let run = rig.claim_one();
        let all = now.duration_since(time(due)).as_secs().unsigned_abs() + 1;
        assert_eq!((run.due(), run.runs()), (now, all - passed_twice), "{zone}");
    }
}

/// The system's zones are found once in a process, so this runs itself again with others.
#[test]
fn a_zone_that_the_system_lacks_comes_from_the_bundled_copy() {
    const IS_CHILD: &str = "PULSEWHEEL_TEST_SLIM_ZONES";
    if env::var_os(IS_CHILD).is_some() {
        assert!(TimeZone::get("US/Eastern").is_err());
        let mut rig = Rig::sqlite();
        rig.put(Deadline::repeating("job", cron("0 9 * * *", "us/eastern")));
        rig.set_time(time("2030-07-01T09:00-04"));
        assert_eq!(rig.claim_one().due(), rig.now());
        assert!(
            rig.get("job")
                .unwrap()
                .repeat
                .unwrap()
                .contains("US/Eastern")
        );
        // A zone that the system has is still the system's.
        return assert_times(
            &cron("0 9 * * *", "Japan"),
            "2030-01-01T00:00Z",
            &["2030-01-01T09:00Z"],
        );
    }
    let zones = tempfile::tempdir().unwrap();
    // A TZif file with no changes and one offset, which is 0.
    let counts = [0_u32, 0, 0, 0, 1, 4].map(u32::to_be_bytes).concat();
    let always_utc = [&b"TZif"[..], &[0; 16], &counts, &[0; 6], b"UTC\0"].concat();
    fs::write(zones.path().join("Japan"), always_utc).unwrap();
    let child = Command::new(env::current_exe().unwrap())
        .arg("a_zone_that_the_system_lacks_comes_from_the_bundled_copy")
        .env(IS_CHILD, "1")
        .env("TZDIR", zones.path())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&child.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
}
