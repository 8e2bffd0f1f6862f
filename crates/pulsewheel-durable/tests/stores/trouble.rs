//! A worker among panics, errors and locks.

use std::sync::mpsc;

use pulsewheel::mailbox::Mailbox;
use pulsewheel_durable::Worker;

use crate::*;

on_each_store!(
    a_panic_in_making_an_event_fails_only_that_delivery,
    a_dead_thread_is_an_outage,
    settling_fails_a_delivery_with_the_real_error,
    a_lock_held_elsewhere_is_an_outage_that_fails_the_queued_requests,
);

fn dies_of(rig: &mut Rig, key: &str) -> String {
    eventually(|| rig.get(key).unwrap().state == State::Dead);
    rig.get(key).unwrap().last_error.unwrap()
}

fn a_panic_in_making_an_event_fails_only_that_delivery(mut rig: Rig) {
    put_due(&mut rig, 2);
    let (store, mailbox) = (Store::open(&rig.address).unwrap(), Mailbox::new());
    let queue = Queue::default().max_attempts(1).unwrap();
    let worker = Worker::spawn(store, queue, mailbox.sender(), |delivery| {
        assert!(delivery.key() != "0", "no such player");
        delivery
    })
    .unwrap();
    assert!(dies_of(&mut rig, "0").contains("no such player"));
    let status = worker.status();
    assert_eq!((status.outage, status.delivered), (None, 1));
}

fn a_dead_thread_is_an_outage(mut rig: Rig) {
    put_due(&mut rig, 1);
    let game = Game::start(&rig, Queue::default().clock(|| panic!("no time")));
    let worker = &game.worker;
    eventually(|| worker.status().outage.is_some());
    let error = worker.cancel("0").wait().unwrap_err().to_string();
    assert!(error.contains("has died: no time"), "{error}");
}

fn settling_fails_a_delivery_with_the_real_error(mut rig: Rig) {
    put_due(&mut rig, 3);
    let mut game = Game::start(&rig, Queue::default().max_attempts(1).unwrap());
    let answers = Vec::from_iter(game.gather(3).into_iter().map(|delivery| {
        let work = game
            .worker
            .settle(delivery, |queue, store, delivery| match delivery.key() {
                "0" => Err(Error::Database("no such table".into())),
                "1" => panic!("no such seller"),
                _ => queue.acknowledge(store, delivery),
            });
        work.wait()
    }));
    assert!(matches!(
        answers[..],
        [Err(Error::Database(_)), Err(Error::Panicked), Ok(())]
    ));
    assert!(dies_of(&mut rig, "0").contains("no such table"));
    assert!(dies_of(&mut rig, "1").contains("no such seller"));
    assert_eq!(rig.get("2"), None);
}

fn a_lock_held_elsewhere_is_an_outage_that_fails_the_queued_requests(mut rig: Rig) {
    let game = Game::start(&rig, Queue::default());
    let worker = &game.worker;
    let shorten_the_wait = worker.run(|_, store| {
        #[cfg(feature = "postgres")]
        if let Ok(client) = store.postgres() {
            return Ok(client.batch_execute("SET lock_timeout = '200ms'")?);
        }
        Ok(store.sqlite()?.busy_timeout(Duration::from_millis(200))?)
    });
    shorten_the_wait.wait().unwrap();

    // The worker is paused so that all of these are queued before it meets the lock.
    let ((pause, has_paused), (resume, paused)) = (mpsc::channel(), mpsc::channel::<()>());
    _ = worker.run(move |_, _| Ok((pause.send(()), paused.recv())));
    has_paused.recv().unwrap();
    rig.script(if rig.is_sqlite() {
        "BEGIN IMMEDIATE"
    } else {
        "BEGIN; LOCK pulsewheel_deadlines"
    });
    let put = || worker.put(Deadline::after("k", seconds(999)), IfExists::Keep);
    let (first, queued) = (put(), [(); 3].map(|()| worker.run(|_, _| Ok(()))));
    drop(resume);
    for error in queued.map(|request| request.wait().unwrap_err()) {
        assert!(error.to_string().contains("lock"), "{error}");
    }
    assert!(first.wait().is_err());

    // It outlasts the worker's next try.
    std::thread::sleep(seconds(1));
    assert!(put().poll().unwrap().is_err());
    rig.script("COMMIT");
    eventually(|| worker.status().outage.is_none());
    assert_eq!(put().wait().unwrap(), Put::Added);
}

#[test]
fn a_sqlite_store_cannot_be_in_memory() {
    for address in ["sqlite:", "sqlite::memory:", "sqlite:file::memory:"] {
        let error = pulsewheel_durable::Store::open(address).unwrap_err();
        assert!(error.to_string().contains("needs a file"), "{error}");
    }
}
