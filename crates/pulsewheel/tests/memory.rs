//! What the scheduler allocates. A binary of its own, as the counter replaces the allocator.

use allocation_counter::measure;
use pulsewheel::{Config, Every, ManualClock, Scheduler, Tick, Ticks, Timer};

fn scheduler() -> Scheduler<u64> {
    Scheduler::with_clock(Config::unbounded(), ManualClock::new()).unwrap()
}

/// Runs `step` for the first tenth of `count`, then checks that the rest needs no more room.
#[track_caller]
fn assert_no_growth(count: u64, mut step: impl FnMut(u64)) {
    (0..count / 10).for_each(&mut step);
    let grown = measure(|| (count / 10..count).for_each(&mut step)).bytes_max;
    assert!(grown < 64 * 1024, "grew by {grown} bytes");
}

#[test]
fn arming_and_cancelling_ever_farther_timers_does_not_grow_memory() {
    let mut s = scheduler();
    assert_no_growth(2_000_000, |n| {
        let id = s.schedule(Ticks(n * 7), n).unwrap();
        s.cancel(id).unwrap();
    });
}

#[test]
fn moving_timers_among_others_does_not_grow_memory() {
    for deadline in [5, 1 << 30] {
        let mut s = scheduler();
        let ids: Vec<_> = (0..100)
            .map(|n| s.schedule(Tick(deadline), n).unwrap())
            .collect();
        assert_no_growth(300_000, |n| {
            s.reschedule_at(ids[1 + n as usize % 99], Tick(deadline + n % 2))
                .unwrap();
        });
    }
}

#[test]
fn spawning_and_despawning_does_not_grow_memory() {
    let mut s = scheduler();
    let player = s.add_owner(u64::MAX);
    assert_no_growth(200_000, |n| {
        let mob = s.add_owner(n);
        let timer = Timer::after(Ticks(n)).owner(mob).target(player).key(n);
        s.repeat(timer, Every::rate(Ticks(9)), n).unwrap();
        s.remove_owner(mob).unwrap();
    });
}

#[test]
fn a_warm_steady_state_does_not_allocate() {
    let mut s = scheduler();
    for n in 0..4_500 {
        let mob = s.add_owner(n);
        s.schedule(Ticks(n % 90), n).unwrap();
        s.repeat(
            Timer::after(Ticks(1)).owner(mob).key(0),
            Every::rate(Ticks(30)).spread(),
            n,
        )
        .unwrap();
    }
    let mut run = |ticks| {
        for _ in 0..ticks {
            let report = s.run_tick(|s, fired| {
                if fired.last {
                    s.schedule(Ticks(90), fired.event).unwrap();
                }
            });
            assert!(report.ran > 0);
        }
    };
    run(500);
    assert_eq!(measure(|| run(5_000)).count_total, 0);
}
