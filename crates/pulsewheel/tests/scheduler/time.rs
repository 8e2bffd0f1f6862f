//! Ticks, rates and the manual clock.

use std::time::Duration;

use pulsewheel::{Clock, ManualClock, Rate, Tick, Ticks};

use crate::support::*;

#[test]
fn a_rate_is_one_to_a_thousand_ticks_a_second() {
    assert_eq!(
        [0, 1, 1_000, 1_001].map(|n| Rate::new(n).is_ok()),
        [false, true, true, false]
    );
    assert_eq!(Rate::new(4).unwrap().period(), Duration::from_millis(250));
}

#[test]
fn durations_round_up_to_ticks() {
    let rate = Rate::new(20).unwrap();
    let ticks = [950, 500, 10, 0, 51].map(|millis| rate.ticks(Duration::from_millis(millis)).0);
    assert_eq!(ticks, [19, 10, 1, 0, 2]);
    assert_eq!(rate.ticks(Duration::MAX), Ticks(u64::MAX));
}

#[test]
fn whole_seconds_are_exact_at_every_rate() {
    for per_second in 1..=1_000 {
        let ticks = Rate::new(per_second)
            .unwrap()
            .ticks(Duration::from_secs(3_600));
        assert_eq!(ticks, Ticks(3_600 * u64::from(per_second)));
    }
}

#[test]
fn a_timer_can_wait_thirty_days() {
    let month = Rate::new(20)
        .unwrap()
        .ticks(Duration::from_millis(2_592_000_000));
    let mut s = unbounded();
    let id = s.schedule(month, ()).unwrap();
    assert_eq!(s.remaining(id), Some(Ticks(51_840_000)));
    assert_eq!(run_out(&mut s), [((), 51_840_000)]);
}

#[test]
fn tick_arithmetic_saturates() {
    assert_eq!(Ticks(u64::MAX) + Ticks(1), Ticks(u64::MAX));
    assert_eq!(Ticks(1) - Ticks(2), Ticks(0));
    assert_eq!(Tick(1) + Ticks(u64::MAX), Tick(u64::MAX));
}

#[test]
fn clones_of_a_manual_clock_share_one_time() {
    let clock = ManualClock::new();
    let twin = clock.clone();
    clock.advance(Duration::from_millis(3));
    twin.advance(Duration::from_millis(4));
    assert_eq!([clock.now(), twin.now()], [Duration::from_millis(7); 2]);
}

#[test]
fn a_jump_of_the_clock_moves_no_timer() {
    let mut world = Loaded::new(pulsewheel::Config::default());
    world.add(1, at(5), 0);
    world.clock.advance(Duration::from_secs(86_400));
    assert_eq!(ticks_to(&mut world.scheduler, 10), [5]);
}
