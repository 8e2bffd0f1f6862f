use crate::*;

on_each_store!(
    nothing_is_delivered_early_and_the_oldest_comes_first,
    a_lease_that_runs_out_is_taken_over_and_the_old_claim_goes_stale,
    a_stale_acknowledgement_never_removes_a_new_deadline_of_its_key,
    failures_back_off_and_end_in_a_dead_letter_that_can_be_retried,
    a_deadline_that_keeps_killing_its_worker_is_buried_without_blocking_others,
    a_renewed_claim_holds_and_a_released_one_costs_no_attempt,
);

fn nothing_is_delivered_early_and_the_oldest_comes_first(mut rig: Rig) {
    for (key, at) in [
        ("a", "12:00:20"),
        ("b", "12:00:10"),
        ("c", "12:00:20.000000001"),
    ] {
        rig.put(Deadline::at(key, time(&format!("2030-01-01T{at}Z"))));
    }
    assert_eq!(
        rig.queue.time_until_ready(&mut rig.store).unwrap(),
        Some(seconds(10))
    );
    assert!(rig.claim().is_empty());
    rig.wait(20);
    assert_eq!(keys(&rig.take_all()), ["b", "a"]);
}

fn a_lease_that_runs_out_is_taken_over_and_the_old_claim_goes_stale(mut rig: Rig) {
    rig.put(Deadline::after("k", seconds(0)));
    let first = rig.claim_one();
    rig.wait(29);
    assert!(rig.claim().is_empty());
    rig.wait(1);
    let second = rig.claim_one();
    assert!(second.token() > first.token());
    assert_eq!((second.attempt(), second.due()), (2, first.due()));

    assert!(matches!(rig.acknowledge(&first), Err(Error::Stale)));
    assert!(matches!(
        rig.queue.fail(&mut rig.store, &first, "late"),
        Err(Error::Stale)
    ));
    rig.wait(99);
    rig.acknowledge(&second).unwrap();
    assert!(matches!(rig.acknowledge(&second), Err(Error::Stale)));
}

fn a_stale_acknowledgement_never_removes_a_new_deadline_of_its_key(mut rig: Rig) {
    for cancels in [false, true] {
        rig.put(Deadline::after("k", seconds(0)));
        let old = rig.claim_one();
        assert!(!cancels || rig.queue.cancel(&mut rig.store, "k").unwrap());
        rig.put(Deadline::after("k", seconds(0)));
        assert!(matches!(rig.acknowledge(&old), Err(Error::Stale)));
        let new = rig.claim_one();
        assert!(matches!(rig.acknowledge(&old), Err(Error::Stale)));
        rig.acknowledge(&new).unwrap();
    }
}

fn failures_back_off_and_end_in_a_dead_letter_that_can_be_retried(mut rig: Rig) {
    rig.queue = rig
        .queue
        .clone()
        .max_attempts(4)
        .unwrap()
        .back_off(seconds(10), seconds(30))
        .unwrap();
    rig.put(Deadline::after("k", seconds(0)));
    rig.put(Deadline::after("later", seconds(9_999)));
    for wait in [Some(10), Some(20), Some(30), None] {
        assert!(!rig.queue.retry(&mut rig.store, "k").unwrap());
        let delivery = rig.claim_one();
        rig.queue
            .fail(&mut rig.store, &delivery, "no gold")
            .unwrap();
        let retried = match rig.get("k").unwrap().state {
            State::BackingOff { until, .. } => Some(until),
            State::Dead => None,
            other => panic!("{other:?} after a failure"),
        };
        assert_eq!(retried, wait.map(|wait| rig.now() + seconds(wait)));
        rig.wait(wait.unwrap_or(999));
    }
    assert!(rig.claim().is_empty());
    let [dead] = rig
        .queue
        .list_dead(&mut rig.store, "", 9)
        .unwrap()
        .try_into()
        .unwrap();
    assert_eq!(
        (&*dead.key, dead.attempts, dead.last_error.as_deref()),
        ("k", 4, Some("no gold"))
    );
    assert!(rig.queue.retry(&mut rig.store, "k").unwrap());
    assert_eq!(rig.claim_one().attempt(), 1);
}

fn a_deadline_that_keeps_killing_its_worker_is_buried_without_blocking_others(mut rig: Rig) {
    rig.queue = rig.queue.clone().max_attempts(1).unwrap();
    rig.put(Deadline::after("poison", seconds(0)));
    rig.put(Deadline::after("next", seconds(40)));
    rig.claim_one();
    rig.wait(60);
    assert_eq!(keys(&rig.queue.claim(&mut rig.store, 1).unwrap()), ["next"]);
    assert_eq!(rig.get("poison").unwrap().state, State::Dead);
}

fn a_renewed_claim_holds_and_a_released_one_costs_no_attempt(mut rig: Rig) {
    rig.put(Deadline::after("k", seconds(0)));
    let held = rig.claim();
    rig.wait(20);
    assert_eq!(rig.queue.renew(&mut rig.store, &held).unwrap(), 1);
    let state = rig.get("k").unwrap().state;
    assert!(matches!(state, State::Claimed { until, .. } if until == rig.now() + seconds(30)));
    assert_eq!(rig.queue.release(&mut rig.store, &held).unwrap(), 1);
    assert_eq!(rig.claim_one().attempt(), 1);
    assert_eq!(rig.queue.release(&mut rig.store, &held).unwrap(), 0);
}
