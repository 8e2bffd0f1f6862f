//! An auction that pays its seller exactly once, though it is delivered twice.
//!
//! The bid and its deadline commit together, and so do the payment and the acknowledgement. Both
//! happen on the worker's thread, so the game never waits for the database.
//!
//! The transactions are `Immediate`, since SQLite refuses one that reads first and then finds that
//! another connection has written.

use std::time::Duration;

use pulsewheel::Scheduler;
use pulsewheel::mailbox::Mailbox;
use pulsewheel_durable::rusqlite::TransactionBehavior::Immediate;
use pulsewheel_durable::{Deadline, Delivery, Error, IfExists, Queue, Store, Worker};

fn open_auction(queue: &Queue, store: &mut Store) -> Result<(), Error> {
    let mut transaction = store.sqlite()?.transaction_with_behavior(Immediate)?;
    transaction.execute("INSERT INTO auctions VALUES ('auction:17', 250)", [])?;
    let end = Deadline::after("auction:17", Duration::from_millis(100));
    queue.put(&mut transaction, &end, IfExists::Keep)?;
    Ok(transaction.commit()?)
}

fn pay_seller(queue: &Queue, store: &mut Store, delivery: &Delivery) -> Result<(), Error> {
    let mut transaction = store.sqlite()?.transaction_with_behavior(Immediate)?;
    // If this claim is stale, `?` leaves, and nothing here is kept.
    queue.acknowledge(&mut transaction, delivery)?;
    let pay = "UPDATE seller SET gold = gold + (SELECT bid FROM auctions WHERE name = ?1)";
    transaction.execute(pay, [delivery.key()])?;
    Ok(transaction.commit()?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let address = format!("sqlite:{}", folder.path().join("game.db").display());
    let queue = Queue::default().lease(Duration::from_millis(200))?;
    let mut store = Store::open(&address)?;
    store.sqlite()?.execute_batch(
        "CREATE TABLE auctions (name TEXT, bid INTEGER); CREATE TABLE seller (gold INTEGER); INSERT INTO seller VALUES (0)",
    )?;
    open_auction(&queue, &mut store)?;

    println!("One server claims the auction, and hangs.");
    let mut stalled = Vec::new();
    while stalled.is_empty() {
        std::thread::sleep(queue.time_until_ready(&mut store)?.unwrap_or_default());
        stalled = queue.claim(&mut store, 1)?;
    }

    let (mut scheduler, mut mailbox) = (Scheduler::new(), Mailbox::new());
    let worker = Worker::spawn(
        Store::open(&address)?,
        queue.clone(),
        mailbox.sender(),
        |delivery| delivery,
    )?;
    let mut payment = None;
    loop {
        mailbox.apply(&mut scheduler);
        scheduler.run_tick(|_, fired| {
            println!(
                "Another takes it over, on attempt {}.",
                fired.event.attempt()
            );
            // Should the payment give an error, the delivery fails with it, and comes again.
            payment = Some(worker.settle(fired.event, pay_seller));
        });
        if let Some(paid) = payment.as_mut().and_then(|payment| payment.poll()) {
            break paid?;
        }
        std::thread::sleep(Duration::from_millis(20));
    }

    let late = pay_seller(&queue, &mut store, &stalled[0]).unwrap_err();
    println!("The first wakes up and tries to pay too: {late}.");
    let gold: i64 = store
        .sqlite()?
        .query_row("SELECT gold FROM seller", [], |row| row.get(0))?;
    println!("The seller has {gold} gold.");
    assert_eq!(gold, 250);
    Ok(())
}
