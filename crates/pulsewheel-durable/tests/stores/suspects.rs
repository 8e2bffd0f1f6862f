//! A deadline that crashes its game dies alone.

use crate::*;

on_each_store!(
    only_the_deadline_that_crashes_every_batch_dies,
    a_worker_holds_a_suspect_and_nothing_else,
    claims_that_are_never_settled_do_not_block_the_queue,
);

fn only_the_deadline_that_crashes_every_batch_dies(mut rig: Rig) {
    for max_attempts in [2, 10] {
        rig.queue = rig.queue.clone().max_attempts(max_attempts).unwrap();
        for key in ["a", "b", "poison", "y", "z"] {
            rig.put(Deadline::after(key, seconds(0)));
        }
        while let batch @ [_, ..] = &rig.claim()[..] {
            if keys(batch).contains(&"poison") {
                rig.wait(30);
            } else {
                rig.queue.acknowledge_all(&mut rig.store, batch).unwrap();
            }
        }
        let [left] = rig
            .queue
            .list(&mut rig.store, "", 9)
            .unwrap()
            .try_into()
            .unwrap();
        assert_eq!((&*left.key, left.state), ("poison", State::Dead));
    }
}

/// Ready in this order: `before`, the suspects `s1` and `s2`, and `after`.
fn start_among_suspects(rig: &mut Rig) -> Game {
    rig.queue = rig.queue.clone().max_attempts(2).unwrap();
    for (key, delay) in [("s1", 0), ("s2", 0), ("before", 10), ("after", 40)] {
        rig.put(Deadline::after(key, seconds(delay)));
    }
    assert_eq!(keys(&rig.claim()), ["s1", "s2"]);
    rig.wait(40);
    Game::start(rig, rig.queue.clone())
}

fn a_worker_holds_a_suspect_and_nothing_else(mut rig: Rig) {
    let mut game = start_among_suspects(&mut rig);
    for key in ["before", "s1", "s2", "after"] {
        let [delivery] = game.gather(1).try_into().unwrap();
        // Time enough to claim more, if it would.
        std::thread::sleep(Duration::from_millis(60));
        assert_eq!((delivery.key(), game.worker.status().held), (key, 1));
        game.worker.acknowledge(delivery).unwrap();
    }
}

fn claims_that_are_never_settled_do_not_block_the_queue(mut rig: Rig) {
    let mut game = start_among_suspects(&mut rig);
    let held = game.gather(3);
    assert_eq!(keys(&held), ["before", "s1", "after"]);
    game.worker.acknowledge(held[1].clone()).unwrap();
    assert_eq!(keys(&game.gather(1)), ["s2"]);
}
