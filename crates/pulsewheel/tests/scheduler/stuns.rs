//! Timers that pause or hold an owner while they are pending: stuns and casts.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pulsewheel::{Error, EventId, Owner, Ticks};

use crate::support::*;

/// A boss in a 40-tick cast that holds its abilities.
fn casting_boss() -> (Named, Owner, Owner) {
    let mut s = unbounded();
    let boss = s.add_owner(1);
    let abilities = s.add_child(boss, 0).unwrap();
    s.schedule(after(40).owner(boss).holding(abilities), "cast")
        .unwrap();
    (s, boss, abilities)
}

#[test]
fn an_ability_due_in_a_cast_waits_for_its_end_and_the_enrage_is_on_time() {
    let (mut s, _, abilities) = casting_boss();
    s.schedule(at(10).owner(abilities), "cleave").unwrap();
    s.schedule(at(60).owner(abilities), "enrage").unwrap();
    assert_eq!(
        run_out(&mut s),
        [("cast", 40), ("cleave", 41), ("enrage", 60)]
    );
}

#[test]
fn a_released_ability_that_starts_a_cast_keeps_the_next_one_waiting() {
    let (mut s, boss, abilities) = casting_boss();
    s.schedule(at(20).owner(abilities), "cleave").unwrap();
    s.schedule(at(10).owner(abilities), "fireball").unwrap();
    run_to(&mut s, 41);
    let report = s.run_tick(|s, fired| {
        assert_eq!((fired.event, fired.late), ("fireball", Ticks(31)));
        s.schedule(after(30).owner(boss).holding(abilities), "second cast")
            .unwrap();
    });
    assert_eq!((report.ran, report.deferred), (1, 0));
    assert_eq!(run_out(&mut s), [("second cast", 71), ("cleave", 72)]);
}

/// A victim that was 5 ticks from a swing when it was stunned for 100. That was 10 ticks ago.
struct Stunned {
    s: Named,
    caster: Owner,
    victim: Owner,
    stun: EventId,
}

impl Stunned {
    fn new() -> Self {
        let mut s = unbounded();
        let [caster, victim] = [1, 2].map(|key| s.add_owner(key));
        s.schedule(after(5).owner(victim), "swing").unwrap();
        let stun = s
            .schedule(after(100).owner(caster).pausing(victim).key(0), "stun")
            .unwrap();
        assert_eq!(run_to(&mut s, 10), []);
        Self {
            s,
            caster,
            victim,
            stun,
        }
    }
}

#[test]
fn a_victim_runs_again_however_its_stun_is_cancelled() {
    let endings: [fn(&mut Stunned) -> bool; 4] = [
        |it| it.s.cancel(it.stun).is_ok(),
        |it| it.s.remove_owner(it.caster).is_ok(),
        |it| it.s.cancel_owned(it.caster, |_| true).is_ok(),
        |it| it.s.cancel_aimed_at(it.victim, |_| true).is_ok(),
    ];
    for end in endings {
        let mut it = Stunned::new();
        assert!(end(&mut it));
        assert_eq!(run_out(&mut it.s), [("swing", 15)]);
    }
}

#[test]
fn resuming_a_victim_does_not_undo_its_stun() {
    let Stunned { mut s, victim, .. } = Stunned::new();
    s.resume_owner(victim).unwrap();
    assert_eq!(s.owner_pauses(victim), Some(0));
    assert_eq!(run_out(&mut s), [("stun", 100), ("swing", 105)]);
}

#[test]
fn a_stun_that_is_set_again_pauses_its_victim_once() {
    let mut it = Stunned::new();
    let again = after(20).owner(it.caster).pausing(it.victim).key(0);
    it.s.set(again, "new stun").unwrap();
    assert_eq!(run_out(&mut it.s), [("new stun", 30), ("swing", 35)]);
}

#[test]
fn a_stun_keeps_its_time_while_its_dungeon_is_paused() {
    let mut s = unbounded();
    let [dungeon, player] = [1, 2].map(|key| s.add_owner(key));
    s.set_parent(player, Some(dungeon)).unwrap();
    let actions = s.add_child(player, 0).unwrap();
    s.schedule(after(5).owner(actions), "swing").unwrap();
    let stun = s
        .schedule(after(30).owner(player).pausing(actions), "stun")
        .unwrap();
    run_to(&mut s, 10);
    s.pause_owner(dungeon).unwrap();
    assert_eq!(run_to(&mut s, 100), []);
    s.resume_owner(dungeon).unwrap();
    assert_eq!(s.remaining(stun), Some(Ticks(20)));
    assert_eq!(run_out(&mut s), [("stun", 120), ("swing", 125)]);
}

#[test]
fn the_last_of_tie_pausing_and_holding_wins() {
    let mut s = unbounded();
    let [caster, first, last] = [1, 2, 3].map(|key| s.add_owner(key));
    let swings = [first, last].map(|mob| s.schedule(after(5).owner(mob), ()).unwrap());
    let spell = after(9).owner(caster);
    for (timer, paused_and_held) in [
        (spell.pausing(first).tie(last), (false, false)),
        (spell.holding(first).pausing(last), (true, false)),
        (spell.pausing(first).holding(last), (false, true)),
    ] {
        let id = s.schedule(timer, ()).unwrap();
        assert_eq!(s.info(id).unwrap().tie, Some(last));
        let infos = swings.map(|swing| s.info(swing).unwrap());
        assert_eq!(
            infos.map(|info| (info.paused, info.held)),
            [(false, false), paused_and_held]
        );
        s.cancel(id).unwrap();
    }
}

#[test]
fn a_timer_cannot_stop_itself_when_armed_or_by_a_later_move() {
    let mut it = Stunned::new();
    let buffs = it.s.add_child(it.victim, 0).unwrap();
    for owner in [it.victim, buffs] {
        let timer = after(1).owner(owner);
        for timer in [timer.pausing(it.victim), timer.holding(it.victim)] {
            let refused = it.s.schedule(timer, "endless").unwrap_err();
            assert_eq!(refused.reason, Error::StopsItself);
        }
    }
    let moved = it.s.set_parent(it.caster, Some(buffs));
    assert_eq!(moved, Err(Error::StopsItself));
    assert_eq!(it.s.parent(it.caster), None);
}

#[test]
fn a_panic_while_removing_a_caster_ends_just_the_stuns_that_were_reached() {
    for (fatal, still_stunned) in [("stun", true), ("curse", true), ("second stun", false)] {
        let Stunned { mut s, caster, .. } = Stunned::new();
        let spells = s.add_child(caster, 0).unwrap();
        let other = s.add_owner(3);
        s.schedule(after(1).owner(caster), "curse").unwrap();
        s.schedule(after(50).owner(spells).pausing(other), "second stun")
            .unwrap();
        let kick = s.schedule(after(7).owner(other), "kick").unwrap();

        let removal = || s.remove_owner_with(caster, |timer| assert_ne!(timer.event, fatal));
        assert!(catch_unwind(AssertUnwindSafe(removal)).is_err());
        s.check_invariants().unwrap();
        assert_eq!(s.find_child(caster, 0), Some(spells));
        assert_eq!(s.info(kick).unwrap().paused, still_stunned, "{fatal}");
        assert!(run_to(&mut s, 16).contains(&("swing", 15)), "{fatal}");

        s.remove_owner(caster).unwrap();
        let kicks_at = if still_stunned { 23 } else { 17 };
        assert_eq!(run_out(&mut s), [("kick", kicks_at)]);
    }
}
