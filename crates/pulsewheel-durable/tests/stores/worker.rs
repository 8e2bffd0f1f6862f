//! A worker on a real thread, with the database's own clock.

use crate::*;

on_each_store!(
    a_due_deadline_becomes_an_event_and_is_gone_once_acknowledged,
    a_held_delivery_keeps_its_lease_and_a_dropped_one_comes_again,
    a_backlog_of_slow_requests_does_not_hold_up_renewals,
    the_look_ahead_is_bounded_and_given_back_at_the_end,
    competing_workers_deliver_each_deadline_once,
    a_failed_or_panicking_request_is_answered_and_counted,
    a_routine_awaits_receipts,
);

fn a_due_deadline_becomes_an_event_and_is_gone_once_acknowledged(mut rig: Rig) {
    let mut game = Game::start(&rig, Queue::default());
    let mut put = game.worker.put(
        Deadline::after("auction", Duration::from_millis(50)),
        IfExists::Keep,
    );
    eventually(|| put.poll().is_some_and(|put| put.unwrap() == Put::Added));
    let [delivery] = game.gather(1).try_into().unwrap();
    assert!(delivery.due() <= Timestamp::now());

    game.worker.acknowledge(delivery).unwrap();
    let next = game
        .worker
        .put(Deadline::after("auction", seconds(999)), IfExists::Keep);
    assert_eq!(
        next.wait().unwrap(),
        Put::Added,
        "requests keep their order"
    );
    assert!(game.worker.cancel("auction").wait().unwrap());
    assert_eq!(
        (rig.get("auction"), game.worker.status().acknowledged),
        (None, 1)
    );
}

fn a_held_delivery_keeps_its_lease_and_a_dropped_one_comes_again(mut rig: Rig) {
    put_due(&mut rig, 1);
    let mut game = Game::start(&rig, Queue::default().lease(seconds(2)).unwrap());
    let held = game.gather(1);
    let first_lease = rig.get("0").unwrap().state;
    eventually(|| rig.get("0").unwrap().state != first_lease);
    assert_eq!(rig.get("0").unwrap().attempts, 1);
    drop(held);
    assert_eq!(game.gather(1)[0].attempt(), 2);
}

fn a_backlog_of_slow_requests_does_not_hold_up_renewals(mut rig: Rig) {
    put_due(&mut rig, 1);
    let lease = Duration::from_millis(300);
    let mut game = Game::start(&rig, Queue::default().lease(lease).unwrap());
    let _held = game.gather(1);
    // They take five leases at the least, and a slower machine only makes for more renewals.
    let backlog = Vec::from_iter((0..60).map(|_| {
        game.worker.run(move |queue, store| {
            std::thread::sleep(lease / 12);
            queue.get(store, "0")
        })
    }));
    let mut leases = Vec::from_iter(
        backlog
            .into_iter()
            .map(|entry| entry.wait().unwrap().unwrap().state),
    );
    leases.dedup();
    assert!(leases.len() >= 5, "{leases:?}");
}

fn the_look_ahead_is_bounded_and_given_back_at_the_end(mut rig: Rig) {
    put_due(&mut rig, 1_500);
    let mut game = Game::start(&rig, Queue::default());
    let held = game.gather(1_024);
    let claimed = |rig: &mut Rig| {
        let entries = rig.queue.list(&mut rig.store, "", 9_999).unwrap();
        entries
            .iter()
            .filter(|entry| entry.state != State::Waiting)
            .count()
    };
    assert_eq!((held.len(), claimed(&mut rig)), (1_024, 1_024));
    drop(game);
    assert_eq!(claimed(&mut rig), 0);
}

fn competing_workers_deliver_each_deadline_once(mut rig: Rig) {
    let mut games = [(); 3].map(|()| Game::start(&rig, Queue::default()));
    put_due(&mut rig, 3_000);
    let mut seen = std::collections::BTreeSet::new();
    eventually(|| {
        for game in &mut games {
            for delivery in game.tick() {
                assert!(seen.insert(delivery.key().to_owned()));
                game.worker.acknowledge(delivery).unwrap();
            }
        }
        seen.len() == 3_000
    });
    drop(games);
    assert_eq!(rig.queue.list(&mut rig.store, "", 1).unwrap(), []);
}

fn a_failed_or_panicking_request_is_answered_and_counted(rig: Rig) {
    let worker = Game::start(&rig, Queue::default()).worker;
    assert!(matches!(
        worker.run::<()>(|_, _| panic!("on purpose")).wait(),
        Err(Error::Panicked)
    ));
    assert!(matches!(
        worker
            .put(Deadline::after("", seconds(1)), IfExists::Keep)
            .wait(),
        Err(Error::Invalid(_))
    ));
    assert_eq!(worker.status().failed_requests, 2);
}

fn a_routine_awaits_receipts(rig: Rig) {
    use pulsewheel::routine::{Cx, Routine};

    struct Bank {
        game: Game,
        scheduler: pulsewheel::Scheduler<Routine<Bank>>,
        outcome: Option<(Put, bool, bool)>,
    }
    async fn lend(cx: Cx<Bank>) {
        let loan = Deadline::after("loan", seconds(999));
        let put = cx.with(|bank| bank.game.worker.put(loan, IfExists::Keep));
        let _: &(dyn Send + Sync) = &put;
        let put = put.await.unwrap();
        let cancelled = cx.with(|bank| bank.game.worker.cancel("loan")).await;
        let broken = cx.with(|bank| bank.game.worker.run::<()>(|_, _| panic!("no ledger")));
        let has_panicked = matches!(broken.await, Err(Error::Panicked));
        cx.with(|bank| bank.outcome = Some((put, cancelled.unwrap(), has_panicked)));
    }
    let mut bank = Bank {
        game: Game::start(&rig, Queue::default()),
        scheduler: pulsewheel::Scheduler::new(),
        outcome: None,
    };
    bank.scheduler
        .spawn(pulsewheel::Ticks(0), "lend", lend)
        .unwrap();
    eventually(|| {
        while let Some(fired) = bank.scheduler.next_due() {
            fired
                .event
                .resume_in(&mut bank, |bank| &mut bank.scheduler, &fired);
        }
        bank.scheduler.advance();
        bank.scheduler.is_empty()
    });
    assert_eq!(bank.outcome, Some((Put::Added, true, true)));
}
