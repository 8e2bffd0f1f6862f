//! Absolute deadlines: their bounds, how early ones are raised, and the ways to move them.

use pulsewheel::{Config, Error, Tick, Ticks};

use crate::support::*;

#[test]
fn a_bare_tick_is_absolute_and_bare_ticks_are_relative() {
    let mut s = with(Config::unbounded().start_at(Tick(10)));
    s.schedule(Tick(12), "at").unwrap();
    s.schedule(Ticks(12), "after").unwrap();
    assert_eq!(run_out(&mut s), [("at", 12), ("after", 22)]);
}

#[test]
fn a_late_start_does_not_disturb_a_delay() {
    for start in [(1 << 32) - 100, (1 << 36) + 5, 1 << 62] {
        let mut s = with(Config::unbounded().start_at(Tick(start)));
        s.schedule(after(200), ()).unwrap();
        assert_eq!(ticks_to(&mut s, start + 300), [start + 200]);
    }
}

#[test]
fn a_deadline_past_the_last_is_refused_and_the_event_handed_back() {
    let mut s = with(Config::unbounded().start_at(Tick(1)));
    for timer in [after(u64::MAX), after(LAST_DEADLINE), at(LAST_DEADLINE + 1)] {
        let refused = s.schedule(timer, "never").unwrap_err();
        assert_eq!((refused.reason, refused.event), (Error::TooFar, "never"));
    }
    assert!(s.is_empty());
    s.schedule(at(LAST_DEADLINE), "last").unwrap();
    assert_eq!(s.next_deadline(), Some(Tick(LAST_DEADLINE)));
}

#[test]
fn rescheduling_too_far_leaves_the_timer_alone() {
    let mut s = unbounded();
    let id = s.schedule(at(5), "a").unwrap();
    s.schedule(at(5), "b").unwrap();
    assert_eq!(
        s.reschedule_at(id, Tick(LAST_DEADLINE + 1)),
        Err(Error::TooFar)
    );
    assert_eq!(s.reschedule_after(id, Ticks(u64::MAX)), Err(Error::TooFar));
    assert_eq!(run_out(&mut s), [("a", 5), ("b", 5)]);
}

#[test]
fn a_delay_saturates_at_the_last_deadline() {
    let mut s = unbounded();
    let id = s.schedule(at(5), ()).unwrap();
    s.delay_by(id, Ticks(u64::MAX)).unwrap();
    assert_eq!(s.remaining(id), Some(Ticks(LAST_DEADLINE)));
}

#[test]
fn a_past_deadline_is_raised_to_the_earliest_pass() {
    let mut s = with(Config::unbounded().start_at(Tick(100)));
    s.schedule(at(54), "before").unwrap();
    let fired = s.next_due().unwrap();
    assert_eq!((fired.due, fired.late), (Tick(100), Ticks(0)));
    s.schedule(at(54), "during").unwrap();
    assert_eq!(run_to(&mut s, 103), [("during", 101)]);
}

#[test]
fn a_handler_cannot_lengthen_its_own_pass() {
    let mut s = unbounded();
    s.schedule(after(0), ()).unwrap();
    for _ in 0..10 {
        let report = s.run_tick(|s, _| _ = s.schedule(after(0), ()).unwrap());
        assert_eq!(report.ran, 1);
    }
}

#[test]
fn a_timer_moved_many_times_fires_once() {
    let mut s = unbounded();
    let id = s.schedule(at(600), ()).unwrap();
    for tick in [300, 200, 5] {
        s.reschedule_at(id, Tick(tick)).unwrap();
    }
    assert_eq!(ticks_to(&mut s, 700), [5]);
}

#[test]
fn hastening_stops_at_the_earliest_pass() {
    let mut s = with(Config::unbounded().start_at(Tick(10)));
    let id = s.schedule(at(30), ()).unwrap();
    s.hasten_by(id, Ticks(5)).unwrap();
    assert_eq!(s.remaining(id), Some(Ticks(15)));
    assert!(s.next_due().is_none());
    s.hasten_by(id, Ticks(u64::MAX)).unwrap();
    assert_eq!(ticks_to(&mut s, 40), [11]);
}

#[test]
fn a_move_that_changes_nothing_keeps_a_late_timers_place() {
    let mut s = unbounded();
    let id = s.schedule(at(0), "a").unwrap();
    s.schedule(at(0), "b").unwrap();
    stall_to(&mut s, 3);
    s.hasten_by(id, Ticks(2)).unwrap();
    s.delay_by(id, Ticks(0)).unwrap();
    assert_eq!(run_out(&mut s), [("a", 3), ("b", 3)]);
}

#[test]
fn delaying_a_late_timer_counts_from_now() {
    let mut s = unbounded();
    let id = s.schedule(at(0), ()).unwrap();
    stall_to(&mut s, 10);
    assert_eq!(s.remaining(id), Some(Ticks(0)));
    s.delay_by(id, Ticks(4)).unwrap();
    assert_eq!(ticks_to(&mut s, 20), [14]);
}
