//! Changes on their way to the disk. One batch is out at a time, and a change is kept until a batch
//! with it has committed, so a failed write is only a late one.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use pulsewheel::mailbox::Sender;

use super::database::{Database, Handle};
use super::keeper::{Audience, Keeper};
use super::writing;
use crate::world::{Batch, CharacterId, Event, Saver, SavingThread};

/// How often the files are looked at while there is nothing to write.
const LOOK_EVERY: Duration = Duration::from_millis(500);
const THREAD_DIED: &str = "the saving thread has died";

impl Saver {
    pub(crate) fn start(&mut self, database: &Database, deliveries: Sender<Event>) -> Result<()> {
        let (batches, inbox) = mpsc::channel();
        let (answer, outcomes) = mpsc::channel();
        let (announce, news) = mpsc::channel();
        let database = database.0.clone();
        database.with(|keeper| {
            keeper.report_to(Audience {
                deliveries,
                news: announce,
            })
        })?;
        std::thread::Builder::new()
            .name("saving".into())
            .spawn(move || serve(&database, &inbox, &answer))?;
        self.thread = Some(SavingThread {
            batches,
            outcomes,
            news,
        });
        Ok(())
    }

    /// Looks in on the batch that is out, and sends the next. It never waits.
    pub(super) fn poll(&mut self) -> Vec<CharacterId> {
        if let (Some(thread), Some(_)) = (&self.thread, self.writing) {
            match thread.outcomes.try_recv() {
                Ok(outcome) => _ = self.note(outcome),
                Err(TryRecvError::Disconnected) => _ = self.note(Err(anyhow!(THREAD_DIED))),
                Err(TryRecvError::Empty) => {}
            }
        }
        self.send();
        let saved = self.changes_saved;
        let confirmed = self.waiting.extract_if(|_, number| *number <= saved);
        confirmed.map(|(who, _)| who).collect()
    }

    /// What immortals should hear about the files.
    pub(super) fn news(&self) -> Vec<String> {
        Vec::from_iter(self.thread.iter().flat_map(|it| it.news.try_iter()))
    }

    pub(super) fn write_and_wait(&mut self) -> Result<()> {
        // If this one fails, its changes are in the next.
        _ = self.wait_for_batch();
        self.send();
        self.wait_for_batch()
    }

    /// Waits for the batch that is out, if any.
    pub(crate) fn wait_for_batch(&mut self) -> Result<()> {
        let (Some(thread), Some(_)) = (&self.thread, self.writing) else {
            return Ok(());
        };
        let outcome = thread.outcomes.recv().context(THREAD_DIED);
        self.note(outcome.flatten())
    }

    fn send(&mut self) {
        if let Some(thread) = &self.thread
            && self.writing.is_none()
            && !self.unsaved.is_empty()
        {
            _ = thread.batches.send(self.batch());
            self.writing = Some(self.changes_made);
        }
    }

    fn note(&mut self, outcome: Result<()>) -> Result<()> {
        let last = self.writing.take().expect("a batch is out");
        match &outcome {
            Ok(()) => {
                self.unsaved.retain(|_, (number, _)| *number > last);
                self.changes_saved = last;
            }
            Err(error) if !self.is_failing => tracing::error!("saving is failing: {error:#}"),
            Err(_) => {}
        }
        self.is_failing = outcome.is_err();
        outcome
    }
}

fn serve(database: &Handle, batches: &Receiver<Batch>, outcomes: &mpsc::Sender<Result<()>>) {
    loop {
        match batches.recv_timeout(LOOK_EVERY) {
            Ok(batch) => {
                let changes = writing::in_order(batch);
                let outcome =
                    database.with(|keeper| keeper.write(move |sql| writing::write(sql, &changes)));
                _ = outcomes.send(outcome);
            }
            // It announces its own failure.
            Err(RecvTimeoutError::Timeout) => _ = database.with(Keeper::keep),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
