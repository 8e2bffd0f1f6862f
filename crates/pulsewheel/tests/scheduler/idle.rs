//! Finding the next deadline and skipping the ticks before it.

use pulsewheel::{Tick, Ticks};

use crate::support::*;

#[test]
fn the_next_deadline_is_that_of_the_earliest_running_timer() {
    let mut s = unbounded();
    let ids = [3, 70, 1 << 40].map(|tick| s.schedule(at(tick), ()).unwrap());
    stall_to(&mut s, 10);
    assert_eq!(s.next_deadline(), Some(Tick(3)));
    s.cancel(ids[0]).unwrap();
    assert_eq!(s.next_deadline(), Some(Tick(70)));
    s.pause(ids[1]).unwrap();
    assert_eq!(s.next_deadline(), Some(Tick(1 << 40)));
    s.cancel(ids[2]).unwrap();
    assert_eq!(s.next_deadline(), None);
}

#[test]
fn skipping_stops_at_the_limit_or_the_next_deadline() {
    let mut s = unbounded();
    s.schedule(at(1 << 50), ()).unwrap();
    assert_eq!(s.skip_idle(Tick(100)), Ticks(100));
    assert_eq!(s.skip_idle(Tick(40)), Ticks(0));
    assert_eq!(s.skip_idle(Tick(u64::MAX)), Ticks((1 << 50) - 100));
    assert_eq!(s.next_due().unwrap().late, Ticks(0));
}

#[test]
fn skipping_leaves_room_for_later_deadlines() {
    let mut s = unbounded::<()>();
    assert_eq!(s.skip_idle(Tick(u64::MAX)), Ticks(1 << 62));
    s.advance();
    assert_eq!(s.skip_idle(Tick(u64::MAX)), Ticks(0));
    assert_eq!(s.now(), Tick((1 << 62) + 1));
}

#[test]
fn nothing_is_skipped_in_an_open_pass_or_behind_a_backlog() {
    let mut s = unbounded();
    assert!(s.next_due().is_none());
    assert_eq!(s.skip_idle(Tick(100)), Ticks(0));
    s.schedule(at(1), ()).unwrap();
    stall_to(&mut s, 5);
    assert_eq!(s.skip_idle(Tick(100)), Ticks(0));
    assert_eq!(s.now(), Tick(5));
}

#[test]
fn skipped_ticks_reset_the_catch_up_window() {
    let mut world = Loaded::new(counted(2, 4_000));
    let overdue = world.scheduler.schedule(at(0), 0).unwrap();
    stall_to(&mut world.scheduler, 2);
    world.scheduler.cancel(overdue).unwrap();
    world.add(14, at(9), 0);
    world.scheduler.skip_idle(Tick(9));
    assert_eq!(world.pass_sizes(), [2, 6, 5, 1]);
}

#[test]
fn timers_scattered_over_ages_are_reached_in_order() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut s = unbounded();
    let mut expected: Vec<_> = (0..20_000_u32)
        .map(|n| (n, rng.u64(..1 << 50) >> rng.u32(..45)))
        .collect();
    for &(n, tick) in &expected {
        s.schedule(at(tick), n).unwrap();
    }
    expected.sort_by_key(|&(_, tick)| tick);
    assert!(run_out(&mut s) == expected);
}
