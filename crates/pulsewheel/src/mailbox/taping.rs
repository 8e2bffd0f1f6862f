//! Applying the mailbox of a loop that has a tape.
//!
//! A request from outside goes on the tape whole. Of one that the game sent itself, only its place
//! in the order does: a replay sends it again, and may be waiting for its receipt.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use super::request::Request;
use super::{Mailbox, Report};
use crate::deck::{self, Deck, Entry, NO_TAPE};
use crate::{Event, Scheduler};

type Writer<E> = dyn Fn(&Request<E>) -> Result<Vec<u8>, String> + Send + Sync;
type Reader<E> = dyn Fn(&[u8]) -> Result<Request<E>, String> + Send + Sync;

/// Turns requests into a tape's bytes, or those back into requests.
pub(crate) struct Clerk<E>(pub(super) Duty<E>);

#[cfg_attr(not(feature = "serde"), expect(dead_code))]
pub(super) enum Duty<E> {
    Write(Arc<Writer<E>>),
    Read(Arc<Reader<E>>),
}

impl<E> Clone for Clerk<E> {
    fn clone(&self) -> Self {
        Clerk(match &self.0 {
            Duty::Write(write) => Duty::Write(Arc::clone(write)),
            Duty::Read(read) => Duty::Read(Arc::clone(read)),
        })
    }
}

impl<E> Mailbox<E> {
    #[inline]
    pub(crate) fn set_tape(&mut self, tape: Option<(&Deck, &Clerk<E>)>) {
        if let Some((deck, clerk)) = tape {
            self.ledger.set_tape(deck.id, deck.is_replaying);
            self.clerk = Some(AssertUnwindSafe(clerk.clone()));
        } else if self.clerk.take().is_some() {
            self.ledger.set_tape(NO_TAPE, false);
        }
    }
}

impl<E: Event> Mailbox<E> {
    #[cold]
    pub(super) fn apply_on_tape(&self, scheduler: &mut Scheduler<E>, report: &mut Report) {
        let mut apply = |request: Request<E>| report.count(request.apply(scheduler, &self.ledger));
        match self.clerk.as_deref() {
            Some(Clerk(Duty::Write(write))) => self.record_batch(&**write, apply),
            Some(Clerk(Duty::Read(read))) => {
                while let Some(request) = self.replay_next(&**read) {
                    apply(request);
                }
            }
            None => {}
        }
        deck::with(|deck| deck.agree(Entry::Applied(report.refused)));
    }

    fn record_batch(&self, write: &Writer<E>, mut apply: impl FnMut(Request<E>)) {
        for (request, sender) in self.batch() {
            let entry = match sender == deck::current() {
                true => Ok(Entry::OwnLetter),
                false => deck::off_tape(|| write(&request)).map(Entry::Letter),
            };
            deck::with(|deck| match entry {
                Ok(entry) => deck.write(entry),
                Err(why) => deck.fail(format!("had an event that cannot go on the tape: {why}")),
            });
            apply(request);
        }
    }

    fn replay_next(&self, read: &Reader<E>) -> Option<Request<E>> {
        let is_letter = |entry: &Entry| matches!(entry, Entry::Letter(_) | Entry::OwnLetter);
        let request = match deck::with(|deck| deck.read_if(is_letter))?? {
            Entry::Letter(bytes) => deck::off_tape(|| read(&bytes))
                .map_err(|why| format!("cannot read an event from the tape: {why}")),
            _ => (self.next_own()).ok_or("lacks a request that the game sent on the tape".into()),
        };
        request
            .map_err(|why| deck::with(|deck| deck.fail(why)))
            .ok()
    }

    /// It passes over those that came before the replay began, which are on the tape.
    fn next_own(&self) -> Option<Request<E>> {
        let mut queued = self.queue.try_iter().inspect(|_| self.ledger.release());
        queued.find_map(|(request, sender)| match sender == deck::current() {
            true => Some(request),
            false => {
                request.abandon(super::Reason::Closed, &self.ledger);
                None
            }
        })
    }
}
