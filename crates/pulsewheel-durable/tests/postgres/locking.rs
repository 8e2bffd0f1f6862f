//! Batches that meet on the same rows.

use std::thread;

use pulsewheel_durable::Repeat;

use crate::*;

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn acknowledging_repeats_and_one_shots_together_locks_them_in_the_order_of_their_keys() {
    let (cluster, queue) = (Cluster::start(), Queue::default());
    let (mut store, mut other, mut watcher) = (cluster.open(), cluster.open(), cluster.open());
    let hourly = Repeat::every(Duration::from_hours(1)).unwrap();
    queue
        .put_all(
            &mut store,
            &[due_now("a").then(hourly), due_now("b")],
            IfExists::Keep,
        )
        .unwrap();
    let claimed = queue.claim(&mut store, 2).unwrap();

    let mut transaction = other.postgres().unwrap().transaction().unwrap();
    assert!(queue.cancel(&mut transaction, "a").unwrap());
    thread::scope(|scope| {
        let acknowledged = scope.spawn(|| queue.acknowledge_all(&mut store, &claimed));
        let waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted";
        eventually("it waits for a", || number(&mut watcher, waiting) == 1);
        // Had it taken b first, this would be a deadlock.
        assert!(queue.cancel(&mut transaction, "b").unwrap());
        transaction.rollback().unwrap();
        assert_eq!(acknowledged.join().unwrap().unwrap(), 2);
    });
}
