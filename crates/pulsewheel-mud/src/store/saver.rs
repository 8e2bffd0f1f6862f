//! Changes on their way to the disk. One batch is out at a time, and a change is kept until a batch
//! with it has committed, so a failed write is only a late one.

use std::time::Duration;

use anyhow::Result;
use pulsewheel::mailbox::Sender;
use pulsewheel_durable::{Error, Queue, Receipt, Worker};

use super::{Database, writing};
use crate::world::{CharacterId, Event, Saver};

/// After a crash, a step of the auction that had been claimed waits this long.
const LEASE: Duration = Duration::from_secs(3);

impl Saver {
    pub(crate) fn start(&mut self, database: &Database, mailbox: Sender<Event>) -> Result<()> {
        let (mut store, queue) = (database.connect()?, Queue::default().lease(LEASE)?);
        queue.retry_all(&mut store)?;
        self.worker = Some(Worker::spawn(store, queue, mailbox, Event::Auction)?);
        Ok(())
    }

    /// Looks in on the batch that is out, and sends the next. It never waits.
    pub(super) fn poll(&mut self) -> Vec<CharacterId> {
        let mut confirmed = Vec::new();
        if let Some((batch, last)) = &mut self.writing {
            let (Some(result), last) = (batch.poll(), *last) else {
                return confirmed;
            };
            // The worker logs a failure.
            self.is_failing = result.is_err();
            if !self.is_failing {
                self.unsaved.retain(|_, (number, _)| *number > last);
                confirmed.extend(
                    self.waiting
                        .extract_if(|_, number| *number <= last)
                        .map(|(who, _)| who),
                );
            }
        }
        self.writing = self.send().map(|batch| (batch, self.changes_made));
        confirmed
    }

    pub(super) fn write_and_wait(&mut self) -> Result<(), Error> {
        self.send().map_or(Ok(()), Receipt::wait)
    }

    fn send(&self) -> Option<Receipt<()>> {
        let worker = self.worker.as_ref().filter(|_| !self.unsaved.is_empty())?;
        let mut numbered = Vec::from_iter(self.unsaved.values().cloned());
        Some(worker.run(move |queue, store| {
            numbered.sort_by_key(|&(number, _)| number);
            writing::write(
                queue,
                store,
                &Vec::from_iter(numbered.into_iter().map(|(_, change)| change)),
            )
        }))
    }
}
