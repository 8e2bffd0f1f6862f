//! A worker whose mailbox is cleared, closed, or in front of a scheduler that refuses.

use std::sync::{LazyLock, Mutex};

use pulsewheel::{Config, Scheduler};

use crate::*;

on_each_store!(
    cleared_deliveries_come_again_at_no_cost_and_the_worker_goes_on,
    a_cleared_delivery_that_was_cancelled_does_not_come_again,
    a_refused_delivery_is_left_for_the_mailbox_to_report,
    a_closed_mailbox_shows_in_the_status_and_the_log,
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

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Global, since the worker logs from a thread of its own.
static SUBSCRIBER: LazyLock<()> = LazyLock::new(|| {
    struct ToLog;
    impl std::io::Write for ToLog {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            LOG.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    tracing_subscriber::fmt().with_writer(|| ToLog).init();
});

fn a_closed_mailbox_shows_in_the_status_and_the_log(rig: Rig) {
    LazyLock::force(&SUBSCRIBER);
    let key = format!("stranded:{}", fastrand::u64(..));
    let complaints = || {
        let log = String::from_utf8(LOG.lock().unwrap().clone()).unwrap();
        let lines = log.lines().filter(|line| line.contains(&key));
        Vec::from_iter(lines.map(str::to_owned))
    };
    let mut game = Game::start(&rig, long_lease());
    game.mailbox = Default::default();
    eventually(|| game.worker.status().mailbox_closed);

    let stranded = Deadline::after(&key, Duration::ZERO);
    game.worker.put(stranded, IfExists::Keep).wait().unwrap();
    eventually(|| !complaints().is_empty());
    assert_eq!(game.worker.status().outage, None);

    drop(game);
    let [complaint] = complaints().try_into().unwrap();
    assert!(complaint.contains("ERROR"), "{complaint}");
    assert!(complaint.contains("mailbox is closed"), "{complaint}");
    let [delivery] = Game::start(&rig, long_lease())
        .gather(1)
        .try_into()
        .unwrap();
    assert_eq!((delivery.key(), delivery.attempt()), (key.as_str(), 1));
}
