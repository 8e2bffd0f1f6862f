//! Sliced sweeps under churn.

use std::collections::BTreeSet;

use pulsewheel::pulse::sweeps::Roster;
use pulsewheel::{Tick, Ticks};

fn share(roster: &mut Roster<u32>, tick: u64) -> Vec<u32> {
    std::iter::from_fn(|| roster.next(Tick(tick))).collect()
}

#[test]
fn each_entity_is_visited_once_a_period_whatever_joins_or_leaves() {
    for seed in 0..200 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (period, ids) = (dice.u64(1..8), dice.u32(1..60));
        let (mut roster, mut present) = (Roster::new(Ticks(period)), BTreeSet::new());
        for start in (0..20).map(|lap| lap * period) {
            let mut owed = present.clone();
            for tick in start..start + period {
                loop {
                    let visited = roster.next(Tick(tick));
                    assert!(visited.is_none_or(|id| owed.remove(&id)), "seed {seed}");
                    let (joiner, leaver) = (dice.u32(..ids), dice.u32(..ids * 2));
                    assert_eq!(roster.join(joiner), present.insert(joiner), "seed {seed}");
                    assert_eq!(roster.leave(leaver), present.remove(&leaver), "seed {seed}");
                    owed.remove(&leaver);
                    if visited.is_none() {
                        break;
                    }
                }
            }
            assert!(owed.is_empty(), "seed {seed}");
            assert_eq!(
                roster.iter().collect::<BTreeSet<_>>(),
                present,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn shares_stay_even_and_in_order_when_whole_shares_leave() {
    let mut roster = Roster::new(Ticks(4));
    roster.extend(0..16);
    let first: Vec<_> = (0..4).map(|tick| share(&mut roster, tick)).collect();
    for &id in first[1].iter().chain(&first[2]) {
        roster.leave(id);
    }
    let second: Vec<_> = (4..8).map(|tick| share(&mut roster, tick)).collect();
    assert_eq!(second, [[0, 1], [2, 3], [12, 13], [14, 15]]);
}

#[test]
fn jumps_in_time_neither_skip_nor_bunch_entities() {
    let mut roster = Roster::new(Ticks(4));
    roster.extend(0..4);
    assert_eq!(
        [7, 900, 2, 3, 4].map(|tick| share(&mut roster, tick)),
        [[0], [1], [2], [3], [0]]
    );
}
