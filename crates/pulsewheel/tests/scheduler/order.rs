//! Order within and across passes: deadline, then priority, then sequence.

use pulsewheel::{Config, Tick};

use crate::support::*;

fn ordinary_then_urgent(config: Config) -> Named {
    let mut s = with(config);
    s.schedule(at(0), "ordinary").unwrap();
    s.schedule(at(0).urgent(), "urgent").unwrap();
    s
}

#[test]
fn urgent_timers_lead_their_deadline_until_two_ticks_late() {
    for (late, first) in [
        (0, "urgent"),
        (1, "urgent"),
        (2, "ordinary"),
        (3, "ordinary"),
    ] {
        let mut s = ordinary_then_urgent(Config::unbounded());
        stall_to(&mut s, late);
        assert_eq!(s.next_due().unwrap().event, first, "{late} late");
    }
}

#[test]
fn without_priorities_urgent_timers_are_ordinary() {
    let mut s = ordinary_then_urgent(Config::default().priorities(false).urgent_share(50));
    assert_eq!(run_out(&mut s), [("ordinary", 0), ("urgent", 0)]);
}

#[test]
fn urgent_timers_cannot_starve_an_ordinary_one() {
    let mut s = with(counted(1, 0));
    s.schedule(at(0), "n").unwrap();
    for name in ["P1", "P2", "P3", "P4"] {
        s.schedule(at(0).urgent(), name).unwrap();
    }
    assert_eq!(
        run_out(&mut s),
        [("P1", 0), ("P2", 1), ("n", 2), ("P3", 3), ("P4", 4)]
    );
}

#[test]
fn an_earlier_deadline_beats_priority() {
    let mut s = with(counted(1, 0));
    s.schedule(at(0), "n").unwrap();
    s.schedule(at(0).urgent(), "P1").unwrap();
    s.schedule(at(1).urgent(), "P2").unwrap();
    assert_eq!(run_out(&mut s), [("P1", 0), ("n", 1), ("P2", 2)]);
}

#[test]
fn timers_that_rearm_keep_their_order() {
    let mut s = unbounded();
    s.schedule(after(0), "A").unwrap();
    s.schedule(after(0), "B").unwrap();
    for _ in 0..600 {
        let mut seen = Vec::new();
        s.run_tick(|s, fired| {
            seen.push(fired.event);
            s.schedule(after(1), fired.event).unwrap();
        });
        assert_eq!(seen, ["A", "B"]);
    }
}

#[test]
fn a_timer_moved_to_its_own_deadline_goes_last() {
    let mut s = unbounded();
    let id = s.schedule(at(5), "a").unwrap();
    s.schedule(at(5), "b").unwrap();
    s.reschedule_at(id, Tick(5)).unwrap();
    assert_eq!(run_out(&mut s), [("b", 5), ("a", 5)]);
}

#[test]
fn a_late_timer_loses_its_place_if_it_is_rescheduled_but_not_if_paused() {
    let mut s = unbounded();
    let moved = s.schedule(at(0), "moved").unwrap();
    let paused = s.schedule(at(0), "paused").unwrap();
    s.schedule(at(2), "waiting").unwrap();
    stall_to(&mut s, 3);
    s.reschedule_at(moved, Tick(0)).unwrap();
    s.pause(paused).unwrap();
    s.resume(paused).unwrap();
    assert_eq!(
        run_out(&mut s),
        [("paused", 3), ("waiting", 3), ("moved", 3)]
    );
}
