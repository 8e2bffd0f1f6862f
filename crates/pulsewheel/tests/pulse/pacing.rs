//! The pacer, told the time by hand.

use std::time::Duration;

use pulsewheel::pulse::pacing::{Overrun, Pace, Pacer, Speed};
use pulsewheel::{Rate, SystemClock};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A pacer whose first pulse, at time zero, is done.
fn started(rate: u32, overrun: Overrun) -> Pacer {
    let mut pacer = Pacer::new(Rate::new(rate).unwrap(), overrun);
    assert_eq!(pulses_at(&mut pacer, Duration::ZERO), 1);
    pacer
}

/// Runs all that is due, with pulses that take no time.
fn pulses_at(pacer: &mut Pacer, now: Duration) -> usize {
    std::iter::repeat_with(|| pacer.poll(now))
        .take_while(|pace| matches!(pace, Pace::Run(_)))
        .count()
}

/// When each pulse starts, and whether there was a wait before it.
fn play(
    pacer: &mut Pacer,
    costs: impl IntoIterator<Item = u64>,
    overshoot: u64,
) -> Vec<(u64, bool)> {
    let mut now = Duration::ZERO;
    let run = |cost| {
        let mut waited = false;
        while let Pace::WaitUntil(time) = pacer.poll(now) {
            (now, waited) = (time + ms(overshoot), true);
        }
        let start = now.as_millis() as u64;
        now += ms(cost);
        (start, waited)
    };
    costs.into_iter().map(run).collect()
}

fn at_20_hz(overrun: Overrun) -> Pacer {
    Pacer::new(Rate::new(20).unwrap(), overrun)
}

#[test]
fn sleeps_that_overshoot_do_not_add_up() {
    for overrun in [Overrun::default(), Overrun::Skip, Overrun::Drift] {
        assert_eq!(play(&mut at_20_hz(overrun), [1; 201], 4)[200].0, 10_004);
    }
}

#[test]
fn not_a_nanosecond_is_lost_to_rounding() {
    let mut pacer = started(100, Overrun::CatchUp(1_000));
    let times = [333_333_333, 666_666_666, 999_999_999, 1_000_000_000];
    assert_eq!(
        times.map(|nanos| pulses_at(&mut pacer, Duration::from_nanos(nanos))),
        [33, 33, 33, 1]
    );
}

#[test]
fn a_rate_that_does_not_divide_a_second_is_exact_after_a_century() {
    let (mut pacer, seconds) = (started(3, Overrun::Skip), 100 * 365 * 86_400);
    assert_eq!(pulses_at(&mut pacer, Duration::from_secs(seconds)), 1);
    assert_eq!(
        pacer.totals().pulses + pacer.totals().dropped,
        3 * seconds + 1
    );
}

#[test]
fn lasting_overload_never_runs_more_than_the_limit_in_a_row() {
    let mut pacer = at_20_hz(Overrun::CatchUp(5));
    let starts = play(&mut pacer, [80; 100], 0);
    assert_eq!(
        starts.chunk_by(|_, next| !next.1).map(<[_]>::len).max(),
        Some(5)
    );
    assert!(pacer.totals().dropped > 50);
}

#[test]
fn after_a_jump_of_an_hour_five_run_and_the_rest_are_reported_dropped() {
    let (mut pacer, hour) = (started(20, Overrun::CatchUp(5)), Duration::from_hours(1));
    assert!(matches!(pacer.poll(hour), Pace::Run(beat) if beat.dropped == 71_995));
    assert_eq!(pulses_at(&mut pacer, hour), 4);
    assert_eq!(
        (pacer.totals().dropped, pacer.totals().drift),
        (71_995, hour - ms(250))
    );
}

#[test]
fn each_policy_has_its_way_after_one_long_pulse() {
    for (overrun, expected, dropped, drift) in [
        (Overrun::default(), [0, 120, 120, 150], 0, 0),
        (Overrun::Skip, [0, 150, 200, 250], 2, 100),
        (Overrun::Drift, [0, 120, 170, 220], 0, 70),
    ] {
        let mut pacer = at_20_hz(overrun);
        assert_eq!(
            Vec::from_iter(play(&mut pacer, [120, 0, 0, 0], 0).iter().map(|it| it.0)),
            expected
        );
        assert_eq!(
            (pacer.totals().dropped, pacer.totals().drift),
            (dropped, ms(drift))
        );
    }
}

#[test]
fn nothing_is_owed_for_a_freeze_even_one_that_no_poll_saw() {
    for polled in [true, false] {
        let (mut pacer, hour) = (started(20, Overrun::default()), Duration::from_hours(1));
        pacer.control().freeze();
        assert!(!polled || pacer.poll(hour) == Pace::Frozen);
        pacer.control().thaw();
        assert_eq!(
            (pulses_at(&mut pacer, hour), pacer.totals().dropped),
            (1, 0)
        );
    }
}

#[test]
fn steps_end_frozen_and_a_sprint_ends_on_a_new_beat() {
    let mut pacer = started(4, Overrun::default());
    let control = pacer.control();
    control.sprint(1_000);
    assert_eq!(pulses_at(&mut pacer, ms(10)), 1_000);
    assert_eq!(pacer.poll(ms(10)), Pace::WaitUntil(ms(260)));
    control.step(2);
    assert_eq!(pulses_at(&mut pacer, ms(20)), 2);
    assert_eq!(pacer.poll(ms(9_000)), Pace::Frozen);
    assert!(control.is_frozen());
}

#[test]
fn a_new_speed_takes_effect_without_a_burst() {
    let mut pacer = started(4, Overrun::default());
    pacer.control().set_speed("0.5".parse().unwrap());
    assert_eq!(pacer.poll(ms(100)), Pace::WaitUntil(ms(500)));
    pacer.control().set_speed("10x".parse().unwrap());
    assert_eq!(pulses_at(&mut pacer, ms(400)), 1);
    assert_eq!(pacer.poll(ms(400)), Pace::WaitUntil(ms(425)));
    for wrong in ["0", "-1", "1001", "NaN", "fast"] {
        assert!(wrong.parse::<Speed>().is_err());
    }
}

#[test]
fn a_clock_that_steps_back_only_makes_it_wait() {
    let mut pacer = started(4, Overrun::default());
    pulses_at(&mut pacer, ms(500));
    assert_eq!(pacer.poll(ms(100)), Pace::WaitUntil(ms(750)));
}

#[test]
fn catching_up_agrees_with_counting_beats_one_by_one() {
    for seed in 0..200 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let most = dice.u32(1..6);
        let mut pacer = started(20, Overrun::CatchUp(most));
        let (mut now, mut next_due, mut in_a_row, mut dropped) = (0, 50, 0, 0);
        for _ in 0..300 {
            now += dice.u64(..400) >> dice.u8(..6);
            in_a_row *= u32::from(now > next_due);
            let mut owed = Vec::from_iter((next_due..=now).step_by(50));
            while owed.len() > (most - in_a_row) as usize {
                (next_due, dropped) = (owed.remove(0) + 50, dropped + 1);
            }
            let pace = pacer.poll(ms(now));
            if owed.is_empty() {
                assert_eq!(pace, Pace::WaitUntil(ms(next_due)), "seed {seed}");
                in_a_row = 0;
            } else {
                assert!(
                    matches!(pace, Pace::Run(beat) if beat.late == ms(now - next_due)),
                    "seed {seed}"
                );
                (next_due, in_a_row) = (next_due + 50, in_a_row + 1);
            }
            assert_eq!(pacer.totals().dropped, dropped, "seed {seed}");
        }
    }
}

#[test]
fn orders_from_another_thread_wake_the_blocking_runner() {
    let mut pacer = Pacer::new(Rate::default(), Overrun::default());
    let (control, (pulsed, pulses)) = (pacer.control(), std::sync::mpsc::channel());
    control.freeze();
    let runner = std::thread::spawn(move || {
        pacer.run(&SystemClock::new(), |_| pulsed.send(()).unwrap());
        pacer.totals().pulses
    });
    for _ in 0..50 {
        control.step(1);
        pulses.recv().unwrap();
    }
    control.stop();
    assert_eq!(runner.join().unwrap(), 50);
}
