//! A store that has claimed thousands goes on from where it was. Nothing behind that place is lost.

use crate::*;

on_each_store!(
    what_the_store_itself_makes_ready_comes_in_order,
    what_another_store_leaves_behind_is_found,
);

const MANY: u32 = 2_500;

fn claim_most(rig: &mut Rig) -> Vec<Delivery> {
    let deadlines = (0..MANY).map(|key| Deadline::at(format!("{key:04}"), rig.now()));
    let deadlines = Vec::from_iter(deadlines);
    assert_eq!(
        rig.queue
            .put_all(&mut rig.store, &deadlines, IfExists::Keep)
            .unwrap(),
        2_500
    );
    let claimed = Vec::from_iter((0..20).flat_map(|_| rig.claim()));
    assert!(
        keys(&claimed)
            .iter()
            .map(|key| key.parse().ok())
            .eq((0..2_000).map(Some))
    );
    claimed
}

fn what_the_store_itself_makes_ready_comes_in_order(mut rig: Rig) {
    rig.queue = rig.queue.clone().max_attempts(1).unwrap();
    let claimed = claim_most(&mut rig);
    let next = |rig: &mut Rig| {
        rig.queue.claim(&mut rig.store, 1).unwrap()[0]
            .key()
            .to_owned()
    };

    assert_eq!(
        rig.queue.release(&mut rig.store, &claimed[7..8]).unwrap(),
        1
    );
    assert_eq!([next(&mut rig), next(&mut rig)], ["0007", "2000"]);
    rig.put(Deadline::at("overdue", time("2020-01-01T00:00Z")));
    assert_eq!([next(&mut rig), next(&mut rig)], ["overdue", "2001"]);
    rig.queue.fail(&mut rig.store, &claimed[9], "no").unwrap();
    assert_eq!(rig.queue.retry_all(&mut rig.store).unwrap(), 1);
    assert_eq!([next(&mut rig), next(&mut rig)], ["0009", "2002"]);
    assert_eq!(
        rig.queue.acknowledge_all(&mut rig.store, &claimed).unwrap(),
        1_998
    );
}

fn what_another_store_leaves_behind_is_found(mut rig: Rig) {
    claim_most(&mut rig);
    assert_eq!(rig.take_all().len(), 500);
    let mut other = Store::open(&rig.address).unwrap();
    for round in 0..20 {
        let overdue = Deadline::at(format!("late{round}"), time("2020-01-01T00:00Z"));
        rig.queue.put(&mut other, &overdue, IfExists::Keep).unwrap();
        assert_eq!(rig.claim_one().key(), format!("late{round}"));
    }

    // A worker, which is given this store with its bookmark.
    let store = std::mem::replace(&mut rig.store, other);
    let mut game = Game::start_on(store, rig.queue.clone());
    rig.put(Deadline::at("later", time("2020-01-01T00:00Z")));
    assert_eq!(keys(&game.gather(1)), ["later"]);
}
