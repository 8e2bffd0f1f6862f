//! A worker whose mailbox is cleared, closed, or in front of a scheduler that refuses.

use pulsewheel::{Config, Scheduler};

use crate::*;

on_each_store!(
    cleared_deliveries_come_again_at_no_cost_and_the_worker_goes_on,
    a_cleared_delivery_that_was_cancelled_does_not_come_again,
    a_refused_delivery_is_left_for_the_mailbox_to_report,
    a_closed_mailbox_shows_in_the_status_and_the_log,
    a_closed_mailbox_gives_back_at_once_what_it_never_applied,
    a_game_can_finish_after_closing_its_mailbox_and_the_rest_is_given_back,
);

fn cleared_deliveries_come_again_at_no_cost_and_the_worker_goes_on(mut rig: Rig) {
    put_due(&mut rig, 3);
    let mut game = Game::start(&rig, long_lease().max_attempts(1).unwrap());
    for sent in [3, 6] {
        eventually(|| game.worker.status().delivered == sent);
        game.scheduler = Scheduler::new();
        assert_eq!(game.mailbox.clear(), 3);
    }

    let deliveries = game.gather(3);
    assert_eq!(keys(&deliveries), ["0", "1", "2"]);
    for delivery in deliveries {
        assert_eq!((delivery.attempt(), delivery.is_stale()), (1, false));
        game.worker.acknowledge(delivery).unwrap();
    }
    let later = Deadline::after("later", Duration::ZERO);
    game.worker.put(later, IfExists::Keep).wait().unwrap();
    assert_eq!(keys(&game.gather(1)), ["later"]);

    let (status, totals) = (game.worker.status(), game.mailbox.totals());
    assert_eq!((status.acknowledged, status.mailbox_closed), (3, false));
    assert_eq!((totals.abandoned, totals.unclaimed), (6, 0));
}

fn a_cleared_delivery_that_was_cancelled_does_not_come_again(mut rig: Rig) {
    put_due(&mut rig, 2);
    let mut game = Game::start(&rig, long_lease());
    eventually(|| game.worker.status().delivered == 2);
    assert!(game.worker.cancel("0").wait().unwrap());
    assert_eq!(game.mailbox.clear(), 2);
    assert_eq!(keys(&game.gather(1)), ["1"]);
}

fn a_refused_delivery_is_left_for_the_mailbox_to_report(mut rig: Rig) {
    put_due(&mut rig, 2);
    let mut game = Game::start(&rig, long_lease());
    game.scheduler = Scheduler::with_config(Config::default().max_pending(1)).unwrap();
    eventually(|| game.worker.status().delivered == 2);
    let kept = game.tick();
    assert_eq!(keys(&kept), ["0"]);
    eventually(|| game.mailbox.totals().unclaimed == 1 && game.worker.status().held == 1);
}

fn a_closed_mailbox_shows_in_the_status_and_the_log(rig: Rig) {
    let name = format!("stranded:{}", fastrand::u64(..));
    let (queue, log) = (Queue::named(&name).unwrap(), Log::about(&name));
    let mut game = Game::start(&rig, queue.clone());
    game.mailbox = Default::default();
    eventually(|| game.worker.status().mailbox_closed);
    assert!(
        game.worker
            .status()
            .outage
            .unwrap()
            .contains("mailbox is closed")
    );

    let stranded = Deadline::after("ban", Duration::ZERO);
    game.worker.put(stranded, IfExists::Keep).wait().unwrap();
    eventually(|| !log.lines().is_empty());
    let [delivery] = Game::start(&rig, queue).gather(1).try_into().unwrap();
    assert_eq!((delivery.key(), delivery.attempt()), ("ban", 1));

    drop(game);
    let [complaint] = log.lines().try_into().unwrap();
    assert!(complaint.contains("ERROR"), "{complaint}");
    assert!(complaint.contains("mailbox is closed"), "{complaint}");
}

fn a_closed_mailbox_gives_back_at_once_what_it_never_applied(mut rig: Rig) {
    // The mailbox has room for 100, so the worker is left with the rest.
    put_due(&mut rig, 120);
    let mut game = Game::start(&rig, long_lease());
    eventually(|| game.worker.status().delivered == 100);
    game.mailbox = Default::default();

    let deliveries = Game::start(&rig, long_lease()).gather(120);
    assert!(deliveries.iter().all(|delivery| delivery.attempt() == 1));
    eventually(|| game.worker.status().held == 0);
}

fn a_game_can_finish_after_closing_its_mailbox_and_the_rest_is_given_back(mut rig: Rig) {
    put_due(&mut rig, 2);
    let mut game = Game::start(&rig, long_lease());
    let [finished, kept] = game.gather(2).try_into().unwrap();
    game.mailbox.close();
    eventually(|| game.worker.status().mailbox_closed);
    game.worker.acknowledge(finished).unwrap();

    let [again] = Game::start(&rig, long_lease())
        .gather(1)
        .try_into()
        .unwrap();
    assert_eq!((again.key(), again.attempt()), (kept.key(), 1));
    eventually(|| kept.is_stale());
    assert_eq!(game.worker.status().acknowledged, 1);
}
