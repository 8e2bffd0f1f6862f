//! A server that goes away and comes back.

use std::process::Command;

use crate::*;

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn the_game_runs_through_an_outage_and_its_worker_reconnects() {
    let cluster = Cluster::start();
    let queue = Queue::default().lease(Duration::from_hours(1)).unwrap();
    let mut game = Game::start(cluster.open(), queue.clone());
    let put = |game: &Game, key| game.worker.put(due_now(key), IfExists::Keep);

    for (stop, outages) in [Cluster::shut_down, Cluster::crash].into_iter().zip(1..) {
        assert_eq!(put(&game, "before").wait().unwrap(), Put::Added);
        let held = game.next_delivery();
        stop(&cluster);

        // The server stays down until these ticks are over, so none of them can have waited for it.
        let mut refused = put(&game, "refused");
        eventually("the write fails", || {
            assert_eq!(game.tick(), []);
            let answer = refused.poll();
            assert!(matches!(answer, None | Some(Err(Error::Database(_)))));
            answer.is_some()
        });
        eventually("the outage shows", || game.worker.status().outage.is_some());
        game.worker.acknowledge(held).unwrap();
        let error = game.worker.cancel("before").wait().unwrap_err();
        let status = game.worker.status();
        assert!(!format!("{error} {error:?} {status:?}").contains(cluster::PASSWORD));
        assert_eq!(
            (status.failed_requests, status.acknowledged),
            (2 * outages, 2 * (outages - 1))
        );

        cluster.start_again();
        let mut other = cluster.open();
        queue
            .put(&mut other, &due_now("after"), IfExists::Keep)
            .unwrap();
        let delivery = game.next_delivery();
        assert_eq!(delivery.key(), "after");
        game.worker.acknowledge(delivery).unwrap();
        eventually("the acknowledgement that waited is made too", || {
            let status = game.worker.status();
            (status.outage, status.acknowledged) == (None, 2 * outages)
        });
        assert_eq!(queue.list(&mut other, "", 10).unwrap(), []);
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_store_keeps_its_writes_through_a_restart_and_reconnects_after_one_failure() {
    // Left to itself, this server confirms a commit long before it writes it.
    let cluster = Cluster::start_with("synchronous_commit = off\nwal_writer_delay = 10s", &[]);
    let (mut store, queue) = (cluster.open(), Queue::default());
    let stops = [Cluster::crash, Cluster::shut_down, Cluster::crash];
    for (stop, key) in stops.into_iter().zip(["a", "b", "c"]) {
        queue
            .put(&mut store, &due_now(key), IfExists::Keep)
            .unwrap();
        stop(&cluster);
        cluster.start_again();
        let first = queue.get(&mut store, key);
        assert!(matches!(first, Err(Error::Database(_))), "{first:?}");
        assert!(queue.get(&mut store, key).unwrap().is_some());
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_frozen_server_shows_as_an_outage_and_does_not_hold_up_the_end() {
    struct Frozen(String);
    impl Drop for Frozen {
        fn drop(&mut self) {
            _ = Command::new("kill").args(["-CONT", &self.0]).status();
        }
    }
    let cluster = Cluster::start();
    let mut store = cluster.open();
    let lock_timeout = "SELECT setting::bigint FROM pg_settings WHERE name = 'lock_timeout'";
    assert_eq!(number(&mut store, lock_timeout), 10_000);
    let keepalive = "SELECT current_setting('tcp_keepalives_idle')::bigint";
    assert_eq!(number(&mut store, keepalive), 10);
    let backend = Frozen(number(&mut store, "SELECT pg_backend_pid()::bigint").to_string());
    assert!(
        Command::new("kill")
            .args(["-STOP", &backend.0])
            .status()
            .unwrap()
            .success()
    );

    let game = Game::start(store, Queue::default());
    eventually("the outage shows", || game.worker.status().outage.is_some());
    let error = game.worker.cancel("ban").poll().unwrap().unwrap_err();
    assert!(error.to_string().contains("stuck"), "{error}");
    let ending = std::thread::spawn(|| drop(game));
    eventually("the worker is dropped", || ending.is_finished());
}
