//! Work that waits for a pulse with no heavy sweep.

use pulsewheel::pulse::sweeps::{QuietQueue, Sweep};
use pulsewheel::{Cadence, Tick, Ticks};

use crate::{play, set, sweep};

fn patient(name: &str, every: u64, max_wait: u64) -> Sweep {
    sweep(name, every)
        .offset(0)
        .wait_for_quiet(Cadence::pulses(max_wait))
}

#[test]
fn waiting_sweeps_take_a_quiet_pulse_each_and_keep_their_period() {
    let mut sweeps = set([
        patient("q", 6, 9).then("r"),
        patient("s", 6, 9),
        sweep("H", 6).offset(0),
        sweep("l", 6).offset(1).light(),
    ]);
    assert_eq!(play(&mut sweeps, 0..10), "H lq r s - - H lq r s");
}

#[test]
fn a_sweep_waits_no_longer_than_its_maximum_or_its_period() {
    let mut sweeps = set([sweep("H", 1), patient("q", 4, 2), patient("s", 4, 99)]);
    assert_eq!(play(&mut sweeps, 0..8), "H H Hq Hs H H Hq Hs");
}

#[test]
fn five_areas_reset_on_the_next_five_quiet_pulses() {
    let mut sweeps = set([sweep("H", 3), sweep("l", 1).light()]);
    let mut resets = QuietQueue::new(Ticks(100));
    (0..5).for_each(|area| resets.push(Tick(0), area));
    let mut seen = Vec::new();
    for tick in 0..10 {
        play(&mut sweeps, [tick]);
        while let Some(area) = resets.release(Tick(tick), sweeps.is_quiet(Tick(tick))) {
            seen.push((tick, area));
        }
    }
    assert_eq!(seen, [(1, 0), (2, 1), (4, 2), (5, 3), (7, 4)]);
}

#[test]
fn queued_items_do_not_starve_even_when_time_goes_back() {
    let mut queue = QuietQueue::new(Ticks(2));
    ['a', 'b', 'c']
        .into_iter()
        .for_each(|item| queue.push(Tick(1000), item));
    queue.retain(|&item| item != 'b');
    let released = [0, 1, 2, 3].map(|tick| queue.release(Tick(tick), false));
    assert_eq!(released, [None, None, Some('a'), Some('c')]);
}

#[test]
fn a_long_line_that_is_moving_keeps_to_quiet_pulses() {
    let mut resets = QuietQueue::new(Ticks(40));
    (0..100).for_each(|area| resets.push(Tick(0), area));
    for tick in 0..200 {
        let is_quiet = tick % 2 == 0;
        assert_eq!(resets.release(Tick(tick), is_quiet).is_some(), is_quiet);
    }
}
