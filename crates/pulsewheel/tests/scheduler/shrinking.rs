//! `shrink_to_fit` changes nothing but the room held. What it gives back is tested in `memory`.

use pulsewheel::diagnostics::Query;
use pulsewheel::{Error, Ticks};

use crate::support::*;

#[test]
fn old_ids_and_owners_stay_refused_when_their_room_is_used_again() {
    let mut s = unbounded();
    let mut spike = || {
        let owners = Vec::from_iter((0..5_000).map(|key| s.add_owner(key)));
        let arm = |&owner| s.schedule(after(9).owner(owner), ()).unwrap();
        let ids = Vec::from_iter(owners.iter().map(arm));
        for &owner in &owners {
            s.remove_owner(owner).unwrap();
        }
        s.shrink_to_fit();
        assert!(ids.iter().all(|&id| s.cancel(id) == Err(Error::Inactive)));
        (owners, ids)
    };
    let spikes = [spike(), spike()];
    for key in 0..6_000 {
        let owner = s.add_owner(key);
        s.schedule(after(9).owner(owner), ()).unwrap();
    }
    for (owners, ids) in spikes {
        assert!(ids.iter().all(|&id| s.cancel(id) == Err(Error::Stale)));
        assert!(
            owners
                .iter()
                .all(|&it| s.pause_owner(it) == Err(Error::DeadOwner))
        );
    }
    s.check_invariants().unwrap();
}

#[test]
fn a_timer_armed_at_the_top_of_a_spike_is_still_found_listed_and_run() {
    let mut s = unbounded();
    for _ in 0..20_000 {
        s.schedule(after(0), "spark").unwrap();
    }
    let mage = s.add_owner(1);
    let id = s.schedule(at(5).owner(mage).key(3), "curse").unwrap();
    run_to(&mut s, 1);
    s.shrink_to_fit();

    assert_eq!(s.health().capacity.slots, 1);
    assert_eq!(s.find(Some(mage), 3), Some(id));
    let pages = std::iter::successors(Some(s.inspect(&Query::all())), |page| {
        Some(s.inspect(page.next.as_ref()?))
    });
    assert!(pages.flat_map(|page| page.timers).map(|it| it.id).eq([id]));
    for _ in 0..30_000 {
        s.schedule(after(0), "spark").unwrap();
    }
    s.delay_by(id, Ticks(1)).unwrap();
    assert_eq!(run_out(&mut s).last(), Some(&("curse", 6)));
}
