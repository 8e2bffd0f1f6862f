//! What the scheduler allocates. A binary of its own, as the counter replaces the allocator.

use allocation_counter::measure;
use pulsewheel::jobs::{Job, JobRun, Jobs, Outcome};
use pulsewheel::routine::{Cx, Routine};
use pulsewheel::{Config, Every, ManualClock, Scheduler, Tick, Ticks, TimeScale, Timer};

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

#[test]
fn warm_trees_haste_and_stuns_do_not_allocate() {
    let mut s = scheduler();
    let dungeon = s.add_owner(u64::MAX);
    let mut round = |n: u64| {
        let mob = s.add_owner(n);
        s.set_parent(mob, Some(dungeon)).unwrap();
        let [actions, effects] = [1, 2].map(|name| s.add_child(mob, name).unwrap());
        let swing = Timer::after(Ticks(0)).owner(actions);
        s.repeat(swing, Every::rate(Ticks(9)).beats(4), n).unwrap();
        s.set_time_scale(dungeon, TimeScale::percent(100 + n as u32 % 50))
            .unwrap();
        let stun = Timer::after(Ticks(0)).owner(effects);
        s.schedule(stun.holding(actions), n).unwrap();
        s.schedule(stun.pausing(actions), n).unwrap();
        (0..2).for_each(|_| _ = s.run_tick(|_, _| {}));
        s.elapse(dungeon, Ticks(3)).unwrap();
        s.remove_owner_with(mob, drop).unwrap();
    };
    (0..3_000).for_each(&mut round);
    assert_eq!(measure(|| (3_000..6_000).for_each(round)).count_total, 0);
}

#[test]
fn warm_despawns_and_stuns_of_late_timers_do_not_allocate() {
    let mut s = scheduler();
    let player = s.add_owner(u64::MAX);
    let mut round = |n: u64| {
        let mob = s.add_owner(n);
        for key in 0..n % 30 {
            let timer = Timer::after(Ticks(0)).owner(mob).target(player).key(key);
            s.repeat(timer, Every::rate(Ticks(9)), n).unwrap();
        }
        s.advance();
        s.pause_owner(mob).unwrap();
        s.resume_owner(mob).unwrap();
        s.delay_owner(mob, Ticks(2)).unwrap();
        s.remove_owner_with(mob, drop).unwrap();
    };
    (0..3_000).for_each(&mut round);
    assert_eq!(measure(|| (3_000..6_000).for_each(round)).count_total, 0);
}

#[test]
fn a_warm_job_does_not_allocate() {
    let (mut s, mut jobs) = (Scheduler::<JobRun>::new(), Jobs::new());
    let job = Job::new("weather", Every::rate(Ticks(1)));
    jobs.register(&mut s, job, |_| Outcome::Done).unwrap();
    let mut run = |ticks| {
        for _ in 0..ticks {
            s.run_tick(|s, fired| jobs.run(s, &fired.event));
        }
    };
    run(10);
    assert_eq!(measure(|| run(100)).count_total, 0);
    assert_eq!(jobs.health("weather").unwrap().completed, 109);
}

/// 1,000 repeats and `spike` one-shots that have fired. The repeats come first, or are mixed in.
fn after_spike(spike: u64, mixed: bool) -> Scheduler<u64> {
    let mut s = scheduler();
    let arm_spike = |s: &mut Scheduler<u64>, count| {
        for n in 0..count {
            s.schedule(Ticks(n % 50), n).unwrap();
        }
    };
    for n in 0..1_000 {
        arm_spike(&mut s, if mixed { spike / 1_000 } else { 0 });
        let every = Every::rate(Ticks(90)).spread();
        s.repeat(Ticks(0), every, n).unwrap();
    }
    arm_spike(&mut s, if mixed { 0 } else { spike });
    (0..50).for_each(|_| _ = s.run_tick(|_, _| {}));
    s
}

#[test]
fn shrinking_gives_back_the_room_of_a_spike_wherever_the_survivors_are() {
    let weigh = |spike, mixed| {
        let mut kept = None;
        let heap = measure(|| {
            let s = kept.insert(after_spike(spike, mixed));
            if spike > 0 {
                s.shrink_to_fit();
            }
        });
        (kept.unwrap(), heap.bytes_current)
    };
    let (_calm, bytes_before) = weigh(0, false);
    for mixed in [false, true] {
        let (s, bytes) = weigh(5_000_000, mixed);
        s.check_invariants().unwrap();
        assert!(bytes < 3 * bytes_before, "{bytes} against {bytes_before}");
        #[cfg(feature = "serde")]
        assert!(s.snapshot().unwrap().len() < 2 * _calm.snapshot().unwrap().len());
    }
}

#[test]
fn shrinking_gives_back_the_room_of_trees_keys_and_scaled_repeats() {
    let mut kept = None;
    let heap = measure(|| {
        let s = kept.insert(scheduler());
        let zone = s.add_owner(u64::MAX);
        for key in 0..100_000 {
            let mob = s.add_owner(key);
            s.set_parent(mob, Some(zone)).unwrap();
            let actions = s.add_child(mob, 1).unwrap();
            let timer = Timer::after(Ticks(9)).owner(actions).target(mob).key(1);
            s.repeat(timer, Every::rate(Ticks(9)), key).unwrap();
        }
        s.set_time_scale(zone, TimeScale::percent(130)).unwrap();
        s.remove_owner(zone).unwrap();
        s.shrink_to_fit();
    });
    let (kept, peak) = (heap.bytes_current as u64, heap.bytes_max);
    assert!(kept < peak / 100, "{kept} of {peak} bytes are kept");
}

#[cfg(feature = "serde")]
#[test]
fn a_restored_backlog_takes_no_more_room_than_timers_that_are_on_time() {
    let weigh = |stalled_ticks| {
        let mut s = scheduler();
        for n in 0..50_000 {
            s.schedule(Ticks(n % 50), n).unwrap();
        }
        (0..stalled_ticks).for_each(|_| _ = s.advance());
        let (bytes, mut kept) = (s.snapshot().unwrap(), None);
        let restore = || kept = Scheduler::<u64>::restore(&bytes, Config::default()).ok();
        let heap = measure(restore).bytes_current;
        assert_eq!(kept.unwrap().health().debt, s.health().debt);
        heap
    };
    assert!(weigh(60) <= weigh(0));
}

#[test]
fn warm_sleeps_timeouts_and_checkpoints_do_not_allocate() {
    struct Zone(Scheduler<Routine<Zone>>);
    let mut zone = Zone(Scheduler::with_config(Config::unbounded()).unwrap());
    for ticks in 1..=500 {
        let body = async move |cx: Cx<Zone>| {
            loop {
                cx.timeout(Ticks(9), cx.sleep(Ticks(ticks % 20))).await;
                cx.checkpoint().await;
            }
        };
        zone.0.spawn(Ticks(0), "doze", body).unwrap();
    }
    let mut play = || {
        for _ in 0..3_000 {
            while let Some(fired) = zone.0.next_due() {
                fired.event.resume_in(&mut zone, |zone| &mut zone.0, &fired);
            }
            zone.0.advance();
        }
    };
    play();
    assert_eq!(measure(play).count_total, 0);
    assert_eq!(zone.0.len(), 500);
}

/// The kept event is on the heap, so only `clone_from` copies it without allocating.
#[test]
fn rolling_back_keeps_the_room_of_events_and_of_timers_armed_since() {
    let mut s = Scheduler::with_clock(Config::unbounded(), ManualClock::new()).unwrap();
    s.schedule(Ticks(5), String::from("kept")).unwrap();
    let mut savepoint = s.savepoint().unwrap();
    let mut round = || {
        for key in 0..5_000 {
            let timer = Timer::after(Ticks(key % 200)).owner(s.add_owner(key));
            s.schedule(timer, String::new()).unwrap();
        }
        s.roll_back(&savepoint).unwrap();
        s.update_savepoint(&mut savepoint).unwrap();
    };
    (0..3).for_each(|_| round());
    assert_eq!(measure(round).count_total, 0);
}

#[test]
fn a_ring_of_savepoints_allocates_nothing_once_warm() {
    const RING: u64 = 8;
    let mut s = scheduler();
    s.on_wake(|| {});
    let owners = [0, 1, 2, 3].map(|key| s.add_owner(key));
    let child = s.add_child(owners[0], 1).unwrap();
    s.set_time_scale(child, TimeScale::percent(150)).unwrap();
    let arm = |s: &mut Scheduler<u64>, n: u64| {
        let timer = Timer::after(Ticks([1, 2, 5, 10, 20][n as usize % 5]));
        let timer = match n % 3 {
            0 => timer.key(n),
            1 => timer.owner(owners[n as usize % 4]).target(child),
            _ => timer,
        };
        s.schedule(timer, n).unwrap();
    };
    (0..1_100).for_each(|n| arm(&mut s, n));
    // So few that they get no page of their own.
    for timer in [Timer::after(Ticks(0)).owner(child), Ticks(100_000).into()] {
        s.repeat(timer, Every::rate(Ticks(5)).spread(), 0).unwrap();
    }
    let mut ring = Vec::from_iter((0..RING).map(|_| s.savepoint().unwrap()));
    let mut step = |step: u64| {
        let slot = |tick: Tick| (tick.0 % RING) as usize;
        s.update_savepoint(&mut ring[slot(s.now())]).unwrap();
        if step % 10 == 9 {
            let then = s.now() - Ticks(1 + step % 7);
            s.roll_back(&ring[slot(then)]).unwrap();
            assert_eq!(s.now(), then);
        }
        s.run_tick(|s, fired| {
            if fired.last {
                arm(s, fired.event);
            }
        });
    };
    (0..300).for_each(&mut step);
    assert_eq!(measure(|| (300..600).for_each(&mut step)).count_total, 0);
}
