//! Every kind of call, for tests of what the calls need or leave behind.

use pulsewheel_durable::{Repeat, State};

use crate::*;

/// It leaves its queue empty.
pub(crate) fn make_every_call(mut store: Store) {
    let queue = Queue::named("drill").unwrap().max_attempts(1).unwrap();
    let hourly = Repeat::every(Duration::from_hours(1)).unwrap();
    let hourly = Deadline::repeating("hourly", hourly);
    let deadlines = [due_now("a"), due_now("b"), hourly];
    let stored = queue.put_all(&mut store, &deadlines, IfExists::Keep);
    assert_eq!(stored.unwrap(), 3);
    let put = queue.put(&mut store, &due_now("b"), IfExists::Replace);
    assert_eq!(put.unwrap(), Put::Replaced);
    let wait = queue.time_until_ready(&mut store).unwrap();
    assert_eq!(wait, Some(Duration::ZERO));

    let claimed = queue.claim(&mut store, 10).unwrap();
    assert_eq!(queue.renew(&mut store, &claimed).unwrap(), 2);
    assert_eq!(queue.release(&mut store, &claimed).unwrap(), 2);
    for delivery in queue.claim(&mut store, 10).unwrap() {
        queue.fail(&mut store, &delivery, "no such player").unwrap();
    }
    assert_eq!(queue.list_dead(&mut store, "", 10).unwrap().len(), 2);
    assert!(queue.retry(&mut store, "a").unwrap());
    assert_eq!(queue.retry_all(&mut store).unwrap(), 1);

    let mut transaction = store.postgres().unwrap().transaction().unwrap();
    let claimed = queue.claim(&mut transaction, 10).unwrap();
    let acknowledged = queue.acknowledge_all(&mut transaction, &claimed);
    assert_eq!(acknowledged.unwrap(), 2);
    transaction.commit().unwrap();
    let stale = queue.acknowledge(&mut store, &claimed[0]);
    assert!(matches!(stale, Err(Error::Stale)), "{stale:?}");

    assert!(queue.pause(&mut store, "hourly").unwrap());
    let paused = queue.get(&mut store, "hourly").unwrap().unwrap();
    assert_ne!(paused.state, State::Waiting);
    assert!(queue.resume(&mut store, "hourly").unwrap());
    assert!(queue.trigger(&mut store, "hourly").unwrap());

    let mut game = Game::start(store, queue);
    let extra_run = game.next_delivery();
    game.worker.acknowledge(extra_run).unwrap();
    assert!(game.worker.cancel("hourly").wait().unwrap());
    let left = game.worker.run(|queue, store| queue.list(store, "", 10));
    assert_eq!(left.wait().unwrap(), []);
}
