//! Random calendars against a model that walks the local clock minute by minute.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::{self, DateTime};
use jiff::tz::{self, TimeZone};
use pulsewheel_durable::Repeat;

use crate::*;

/// Zones, and a day just before each changed its clocks in an odd way.
const CHANGES: [(&str, &str); 12] = [
    ("Europe/Berlin", "2024-03-01"),
    ("Europe/Berlin", "2424-10-01"),
    ("Australia/Lord_Howe", "2024-04-01"), // by half an hour
    ("Australia/Lord_Howe", "2024-10-01"),
    ("Pacific/Apia", "2011-12-01"),      // a day skipped
    ("Pacific/Kwajalein", "1969-09-01"), // 23 hours passed twice
    ("America/Sao_Paulo", "2017-10-01"), // at midnight
    ("America/Sao_Paulo", "2018-02-01"),
    ("America/St_Johns", "2006-10-01"), // from 00:01 back into yesterday
    ("Antarctica/Troll", "2024-03-01"), // by two hours
    ("Africa/Monrovia", "1972-01-01"),  // by 44 minutes and 30 seconds
    ("Pacific/Chatham", "2024-09-01"),  // at 02:45
];

/// A repeat, and the same thing said plainly.
struct Case {
    repeat: Repeat,
    has_minute: Box<dyn Fn(DateTime) -> bool>,
    seconds: Vec<i8>,
}

impl Case {
    fn times(&self, zone: &TimeZone, after: Timestamp, until: Timestamp) -> Vec<Timestamp> {
        let start = zone.to_datetime(after).date() - 2.days();
        let end = zone.to_datetime(until) + 2.days();
        let minutes = DateTime::from(start).series(1.minute());
        let times = minutes
            .take_while(|&minute| minute < end)
            .filter(|&minute| (self.has_minute)(minute))
            .flat_map(|minute| {
                self.seconds
                    .iter()
                    .map(move |&second| minute + second.seconds())
            })
            .map(|local| zone.to_timestamp(local).unwrap())
            .filter(|&time| after < time && time <= until);
        Vec::from_iter(BTreeSet::from_iter(times))
    }

    fn check(&self, rig: &mut Rig, zone: &TimeZone, after: Timestamp, until: Timestamp) -> usize {
        let expected = self.times(zone, after, until);
        let context = format!("{} from {after} to {until}", self.repeat);
        let coming = self.repeat.occurrences_after(after);
        let found = Vec::from_iter(coming.take_while(|&time| time <= until));
        assert_eq!(found, expected, "{context}");

        rig.set_time(until);
        rig.put(Deadline::at("job", after).then(self.repeat.clone()));
        let run = rig.claim_one();
        let latest = *expected.last().unwrap_or(&after);
        assert_eq!(
            (run.due(), run.runs()),
            (latest, expected.len() as u64 + 1),
            "{context}"
        );
        expected.len()
    }
}

/// A field's text and its values. It is likely to hold some that are close to `near`.
fn field(random: &mut Rng, range: RangeInclusive<i8>, near: i8) -> (String, Vec<i8>) {
    let (least, most) = range.clone().into_inner();
    let (low, high) = (random.i8(least..=near), random.i8(near..=most));
    let (beside, step) = (
        (near + random.i8(-1..=1)).clamp(least, most),
        random.usize(2..8),
    );
    match random.u8(..6) {
        0 | 1 => ("*".into(), range.collect()),
        2 => (format!("*/{step}"), range.step_by(step).collect()),
        3 => (format!("{low}-{high}"), (low..=high).collect()),
        4 => (
            format!("{low}-{high}/{step}"),
            (low..=high).step_by(step).collect(),
        ),
        _ => (format!("{high},{beside},{low}"), vec![low, beside, high]),
    }
}

fn cron_case(random: &mut Rng, zone: &str, near: DateTime) -> Case {
    let near_weekday = near.weekday().to_sunday_zero_offset();
    let (minute, minutes) = field(random, 0..=59, near.minute());
    let (hour, hours) = field(random, 0..=23, near.hour());
    let (mut day, days) = field(random, 1..=31, near.day());
    let (month, months) = field(random, 1..=12, near.month());
    let (mut weekday, weekdays) = field(random, 0..=7, near_weekday);
    let (second, seconds) = match (random.bool(), random.i8(0..30)) {
        (true, _) => (String::new(), vec![0]),
        (false, second) => (
            format!("{second},{}", second + 30),
            vec![second, second + 30],
        ),
    };
    let has_last_day = day != "*" && random.bool();
    if has_last_day {
        day += ",L";
    }
    let week = (weekday != "*").then(|| random.i8(1..=5));
    if let Some(week) = week {
        weekday += &format!(",{near_weekday}#{week},{near_weekday}L");
    }
    let expression = format!("{second} {minute} {hour} {day} {month} {weekday}");
    let needs_both = day.starts_with('*') || weekday.starts_with('*');
    let has_minute = move |local: DateTime| {
        let (date, number) = (local.date(), local.weekday().to_sunday_zero_offset());
        let is_nth = |nth| date.nth_weekday_of_month(nth, date.weekday()).ok() == Some(date);
        let by_day = days.contains(&date.day()) || has_last_day && date == date.last_of_month();
        let by_weekday = weekdays.iter().any(|weekday| weekday % 7 == number)
            || number == near_weekday && week.is_some_and(|week| is_nth(week) || is_nth(-1));
        minutes.contains(&local.minute())
            && hours.contains(&local.hour())
            && months.contains(&local.month())
            && if needs_both {
                by_day && by_weekday
            } else {
                by_day || by_weekday
            }
    };
    Case {
        repeat: Repeat::cron(&expression, zone).unwrap(),
        has_minute: Box::new(has_minute),
        seconds,
    }
}

fn plain_case(random: &mut Rng, zone: &str, near: DateTime) -> Case {
    let near = near + random.i8(-90..=90).minutes();
    let (weekday, day) = (near.weekday(), (near.day() + random.i8(0..3)).min(31));
    let form = random.u8(..3);
    let repeat = match form {
        0 => Repeat::daily(near.time(), zone),
        1 => Repeat::weekly(weekday, near.time(), zone),
        _ => Repeat::monthly(day, near.time(), zone),
    };
    let has_minute = move |local: DateTime| {
        let is_last = local.date() == local.date().last_of_month();
        (local.hour(), local.minute()) == (near.hour(), near.minute())
            && match form {
                0 => true,
                1 => local.weekday() == weekday,
                _ => local.day() == day || local.day() < day && is_last,
            }
    };
    Case {
        repeat: repeat.unwrap(),
        has_minute: Box::new(has_minute),
        seconds: vec![near.second()],
    }
}

#[test]
fn random_calendars_agree_with_the_model_around_odd_changes() {
    let mut rig = Rig::sqlite();
    let mut compared = 0;
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let (name, day) = CHANGES[random.usize(..CHANGES.len())];
        let zone = TimeZone::get(name).unwrap();
        let mut changes = zone.following(time(&format!("{day}T00:00Z")));
        let change = changes.next().unwrap().timestamp();
        let near = zone.to_datetime(change - seconds(1)) + seconds(1);
        let case = match random.u8(..4) {
            0 => plain_case(random, name, near),
            _ => cron_case(random, name, near),
        };
        // Both ends often fall among the times that are skipped or passed twice.
        let mut ends = [(); 2].map(|()| {
            let reach = random.choice([3_600, 7_200, 200_000]).unwrap();
            change + random.i64(-reach..reach).seconds()
        });
        ends.sort();
        compared += case.check(&mut rig, &zone, ends[0], ends[1]);
    }
    assert!(compared > 10_000, "{compared}");
}

#[test]
fn random_calendars_agree_with_the_model_over_a_year() {
    let mut rig = Rig::sqlite();
    for (seed, (name, day)) in (0..).zip(CHANGES) {
        let (zone, after) = (TimeZone::get(name).unwrap(), time(&format!("{day}T00:00Z")));
        let near = civil::date(2024, 1, 30).at(2, 0, 0, 0);
        let case = [cron_case, cron_case, plain_case][seed % 3](
            &mut Rng::with_seed(seed as u64),
            name,
            near,
        );
        assert!(case.check(&mut rig, &zone, after, after + seconds(366 * 86_400)) > 0);
    }
}

/// The calendar takes it that no change of the clocks comes before the last one has played out.
#[test]
fn every_change_in_every_zone_is_clear_of_the_one_before() {
    let end = time("2100-01-01T00:00Z");
    let mut compared = 0;
    for name in tz::TimeZoneDatabase::bundled().available() {
        let zone = tz::TimeZoneDatabase::bundled().get(name.as_str()).unwrap();
        let (mut offset, mut settled) = (zone.to_offset(Timestamp::MIN), Timestamp::MIN);
        for change in zone
            .following(Timestamp::MIN)
            .take_while(|change| change.timestamp() < end)
        {
            let jump = change.offset().duration_since(offset).abs();
            if !jump.is_zero() {
                assert!(settled <= change.timestamp(), "{name} at {settled}");
                (offset, settled) = (change.offset(), change.timestamp() + jump);
                compared += 1;
            }
        }
    }
    assert!(compared > 10_000, "{compared}");
}
