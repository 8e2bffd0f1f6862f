//! Pausing, delaying and hastening keep how late a timer is.

use pulsewheel::{Every, Tick, Ticks};

use crate::support::*;

/// Runs one pass, and lists each event with its deadline.
fn dues(scheduler: &mut Named) -> Vec<(&'static str, u64)> {
    let mut log = Vec::new();
    scheduler.run_tick(|_, fired| log.push((fired.event, fired.due.0)));
    scheduler.check_invariants().unwrap();
    log
}

#[test]
fn an_owners_late_timers_keep_their_order() {
    for delayed in [false, true] {
        let mut s = unbounded();
        let mob = s.add_owner(1);
        s.schedule(at(8).owner(mob), "B").unwrap();
        s.schedule(at(4).owner(mob), "A").unwrap();
        stall_to(&mut s, 12);
        if delayed {
            s.delay_owner(mob, Ticks(1)).unwrap();
        } else {
            s.pause_owner(mob).unwrap();
            s.resume_owner(mob).unwrap();
        }
        let tick = 12 + u64::from(delayed);
        assert_eq!(run_out(&mut s), [("A", tick), ("B", tick)]);
    }
}

#[test]
fn a_resumed_timer_stands_in_the_backlog_by_its_lateness() {
    let mut s = unbounded();
    let id = s.schedule(at(0), "resumed").unwrap();
    for (tick, name) in [(4, "11 late"), (5, "10 late"), (6, "9 late")] {
        s.schedule(at(tick), name).unwrap();
    }
    stall_to(&mut s, 10);
    s.pause(id).unwrap();
    stall_to(&mut s, 15);
    s.resume(id).unwrap();
    assert_eq!(
        dues(&mut s),
        [
            ("11 late", 4),
            ("10 late", 5),
            ("resumed", 5),
            ("9 late", 6)
        ]
    );
}

#[test]
fn a_delayed_late_timer_waits_and_is_then_as_late_as_it_was() {
    let mut s = unbounded();
    let id = s.schedule(at(10), "swing").unwrap();
    stall_to(&mut s, 20);
    s.delay_by(id, Ticks(3)).unwrap();
    assert_eq!(s.remaining(id), Some(Ticks(3)));
    assert_eq!(
        (s.next_deadline(), s.health().debt.count),
        (Some(Tick(23)), 0)
    );
    assert_eq!(s.run_tick(|_, _| panic!("too soon")).deferred, 0);
    assert_eq!(s.skip_idle(Tick(99)), Ticks(2));
    assert_eq!(
        (s.next_deadline(), s.health().debt.count),
        (Some(Tick(13)), 1)
    );
    assert_eq!(dues(&mut s), [("swing", 13)]);
}

#[test]
fn hastening_keeps_lateness_and_rescheduling_forgets_it() {
    let mut s = unbounded();
    let [hastened, moved] = ["hastened", "moved"].map(|name| s.schedule(at(10), name).unwrap());
    stall_to(&mut s, 20);
    for id in [hastened, moved] {
        s.delay_by(id, Ticks(5)).unwrap();
    }
    s.reschedule_after(moved, Ticks(0)).unwrap();
    s.hasten_by(hastened, Ticks(99)).unwrap();
    assert_eq!(dues(&mut s), [("hastened", 10), ("moved", 20)]);
}

#[test]
fn a_delayed_timer_goes_before_those_armed_later_for_its_deadline() {
    let mut s = unbounded();
    let id = s.schedule(at(0), "delayed").unwrap();
    s.schedule(at(5), "before").unwrap();
    stall_to(&mut s, 2);
    s.delay_by(id, Ticks(5)).unwrap();
    s.schedule(at(5), "after").unwrap();
    stall_to(&mut s, 7);
    assert_eq!(dues(&mut s), [("before", 5), ("delayed", 5), ("after", 5)]);
}

#[test]
fn under_overload_a_mob_that_is_stunned_now_and_then_acts_about_as_often_as_others() {
    let mut s = with(counted(10, 0));
    let mobs = Vec::from_iter((0..400).map(|key| s.add_owner(key)));
    for (number, &mob) in mobs.iter().enumerate() {
        let every = Every::delay(Ticks(20));
        s.repeat(after(0).owner(mob), every, number).unwrap();
    }
    let mut runs = [0; 400];
    for tick in 0..4_800 {
        match tick % 12 {
            0 => s.pause_owner(mobs[0]).unwrap(),
            1 => s.resume_owner(mobs[0]).unwrap(),
            _ => {}
        }
        s.run_tick(|_, fired| runs[fired.event] += 1);
    }
    // It loses the twelfth of its time for which it is stunned, and no more.
    assert_eq!([runs[0], runs[1]], [110, 121]);
}

#[test]
fn a_spread_survives_a_pause_behind_a_backlog() {
    let mut s = with(counted(1_000, 0));
    let zone = s.add_owner(1);
    for _ in 0..9_000 {
        let every = Every::rate(Ticks(90)).spread();
        s.repeat(after(0).owner(zone), every, ()).unwrap();
    }
    for _ in 0..150_000 {
        s.schedule(at(0), ()).unwrap();
    }
    run_to(&mut s, 120);
    s.pause_owner(zone).unwrap();
    run_to(&mut s, 122);
    s.resume_owner(zone).unwrap();
    run_to(&mut s, 300);
    assert!((0..180).all(|_| s.run_tick(|_, _| {}).ran == 100));
}

#[test]
fn pausing_and_resuming_an_owner_in_every_pass_does_not_starve_it() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    s.repeat(at(0), Every::rate(Ticks(1)), "stun").unwrap();
    for tick in [0, 3] {
        s.schedule(at(tick).owner(mob), "act").unwrap();
    }
    let mut acts = Vec::new();
    for _ in 0..10 {
        s.run_tick(|s, fired| match fired.event {
            "stun" => drop((s.pause_owner(mob), s.resume_owner(mob))),
            _ => acts.push((fired.due.0, s.now().0)),
        });
    }
    assert_eq!(acts, [(0, 1), (3, 4)]);
}

#[test]
fn a_timer_resumed_in_a_pass_keeps_its_deadline_and_waits_for_the_next() {
    let mut s = unbounded();
    let id = s.schedule(at(3), "swing").unwrap();
    stall_to(&mut s, 5);
    s.pause(id).unwrap();
    assert!(s.next_due().is_none());
    s.resume(id).unwrap();
    assert_eq!(s.remaining(id), Some(Ticks(0)));
    assert_eq!(
        (s.next_deadline(), s.health().debt.count),
        (Some(Tick(6)), 0)
    );
    assert_eq!(s.advance().deferred, 0);
    assert_eq!(dues(&mut s), [("swing", 3)]);
}

#[test]
fn debt_that_comes_back_after_a_reset_has_a_window_of_four() {
    let mut s = with(counted(1, 100));
    let zone = s.add_owner(1);
    for _ in 0..40 {
        s.schedule(at(0).owner(zone), ()).unwrap();
    }
    stall_to(&mut s, 1);
    s.delay_owner(zone, Ticks(2)).unwrap();
    let passes = [(); 4].map(|()| s.run_tick(|_, _| {}).ran);
    assert_eq!(passes, [0, 0, 1 + 40 / 4, 1 + 29_u64.div_ceil(3)]);
}
