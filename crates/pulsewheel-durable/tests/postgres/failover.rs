//! A connection that stays open but can no longer write, while a new one could.

use crate::cluster::Pair;
use crate::*;

fn wait_until_refused(game: &mut Game) {
    eventually("the worker is refused", || {
        assert_eq!(game.tick(), []);
        let outage = game.worker.status().outage;
        outage.is_some_and(|outage| outage.contains("read-only"))
    });
}

fn deliveries_go_on(game: &mut Game, key: &str) {
    let delivery = game.next_delivery();
    assert_eq!(delivery.key(), key);
    game.worker.acknowledge(delivery).unwrap();
    eventually("it is acknowledged", || {
        let status = game.worker.status();
        (status.outage, status.acknowledged) == (None, 1)
    });
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn read_only_connections_to_a_single_host_are_replaced() {
    let (cluster, queue) = (Cluster::start(), Queue::default());
    let mut operator = cluster.open();
    queue
        .put(&mut operator, &due_now("auction"), IfExists::Keep)
        .unwrap();
    let [mut store, mut workers] = [cluster.open(), cluster.open()];
    // A database's setting reaches only the connections that are made after it.
    let turn_read_only = "SET default_transaction_read_only = on";
    script(
        &mut operator,
        &format!("ALTER DATABASE postgres {turn_read_only}"),
    );
    script(&mut store, turn_read_only);
    script(&mut workers, turn_read_only);

    let mut game = Game::start(workers, queue.clone());
    wait_until_refused(&mut game);
    script(&mut operator, "ALTER DATABASE postgres RESET ALL");
    let first = queue.cancel(&mut store, "ban").unwrap_err();
    assert!(first.to_string().contains("read-only"), "{first}");
    assert!(!queue.cancel(&mut store, "ban").unwrap());
    deliveries_go_on(&mut game, "auction");
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_worker_that_fell_back_on_a_standby_returns_to_the_primary() {
    let (pair, queue) = (Pair::around(Cluster::start()), Queue::default());
    let store = Store::open(&pair.plain_url()).unwrap();
    pair.primary.shut_down();

    // Nothing is due there, so no claim of the worker's shows that it is a standby.
    let mut game = Game::start(store, queue.clone());
    wait_until_refused(&mut game);
    pair.primary.start_again();
    queue
        .put(
            &mut pair.primary.open(),
            &due_now("auction"),
            IfExists::Keep,
        )
        .unwrap();
    deliveries_go_on(&mut game, "auction");
}
