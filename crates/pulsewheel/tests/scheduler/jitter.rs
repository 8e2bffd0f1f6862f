//! Jitter and spread, the two ways to keep repeats from landing on one tick.

use std::collections::BTreeSet;

use pulsewheel::{Config, EventId, Every, Scheduler, Tick, Ticks};

use crate::support::*;

fn runs(seed: u64, every: Every) -> Vec<u64> {
    let mut s = with(Config::unbounded().seed(seed));
    s.repeat(at(100), every.times(500), ()).unwrap();
    run_out(&mut s).into_iter().map(|(_, tick)| tick).collect()
}

/// The distinct distances of the runs from a steady beat.
fn offsets(runs: &[u64], first: u64, interval: u64) -> BTreeSet<i64> {
    let beats = (first..).step_by(interval as usize);
    runs.iter()
        .zip(beats)
        .map(|(&run, beat)| run as i64 - beat as i64)
        .collect()
}

#[test]
fn a_jittered_rate_uses_its_whole_range_and_never_drifts() {
    let runs = runs(1, Every::rate(Ticks(10)).jitter(Ticks(3)));
    assert_eq!(offsets(&runs, 100, 10), (-3..=3).collect());
}

#[test]
fn a_jittered_delay_varies_each_gap() {
    let runs = runs(1, Every::delay(Ticks(10)).jitter(Ticks(3)));
    let gaps: BTreeSet<_> = runs.windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert_eq!(gaps, (7..=13).collect());
}

#[test]
fn jitter_shifts_the_first_deadline_too() {
    let mut s = unbounded();
    for _ in 0..200 {
        s.repeat(
            at(100),
            Every::rate(Ticks(10)).jitter(Ticks(2)).times(1),
            (),
        )
        .unwrap();
    }
    assert_eq!(
        BTreeSet::from_iter(ticks_to(&mut s, 200)),
        (98..=102).collect()
    );
}

#[test]
fn jitter_is_kept_below_the_interval() {
    let every = Every::delay(Ticks(4));
    assert_eq!(
        runs(1, every.jitter(Ticks(u64::MAX))),
        runs(1, every.jitter(Ticks(3)))
    );
}

#[test]
fn the_widest_jitter_neither_drifts_nor_runs_twice_in_a_pass() {
    let runs = runs(1, Every::rate(Ticks(4)).jitter(Ticks(3)));
    assert!(runs.is_sorted_by(|a, b| a < b));
    let offsets = offsets(&runs, 100, 4);
    assert!(offsets.is_subset(&(-3..=3).collect()), "{offsets:?}");
}

#[test]
fn the_seed_decides_the_jitter() {
    let every = Every::rate(Ticks(10)).jitter(Ticks(3));
    assert_eq!(runs(1, every), runs(1, every));
    assert_ne!(runs(1, every), runs(2, every));
}

const WOBBLY: (Ticks, Ticks) = (Ticks(10), Ticks(2));

/// Changes a jittered rate first due at 100, then checks the beat that `change` says it now has.
fn assert_beat_after(change: impl Fn(&mut Scheduler<()>, EventId) -> u64) {
    for seed in 0..10 {
        let mut s = with(Config::unbounded().seed(seed));
        let id = s
            .repeat(at(100), Every::rate(WOBBLY.0).jitter(WOBBLY.1), ())
            .unwrap();
        let first = change(&mut s, id);
        let runs = ticks_to(&mut s, 2_000);
        assert_eq!(offsets(&runs, first, 10), (-2..=2).collect(), "seed {seed}");
    }
}

#[test]
fn rescheduling_restarts_a_jittered_beat() {
    assert_beat_after(|s, id| {
        s.reschedule_at(id, Tick(55)).unwrap();
        55
    });
}

#[test]
fn delaying_hastening_and_pausing_carry_a_jittered_beat_along() {
    assert_beat_after(|s, id| {
        s.delay_by(id, Ticks(7)).unwrap();
        s.hasten_by(id, Ticks(3)).unwrap();
        s.pause(id).unwrap();
        stall_to(s, 21);
        s.resume(id).unwrap();
        125
    });
}

#[test]
fn refreshing_a_jittered_repeat_keeps_its_beat() {
    assert_beat_after(|s, id| {
        s.set_every(id, Every::rate(WOBBLY.0).jitter(WOBBLY.1).times(1_000))
            .unwrap();
        100
    });
}

#[test]
fn a_stall_does_not_shift_a_jittered_beat() {
    assert_beat_after(|s, _| {
        stall_to(s, 135);
        assert_eq!(s.next_due().unwrap().missed, 3);
        140
    });
}

#[test]
fn spread_deals_each_intervals_phases_in_turn() {
    let mut s = unbounded();
    let mut first_deadline = |interval| {
        let id = s
            .repeat(at(10), Every::rate(Ticks(interval)).spread(), ())
            .unwrap();
        s.remaining(id).unwrap().0
    };
    assert_eq!(
        [3, 3, 5, 3, 5, 3].map(&mut first_deadline),
        [10, 11, 10, 12, 11, 10]
    );
}

#[test]
fn spread_evens_out_repeats_armed_on_different_ticks() {
    let mut s = unbounded();
    for tick in 0..40 {
        run_to(&mut s, tick * 3);
        s.repeat(after(1), Every::rate(Ticks(8)).spread(), ())
            .unwrap();
    }
    run_to(&mut s, 200);
    for _ in 0..16 {
        assert_eq!(s.run_tick(|_, _| {}).ran, 5);
    }
}

#[test]
fn a_stall_cannot_bunch_spread_repeats_for_good() {
    let mut s = unbounded();
    for _ in 0..40 {
        s.repeat(at(0), Every::delay(Ticks(8)).spread(), ())
            .unwrap();
    }
    stall_to(&mut s, 30);
    assert_eq!(s.run_tick(|_, _| {}).ran, 40);
    for _ in 0..16 {
        assert_eq!(s.run_tick(|_, _| {}).ran, 5);
    }
}

#[test]
fn a_jittered_rate_misses_nothing_while_less_than_an_interval_late() {
    let mut scheduler = Scheduler::with_config(Config::unbounded()).unwrap();
    for _ in 0..100 {
        scheduler
            .repeat(Ticks(10), Every::rate(Ticks(10)).jitter(Ticks(9)), ())
            .unwrap();
    }
    let mut late_runs = 0;
    for _ in 0..100 {
        scheduler.advance();
        scheduler.run_tick(|_, fired| {
            assert_eq!(fired.missed, 0);
            late_runs += fired.late.0;
        });
    }
    assert!(late_runs > 100);
}

#[test]
fn jitter_does_not_pile_first_runs_onto_the_earliest_tick() {
    let mut scheduler = Scheduler::with_config(Config::unbounded()).unwrap();
    for _ in 0..4_100 {
        scheduler
            .repeat(Ticks(0), Every::rate(Ticks(90)).jitter(Ticks(40)), ())
            .unwrap();
    }
    assert!((50..150).contains(&scheduler.run_tick(|_, _| {}).ran));
}

/// Replays depend on every bit of the generator, and only a wide range shows the low ones.
#[test]
fn jitter_follows_splitmix64() {
    const FIRST_OUTPUT_OF_SEED_0: u128 = 0xe220_a839_7b1d_cdaf;
    const REACH: u64 = 1 << 59;
    let mut s = with(Config::unbounded().seed(0));
    let every = Every::rate(Ticks(4 * REACH)).jitter(Ticks(REACH));
    s.repeat(at(REACH), every, ()).unwrap();
    let draw = (FIRST_OUTPUT_OF_SEED_0 * u128::from(2 * REACH + 1)) >> 64;
    assert_eq!(s.next_deadline(), Some(Tick(draw as u64)));
}
