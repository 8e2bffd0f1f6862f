//! Owners, targets and ties: who a timer dies with, and what comes back.

use std::collections::HashSet;

use pulsewheel::{Cancelled, Error, Owner, Tick, Ticks};

use crate::support::*;

fn names(cancelled: Result<Vec<Cancelled<&'static str>>, Error>) -> Vec<&'static str> {
    cancelled
        .unwrap()
        .into_iter()
        .map(|timer| timer.event)
        .collect()
}

/// A mob that is linked to timers in each way, and in all at once.
fn tangled() -> (Named, Owner) {
    let mut s = unbounded();
    let (mob, other) = (s.add_owner(1), s.add_owner(2));
    s.schedule(at(9).owner(other).tie(mob), "tied").unwrap();
    s.schedule(at(8).owner(mob), "owned").unwrap();
    s.schedule(at(7).owner(mob).target(mob).tie(mob), "all three")
        .unwrap();
    s.schedule(at(6).owner(other).target(mob), "aimed").unwrap();
    s.schedule(at(5).owner(other), "unrelated").unwrap();
    (s, mob)
}

#[test]
fn a_key_names_one_live_owner() {
    let mut s: Named = unbounded();
    let first = s.add_owner(7);
    assert_eq!(s.add_owner(7), first);
    assert_eq!(
        (s.find_owner(7), s.owner_key(first)),
        (Some(first), Some(7))
    );
    s.remove_owner(first).unwrap();
    assert_eq!(s.find_owner(7), None);
    let (second, other) = (s.add_owner(7), s.add_owner(8));
    assert_ne!(second, first);
    assert_eq!(
        s.owners().collect::<HashSet<_>>(),
        HashSet::from([(second, 7), (other, 8)])
    );
}

#[test]
fn a_despawned_entitys_timers_never_fire() {
    let mut s = unbounded();
    let (doomed, other) = (s.add_owner(1), s.add_owner(2));
    for tick in [20, 40] {
        s.schedule(at(tick).owner(doomed), "doomed").unwrap();
        s.schedule(at(tick).owner(other), "other").unwrap();
    }
    run_to(&mut s, 10);
    assert_eq!(s.remove_owner(doomed).unwrap().len(), 2);
    assert_eq!(run_out(&mut s), [("other", 20), ("other", 40)]);
}

#[test]
fn a_cast_at_a_removed_victim_comes_back_with_its_caster() {
    let mut s = unbounded();
    let (caster, victim) = (s.add_owner(1), s.add_owner(2));
    let id = s
        .schedule(at(12).owner(caster).target(victim), "cast")
        .unwrap();
    run_to(&mut s, 4);
    let cancelled = s.remove_owner(victim).unwrap();
    let [cast] = &cancelled[..] else {
        panic!("{cancelled:?}")
    };
    assert_eq!(
        (cast.id, cast.event, cast.info.remaining),
        (id, "cast", Ticks(8))
    );
    assert_eq!(
        (cast.info.owner, cast.info.target),
        (Some(caster), Some(victim))
    );
    assert_eq!(s.owned(caster).count(), 0);
}

#[test]
fn removal_returns_every_linked_timer_once_in_sequence() {
    let (mut s, mob) = tangled();
    assert_eq!(
        names(s.remove_owner(mob)),
        ["tied", "owned", "all three", "aimed"]
    );
    assert_eq!(run_out(&mut s), [("unrelated", 5)]);
}

#[test]
fn cancelling_owned_timers_spares_those_aimed_at_the_owner() {
    let (mut s, mob) = tangled();
    assert_eq!(
        names(s.cancel_owned(mob, |name| *name == "owned")),
        ["owned"]
    );
    assert_eq!(names(s.cancel_owned(mob, |_| true)), ["all three"]);
    assert_eq!(s.len(), 3);
}

#[test]
fn cancelling_aimed_timers_asks_about_each_target_and_tie_once() {
    let (mut s, mob) = tangled();
    let mut asked = Vec::new();
    let cancelled = s.cancel_aimed_at(mob, |name| {
        asked.push(*name);
        *name != "aimed"
    });
    assert_eq!(asked, ["tied", "all three", "aimed"]);
    assert_eq!(names(cancelled), ["tied", "all three"]);
}

#[test]
fn owned_timers_are_listed_in_sequence() {
    let (mut s, mob) = tangled();
    let (first, _) = s.owned(mob).next().unwrap();
    s.reschedule_at(first, Tick(1)).unwrap();
    assert_eq!(
        s.owned(mob).map(|(_, name)| *name).collect::<Vec<_>>(),
        ["all three", "owned"]
    );
}

#[test]
fn a_target_or_tie_needs_an_owner() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    for timer in [at(1).target(mob), at(1).tie(mob)] {
        assert_eq!(
            s.schedule(timer, ()).unwrap_err().reason,
            Error::TargetWithoutOwner
        );
    }
}

#[test]
fn removed_and_foreign_owners_are_refused_everywhere() {
    let mut s = unbounded();
    let dead = s.add_owner(1);
    s.remove_owner(dead).unwrap();
    let live = s.add_owner(1);
    s.schedule(at(3).owner(live).key(0), "live").unwrap();
    let foreign = unbounded::<()>().add_owner(1);

    for (owner, error) in [(dead, Error::DeadOwner), (foreign, Error::Invalid)] {
        let owned = at(1).owner(live);
        for timer in [at(1).owner(owner), owned.target(owner), owned.tie(owner)] {
            assert_eq!(s.schedule(timer, "refused").unwrap_err().reason, error);
        }
        let errors = [
            s.remove_owner(owner).err(),
            s.cancel_owned(owner, |_| true).err(),
            s.cancel_aimed_at(owner, |_| true).err(),
            s.pause_owner(owner).err(),
            s.resume_owner(owner).err(),
            s.delay_owner(owner, Ticks(1)).err(),
        ];
        assert_eq!(errors, [Some(error); 6]);
        assert_eq!(s.owned(owner).count(), 0);
        assert_eq!((s.owner_key(owner), s.find(Some(owner), 0)), (None, None));
    }
    assert_eq!(run_out(&mut s), [("live", 3)]);
}

#[test]
fn delaying_an_owner_moves_each_of_its_timers() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    s.schedule(at(100).owner(mob), ()).unwrap();
    s.schedule(at(150).owner(mob), ()).unwrap();
    run_to(&mut s, 10);
    s.delay_owner(mob, Ticks(40)).unwrap();
    assert_eq!(ticks_to(&mut s, 200), [140, 190]);
}

#[test]
fn a_timer_at_the_last_deadline_does_not_stop_its_owner_being_delayed() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    let never = s.schedule(at(LAST_DEADLINE).owner(mob), ()).unwrap();
    let soon = s.schedule(at(5).owner(mob), ()).unwrap();
    s.delay_owner(mob, Ticks(10)).unwrap();
    assert_eq!(s.remaining(soon), Some(Ticks(15)));
    assert_eq!(s.remaining(never), Some(Ticks(LAST_DEADLINE)));
}

#[test]
fn a_last_run_still_tells_its_key_and_its_tie() {
    let mut scheduler = pulsewheel::Scheduler::new();
    let [mage, wand] = [1, 2].map(|key| scheduler.add_owner(key));
    let id = scheduler
        .schedule(after(0).owner(mage).tie(wand).key(9), ())
        .unwrap();
    let fired = scheduler.next_due().unwrap();
    assert_eq!((fired.key, fired.tie), (Some(9), Some(wand)));
    assert!(scheduler.cancel(id).unwrap_err().is_finished());
}

#[test]
fn an_owner_tells_how_many_pauses_it_is_under() {
    let mut scheduler = pulsewheel::Scheduler::<()>::new();
    let orc = scheduler.add_owner(1);
    scheduler.pause_owner(orc).unwrap();
    scheduler.pause_owner(orc).unwrap();
    assert_eq!(scheduler.owner_pauses(orc), Some(2));
    scheduler.remove_owner(orc).unwrap();
    assert_eq!(scheduler.owner_pauses(orc), None);
}

#[test]
fn a_panic_while_removing_an_owner_leaves_it_the_timers_not_reached() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    for name in ["first", "second"] {
        s.schedule(after(1).owner(mob), name).unwrap();
    }
    let removal = std::panic::AssertUnwindSafe(|| s.remove_owner_with(mob, |_| panic!("a bug")));
    assert!(std::panic::catch_unwind(removal).is_err());
    assert_eq!(s.find_owner(1), Some(mob));
    assert_eq!(run_out(&mut s), [("second", 1)]);
}
