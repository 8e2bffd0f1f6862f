//! Keys: one timer for each, and the host's choices when an effect lands twice.

use pulsewheel::{Config, Error, Every, Ticks};

use crate::support::*;

#[test]
fn each_owner_has_its_own_keys_and_the_ownerless_share_theirs() {
    let mut s = unbounded();
    let (a, b) = (s.add_owner(0), s.add_owner(1));
    for (owner, timer) in [
        (None, at(1)),
        (Some(a), at(1).owner(a)),
        (Some(b), at(1).owner(b)),
    ] {
        let id = s.schedule(timer.key(7), ()).unwrap();
        assert_eq!((s.find(owner, 7), s.find(owner, 8)), (Some(id), None));
        assert_eq!(
            s.schedule(timer.key(7), ()).unwrap_err().reason,
            Error::Duplicate(id)
        );
    }
}

#[test]
fn a_key_is_free_again_in_its_own_handler() {
    let mut s = unbounded();
    s.schedule(at(0).key(7), ()).unwrap();
    s.next_due().unwrap();
    assert_eq!(s.find(None, 7), None);
    let id = s.schedule(at(1).key(7), ()).unwrap();
    s.cancel(id).unwrap();
    assert_eq!(s.find(None, 7), None);
}

#[test]
fn a_duplicate_is_reported_after_the_timers_own_faults_and_before_full() {
    let mut s = with(Config::unbounded().max_pending(1));
    let id = s.schedule(at(1).key(7), ()).unwrap();
    let mut reason = |timer, interval| {
        s.repeat(timer, Every::rate(Ticks(interval)), ())
            .unwrap_err()
            .reason
    };
    assert_eq!(reason(at(u64::MAX).key(7), 0), Error::TooFar);
    assert_eq!(reason(at(1).key(7), 0), Error::ZeroInterval);
    assert_eq!(reason(at(1).key(7), 1), Error::Duplicate(id));
    assert_eq!(reason(at(1).key(8), 1), Error::Full);
}

#[test]
fn a_replacement_may_take_the_old_timers_key() {
    let mut s = unbounded();
    let old = s.schedule(at(5).key(7), "weak").unwrap();
    let new = s.replace(old, at(9).key(7), "strong").unwrap();
    assert_eq!(s.find(None, 7), Some(new));
    assert_eq!(run_out(&mut s), [("strong", 9)]);
}

#[test]
fn a_stun_that_lands_twice_pauses_its_victim_once() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    s.schedule(at(2).owner(mob), "swing").unwrap();
    // The mob cannot own the timer that ends its stun, or the pause would freeze that too.
    let stun = after(8).key(1);
    let id = s.schedule(stun, "recover").unwrap();
    s.pause_owner(mob).unwrap();
    run_to(&mut s, 3);
    assert_eq!(
        s.schedule(stun, "recover").unwrap_err().reason,
        Error::Duplicate(id)
    );
    assert_eq!(run_out(&mut s), [("recover", 8)]);
    s.resume_owner(mob).unwrap();
    assert_eq!(run_out(&mut s), [("swing", 11)]);
}

#[test]
fn a_keyed_repeat_never_becomes_two_chains() {
    let mut s = unbounded();
    let (timer, every) = (after(60).key(1), Every::rate(Ticks(60)));
    let id = s.repeat(timer, every, ()).unwrap();
    run_to(&mut s, 25);
    assert_eq!(
        s.repeat(timer, every, ()).unwrap_err().reason,
        Error::Duplicate(id)
    );
    s.reschedule_after(id, Ticks(60)).unwrap();
    assert_eq!(ticks_to(&mut s, 200), [85, 145]);
}

/// There are more keys than fingerprints, and more timers than an owner's record holds.
#[test]
fn a_key_is_told_from_every_other_on_a_small_owner_and_a_large_one() {
    for count in [8, 1_000] {
        let mut s = unbounded();
        let mob = s.add_owner(1);
        let arm = |key| s.schedule(after(1).owner(mob).key(key), ()).unwrap();
        let ids = Vec::from_iter((0..count).map(arm));
        for key in 0..5_000 {
            assert_eq!(s.find(Some(mob), key), ids.get(key as usize).copied());
        }
    }
}

#[test]
fn setting_a_key_replaces_its_holder_and_inherits_nothing() {
    let mut s = with(Config::unbounded().max_pending(1));
    let old = s
        .repeat(at(5).key(7), Every::rate(Ticks(1)), "weak")
        .unwrap();
    s.pause(old).unwrap();
    let new = s.set(at(9).key(7), "strong").unwrap();
    assert_eq!((s.get(old), s.find(None, 7)), (None, Some(new)));
    assert_eq!(run_to(&mut s, 20), [("strong", 9)]);
}

#[test]
fn setting_a_free_key_or_none_only_schedules() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    for timer in [at(1).key(7), at(2).owner(mob).key(7), at(3), at(3)] {
        s.set(timer, ()).unwrap();
    }
    assert_eq!(ticks_to(&mut s, 9), [1, 2, 3, 3]);
}

#[test]
fn a_refused_set_leaves_the_keys_holder() {
    let mut s = unbounded();
    s.set(at(5).key(7), "old").unwrap();
    let refused = s.set(at(u64::MAX).key(7), "new").unwrap_err();
    assert_eq!((refused.reason, refused.event), (Error::TooFar, "new"));
    assert_eq!(run_out(&mut s), [("old", 5)]);
}
