//! Pulling sweeps pulse by pulse, through changes and jumps.

use pulsewheel::pulse::sweeps::{Sweep, Sweeps};
use pulsewheel::{Cadence, Rate, Tick};

use crate::{play, set, sweep};

#[test]
fn stages_run_on_consecutive_pulses_and_never_before_the_first() {
    let mut sweeps = set([sweep("a", 4).offset(3).then("b")]);
    assert_eq!(play(&mut sweeps, 0..9), "- - - a b - - a b");
}

#[test]
fn periods_in_seconds_follow_the_rate() {
    let mut sweeps = Sweeps::new(Rate::new(3).unwrap());
    sweeps
        .add(Sweep::new("a", Cadence::seconds(1)), ())
        .unwrap();
    assert_eq!(play(&mut sweeps, 0..4), "a - - a");
}

#[test]
fn a_late_sweep_is_fitted_round_the_running_ones() {
    let mut sweeps = set([sweep("a", 3), sweep("b", 3)]);
    assert_eq!(play(&mut sweeps, 0..3), "a b -");
    sweeps.add(sweep("c", 3).cost(Sweep::MAX_COST), ()).unwrap();
    assert_eq!(play(&mut sweeps, 3..6), "a b c");
}

#[test]
fn changes_within_a_pulse_neither_skip_nor_repeat_the_others() {
    let mut sweeps = set([]);
    let ids = ["a", "b", "c", "d"].map(|name| sweeps.add(sweep(name, 1), ()).unwrap());
    sweeps.next_due(Tick(0)).unwrap();
    assert_eq!(sweeps.next_due(Tick(0)).unwrap().name, "b");
    assert_eq!(
        [0, 2, 0].map(|index| sweeps.remove(ids[index])),
        [Some(()), Some(()), None]
    );
    sweeps.add(sweep("e", 1), ()).unwrap();
    assert_eq!(play(&mut sweeps, 0..2), "d bde");
}

#[test]
fn jumps_keep_offsets_and_make_up_for_nothing() {
    let mut sweeps = set([sweep("a", 4).offset(1).then("b")]);
    assert_eq!(
        play(&mut sweeps, [1, 400, 401, 6, 7, 1, 1, u64::MAX]),
        "a - a b - a - -"
    );
    assert_eq!(play(&mut sweeps, [1]), "a");
    sweeps.resync();
    assert_eq!(play(&mut sweeps, [1]), "a");
}

#[test]
fn pulses_allocate_nothing_once_planned() {
    let mut sweeps = set([
        sweep("a", 4).then("b"),
        sweep("c", 10).wait_for_quiet(Cadence::pulses(3)),
    ]);
    play(&mut sweeps, [0]);
    let mut ran = 0;
    let allocations = allocation_counter::measure(|| {
        for tick in 1..=40 {
            while sweeps.next_due(Tick(tick)).is_some() {
                ran += 1;
            }
        }
    });
    assert!(ran >= 23);
    assert_eq!(allocations.count_total, 0);
}
