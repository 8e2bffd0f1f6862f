//! A worker thread plans routes for two mobs, and one of them dies before its route is ready.
//!
//! Run it with `cargo run -p pulsewheel --example worker_thread`.

use std::sync::mpsc;
use std::thread;

use pulsewheel::mailbox::{Mailbox, Reason, Returned, Sender};
use pulsewheel::{Error, Event, Owner, Scheduler, Ticks, Timer};

struct Route {
    mob: &'static str,
    rooms: Vec<u32>,
}

impl Event for Route {}

struct Errand {
    mob: &'static str,
    owner: Owner,
    from: u32,
    to: u32,
}

/// Plans each errand, and returns the routes that the game did not take.
fn plan(errands: mpsc::Receiver<Errand>, game: Sender<Route>) -> Vec<Returned<Route>> {
    let mut returned = Vec::new();
    for Errand {
        mob,
        owner,
        from,
        to,
    } in errands
    {
        let route = Route {
            mob,
            rooms: (from..=to).collect(),
        };
        // With an owner, a route cannot reach a mob that has died.
        let sent = game.schedule(Timer::after(Ticks(0)).owner(owner), route);
        returned.extend(sent.and_then(|receipt| receipt.wait()).err());
    }
    returned
}

fn main() -> Result<(), Error> {
    let mut scheduler = Scheduler::new();
    let mut mailbox = Mailbox::new();
    let (errands, inbox) = mpsc::channel();
    let sender = mailbox.sender();
    let worker = thread::spawn(move || plan(inbox, sender));

    let [guard, rat] = [1, 2].map(|key| scheduler.add_owner(key));
    for (mob, owner, from, to) in [("guard", guard, 10, 13), ("rat", rat, 20, 22)] {
        errands
            .send(Errand {
                mob,
                owner,
                from,
                to,
            })
            .expect("the worker is running");
    }
    drop(errands);
    scheduler.remove_owner(rat)?;

    let mut walked = Vec::new();
    while !worker.is_finished() {
        mailbox.apply(&mut scheduler);
        scheduler.run_tick(|_, fired| {
            let Route { mob, rooms } = fired.event;
            println!("the {mob} walks through rooms {rooms:?}");
            walked.push((mob, rooms));
        });
        // A server would sleep until its next tick here.
        thread::yield_now();
    }

    let returned = worker.join().expect("the worker does not panic");
    for Returned { reason, event, .. } in &returned {
        println!("the {}'s route came back: {reason}", event.mob);
    }
    println!("mailbox: {}", mailbox.totals());

    assert_eq!(walked, [("guard", vec![10, 11, 12, 13])]);
    let returned: Vec<_> = returned.iter().map(|r| (r.event.mob, r.reason)).collect();
    assert_eq!(returned, [("rat", Reason::Refused(Error::DeadOwner))]);
    Ok(())
}
