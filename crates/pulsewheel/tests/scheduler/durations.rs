//! Timers and repeats given in seconds, which need not be whole ticks.

use std::time::Duration;

use pulsewheel::{Config, Error, Event, Every, Rate, Scheduler, Ticks, Timer};

use crate::support::*;

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn at_rate<E: Event>(per_second: u32) -> Scheduler<E> {
    with(Config::unbounded().rate(Rate::new(per_second).unwrap()))
}

#[test]
fn a_scheduler_has_a_rate_only_if_it_is_given_one() {
    let rate = Rate::new(20).unwrap();
    let configs = [
        Config::default(),
        Config::default().rate(rate),
        Config::for_rate(rate),
    ];
    assert_eq!(
        configs.map(|config| with::<()>(config).rate()),
        [None, Some(rate), Some(rate)]
    );
}

#[test]
fn a_duration_never_ends_early() {
    let mut s = at_rate(20);
    let nano = Duration::from_nanos(1);
    for duration in [Duration::ZERO, nano, millis(500), millis(500) + nano] {
        s.schedule(duration, ()).unwrap();
    }
    assert_eq!(ticks_to(&mut s, 20), [0, 1, 10, 11]);
}

#[test]
fn a_duration_is_scaled_before_it_is_rounded_to_a_tick() {
    let mut s = at_rate(20);
    let slowed = scaled_owner(&mut s, 10);
    s.schedule(Timer::after_duration(millis(60)).owner(slowed), ())
        .unwrap();
    assert_eq!(run_out(&mut s), [((), 12)]);
}

#[test]
fn the_longest_duration_is_too_far() {
    let refused = at_rate(1_000).schedule(Duration::MAX, ()).unwrap_err();
    assert_eq!(refused.reason, Error::TooFar);
}

#[test]
fn the_longest_period_runs_once() {
    let mut s = unbounded();
    let every = Every::period(Duration::MAX, Rate::new(1_000).unwrap());
    s.repeat(at(1), every, ()).unwrap();
    assert_eq!(ticks_to(&mut s, 5), [1]);
    assert_eq!(s.next_deadline().unwrap().0, LAST_DEADLINE);
}

#[test]
fn durations_are_refused_without_a_rate() {
    let mut s = unbounded();
    let refused = s.schedule(millis(50), "cast").unwrap_err();
    assert_eq!((refused.reason, refused.event), (Error::NoRate, "cast"));
    let id = s.repeat(at(1), Every::rate(Ticks(2)), "poison").unwrap();
    for every in [Every::rate_duration, Every::delay_duration].map(|new| new(millis(50))) {
        let refused = s.repeat(at(1), every, "regen").unwrap_err();
        assert_eq!(refused.reason, Error::NoRate);
        assert_eq!(s.set_every(id, every), Err(Error::NoRate));
    }
    assert_eq!(ticks_to(&mut s, 6), [1, 3, 5]);
}

#[test]
fn a_rate_in_seconds_keeps_its_fraction_and_a_delay_starts_afresh() {
    let runs = |every| {
        let mut s = at_rate(20);
        s.repeat(at(0), every, ()).unwrap();
        ticks_to(&mut s, 11)
    };
    assert_eq!(runs(Every::rate_duration(millis(125))), [0, 3, 5, 8, 10]);
    assert_eq!(runs(Every::delay_duration(millis(125))), [0, 3, 6, 9]);
}

#[test]
fn periods_that_are_not_whole_ticks_do_not_drift() {
    for (period, beats) in [(millis(100), 100), (millis(10), 1_000)] {
        let mut s = at_rate(64);
        s.repeat(period, Every::rate_duration(period), ()).unwrap();
        let runs = missed_to(&mut s, 641);
        let counted: u64 = runs.iter().map(|(_, missed)| 1 + missed).sum();
        assert_eq!(counted, beats);
    }
}

#[test]
fn a_period_tells_its_interval_rounded_up() {
    let interval = |count| Every::period(millis(count), Rate::new(20).unwrap()).interval();
    assert_eq!([1, 100, 101].map(interval), [1, 2, 3].map(Ticks));
}

#[test]
fn a_period_under_a_millionth_of_a_tick_is_a_zero_interval() {
    let every = |nanos| Every::period(Duration::from_nanos(nanos), Rate::new(20).unwrap());
    let mut s = unbounded();
    let refused = s.repeat(at(0), every(49), ()).unwrap_err();
    assert_eq!(refused.reason, Error::ZeroInterval);
    s.repeat(at(0), every(50), ()).unwrap();
    assert_eq!(missed_to(&mut s, 2), [(0, 0), (1, 999_999)]);
}
