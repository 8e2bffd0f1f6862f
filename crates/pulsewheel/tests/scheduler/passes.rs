//! One pass a tick: how it opens and closes, what it reports, and how it survives its handlers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use pulsewheel::{Config, Every, Host, Scheduler, Stop, Tick, Ticks};

use crate::support::*;

#[test]
fn a_fired_event_says_what_it_was_and_how_late_it_is() {
    let mut s = unbounded();
    let (caster, victim) = (s.add_owner(1), s.add_owner(2));
    let id = s
        .schedule(at(2).owner(caster).target(victim), "bolt")
        .unwrap();
    stall_to(&mut s, 5);
    let fired = s.next_due().unwrap();
    assert_eq!((fired.id, fired.event), (id, "bolt"));
    assert_eq!((fired.due, fired.late), (Tick(2), Ticks(3)));
    assert_eq!((fired.missed, fired.last), (0, true));
    assert_eq!((fired.owner, fired.target), (Some(caster), Some(victim)));
    assert!(s.is_empty());
}

#[test]
fn a_finished_pass_stays_finished_until_advance() {
    let mut s = unbounded();
    assert!(s.next_due().is_none());
    s.schedule(after(0), "next").unwrap();
    assert!(s.next_due().is_none());
    assert_eq!(s.now(), Tick(0));
    let report = s.advance();
    assert_eq!(
        (report.tick, report.ran, report.stopped_by),
        (Tick(0), 0, Stop::Drained)
    );
    assert_eq!(run_to(&mut s, 2), [("next", 1)]);
}

#[test]
fn advancing_early_defers_the_rest_with_their_deadlines() {
    let mut s = unbounded();
    for name in ["a", "b", "c"] {
        s.schedule(at(0), name).unwrap();
    }
    s.next_due().unwrap();
    let report = s.advance();
    assert_eq!(
        (report.ran, report.deferred, report.stopped_by),
        (1, 2, Stop::Host)
    );
    let fired = s.next_due().unwrap();
    assert_eq!(
        (fired.event, fired.due, fired.late),
        ("b", Tick(0), Ticks(1))
    );
}

#[test]
fn advancing_with_nothing_left_due_is_drained() {
    let mut s = unbounded();
    s.schedule(at(1), "only").unwrap();
    assert_eq!(s.advance().stopped_by, Stop::Drained);
    s.next_due().unwrap();
    assert_eq!(s.advance().stopped_by, Stop::Drained);
}

#[test]
fn elapsed_runs_from_the_first_pull_until_the_pass_stops() {
    let mut world = Loaded::new(Config::default());
    world.add(1, at(0), 0);
    world.clock.advance(Duration::from_secs(1));
    world.scheduler.next_due().unwrap();
    world.clock.advance(Duration::from_millis(3));
    assert!(world.scheduler.next_due().is_none());
    world.clock.advance(Duration::from_secs(1));
    assert_eq!(world.scheduler.advance().elapsed, Duration::from_millis(3));
}

#[test]
fn a_handler_can_cancel_an_event_due_later_in_its_pass() {
    let mut s = unbounded();
    s.schedule(at(0), "parry").unwrap();
    let blow = s.schedule(at(0), "blow").unwrap();
    let report = s.run_tick(|s, _| assert_eq!(s.cancel(blow), Ok("blow")));
    assert_eq!((report.ran, report.deferred), (1, 0));
}

fn call_from_a_handler(nested: fn(&mut Named)) {
    let mut s = unbounded();
    s.schedule(at(0), "outer").unwrap();
    s.run_tick(|s, _| nested(s));
}

#[test]
#[should_panic(expected = "handler")]
fn next_due_inside_a_handler_panics() {
    call_from_a_handler(|s| _ = s.next_due());
}

#[test]
#[should_panic(expected = "handler")]
fn next_due_held_inside_a_handler_panics() {
    call_from_a_handler(|s| _ = s.next_due_held());
}

#[test]
#[should_panic(expected = "handler")]
fn advance_inside_a_handler_panics() {
    call_from_a_handler(|s| _ = s.advance());
}

#[test]
#[should_panic(expected = "handler")]
fn run_tick_inside_a_handler_panics() {
    call_from_a_handler(|s| _ = s.run_tick(|_, _| {}));
}

#[test]
#[should_panic(expected = "handler")]
fn pulling_inside_a_hosts_handler_panics() {
    let mut world = ((), unbounded());
    world.1.schedule(at(0), "outer").unwrap();
    world.run_tick(|world, _| _ = world.1.next_due());
}

#[test]
fn catching_a_nested_calls_panic_does_not_lift_the_ban() {
    let mut s = unbounded();
    s.schedule(at(0), "a").unwrap();
    s.schedule(at(0), "b").unwrap();
    let report = s.run_tick(|s, _| {
        assert!(catch_unwind(AssertUnwindSafe(|| s.run_tick(|_, _| {}))).is_err());
        assert!(catch_unwind(AssertUnwindSafe(|| s.advance())).is_err());
    });
    assert_eq!((report.tick, report.ran), (Tick(0), 2));
}

#[test]
fn a_panicking_handler_loses_only_its_own_event() {
    let mut world = (Vec::new(), with(counted(3, 0)));
    for name in ["a", "bad", "c", "d"] {
        world.1.schedule(at(0), name).unwrap();
    }
    let handler = |world: &mut (Vec<_>, Named), fired: pulsewheel::Fired<&'static str>| {
        assert_ne!(fired.event, "bad");
        world.0.push(fired.event);
    };
    assert!(catch_unwind(AssertUnwindSafe(|| world.run_tick(handler))).is_err());
    world.1.check_invariants().unwrap();

    let report = world.run_tick(handler);
    assert_eq!(world.0, ["a", "c"]);
    assert_eq!(
        (report.tick, report.ran, report.stopped_by),
        (Tick(0), 3, Stop::Events)
    );
}

#[test]
fn a_repeat_outlives_its_handlers_panic() {
    let mut s = unbounded();
    s.repeat(at(0), Every::rate(Ticks(5)), "beat").unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| s.run_tick(|_, _| panic!("bug")))).is_err());
    assert!(s.next_due().is_none());
    assert_eq!(ticks_to(&mut s, 11), [5, 10]);
}

#[test]
fn a_scheduler_is_its_own_host() {
    fn ran(host: &mut impl Host) -> u64 {
        host.run_tick(|_, _| {}).ran
    }
    let mut s = Scheduler::new();
    s.schedule(Ticks(0), ()).unwrap();
    assert_eq!(ran(&mut s), 1);
    assert_eq!(s.now(), Tick(1));
}

#[test]
fn a_held_timer_keeps_its_id_and_key_until_the_host_ends_it() {
    let mut scheduler: Named = unbounded();
    let twice = pulsewheel::Every::rate(Ticks(1)).times(2);
    let id = scheduler.repeat(at(0).key(7), twice, "beat").unwrap();
    for last in [false, true, true] {
        let fired = scheduler.next_due_held().unwrap();
        assert_eq!((fired.id, fired.event, fired.last), (id, "beat", last));
        assert_eq!(
            (scheduler.find(None, 7), scheduler.info(id).unwrap().paused),
            (Some(id), last)
        );
        assert!(scheduler.next_due_held().is_none());
        scheduler.check_invariants().unwrap();
        scheduler.resume_after(id, Ticks(1)).unwrap();
        scheduler.advance();
    }
    assert_eq!(scheduler.cancel(id), Ok("beat"));
}
