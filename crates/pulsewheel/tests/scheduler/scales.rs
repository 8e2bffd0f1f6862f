//! Time scales and `elapse`: an owner's time at another pace than the scheduler's.

use pulsewheel::{Error, Every, Tick, Ticks, TimeScale};

use crate::support::*;

#[test]
fn a_scale_that_changes_on_every_tick_loses_nothing_to_rounding() {
    let mut s = unbounded();
    let mage = s.add_owner(1);
    s.schedule(after(200).owner(mage), ()).unwrap();
    let mut landed = Vec::new();
    for (tick, percent) in (1..200).zip([130, 100].into_iter().cycle()) {
        s.set_time_scale(mage, TimeScale::percent(percent)).unwrap();
        landed.extend(ticks_to(&mut s, tick));
    }
    assert_eq!(landed, [174]);
}

#[test]
fn every_percent_of_haste_counts_in_a_repeat() {
    for (percent, beats) in [(130, 1_300), (137, 1_370)] {
        let mut s = unbounded();
        let rogue = scaled_owner(&mut s, percent);
        s.repeat(after(20).owner(rogue), Every::rate(Ticks(20)), ())
            .unwrap();
        assert_eq!(ticks_to(&mut s, 20_001).len(), beats);
    }
}

#[test]
fn a_length_is_in_the_owners_time_and_a_tick_in_the_schedulers() {
    let mut s = unbounded();
    let mage = scaled_owner(&mut s, 200);
    let ids = [after(10), at(10)].map(|timer| s.schedule(timer.owner(mage), ()).unwrap());
    assert_eq!(ids.map(|id| s.remaining(id).unwrap()), [10, 20].map(Ticks));
    assert_eq!(ids.map(|id| s.runs_at(id).unwrap()), [5, 10].map(Tick));
    assert_eq!(ticks_to(&mut s, 30), [5, 10]);
}

#[test]
fn a_scale_is_clamped_to_a_thousandth_and_to_a_thousand_times() {
    let thousandths = |n| TimeScale::thousandths(n).to_thousandths();
    assert_eq!(
        [0, 1, 1_000_000, 1_000_001, u32::MAX].map(thousandths),
        [1, 1, 1_000_000, 1_000_000, 1_000_000]
    );
    let percent = |n| TimeScale::percent(n).to_thousandths();
    // Ten times 429,496,730 is 4 in 32 bits.
    assert_eq!(
        [0, 1, 100_000, 100_001, 429_496_730, u32::MAX].map(percent),
        [1, 10, 1_000_000, 1_000_000, 1_000_000, 1_000_000]
    );
    assert_eq!(TimeScale::percent(100), TimeScale::NORMAL);
    assert!(TimeScale::percent(99) < TimeScale::NORMAL);
}

#[test]
fn a_product_of_scales_is_clamped_at_each_step_from_the_root() {
    let mut s = unbounded();
    let mut owner = scaled_owner(&mut s, 100_000);
    for thousandths in [1_000_000, 1] {
        owner = s.add_child(owner, 0).unwrap();
        s.set_time_scale(owner, TimeScale::thousandths(thousandths))
            .unwrap();
    }
    s.schedule(after(7).owner(owner), ()).unwrap();
    assert_eq!(run_out(&mut s), [((), 7)]);
}

#[test]
fn elapsing_shortens_a_buff_and_runs_a_repeat_once_on_its_phase() {
    let mut s = unbounded();
    let player = s.add_owner(1);
    let buff = s.schedule(after(100).owner(player), "buff").unwrap();
    s.repeat(after(10).owner(player), Every::rate(Ticks(10)), "regen")
        .unwrap();
    s.elapse(player, Ticks(35)).unwrap();
    assert_eq!(s.remaining(buff), Some(Ticks(65)));
    assert_eq!(missed_to(&mut s, 16), [(0, 2), (5, 0), (15, 0)]);
}

#[test]
fn an_absence_that_is_too_long_is_refused_and_changes_nothing() {
    let mut s = unbounded();
    let player = s.add_owner(1);
    let id = s.schedule(after(1 << 41).owner(player), ()).unwrap();
    assert_eq!(s.elapse(player, Ticks((1 << 40) + 1)), Err(Error::TooFar));
    s.elapse(player, Ticks(1 << 40)).unwrap();
    assert_eq!(s.remaining(id), Some(Ticks(1 << 40)));
}
