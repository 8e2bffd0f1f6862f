//! The range of each setting, and what the presets do.

use std::time::Duration;

use pulsewheel::{Config, Rate, Scheduler, Tick};

use crate::support::*;

#[test]
fn each_setting_is_accepted_up_to_its_limit_and_named_beyond_it() {
    type Set = fn(Config, u64) -> Config;
    let settings: [(&str, u64, Set); 6] = [
        ("time_budget", 1_000_000_000, |c, n| {
            c.time_budget(Duration::from_nanos(n))
        }),
        ("catch_up_time", 1_000_000_000, |c, n| {
            c.catch_up_time(Duration::from_nanos(n))
        }),
        ("event_budget", 1_000_000, |c, n| c.event_budget(n as u32)),
        ("catch_up_events", 1_000_000, |c, n| {
            c.catch_up_events(n as u32)
        }),
        ("urgent_share", 90, |c, n| c.urgent_share(n as u8)),
        ("start_at", 1 << 62, |c, n| c.start_at(Tick(n))),
    ];
    for (name, limit, set) in settings {
        let build = |value| Scheduler::<()>::with_config(set(Config::default(), value));
        assert!(build(0).is_ok() && build(limit).is_ok(), "{name}");
        let message = build(limit + 1).unwrap_err().to_string();
        assert!(message.contains(name), "{name}: {message}");
    }
}

#[test]
fn a_rates_config_spends_half_a_tick_and_a_tenth_more_to_catch_up() {
    let mut world = Loaded::new(Config::for_rate(Rate::new(20).unwrap()));
    world.add(100_000, at(0), 1);
    assert_eq!([world.pass().ran, world.pass().ran], [25_000, 30_000]);
}

#[test]
fn a_rates_config_keeps_a_fifth_of_the_pass_for_urgent_events() {
    let mut world = Loaded::new(Config::for_rate(Rate::new(20).unwrap()));
    world.add(100, at(0), 1_000);
    world.add(100, at(1).urgent(), 1_000);
    world.scheduler.advance();
    let mut urgent = 0;
    world.pass_with(|fired| urgent += fired.due.0);
    assert_eq!(urgent, 5);
}

#[test]
fn the_default_clock_measures_real_time() {
    let mut s =
        Scheduler::with_config(Config::default().time_budget(Duration::from_millis(1))).unwrap();
    s.schedule(at(0), ()).unwrap();
    s.schedule(at(0), ()).unwrap();
    // Only a lower bound is checked, so a busy machine cannot fail this.
    let report = s.run_tick(|_, _| std::thread::sleep(Duration::from_millis(5)));
    assert_eq!((report.ran, report.deferred), (1, 1));
}

#[test]
fn a_scheduler_for_a_rate_has_that_rates_preset() {
    for rate in (1..=1000).map(|hertz| Rate::new(hertz).unwrap()) {
        let short = Scheduler::<()>::for_rate(rate);
        let long = Scheduler::<()>::with_config(Config::for_rate(rate)).unwrap();
        assert_eq!(short.rate(), Some(rate));
        assert_eq!(short.health(), long.health());
    }
}
