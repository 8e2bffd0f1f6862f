//! Each side of every size at which the wheel changes how it stores timers: the chunks of one
//! tick, the widths of the ring, and the heap beyond it.

use pulsewheel::{Config, Scheduler, Tick};

use crate::support::*;

/// Enough pending timers to hold the ring at its narrowest, a middle and its widest width.
const POPULATIONS: [u32; 3] = [0, 20_000, 600_000];

fn edge_delays() -> Vec<u64> {
    let mut delays = vec![0, 1, 299, 300, 301, 599, 600, 601];
    delays.extend((6..=19).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]));
    delays.sort_unstable();
    delays
}

fn add_ballast(s: &mut Scheduler<u64>, count: u32) {
    for _ in 0..count {
        s.schedule(at(LAST_DEADLINE), 0).unwrap();
    }
}

#[test]
fn every_delay_fires_on_its_tick() {
    for (population, start) in POPULATIONS
        .into_iter()
        .flat_map(|n| [(n, 0), (n, (1 << 18) - 1)])
    {
        let mut s = with(Config::unbounded().start_at(Tick(start)));
        add_ballast(&mut s, population);
        let expected: Vec<_> = edge_delays()
            .into_iter()
            .map(|delay| (delay, start + delay))
            .collect();
        for &(delay, _) in expected.iter().rev() {
            s.schedule(after(delay), delay).unwrap();
        }
        assert_eq!(
            run_to(&mut s, start + (1 << 19) + 2),
            expected,
            "among {population}"
        );
    }
}

#[test]
fn from_a_handler_only_a_delay_of_zero_changes() {
    let mut s = unbounded();
    s.schedule(at(0), 0).unwrap();
    s.run_tick(|s, _| {
        for delay in edge_delays() {
            s.schedule(after(delay), delay).unwrap();
        }
    });
    let expected: Vec<_> = edge_delays()
        .into_iter()
        .map(|delay| (delay, delay.max(1)))
        .collect();
    assert_eq!(run_out(&mut s), expected);
}

#[test]
fn timers_armed_at_every_distance_from_one_tick_fire_in_the_order_armed() {
    const DEADLINE: u64 = 300_000;
    let mut s = unbounded();
    for tick in 0..DEADLINE {
        s.schedule(at(DEADLINE), 2 * tick).unwrap();
        s.schedule(at(DEADLINE), 2 * tick + 1).unwrap();
        assert_eq!(s.run_tick(|_, _| {}).ran, 0);
    }
    assert!(
        run_out(&mut s)
            .into_iter()
            .eq((0..2 * DEADLINE).map(|n| (n, DEADLINE)))
    );
}

#[test]
fn ties_keep_their_order_while_the_ring_widens() {
    let mut s = unbounded();
    let mut expected = Vec::new();
    for round in 0..18 {
        add_ballast(&mut s, 1 << round);
        for delay in edge_delays().into_iter().filter(|&delay| delay > 18) {
            s.schedule(at(delay), round).unwrap();
            expected.push((round, delay));
        }
        s.advance();
    }
    expected.sort_by_key(|&(_, tick)| tick);
    assert_eq!(run_to(&mut s, (1 << 19) + 2), expected);
}

#[test]
fn cancelling_any_run_of_one_ticks_timers_keeps_the_rest_in_order() {
    const EDGES: [usize; 16] = [0, 1, 2, 3, 8, 9, 10, 11, 32, 33, 41, 42, 43, 74, 75, 107];
    let pairs = || {
        EDGES
            .into_iter()
            .flat_map(|to| EDGES.map(|from| (from, to)))
            .filter(|(a, b)| a <= b)
    };
    for deadline in [0, 5, 1 << 20] {
        for count in EDGES {
            for (from, to) in pairs().filter(|&(_, to)| to <= count) {
                let mut s = unbounded();
                let ids: Vec<_> = (0..count)
                    .map(|n| s.schedule(at(deadline), n).unwrap())
                    .collect();
                for (n, &id) in ids.iter().enumerate().take(to).skip(from) {
                    assert_eq!(s.cancel(id), Ok(n));
                }
                s.schedule(at(deadline), count).unwrap();
                let expected: Vec<_> = (0..from).chain(to..=count).map(|n| (n, deadline)).collect();
                assert_eq!(run_out(&mut s), expected, "{from}..{to} of {count}");
            }
        }
    }
}

#[test]
fn a_backlog_older_than_the_ring_is_wide_keeps_its_order() {
    let mut s = unbounded();
    for tick in 0..10_000 {
        s.schedule(after(1), tick).unwrap();
        s.advance();
    }
    assert!(
        run_out(&mut s)
            .into_iter()
            .eq((0..10_000).map(|n| (n, 10_000)))
    );
}
