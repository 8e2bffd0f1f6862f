//! The least of a game: a worker, and the scheduler that it feeds.

use std::time::Instant;

use pulsewheel::Scheduler;
use pulsewheel::mailbox::{Limits, Mailbox};
use pulsewheel_durable::Worker;

use crate::*;

/// Its leases neither run out nor are renewed within a test.
pub(crate) fn long_lease() -> Queue {
    Queue::default().lease(seconds(3_600)).unwrap()
}

pub(crate) struct Game {
    pub(crate) worker: Worker,
    pub(crate) mailbox: Mailbox<Delivery>,
    pub(crate) scheduler: Scheduler<Delivery>,
}

impl Game {
    pub(crate) fn start(rig: &Rig, queue: Queue) -> Game {
        Game::start_on(Store::open(&rig.address).unwrap(), queue)
    }

    pub(crate) fn start_on(store: Store, queue: Queue) -> Game {
        let mailbox = Mailbox::with_limits(Limits::default().capacity(100)).unwrap();
        let worker = Worker::spawn(store, queue, mailbox.sender(), |delivery| delivery).unwrap();
        Game {
            worker,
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

    pub(crate) fn gather(&mut self, count: usize) -> Vec<Delivery> {
        let mut gathered = Vec::new();
        eventually(|| {
            gathered.extend(self.tick());
            gathered.len() >= count
        });
        gathered
    }
}

pub(crate) fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < seconds(60), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub(crate) fn put_due(rig: &mut Rig, count: u32) {
    let deadlines =
        Vec::from_iter((0..count).map(|key| Deadline::after(key.to_string(), Duration::ZERO)));
    Queue::default()
        .put_all(&mut rig.store, &deadlines, IfExists::Keep)
        .unwrap();
}
