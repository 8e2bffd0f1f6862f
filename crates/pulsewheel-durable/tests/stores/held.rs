//! When a worker lets go of a claim, and tells the game that it is stale.

use std::sync::mpsc;

use crate::*;

on_each_store!(
    settled_claims_are_forgotten_though_the_game_keeps_clones,
    a_transaction_ends_a_claim_only_if_it_commits,
    a_delivery_is_stale_as_soon_as_its_worker_is_asked_to_replace_or_cancel_it,
    renewal_finds_a_claim_that_another_process_has_ended,
);

fn settled_claims_are_forgotten_though_the_game_keeps_clones(mut rig: Rig) {
    put_due(&mut rig, 1_100);
    let mut game = Game::start(&rig, long_lease());
    let mut kept = game.gather(1_024);
    assert_eq!(game.worker.status().held, 1_024);
    for delivery in &kept {
        game.worker.acknowledge(delivery.clone()).unwrap();
    }
    kept.extend(game.gather(76));
    eventually(|| game.worker.status().held == 76);
}

fn a_transaction_ends_a_claim_only_if_it_commits(mut rig: Rig) {
    put_due(&mut rig, 2);
    let mut game = Game::start(&rig, long_lease());
    let kept = game.gather(2);
    for (delivery, commits) in kept.iter().cloned().zip([false, true]) {
        let work = game.worker.run(move |queue, store| {
            macro_rules! acknowledge_in {
                ($connection:expr) => {{
                    let mut transaction = $connection.transaction()?;
                    queue.acknowledge(&mut transaction, &delivery)?;
                    return Ok(if commits {
                        transaction.commit()
                    } else {
                        transaction.rollback()
                    }?);
                }};
            }
            #[cfg(feature = "postgres")]
            if let Ok(client) = store.postgres() {
                acknowledge_in!(client)
            }
            acknowledge_in!(store.sqlite()?)
        });
        work.wait().unwrap();
    }
    eventually(|| kept[1].is_stale());
    assert_eq!((kept[0].is_stale(), game.worker.status().held), (false, 1));
}

fn a_delivery_is_stale_as_soon_as_its_worker_is_asked_to_replace_or_cancel_it(mut rig: Rig) {
    put_due(&mut rig, 4);
    let mut game = Game::start(&rig, long_lease());
    let held = game.gather(4);
    let stale = || Vec::from_iter(held.iter().map(Delivery::is_stale));
    let again = |key| Deadline::after(key, Duration::ZERO).payload("new");

    let (resume, paused) = mpsc::channel::<()>();
    _ = game.worker.run(move |_, _| Ok(paused.recv()));
    _ = game.worker.put(again("0"), IfExists::Replace);
    _ = game.worker.cancel("1");
    _ = game.worker.put(again("2"), IfExists::Keep);
    let last = game.worker.put(again("3"), IfExists::ReplaceIfChanged);
    assert_eq!(stale(), [true, true, false, false]);
    drop(resume);
    last.wait().unwrap();
    assert_eq!(stale(), [true, true, false, true]);
    assert!(!game.gather(2).iter().any(Delivery::is_stale));
}

fn renewal_finds_a_claim_that_another_process_has_ended(mut rig: Rig) {
    put_due(&mut rig, 2);
    let queue = rig.queue.clone().lease(Duration::from_millis(300)).unwrap();
    rig.set_time(Timestamp::now() + seconds(60));
    let mut game = Game::start(&rig, queue);
    let held = game.gather(2);
    rig.queue.cancel(&mut rig.store, "0").unwrap();
    eventually(|| held[0].is_stale());
    assert_eq!((held[1].is_stale(), game.worker.status().held), (false, 1));
}
