//! Pausing timers and owners, and what resuming does to deadlines and order.

use pulsewheel::{Tick, Ticks};

use crate::support::*;

#[test]
fn a_pause_freezes_the_time_remaining() {
    let mut s = unbounded();
    let id = s.schedule(after(160), ()).unwrap();
    run_to(&mut s, 60);
    s.pause(id).unwrap();
    assert_eq!(ticks_to(&mut s, 1_000), []);
    let info = s.info(id).unwrap();
    assert_eq!(
        (info.paused, info.remaining, s.len()),
        (true, Ticks(100), 1)
    );
    s.resume(id).unwrap();
    assert_eq!(ticks_to(&mut s, 1_200), [1_100]);
}

#[test]
fn owner_pauses_nest_and_spare_resumes_are_not_banked() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    s.schedule(at(5).owner(mob), ()).unwrap();
    s.resume_owner(mob).unwrap();
    s.pause_owner(mob).unwrap();
    s.pause_owner(mob).unwrap();
    s.resume_owner(mob).unwrap();
    assert_eq!(ticks_to(&mut s, 20), []);
    s.resume_owner(mob).unwrap();
    assert_eq!(ticks_to(&mut s, 40), [25]);
}

#[test]
fn a_timer_runs_only_when_neither_it_nor_its_owner_is_paused() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    let early = s.schedule(at(1).owner(mob), "resumed early").unwrap();
    let late = s.schedule(at(1).owner(mob), "resumed late").unwrap();
    s.pause(early).unwrap();
    s.pause_owner(mob).unwrap();
    s.pause(late).unwrap();
    s.resume(early).unwrap();
    assert_eq!(run_to(&mut s, 10), []);
    s.resume_owner(mob).unwrap();
    assert_eq!(run_to(&mut s, 20), [("resumed early", 11)]);
    s.resume(late).unwrap();
    assert_eq!(run_out(&mut s), [("resumed late", 21)]);
}

#[test]
fn pausing_a_victim_does_not_stop_what_is_aimed_at_it() {
    let mut s = unbounded();
    let (caster, victim) = (s.add_owner(1), s.add_owner(2));
    s.schedule(at(3).owner(caster).target(victim).tie(victim), ())
        .unwrap();
    s.pause_owner(victim).unwrap();
    s.delay_owner(victim, Ticks(4)).unwrap();
    assert_eq!(ticks_to(&mut s, 10), [3]);
}

#[test]
fn arming_or_moving_a_paused_timer_sets_what_remains() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    s.pause_owner(mob).unwrap();
    run_to(&mut s, 10);
    let id = s.schedule(at(15).owner(mob), ()).unwrap();
    assert_eq!(s.remaining(id), Some(Ticks(5)));
    s.reschedule_at(id, Tick(30)).unwrap();
    s.hasten_by(id, Ticks(3)).unwrap();
    s.delay_by(id, Ticks(1)).unwrap();
    assert_eq!(ticks_to(&mut s, 100), []);
    assert_eq!(s.remaining(id), Some(Ticks(18)));
}

#[test]
fn a_paused_deadline_is_not_raised() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    s.pause_owner(mob).unwrap();
    assert!(s.next_due().is_none());
    let id = s.schedule(after(0).owner(mob), ()).unwrap();
    assert_eq!(s.remaining(id), Some(Ticks(0)));
    s.resume_owner(mob).unwrap();
    assert_eq!(s.remaining(id), Some(Ticks(0)));
    assert_eq!(s.next_deadline(), Some(Tick(1)));
}

#[test]
fn resuming_what_is_running_keeps_its_place() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    let id = s.schedule(at(5).owner(mob), "a").unwrap();
    s.schedule(at(5), "b").unwrap();
    s.resume(id).unwrap();
    s.resume_owner(mob).unwrap();
    assert_eq!(run_out(&mut s), [("a", 5), ("b", 5)]);
}

#[test]
fn an_owner_resumes_by_time_remaining_then_sequence() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    for (tick, name) in [(1, "third"), (0, "first"), (0, "second")] {
        s.schedule(at(tick).owner(mob), name).unwrap();
    }
    s.pause_owner(mob).unwrap();
    assert!(s.next_due().is_none());
    s.resume_owner(mob).unwrap();
    assert_eq!(
        run_to(&mut s, 2),
        [("first", 1), ("second", 1), ("third", 1)]
    );
}

#[test]
fn resuming_with_a_delay_forgets_the_time_that_was_left() {
    let mut s = unbounded();
    let id = s.schedule(at(50), "bell").unwrap();
    s.pause(id).unwrap();
    stall_to(&mut s, 10);
    s.resume_after(id, Ticks(3)).unwrap();
    assert_eq!(run_out(&mut s), [("bell", 13)]);
}
