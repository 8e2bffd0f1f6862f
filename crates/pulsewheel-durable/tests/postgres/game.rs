//! The least of a game: a worker, and the scheduler that it feeds.

use pulsewheel::Scheduler;
use pulsewheel::mailbox::Mailbox;
use pulsewheel_durable::Worker;

use crate::*;

pub(crate) struct Game {
    pub(crate) worker: Worker,
    mailbox: Mailbox<Delivery>,
    scheduler: Scheduler<Delivery>,
}

impl Game {
    pub(crate) fn start(store: Store, queue: Queue) -> Game {
        let mailbox = Mailbox::new();
        Game {
            worker: Worker::spawn(store, queue, mailbox.sender(), |delivery| delivery).unwrap(),
            mailbox,
            scheduler: Scheduler::new(),
        }
    }

    pub(crate) fn tick(&mut self) -> Vec<Delivery> {
        let mut fired = Vec::new();
        self.mailbox.apply(&mut self.scheduler);
        self.scheduler.run_tick(|_, event| fired.push(event.event));
        fired
    }

    pub(crate) fn next_delivery(&mut self) -> Delivery {
        let mut fired = Vec::new();
        eventually("a deadline is delivered", || {
            fired = self.tick();
            !fired.is_empty()
        });
        let [delivery] = fired.try_into().unwrap();
        delivery
    }
}
