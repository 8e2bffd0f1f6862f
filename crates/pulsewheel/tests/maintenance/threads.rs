use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;

use pulsewheel::maintenance::Marker;

use crate::*;

#[test]
fn a_mark_during_a_free_run_is_no_stall_and_gets_a_run_that_sees_its_write() {
    #[derive(Default)]
    struct World {
        marker: Option<Marker>,
        version: AtomicU64,
        seen: Vec<u64>,
    }
    for policy in POLICIES {
        let (mut maintenance, mut world) = (Maintenance::with_policy(policy), World::default());
        let id = maintenance.add(|world: &mut World, _| {
            world.seen.push(world.version.load(Relaxed));
            if let Some(marker) = world.marker.take() {
                thread::scope(|scope| {
                    scope.spawn(|| {
                        world.version.store(1, Relaxed);
                        marker.mark();
                    });
                });
            }
        });
        world.marker = maintenance.marker(id).ok();
        maintenance.marker(id).unwrap().mark();
        for expected in [&[0][..], &[0, 1], &[0, 1]] {
            assert_eq!(
                maintenance.run_some(&mut world, Budget::unlimited()).ended,
                Ended::Idle
            );
            assert_eq!(world.seen, expected);
        }
    }
}

#[test]
fn marks_merge_under_every_policy_and_pass_a_full_queue() {
    for policy in [Policy::Immediate, Policy::Fifo(0), Policy::Coalescing] {
        let mut maintenance = Maintenance::with_policy(policy);
        let id = maintenance.add(logger('a'));
        let markers: Vec<_> = (0..5_000)
            .map(|_| maintenance.marker(id).unwrap())
            .collect();
        markers.iter().chain(&markers).for_each(Marker::mark);
        assert_eq!(flush(&mut maintenance), "a");
        markers[4_999].mark();
        assert_eq!(flush(&mut maintenance), "a");
    }
}

#[test]
fn no_mark_is_lost_while_threads_race_a_drain() {
    const WRITES: u64 = 100_000;
    let (mut maintenance, mut seen) = (Maintenance::new(), [0; 3]);
    let writers = [0, 1, 2].map(|writer| {
        let version = Arc::new(AtomicU64::new(0));
        let read = Arc::clone(&version);
        let id = maintenance.add(move |seen: &mut [u64; 3], _| seen[writer] = read.load(Relaxed));
        let marker = maintenance.marker(id).unwrap();
        thread::spawn(move || {
            for write in 1..=WRITES {
                version.store(write, Relaxed);
                marker.mark();
            }
        })
    });
    while !writers.iter().all(thread::JoinHandle::is_finished) {
        _ = maintenance.flush(&mut seen);
    }
    writers
        .into_iter()
        .for_each(|writer| writer.join().unwrap());
    _ = maintenance.flush(&mut seen);
    assert_eq!(seen, [WRITES; 3]);
}

#[test]
fn behind_a_mutex_a_task_never_runs_against_itself() {
    for policy in POLICIES {
        let (mut maintenance, running) = (Maintenance::with_policy(policy), AtomicBool::new(false));
        let id = maintenance.add(move |runs: &mut u64, _| {
            assert!(!running.swap(true, Relaxed));
            thread::yield_now();
            *runs += 1;
            running.store(false, Relaxed);
        });
        let shared = Mutex::new(maintenance);
        let work = || {
            let mut runs = 0;
            for _ in 0..200 {
                shared.lock().unwrap().schedule(&mut runs, id).unwrap();
                assert_eq!(shared.lock().unwrap().flush(&mut runs).ended, Ended::Idle);
            }
            runs
        };
        let runs: u64 = thread::scope(|scope| {
            [(); 4]
                .map(|()| scope.spawn(work))
                .map(|it| it.join().unwrap())
        })
        .iter()
        .sum();
        let counters = shared.lock().unwrap().counters();
        assert_eq!(
            (counters.runs, counters.runs + counters.collapsed),
            (runs, 800)
        );
    }
}

#[test]
fn a_flush_follows_marks_that_its_tasks_make_but_not_for_ever() {
    let mut maintenance = Maintenance::new();
    let id = maintenance.add(|(marker, marks): &mut (Marker, u32), _| {
        if *marks > 0 {
            *marks -= 1;
            marker.mark();
        }
    });
    for (marks, runs) in [(3, 4), (u32::MAX, 16)] {
        let marker = maintenance.marker(id).unwrap();
        marker.mark();
        assert_eq!(maintenance.flush(&mut (marker, marks)).runs, runs);
    }
}

#[test]
fn each_of_thousands_of_markers_reaches_its_own_task() {
    let mut maintenance = Maintenance::new();
    let mut markers = Vec::new();
    for number in 0..9_000 {
        let id = maintenance.add(move |ran: &mut Vec<usize>, _| ran.push(number));
        markers.push(maintenance.marker(id).unwrap());
    }
    for stride in [1, 7, 1_001] {
        let (marked, mut ran) = (Vec::from_iter((0..9_000).step_by(stride)), Vec::new());
        marked.iter().for_each(|&number| markers[number].mark());
        assert_eq!(maintenance.flush(&mut ran).ended, Ended::Idle);
        assert_eq!(ran, marked);
    }
}

#[test]
fn dropped_markers_give_their_room_back() {
    let (mut maintenance, mut runs) = (Maintenance::new(), 0);
    let id = maintenance.add(|runs: &mut u64, _| *runs += 1);
    let heap = allocation_counter::measure(|| {
        for _ in 0..20_000 {
            maintenance.marker(id).unwrap().mark();
            _ = maintenance.flush(&mut runs);
        }
    });
    assert_eq!(runs, 20_000);
    assert!(heap.bytes_max < 8 * 1024, "{heap:?}");
}
