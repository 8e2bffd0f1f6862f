use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::*;

#[test]
fn only_coalescing_merges_requests() {
    for (policy, runs) in POLICIES.into_iter().zip([512, 512, 1]) {
        let (mut maintenance, mut log) = (Maintenance::with_policy(policy), String::new());
        let id = maintenance.add(logger('a'));
        (0..512).for_each(|_| maintenance.schedule(&mut log, id).unwrap());
        assert_eq!(log.is_empty(), policy != Policy::Immediate);
        log += &flush(&mut maintenance);
        let counters = maintenance.counters();
        assert_eq!(log.len() as u64, runs);
        assert_eq!(
            (counters.requests, counters.runs, counters.collapsed),
            (512, runs, 512 - runs)
        );
    }
}

#[derive(Default)]
struct Relay {
    ring: Vec<TaskId>,
    runs: usize,
    stack_addresses: std::collections::BTreeSet<usize>,
}

#[test]
fn immediate_follow_ups_each_run_once_on_a_flat_stack() {
    for tasks in [1, 2] {
        let (mut maintenance, mut relay) = (
            Maintenance::with_policy(Policy::Immediate),
            Relay::default(),
        );
        let pass_on = |relay: &mut Relay, context: &mut Context<Relay>| {
            let local = std::hint::black_box(0_u8);
            relay.stack_addresses.insert(&raw const local as usize);
            relay.runs += 1;
            if relay.runs <= 100_000 && context.take(1) {
                context
                    .schedule(relay.ring[relay.runs % relay.ring.len()])
                    .unwrap();
            }
        };
        relay.ring = (0..tasks).map(|_| maintenance.add(pass_on)).collect();
        let first = relay.ring[0];
        maintenance.schedule(&mut relay, first).unwrap();
        assert_eq!(relay.runs, 100_001);
        assert!(relay.stack_addresses.len() <= 2);
    }
}

#[test]
fn a_full_fifo_refuses_and_counts_until_it_is_drained() {
    let (mut maintenance, mut log) = (Maintenance::with_policy(Policy::Fifo(4)), String::new());
    let id = maintenance.add(logger('a'));
    (0..4).for_each(|_| maintenance.schedule(&mut log, id).unwrap());
    assert_eq!(maintenance.schedule(&mut log, id), Err(Error::Full));
    assert_eq!(maintenance.counters().capacity_failures, 1);
    assert_eq!(flush(&mut maintenance), "aaaa");
    assert_eq!(maintenance.schedule(&mut log, id), Ok(()));
}

#[test]
fn a_panic_loses_only_its_own_entry() {
    for policy in POLICIES {
        let (mut maintenance, mut log) = (Maintenance::with_policy(policy), String::new());
        let after = maintenance.add(logger('b'));
        let mut has_panicked = false;
        let faulty = maintenance.add(move |log: &mut String, context| {
            if !std::mem::replace(&mut has_panicked, true) {
                let added = context.add(logger('c'));
                context
                    .schedule(after)
                    .and(context.schedule(added))
                    .unwrap();
                panic!("on purpose");
            }
            log.push('a');
        });
        let attempt = catch_unwind(AssertUnwindSafe(|| {
            maintenance.schedule(&mut log, faulty).unwrap();
            maintenance.run_some(&mut log, Budget::units(1))
        }));
        assert!(attempt.is_err());
        assert!(!maintenance.is_pending(faulty));
        assert_eq!(flush(&mut maintenance), "bc");
        maintenance.schedule(&mut log, faulty).unwrap();
        assert_eq!(log + &flush(&mut maintenance), "a");
    }
}

#[test]
fn a_panic_leaves_those_behind_it_queued() {
    let mut maintenance = Maintenance::new();
    queue(&mut maintenance, |_, _| panic!("on purpose"));
    queue(&mut maintenance, logger('b'));
    assert!(catch_unwind(AssertUnwindSafe(|| flush(&mut maintenance))).is_err());
    assert_eq!(flush(&mut maintenance), "b");
}

#[test]
fn dropping_runs_nothing_and_frees_the_tasks() {
    let (mut maintenance, held) = (Maintenance::new(), Arc::new(()));
    let captured = Arc::clone(&held);
    let id = queue(&mut maintenance, move |_, _| {
        panic!("ran with {captured:?}")
    });
    let marker = maintenance.marker(id).unwrap();
    drop(maintenance);
    marker.mark();
    assert_eq!(Arc::strong_count(&held), 1);
}

#[test]
fn equal_requests_run_in_equal_order() {
    for _ in 0..1_000 {
        let (mut maintenance, mut log) = (Maintenance::new(), String::new());
        let ids = ['a', 'b', 'c', 'd'].map(|name| maintenance.add(logger(name)));
        for task in [2, 0, 2, 3, 1, 0] {
            maintenance.schedule(&mut log, ids[task]).unwrap();
        }
        assert_eq!(flush(&mut maintenance), "cadb");
    }
}

#[test]
fn old_and_foreign_ids_and_markers_never_reach_a_new_task() {
    let (mut maintenance, mut log) = (Maintenance::new(), String::new());
    let foreign = Maintenance::new().add(logger('f'));
    let old = maintenance.add(logger('a'));
    let marker = maintenance.marker(old).unwrap();
    maintenance.remove(old).unwrap();
    maintenance.add(logger('b'));
    marker.mark();
    for id in [old, foreign] {
        assert_eq!(maintenance.schedule(&mut log, id), Err(Error::NoSuchTask));
        assert_eq!(maintenance.remove(id), Err(Error::NoSuchTask));
        assert!(maintenance.marker(id).is_err());
    }
    assert_eq!(flush(&mut maintenance), "");
}

#[test]
fn nothing_is_allocated_once_tasks_are_added() {
    for policy in POLICIES {
        let mut maintenance = Maintenance::with_policy(policy);
        let mut ids: Vec<_> = (0..300)
            .map(|_| maintenance.add(|runs: &mut u64, _| *runs += 1))
            .collect();
        let target = ids[0];
        ids.push(maintenance.add(move |_, context| {
            assert!(context.take(1));
            (0..5_000).for_each(|_| _ = context.schedule(target));
        }));
        let markers: Vec<_> = ids
            .iter()
            .map(|&id| maintenance.marker(id).unwrap())
            .collect();
        let mut runs = 0;
        let heap = allocation_counter::measure(|| {
            for units in [1, 0, 9] {
                ids.iter()
                    .cycle()
                    .take(2_000)
                    .for_each(|&id| _ = maintenance.schedule(&mut runs, id));
                markers.iter().for_each(|marker| marker.mark());
                _ = maintenance.run_some(&mut runs, Budget::units(units));
            }
        });
        assert!(runs > 300);
        assert_eq!(heap.count_total, 0, "{policy:?}");
    }
}

#[test]
fn counters_leave_out_removed_tasks() {
    let mut maintenance = Maintenance::new();
    let ids = ['a', 'b', 'c'].map(|name| queue(&mut maintenance, logger(name)));
    assert_eq!(flush(&mut maintenance), "abc");
    maintenance.remove(ids[1]).unwrap();
    assert_eq!(
        maintenance.counters().to_string(),
        "2 tasks, 0 pending; 3 requests: 3 run, 0 collapsed, 0 refused"
    );
}

#[test]
fn marks_that_pass_a_full_fifo_allocate_nothing() {
    let (mut maintenance, mut runs) = (Maintenance::with_policy(Policy::Fifo(0)), 0);
    let markers = [(); 300].map(|()| {
        let id = maintenance.add(|runs: &mut u64, _| *runs += 1);
        maintenance.marker(id).unwrap()
    });
    let heap = allocation_counter::measure(|| {
        markers.iter().for_each(|marker| marker.mark());
        _ = maintenance.flush(&mut runs);
    });
    assert_eq!((runs, heap.count_total), (300, 0));
}
