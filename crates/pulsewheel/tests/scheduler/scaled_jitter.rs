//! Jitter and spread where a beat is not a whole tick: under a scale, or with a period.

use std::time::Duration;

use pulsewheel::{Every, Rate, Scheduler, Ticks, TimeScale};

use crate::support::*;

const FIRST: u64 = 100;
const PERCENTS: [u32; 5] = [25, 70, 100, 130, 200];

/// An interval in thousandths of a tick.
fn period(thousandths: u64) -> Every {
    Every::period(Duration::from_millis(thousandths), Rate::new(1).unwrap())
}

fn runs(percent: u32, every: Every) -> Vec<u64> {
    let mut s = unbounded();
    let mob = scaled_owner(&mut s, percent);
    s.repeat(after(FIRST).owner(mob), every.times(2_000), ())
        .unwrap();
    run_out(&mut s).into_iter().map(|(_, tick)| tick).collect()
}

/// Checks that every run is within `jitter` of the owner's ticks from its steady beat, and that
/// both bounds are reached.
fn assert_wobbles(percent: u32, interval: u64, jitter: u64, runs: &[u64]) {
    let tick_of = |thousandths: u64| thousandths.div_ceil(10 * u64::from(percent));
    let beats = (FIRST * 1_000..).step_by(interval as usize);
    let (mut earliest, mut latest) = (false, false);
    for (&run, beat) in runs.iter().zip(beats) {
        let bounds = tick_of(beat - jitter * 1_000)..=tick_of(beat + jitter * 1_000);
        assert!(bounds.contains(&run), "{percent}%: {run} not in {bounds:?}");
        earliest |= run == *bounds.start();
        latest |= run == *bounds.end();
    }
    assert!(earliest && latest, "{percent}%: the range is not used");
}

#[test]
fn jitter_is_in_the_owners_time_and_a_scaled_rate_never_drifts() {
    for percent in PERCENTS {
        let runs = runs(percent, Every::rate(Ticks(20)).jitter(Ticks(6)));
        assert_wobbles(percent, 20_000, 6, &runs);
    }
}

#[test]
fn the_first_run_of_a_scaled_repeat_may_come_as_early_as_its_delay_allows() {
    let mut s = unbounded();
    let mob = scaled_owner(&mut s, 50);
    let every = Every::rate(Ticks(20)).jitter(Ticks(6)).times(1);
    for _ in 0..1_000 {
        s.repeat(after(3).owner(mob), every, ()).unwrap();
    }
    let mut ticks = ticks_to(&mut s, 30);
    ticks.dedup();
    assert_eq!(ticks, [0, 2, 4, 6, 8, 10, 12, 14, 16, 18]);
}

#[test]
fn a_jittered_period_never_drifts() {
    for percent in PERCENTS {
        let runs = runs(percent, period(9_337).jitter(Ticks(3)));
        assert_wobbles(percent, 9_337, 3, &runs);
    }
}

#[test]
fn a_jittered_delay_varies_each_gap_in_the_owners_time() {
    let runs = runs(50, Every::delay(Ticks(10)).jitter(Ticks(3)));
    let gaps = runs.windows(2).map(|pair| pair[1] - pair[0]);
    assert_eq!((gaps.clone().min(), gaps.max()), (Some(14), Some(26)));
}

#[test]
fn a_period_under_a_tick_has_no_room_for_jitter() {
    assert_eq!(
        runs(10, period(700).jitter(Ticks(5))),
        runs(10, period(700))
    );
}

#[test]
fn the_widest_jitter_loses_no_beat_at_any_scale() {
    for percent in [70, 130, 300, 1_000] {
        for (interval, every) in [(4_000, Every::rate(Ticks(4))), (2_500, period(2_500))] {
            let mut s = unbounded();
            let mob = scaled_owner(&mut s, percent);
            s.repeat(after(0).owner(mob), every.jitter(Ticks(u64::MAX)), ())
                .unwrap();
            let runs = missed_to(&mut s, 10_001);
            let beats: u64 = runs.iter().map(|(_, missed)| 1 + missed).sum();
            let steady = 1 + 10_000 * 10 * u64::from(percent) / interval;
            assert!(
                beats.abs_diff(steady) <= 1,
                "{percent}%, {interval}: {beats} beats, not {steady}"
            );
        }
    }
}

#[test]
fn changes_of_scale_do_not_shift_a_jittered_beat() {
    let mut s = unbounded();
    let mob = s.add_owner(1);
    let every = Every::rate(Ticks(20)).jitter(Ticks(4));
    s.repeat(after(FIRST).owner(mob), every, ()).unwrap();
    let mut runs = Vec::new();
    // Each pair of ticks is two of the owner's, so it is never a whole tick ahead.
    for (tick, percent) in (1..20_000).zip([130, 70].into_iter().cycle()) {
        s.set_time_scale(mob, TimeScale::percent(percent)).unwrap();
        s.run_tick(|_, _| runs.push(tick - 1));
    }
    assert_wobbles(100, 20_000, 4, &runs);
}

fn spread_population(percent: u32, count: usize, every: Every) -> Scheduler<()> {
    let mut s = unbounded();
    let zone = scaled_owner(&mut s, percent);
    for _ in 0..count {
        s.repeat(after(1).owner(zone), every.spread(), ()).unwrap();
    }
    s
}

fn pass_sizes(s: &mut Scheduler<()>, passes: usize) -> Vec<u64> {
    Vec::from_iter((0..passes).map(|_| s.run_tick(|_, _| {}).ran))
}

#[test]
fn spread_deals_the_ticks_of_the_owners_time() {
    for (percent, sizes) in [(200, [10, 10]), (50, [0, 5])] {
        let mut s = spread_population(percent, 40, Every::rate(Ticks(8)));
        run_to(&mut s, 1);
        assert_eq!(pass_sizes(&mut s, 400), sizes.repeat(200), "{percent}%");
    }
}

#[test]
fn spread_repeats_stay_spread_under_a_scale_that_does_not_divide_them() {
    let mut s = spread_population(130, 100, Every::rate(Ticks(20)));
    run_to(&mut s, 1);
    let sizes = pass_sizes(&mut s, 2_000);
    assert!(sizes.iter().all(|size| [5, 10].contains(size)), "{sizes:?}");
    assert_eq!(sizes.iter().sum::<u64>(), 13_000);
}

#[test]
fn a_spread_period_is_dealt_over_its_interval_rounded_up() {
    let mut s = spread_population(100, 30, period(2_500));
    assert_eq!(pass_sizes(&mut s, 4), [0, 10, 10, 10]);
    let sizes = pass_sizes(&mut s, 1_000);
    assert!(
        sizes.iter().all(|size| [10, 20].contains(size)),
        "{sizes:?}"
    );
    assert_eq!(sizes.iter().sum::<u64>(), 12_000);
}
