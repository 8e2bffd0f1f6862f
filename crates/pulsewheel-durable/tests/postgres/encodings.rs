//! A database whose encoding cannot hold every failure's reason.

use pulsewheel::mailbox::Mailbox;
use pulsewheel_durable::{State, Worker};

use crate::*;

/// LATIN1 has every letter of the first, and lacks the dragon of the second.
const HELD: &str = "the café is shut";
const FOREIGN: &str = "no player 龍 here";

/// A queue whose deadlines die at their first failure, with each of `keys` due.
fn queue_of(store: &mut Store, name: &str, keys: &[&str]) -> Queue {
    let queue = Queue::named(name).unwrap().max_attempts(1).unwrap();
    let deadlines = Vec::from_iter(keys.iter().copied().map(due_now));
    queue.put_all(store, &deadlines, IfExists::Keep).unwrap();
    queue.lease(Duration::from_hours(1)).unwrap()
}

fn reason(queue: &Queue, store: &mut Store, key: &str) -> String {
    let entry = queue.get(store, key).unwrap().unwrap();
    assert_eq!(entry.state, State::Dead, "{key}");
    entry.last_error.unwrap()
}

#[track_caller]
fn assert_is_escaped(reason: &str) {
    assert!(reason.contains(r"no player \u{9f8d} here"), "{reason}");
}

/// A request is served only once the failures before it have been written.
fn assert_goes_on(worker: &Worker) {
    let put = worker.put(
        Deadline::after("later", Duration::from_hours(1)),
        IfExists::Keep,
    );
    assert_eq!(put.wait().unwrap(), Put::Added);
    assert_eq!(worker.status().outage, None);
}

fn through_the_queue(url: &str) {
    let mut store = Store::open(url).unwrap();
    let queue = queue_of(&mut store, "queue", &["a", "b", "龍"]);
    let claimed = queue.claim(&mut store, 3).unwrap();
    queue.fail(&mut store, &claimed[0], FOREIGN).unwrap();
    // The game's transaction must not be spoilt by it.
    let mut transaction = store.postgres().unwrap().transaction().unwrap();
    queue.fail(&mut transaction, &claimed[1], HELD).unwrap();
    queue.fail(&mut transaction, &claimed[2], FOREIGN).unwrap();
    transaction.commit().unwrap();

    assert_is_escaped(&reason(&queue, &mut store, "a"));
    assert_eq!(reason(&queue, &mut store, "b"), HELD);
    assert_is_escaped(&reason(&queue, &mut store, "龍"));
}

fn through_settle(url: &str) {
    let mut store = Store::open(url).unwrap();
    let queue = queue_of(&mut store, "settle", &["a"]);
    let mut game = Game::start(Store::open(url).unwrap(), queue.clone());
    let delivery = game.next_delivery();
    let settled = game.worker.settle(delivery, |_, _, _| {
        Err::<(), _>(Error::Invalid(FOREIGN.into()))
    });
    assert_eq!(settled.wait().unwrap_err().to_string(), FOREIGN);

    assert_goes_on(&game.worker);
    assert_is_escaped(&reason(&queue, &mut store, "a"));
    queue
        .put(&mut store, &due_now("b"), IfExists::Keep)
        .unwrap();
    assert_eq!(game.next_delivery().key(), "b");
}

/// Deliveries that are claimed together, and whose events cannot be made, are failed together.
fn in_a_batch(url: &str) {
    let mut store = Store::open(url).unwrap();
    let queue = queue_of(&mut store, "batch", &["a", "b", "c", "good"]);
    let event = |delivery: Delivery| match delivery.key() {
        "a" | "c" => panic!("{HELD}"),
        "b" => panic!("{FOREIGN}"),
        _ => delivery,
    };
    let (mailbox, workers) = (Mailbox::new(), Store::open(url).unwrap());
    let worker = Worker::spawn(workers, queue.clone(), mailbox.sender(), event).unwrap();
    eventually("the good one is sent", || worker.status().delivered == 1);

    assert_goes_on(&worker);
    let [a, b, c] = ["a", "b", "c"].map(|key| reason(&queue, &mut store, key));
    assert!(a.contains(HELD) && c.contains(HELD), "{a}; {c}");
    assert_is_escaped(&b);
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_reason_that_the_database_cannot_hold_is_stored_escaped() {
    let cluster = Cluster::start();
    let create = "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0";
    cluster.client().batch_execute(create).unwrap();
    let url = cluster.url_for(cluster::SUPERUSER, "latin");
    through_the_queue(&url);
    through_settle(&url);
    in_a_batch(&url);
}
