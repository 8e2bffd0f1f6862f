//! Emptying a mailbox that goes on being used.

use super::*;

#[test]
fn clearing_hands_every_request_back_and_keeps_the_senders() {
    let (mut scheduler, mut mailbox, sender) = open(4, 1);
    let owner = scheduler.add_owner(1);
    let id = scheduler.schedule(Ticks(0), "kept").unwrap();
    let armed = sender.schedule(Ticks(0), "stale").unwrap();
    let cancelled = sender.cancel(id).unwrap();
    let moved = sender.delay_by(id, Ticks(9)).unwrap();
    drop(sender.pause_owner(owner).unwrap());

    assert_eq!(mailbox.clear(), 4);
    let returned = armed.wait().unwrap_err();
    assert_eq!(
        (returned.reason, returned.event),
        (Reason::Cleared, "stale")
    );
    assert_eq!(cancelled.wait().unwrap_err().reason, Reason::Cleared);
    assert_eq!(moved.wait().unwrap_err().reason, Reason::Cleared);
    let totals = mailbox.totals();
    assert_eq!((totals.waiting, totals.refused), (0, 0));
    assert_eq!((totals.abandoned, totals.unclaimed), (4, 1));
    assert_eq!(WARNINGS.get(), 1);

    sender.schedule(Ticks(0), "fresh").unwrap();
    mailbox.apply(&mut scheduler);
    assert_eq!(tick(&mut scheduler), ["kept", "fresh"]);
}

#[test]
fn clearing_does_not_reopen_a_closed_mailbox() {
    let (_, mut mailbox, sender) = open(4, 4);
    sender.schedule(Ticks(0), "stale").unwrap();
    mailbox.close();
    assert_eq!((mailbox.clear(), mailbox.clear()), (1, 0));
    assert!(sender.is_closed());
}

#[test]
fn each_request_that_races_with_clearing_has_one_fate() {
    let (mut scheduler, mut mailbox, sender) = open::<u32>(4_000, 3);
    let workers = [(); 2].map(|()| {
        let sender = sender.clone();
        let send = move |number| sender.schedule(Ticks(0), number).unwrap();
        thread::spawn(move || Vec::from_iter((0..2_000).map(send)))
    });
    let mut cleared = 0;
    while !workers.iter().all(|worker| worker.is_finished()) || !mailbox.is_empty() {
        mailbox.apply(&mut scheduler);
        cleared += mailbox.clear();
    }
    let receipts = workers.into_iter().flat_map(|it| it.join().unwrap());
    let returned = receipts.filter_map(|receipt| receipt.wait().err());
    assert_eq!(returned.count(), cleared);
    assert_eq!(mailbox.totals().abandoned, cleared as u64);
    assert_eq!(scheduler.len(), 4_000 - cleared);
}
