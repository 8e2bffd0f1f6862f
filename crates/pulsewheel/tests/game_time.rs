//! The calendar, and the gates for wait and daze.

use std::time::Duration;

use pulsewheel::calendar::{Calendar, CalendarConfig, GameTime, NewHour};
use pulsewheel::pulse::Gate;
use pulsewheel::{Cadence, Rate, Scheduler, Tick, Ticks};

fn calendar() -> Calendar {
    Calendar::new(CalendarConfig::default(), Rate::default(), Tick(0)).unwrap()
}

fn hours_until(calendar: &mut Calendar, tick: u64) -> Vec<NewHour> {
    std::iter::from_fn(|| calendar.next_hour(Tick(tick))).collect()
}

#[test]
fn a_year_takes_238_real_hours_and_brings_each_rollover() {
    let mut calendar = calendar();
    let year = calendar
        .ticks_until(Tick(0), GameTime::new(1, 0, 0, 0))
        .unwrap();
    assert_eq!(Rate::default().duration(year), Duration::from_hours(238));
    assert_eq!(calendar.next_hour(Tick(239)), None);

    let hours = hours_until(&mut calendar, year.0);
    let count = |brings: fn(&NewHour) -> bool| hours.iter().filter(|hour| brings(hour)).count();
    assert_eq!(hours.len(), 24 * 35 * 17);
    assert_eq!(
        [
            count(|it| it.new_day),
            count(|it| it.new_month),
            count(|it| it.new_year)
        ],
        [35 * 17, 17, 1]
    );
    assert_eq!(calendar.time(), GameTime::new(1, 0, 0, 0));
}

#[test]
fn the_sun_keeps_each_months_hours() {
    let hours = hours_until(&mut calendar(), 240 * 24 * 35 * 17);
    let on_day_9 = |brings: fn(&NewHour) -> bool| -> Vec<u32> {
        hours
            .iter()
            .filter(|hour| hour.time.day == 9 && brings(hour))
            .map(|hour| hour.time.hour)
            .collect()
    };
    assert_eq!(
        on_day_9(|it| it.sunrise),
        [7, 7, 7, 7, 6, 5, 5, 5, 4, 4, 5, 5, 6, 6, 7, 8, 8]
    );
    assert_eq!(
        on_day_9(|it| it.sunset),
        [
            17, 18, 18, 19, 19, 19, 21, 22, 22, 22, 21, 20, 20, 19, 18, 17, 17
        ]
    );
}

#[test]
fn any_calendar_agrees_with_counting_on_fingers() {
    for seed in 0..200 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let [length, hours, days, months] = [(); 4].map(|()| dice.u32(1..6));
        let (sunrise, asked) = (dice.u32(..hours), dice.u32(..hours));
        let config = CalendarConfig::default()
            .hour(Cadence::pulses(length.into()))
            .hours_per_day(hours)
            .days_per_month(days)
            .months_per_year(months)
            .sunrise([sunrise])
            .sunset([hours - 1]);
        let mut calendar = Calendar::new(config, Rate::default(), Tick(0)).unwrap();
        let (first, mut counted) = (calendar.clone(), GameTime::default());
        let mut promised = Tick(0) + calendar.ticks_until_hour(Tick(0), asked).unwrap();
        for tick in (1..500).map(Tick) {
            let turns = tick.0 % u64::from(length) == 0;
            if turns {
                counted.hour = (counted.hour + 1) % hours;
                counted.day = (counted.day + u32::from(counted.hour == 0)) % days;
                counted.month =
                    (counted.month + u32::from(counted.hour + counted.day == 0)) % months;
                counted.year += u64::from(counted.hour + counted.day + counted.month == 0);
                assert_eq!(
                    first.ticks_until(Tick(0), counted),
                    Ok(Ticks(tick.0)),
                    "seed {seed}"
                );
            }
            assert_eq!(
                calendar.next_hour(tick).map(|hour| hour.time),
                turns.then_some(counted),
                "seed {seed}"
            );
            assert_eq!(
                calendar.is_daylight(),
                (sunrise..hours - 1).contains(&counted.hour),
                "seed {seed}"
            );
            assert_eq!(
                tick == promised,
                turns && counted.hour == asked,
                "seed {seed}"
            );
            promised = tick + calendar.ticks_until_hour(tick, asked).unwrap();
        }
    }
}

#[test]
fn setting_the_calendar_back_a_day_moves_no_timer() {
    let (mut calendar, mut scheduler) = (calendar(), Scheduler::new());
    calendar.set(Tick(0), GameTime::new(0, 0, 5, 0)).unwrap();
    let dawn = scheduler
        .schedule(calendar.ticks_until_hour(Tick(0), 7).unwrap(), ())
        .unwrap();
    calendar.set(Tick(0), GameTime::new(0, 0, 4, 0)).unwrap();
    assert_eq!(
        (calendar.time().day, scheduler.remaining(dawn)),
        (4, Some(Ticks(7 * 240)))
    );
}

#[test]
fn seeding_counts_real_time_as_play() {
    let mut calendar = calendar();
    calendar.set_from_real_time(
        Tick(1_000),
        Duration::from_hours(238) + Duration::from_secs(90),
    );
    assert_eq!(calendar.time(), GameTime::new(1, 0, 0, 1));
    assert_eq!(calendar.ticks_until_hour(Tick(1_000), 2), Ok(Ticks(120)));
}

#[test]
fn wrong_settings_and_dates_name_their_cause() {
    let config = CalendarConfig::default;
    for (config, message) in [
        (
            config().hour(Cadence::seconds(0)),
            "hour must be at least 1, not 0",
        ),
        (
            config().months_per_year(12),
            "sunrise needs one hour, or one for each of 12 months, not 17",
        ),
        (
            config().hours_per_day(20),
            "sunset in month 6 must be at most 19, not 21",
        ),
    ] {
        assert_eq!(
            Calendar::new(config, Rate::default(), Tick(0))
                .unwrap_err()
                .to_string(),
            message
        );
    }
    for wrong in [
        GameTime::new(0, 17, 0, 0),
        GameTime::new(0, 0, 35, 0),
        GameTime::new(0, 0, 0, 24),
        GameTime::new(u64::MAX, 0, 0, 0),
    ] {
        assert!(calendar().set(Tick(0), wrong).is_err(), "{wrong}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_version_1_save_goes_on_in_the_middle_of_its_hour() {
    let sample = include_str!("calendar.v1.json").trim();
    let mut calendar = calendar();
    calendar
        .restore(Tick(5), serde_json::from_str(sample).unwrap())
        .unwrap();
    assert_eq!(
        serde_json::to_string(&calendar.save(Tick(5))).unwrap(),
        sample
    );
    assert_eq!(calendar.next_hour(Tick(44)), None);
    assert_eq!(
        calendar.next_hour(Tick(45)).unwrap().time,
        GameTime::new(4, 0, 0, 0)
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_config_file_changes_only_what_it_names() {
    let config: CalendarConfig = toml::from_str("hour = \"2 min\"\nsunrise = [6]").unwrap();
    assert_eq!(
        config,
        CalendarConfig::default()
            .hour(Cadence::seconds(120))
            .sunrise([6])
    );
}

#[test]
fn after_a_wait_of_n_on_pulse_p_the_next_command_is_on_p_plus_n_plus_1() {
    for wait in [0, 1, 12] {
        let mut gate = Gate::default();
        gate.set(Tick(100), Ticks(wait));
        assert_eq!(
            (100..).find(|&pulse| gate.is_open(Tick(pulse))),
            Some(100 + wait + 1)
        );
    }
}

#[test]
fn a_gate_can_be_assigned_extended_raised_and_cleared() {
    let (mut gate, now) = (Gate::default(), Tick(7));
    gate.extend(now, Ticks(12));
    assert_eq!(gate.remaining(now), Some(Ticks(12)));
    gate.set(now, Ticks(2));
    assert_eq!(gate.remaining(now), Some(Ticks(2)));
    gate.extend(now, Ticks(3));
    gate.set_at_least(now, Ticks(4));
    assert_eq!(gate.remaining(now), Some(Ticks(5)));
    gate.clear();
    assert!(gate.is_open(now));
}

#[test]
fn a_daily_event_that_rearms_before_the_hour_is_reported_waits_a_whole_day() {
    let calendar = Calendar::new(CalendarConfig::default(), Rate::default(), Tick(0)).unwrap();
    assert_eq!(
        calendar.ticks_until_hour(Tick(9 * 240 - 1), 9),
        Ok(Ticks(1))
    );
    assert_eq!(
        calendar.ticks_until_hour(Tick(9 * 240), 9),
        Ok(Ticks(24 * 240))
    );
}

#[test]
fn a_gate_has_time_remaining_only_while_it_is_shut() {
    let mut gate = Gate::default();
    gate.set(Tick(10), Ticks(1));
    let remaining = [10, 11, 12].map(|now| gate.remaining(Tick(now)));
    assert_eq!(remaining, [Some(Ticks(1)), Some(Ticks(0)), None]);
}
