//! The pacer under orders and at its extremes: changes of speed, sleep, odd rates and long uptimes.

use std::thread;
use std::time::Duration;

use pulsewheel::Rate;
use pulsewheel::pulse::pacing::{Beat, Overrun, Pace, Pacer};

const POLICIES: [Overrun; 3] = [Overrun::CatchUp(5), Overrun::Skip, Overrun::Drift];

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A pacer whose first pulse, at `origin`, is done.
fn started(rate: u32, overrun: Overrun, origin: Duration) -> Pacer {
    let mut pacer = Pacer::new(Rate::new(rate).unwrap(), overrun);
    beat(&mut pacer, origin);
    wait(&mut pacer, origin);
    pacer
}

#[track_caller]
fn beat(pacer: &mut Pacer, now: Duration) -> Beat {
    match pacer.poll(now) {
        Pace::Run(beat) => beat,
        other => panic!("expected a pulse at {now:?}, not {other:?}"),
    }
}

#[track_caller]
fn wait(pacer: &mut Pacer, now: Duration) -> Duration {
    match pacer.poll(now) {
        Pace::WaitUntil(time) => time,
        other => panic!("expected a wait at {now:?}, not {other:?}"),
    }
}

#[test]
fn changes_of_speed_do_not_add_up_late_wake_ups() {
    for overrun in POLICIES {
        let mut pacer = started(20, overrun, ms(0));
        let mut now = ms(0);
        for speed in ["2", "0.5"].repeat(100) {
            pacer.control().set_speed(speed.parse().unwrap());
            now = wait(&mut pacer, now) + ms(4);
            beat(&mut pacer, now);
        }
        assert_eq!(now, ms(100 * (25 + 100) + 4), "{overrun:?}");
    }
}

#[test]
fn a_change_of_speed_does_not_hide_a_stall() {
    for (overrun, dropped) in POLICIES.into_iter().zip([199, 199, 0]) {
        let mut pacer = started(20, overrun, ms(0));
        pacer.control().set_speed("2".parse().unwrap());
        assert_eq!(beat(&mut pacer, ms(10_000)).dropped, dropped);
        assert_eq!(wait(&mut pacer, ms(10_000)), ms(10_025));
        assert_eq!(pacer.totals().drift, ms(9_950), "{overrun:?}");
    }
}

#[test]
fn every_rate_fills_a_second_exactly_at_any_uptime() {
    for origin in [0, 1 << 40, u64::MAX - 2].map(Duration::from_secs) {
        for rate in 1..=1_000 {
            let mut pacer = started(rate, Overrun::Skip, origin);
            let mut now = origin;
            for _ in 0..rate {
                now = wait(&mut pacer, now);
                assert_eq!(wait(&mut pacer, now - Duration::from_nanos(1)), now);
                assert_eq!(beat(&mut pacer, now).late, ms(0));
            }
            assert_eq!(now - origin, ms(1_000), "rate {rate}");
        }
    }
}

#[test]
fn a_slow_sprint_owes_nothing_afterwards() {
    for overrun in POLICIES {
        let mut pacer = started(4, overrun, ms(0));
        pacer.control().sprint(10);
        for now in (0..10).map(|second| ms(second * 1_000)) {
            assert!(beat(&mut pacer, now).deadline <= now);
        }
        assert_eq!(wait(&mut pacer, ms(9_010)), ms(9_250));
        assert_eq!((pacer.totals().dropped, pacer.totals().drift), (0, ms(0)));
    }
}

#[test]
fn a_step_has_one_period_at_the_current_speed() {
    let mut pacer = started(4, Overrun::default(), ms(0));
    pacer.control().set_speed("2".parse().unwrap());
    pacer.control().step(1);
    let step = beat(&mut pacer, ms(7_000));
    assert_eq!((step.deadline, step.period), (ms(7_125), ms(125)));
    assert_eq!(pacer.poll(ms(8_000)), Pace::Frozen);
}

#[test]
fn an_order_between_a_poll_and_a_sleep_is_not_missed() {
    let mut pacer = started(4, Overrun::default(), ms(0));
    pacer.sleep(Duration::ZERO);
    let control = pacer.control();
    thread::spawn(move || control.stop()).join().unwrap();
    pacer.sleep(Duration::MAX);
    assert_eq!(pacer.poll(ms(1)), Pace::Stopped);
}

#[test]
fn random_changes_of_speed_agree_with_adding_up_periods() {
    let periods = [("0.25", 200), ("0.5", 100), ("1", 50), ("2", 25), ("5", 10)];
    for seed in 0..200 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let mut pacer = started(20, POLICIES[dice.usize(..3)], ms(0));
        let (mut now, mut due) = (0, 0);
        for _ in 0..100 {
            let mut period = 0;
            for _ in 0..dice.u8(1..4) {
                let speed;
                (speed, period) = dice.choice(periods).unwrap();
                pacer.control().set_speed(speed.parse().unwrap());
                let expected = Pace::WaitUntil(ms(due + period));
                assert_eq!(pacer.poll(ms(now)), expected, "seed {seed}");
            }
            due += period;
            now = due + dice.u64(..10);
            let pulse = beat(&mut pacer, ms(now));
            let expected = (ms(now - due), ms(period), 0);
            let found = (pulse.late, pulse.period, pulse.dropped);
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}
