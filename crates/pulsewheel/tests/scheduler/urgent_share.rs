//! The part of each pass that is kept for urgent timers.

use pulsewheel::Config;

use crate::support::*;

fn lateness_of_a_command_behind_a_storm(config: Config) -> u64 {
    let mut world = Loaded::new(config);
    world.add(50_000, at(0), 24);
    let command = world.scheduler.schedule(at(3).urgent(), 24).unwrap();
    let mut late = None;
    for _ in 0..60 {
        world.pass_with(|fired| late = late.or((fired.id == command).then_some(fired.late.0)));
    }
    late.unwrap()
}

#[test]
fn without_a_share_an_urgent_event_waits_for_the_backlog() {
    assert_eq!(lateness_of_a_command_behind_a_storm(Config::default()), 37);
}

#[test]
fn with_a_share_an_urgent_event_is_on_time() {
    assert_eq!(
        lateness_of_a_command_behind_a_storm(Config::default().urgent_share(20)),
        0
    );
}

#[test]
fn a_slow_urgent_handler_does_not_starve_the_rest() {
    let mut world = Loaded::new(Config::default().urgent_share(20));
    for _ in 0..20 {
        world.add(1, after(0).urgent(), 31_000);
        world.add(300, after(0), 25);
        assert_eq!(world.pass().ran, 301);
    }
}

/// One pass over ten overdue ordinary events (o) and ten urgent ones (U) that are just due.
fn mixed_pass(config: Config, micros: u64) -> String {
    let mut world = Loaded::new(config);
    world.add(10, at(0), micros);
    world.add(10, at(1).urgent(), micros);
    stall_to(&mut world.scheduler, 1);
    let mut seen = String::new();
    world.pass_with(|fired| seen.push(if fired.due.0 == 0 { 'o' } else { 'U' }));
    seen
}

#[test]
fn the_share_of_events_rounds_up() {
    assert_eq!(mixed_pass(counted(7, 0).urgent_share(30), 0), "UUUoooo");
}

#[test]
fn the_share_ends_when_its_time_has_passed() {
    assert_eq!(
        mixed_pass(Config::default().urgent_share(20), 2_500),
        "UUoooooooo"
    );
}

#[test]
fn the_usual_order_gets_one_event_even_if_the_share_used_the_budget() {
    assert_eq!(mixed_pass(counted(1, 0).urgent_share(90), 0), "Uo");
}

#[test]
fn with_no_limits_the_share_takes_every_urgent_event() {
    assert_eq!(
        mixed_pass(Config::unbounded().urgent_share(1), 1_000),
        "UUUUUUUUUUoooooooooo"
    );
}
