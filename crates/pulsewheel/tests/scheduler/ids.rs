//! Ids and the events behind them: dead and foreign ids, refusals, replacing and dropping.

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;
use std::rc::Rc;

use pulsewheel::{Config, Error, Event, EventId, Every, Owner, Refused, Scheduler, Tick, Ticks};

use crate::support::*;

#[track_caller]
fn assert_refused_everywhere(s: &mut Named, id: EventId, error: Error) {
    assert_eq!(s.cancel(id), Err(error));
    assert_eq!(error.is_finished(), error != Error::Invalid);
    let results = [
        s.pause(id),
        s.resume(id),
        s.resume_after(id, Ticks(9)),
        s.reschedule_at(id, Tick(9)),
        s.reschedule_after(id, Ticks(9)),
        s.hasten_by(id, Ticks(0)),
        s.delay_by(id, Ticks(0)),
        s.set_every(id, Every::rate(Ticks(9))),
    ];
    assert_eq!(results, [Err(error); 8]);
    assert_eq!(s.replace(id, after(9), "new").unwrap_err().reason, error);
    assert!(s.get(id).is_none() && s.get_mut(id).is_none());
    assert!(s.info(id).is_none() && s.remaining(id).is_none());
}

#[test]
fn a_finished_timers_id_is_inactive() {
    let mut s = unbounded();
    let fired = s.schedule(at(0), "fired").unwrap();
    let cancelled = s.schedule(at(9), "cancelled").unwrap();
    assert_eq!(s.cancel(cancelled), Ok("cancelled"));
    run_to(&mut s, 1);
    assert_refused_everywhere(&mut s, fired, Error::Inactive);
    assert_refused_everywhere(&mut s, cancelled, Error::Inactive);
}

#[test]
fn an_old_id_cannot_touch_the_timer_that_has_its_storage() {
    let mut s = unbounded();
    let old = s.schedule(at(0), "old").unwrap();
    run_to(&mut s, 1);
    let mut seen = HashSet::from([old]);
    for tick in 1..=1_000 {
        assert!(seen.insert(s.schedule(after(0), "live").unwrap()));
        assert_refused_everywhere(&mut s, old, Error::Stale);
        assert_eq!(run_to(&mut s, tick + 1), [("live", tick)]);
    }
}

#[test]
fn another_schedulers_id_is_invalid() {
    let (mut ours, mut theirs) = (unbounded(), unbounded());
    ours.schedule(at(1), "ours").unwrap();
    for _ in 0..2 {
        let foreign = theirs.schedule(at(1), "theirs").unwrap();
        assert_refused_everywhere(&mut ours, foreign, Error::Invalid);
    }
    assert_eq!(run_out(&mut ours), [("ours", 1)]);
}

#[test]
fn a_pending_event_can_be_read_and_changed() {
    let mut s = unbounded();
    let id = s.schedule(at(3), 10_u32).unwrap();
    *s.get_mut(id).unwrap() += 1;
    assert_eq!(s.get(id), Some(&11));
    assert_eq!(s.pending().collect::<Vec<_>>(), [(id, &11)]);
    assert_eq!(run_out(&mut s), [(11, 3)]);
}

#[test]
fn a_full_scheduler_refuses_until_there_is_room() {
    let mut s = with(Config::unbounded().max_pending(1));
    let id = s.schedule(at(0), "first").unwrap();
    s.pause(id).unwrap();
    let refused = s.schedule(at(0), "second").unwrap_err();
    assert_eq!((refused.reason, refused.event), (Error::Full, "second"));
    s.resume(id).unwrap();
    s.run_tick(|s, _| _ = s.schedule(at(1), "second").unwrap());
    assert_eq!(run_out(&mut s), [("second", 1)]);
}

#[test]
fn a_replacement_inherits_nothing_and_needs_no_room() {
    let mut s = with(Config::unbounded().max_pending(1));
    let mob = s.add_owner(1);
    let timer = at(5).owner(mob).target(mob).tie(mob).urgent().key(7);
    let old = s.repeat(timer, Every::rate(Ticks(5)), "old").unwrap();
    s.pause(old).unwrap();
    let new = s.replace(old, at(8), "new").unwrap();
    assert_ne!(new, old);
    let info = s.info(new).unwrap();
    assert_eq!(
        (info.paused, info.urgent, info.key, info.every),
        (false, false, None, None)
    );
    assert_eq!([info.owner, info.target, info.tie], [None; 3]);
    assert_eq!(s.find(Some(mob), 7), None);
    assert_eq!(run_out(&mut s), [("new", 8)]);
}

#[test]
fn a_failed_replacement_leaves_the_old_timer_in_its_place() {
    let mut s = unbounded();
    let old = s.schedule(at(5), "old").unwrap();
    let keyed = s.schedule(at(5).key(1), "keyed").unwrap();
    for (timer, reason) in [
        (after(u64::MAX), Error::TooFar),
        (at(1).key(1), Error::Duplicate(keyed)),
    ] {
        let refused = s.replace(old, timer, "new").unwrap_err();
        assert_eq!((refused.reason, refused.event), (reason, "new"));
    }
    assert_eq!(run_out(&mut s), [("old", 5), ("keyed", 5)]);
}

/// Neither `Debug` nor `Send`. The count of its `Rc` shows how many are alive.
#[derive(Clone)]
struct Token {
    _alive: Rc<()>,
}

impl Event for Token {}

#[test]
fn every_event_is_dropped_or_handed_out_exactly_once() {
    let tokens = Rc::new(());
    let token = || Token {
        _alive: Rc::clone(&tokens),
    };
    let balanced = |s: &Scheduler<Token>| assert_eq!(Rc::strong_count(&tokens) - 1, s.len());

    let mut s = with(counted(10, 0));
    let mob = s.add_owner(1);
    let mut ids = Vec::new();
    for tick in [0, 3, 1 << 40] {
        for _ in 0..40 {
            ids.push(s.schedule(at(tick), token()).unwrap());
            s.repeat(at(tick).owner(mob), Every::rate(Ticks(1)).times(2), token())
                .unwrap();
        }
    }
    for ids in ids.chunks(5) {
        s.cancel(ids[0]).unwrap();
        s.replace(ids[1], at(2), token()).unwrap();
        s.pause(ids[2]).unwrap();
        s.reschedule_at(ids[3], Tick(900)).unwrap();
        assert!(s.replace(ids[4], after(u64::MAX), token()).is_err());
        balanced(&s);
    }
    run_to(&mut s, 14);
    balanced(&s);
    s.remove_owner(mob).unwrap();
    balanced(&s);
    assert!(!s.is_empty());
    drop(s);
    assert_eq!(Rc::strong_count(&tokens), 1);
}

#[test]
fn handles_are_small_plain_values() {
    fn size_of_handle<T: Copy + Eq + Hash + Debug + Send + Sync>() -> usize {
        size_of::<T>()
    }
    assert!(size_of_handle::<EventId>() <= 16);
    assert!(size_of_handle::<Owner>() <= 16);
}

#[test]
fn a_scheduler_can_be_shared_with_and_sent_to_other_threads() {
    let mut s = unbounded();
    let id = s.schedule(at(1), "travels").unwrap();
    std::thread::scope(|scope| _ = scope.spawn(|| assert_eq!(s.get(id), Some(&"travels"))));
    let log = std::thread::spawn(move || run_out(&mut s)).join().unwrap();
    assert_eq!(log, [("travels", 1)]);
}

#[test]
fn a_refusal_is_a_standard_error_whatever_its_event() {
    let refused: Refused<Token> = unbounded()
        .schedule(
            after(u64::MAX),
            Token {
                _alive: Rc::new(()),
            },
        )
        .unwrap_err();
    let error: Box<dyn std::error::Error> = Box::new(refused);
    assert!(error.to_string().contains(&Error::TooFar.to_string()));
    assert!(format!("{error:?}").contains("TooFar"));
}
