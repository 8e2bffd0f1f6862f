//! Event and time limits, and the catch-up that pays off a backlog.

use std::time::Duration;

use pulsewheel::{Config, Stop};

use crate::support::*;

fn pass_sizes(config: Config, count: usize, micros: u64) -> Vec<u64> {
    let mut world = Loaded::new(config);
    world.add(count, at(0), micros);
    world.pass_sizes()
}

#[test]
fn a_little_catch_up_clears_a_backlog_under_steady_load() {
    let mut world = Loaded::new(counted(2, 1));
    let deferred = [6, 2, 2, 2, 2].map(|arrivals| {
        world.add(arrivals, after(0), 0);
        world.pass().deferred
    });
    assert_eq!(deferred, [4, 3, 2, 1, 0]);
}

#[test]
fn a_backlog_is_paid_off_within_four_passes() {
    assert_eq!(pass_sizes(counted(2, 4_000), 14, 0), [2, 6, 5, 1]);
}

#[test]
fn catch_up_events_are_capped() {
    assert_eq!(
        pass_sizes(Config::default(), 30_000, 0),
        [4_000, 8_000, 8_000, 8_000, 2_000]
    );
}

#[test]
fn catch_up_time_is_capped() {
    assert_eq!(pass_sizes(Config::default(), 10, 10_000), [3, 3, 3, 1]);
}

#[test]
fn catch_up_time_follows_the_mean_cost() {
    let config = Config::default().time_budget(Duration::from_millis(1));
    assert_eq!(pass_sizes(config, 25, 100), [10, 15]);
}

#[test]
fn a_limit_that_is_off_stays_off_behind_a_backlog() {
    let mut world = Loaded::new(
        Config::default()
            .event_budget(0)
            .time_budget(Duration::ZERO),
    );
    world.add(10_000, at(0), 1_000);
    stall_to(&mut world.scheduler, 1);
    assert_eq!(world.pass_sizes(), [10_000]);
}

#[test]
fn every_pass_makes_progress() {
    let config = Config::default()
        .time_budget(Duration::from_nanos(1))
        .catch_up_time(Duration::ZERO);
    assert_eq!(pass_sizes(config, 3, 1_000_000), [1, 1, 1]);
}

#[test]
fn the_report_names_what_stopped_the_pass() {
    let config = Config::default()
        .event_budget(2)
        .time_budget(Duration::from_millis(2));
    for (count, micros, stop) in [
        (3, 0, Stop::Events),
        (3, 2_000, Stop::Time),
        (3, 1_000, Stop::Events),
        (2, 1_000, Stop::Drained),
    ] {
        let mut world = Loaded::new(config);
        world.add(count, at(0), micros);
        assert_eq!(
            world.pass().stopped_by,
            stop,
            "{count} events of {micros} µs"
        );
    }
}

#[test]
fn deferred_is_counted_when_the_pass_closes() {
    let mut s = with(counted(1, 0));
    s.schedule(at(0), "ran").unwrap();
    let left = s.schedule(at(0), "left").unwrap();
    while s.next_due().is_some() {}
    s.cancel(left).unwrap();
    let report = s.advance();
    assert_eq!((report.stopped_by, report.deferred), (Stop::Events, 0));
}

#[test]
fn paused_timers_are_not_debt() {
    let mut world = Loaded::new(counted(1, 4_000));
    let sleeper = world.scheduler.add_owner(1);
    world.add(3, at(0), 0);
    world.add(90, at(0).owner(sleeper), 0);
    stall_to(&mut world.scheduler, 1);
    world.scheduler.pause_owner(sleeper).unwrap();
    let report = world.pass();
    assert_eq!((report.ran, report.deferred), (2, 1));
}

#[test]
fn a_window_that_fails_to_clear_the_backlog_starts_again() {
    for (stalled, window) in [(1, 3), (2, 2), (3, 1), (4, 4), (5, 3)] {
        let mut world = Loaded::new(counted(1, 4_000));
        world.add(120, at(0), 0);
        world.add(10, at(stalled), 0);
        stall_to(&mut world.scheduler, stalled);
        assert_eq!(world.pass().ran, 1 + 120 / window, "after {stalled} passes");
    }
}

#[test]
fn a_cleared_backlog_resets_the_window() {
    let mut world = Loaded::new(counted(2, 4_000));
    for _ in 0..3 {
        world.add(14, after(0), 0);
        assert_eq!(world.pass_sizes(), [2, 6, 5, 1]);
    }
}
