use std::time::Duration;

use pulsewheel::ManualClock;

use crate::*;

/// A task that needs `units` once. It logs its name when granted them, and `!` when refused.
fn needing(units: u64, name: char) -> impl FnMut(&mut String, &mut Context<String>) + Send {
    move |log, context| {
        if context.take(units) {
            log.push(name);
        } else {
            log.push('!');
            context.schedule_self().unwrap();
        }
    }
}

#[test]
fn free_follow_ups_stall_and_stay_queued() {
    for (policy, tasks) in POLICIES
        .into_iter()
        .flat_map(|policy| [(policy, 1), (policy, 3)])
    {
        let mut maintenance = Maintenance::<Vec<TaskId>>::with_policy(policy);
        let mut ring: Vec<_> = (1..=tasks)
            .map(|next| {
                maintenance.add(move |ring, context| context.schedule(ring[next % tasks]).unwrap())
            })
            .collect();
        let first = ring[0];
        match maintenance.schedule(&mut ring, first) {
            Ok(()) => assert_eq!(maintenance.flush(&mut ring).ended, Ended::Stalled(first)),
            Err(error) => assert_eq!((policy, error), (Policy::Immediate, Error::Stalled(first))),
        }
        assert_eq!(maintenance.counters().runs, 1);
        assert!(maintenance.is_pending(ring[1 % tasks]));
    }
}

#[test]
fn a_refused_task_is_out_of_budget_and_runs_first_next_time() {
    let mut maintenance = Maintenance::new();
    for (units, name) in [(7, 'a'), (5, 'b'), (1, 'c')] {
        queue(&mut maintenance, needing(units, name));
    }
    assert_eq!(
        drain(&mut maintenance, Budget::units(10)),
        ("a!".into(), Ended::OutOfBudget)
    );
    assert_eq!(
        drain(&mut maintenance, Budget::units(10)),
        ("bc".into(), Ended::Idle)
    );
}

#[test]
fn a_task_refused_when_first_goes_to_the_back_and_blocks_nobody() {
    let mut maintenance = Maintenance::new();
    for (units, name) in [(5, 'a'), (3, 'b'), (1, 'c')] {
        queue(&mut maintenance, needing(units, name));
    }
    assert_eq!(
        drain(&mut maintenance, Budget::units(3)),
        ("!b".into(), Ended::OutOfBudget)
    );
    assert_eq!(
        drain(&mut maintenance, Budget::units(3)),
        ("c!".into(), Ended::OutOfBudget)
    );
    assert_eq!(flush(&mut maintenance), "a");
}

#[test]
fn endless_tasks_share_a_budget_evenly() {
    let mut maintenance = Maintenance::new();
    for name in ['a', 'b'] {
        queue(&mut maintenance, move |log, context| {
            while context.take(1) {
                log.push(name);
            }
            context.schedule_self().unwrap();
        });
    }
    let log: String = (0..1_000)
        .map(|_| drain(&mut maintenance, Budget::units(1)).0)
        .collect();
    assert_eq!(log, "ab".repeat(500));
    assert_eq!(maintenance.counters().runs, 1_000);
}

#[test]
fn time_ends_a_drain_but_never_before_some_progress() {
    let clock = ManualClock::new();
    let mut maintenance = Maintenance::with_clock(Policy::Coalescing, clock.clone());
    for name in "abcde".chars() {
        let clock = clock.clone();
        queue(&mut maintenance, move |log, _| {
            clock.advance(Duration::from_millis(2));
            log.push(name);
        });
    }
    queue(&mut maintenance, move |log, context| {
        while context.take(1) {
            clock.advance(Duration::from_millis(2));
            log.push('.');
        }
        context.schedule_self().unwrap();
    });
    for (millis, expected) in [(5, "abc"), (0, "d"), (5, "e.."), (0, ".")] {
        let budget = Budget::time(Duration::from_millis(millis));
        assert_eq!(
            drain(&mut maintenance, budget),
            (expected.into(), Ended::OutOfBudget)
        );
    }
}

#[test]
fn a_refused_task_is_queued_again_without_asking() {
    let mut maintenance = Maintenance::new();
    queue(&mut maintenance, |log, context| {
        log.extend(context.take(5).then_some('a'))
    });
    assert_eq!(
        drain(&mut maintenance, Budget::units(3)),
        (String::new(), Ended::OutOfBudget)
    );
    assert_eq!(flush(&mut maintenance), "a");
}

#[test]
fn a_task_too_big_for_any_drain_is_named_and_slows_nobody() {
    let mut maintenance = Maintenance::new();
    queue(&mut maintenance, |_, context| {
        assert!(context.take(1));
        context.schedule_self().unwrap();
    });
    let giant = queue(&mut maintenance, needing(101, 'g'));
    for _ in 0..4 {
        let drain = maintenance.run_some(&mut String::new(), Budget::units(100));
        assert_eq!((drain.units, drain.too_big), (100, Some(giant)));
    }
}

#[test]
fn fifo_keeps_a_refused_request_beside_its_duplicate() {
    let mut maintenance = Maintenance::with_policy(Policy::Fifo(8));
    let id = queue(&mut maintenance, |log, context| {
        log.extend(context.take(2).then_some('a'))
    });
    for _ in 0..2 {
        maintenance.schedule(&mut String::new(), id).unwrap();
    }
    assert_eq!(drain(&mut maintenance, Budget::units(3)).0, "a");
    assert_eq!(flush(&mut maintenance), "aa");
}

#[test]
fn a_flush_that_marks_keep_busy_does_not_claim_to_be_idle() {
    let mut maintenance = Maintenance::new();
    let id = queue(&mut maintenance, |log, context| {
        log.push('.');
        if log.len() < 20 {
            context.marker(context.id()).unwrap().mark();
        }
    });
    let mut log = String::new();
    assert_eq!(maintenance.flush(&mut log).ended, Ended::OutOfBudget);
    assert!(maintenance.is_pending(id));
    assert_eq!(maintenance.flush(&mut log).ended, Ended::Idle);
    assert_eq!(log.len(), 20);
}

#[test]
fn a_task_sees_the_units_that_are_left() {
    let (mut maintenance, mut seen) = (Maintenance::new(), Vec::new());
    let id = maintenance.add(|seen: &mut Vec<u64>, context| {
        assert!(context.take(3));
        seen.push(context.units_left());
    });
    maintenance.schedule(&mut seen, id).unwrap();
    _ = maintenance.run_some(&mut seen, Budget::units(10));
    assert_eq!(seen, [7]);
}
