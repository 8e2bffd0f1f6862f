//! The worker's loop: do what the game asks, keep its claims alive, and claim more as they come due.
//!
//! Deadlines stay in the store until they are due, so memory does not depend on how many there are,
//! and a cancel from any process is heeded until the last moment.

use std::collections::VecDeque;
use std::mem;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use pulsewheel::__panics::catch;

use super::outlet::Outlet;
use super::quarantine::Quarantine;
use super::shared::Shared;
use super::{GRACE, MOST_REQUESTS};
use crate::queue::{Claimed, Suspects};
use crate::store::atomically;
use crate::time::{self, Micros};
use crate::{Delivery, Error, Queue, Store};

/// The most deliveries that are claimed and not yet settled.
const LOOK_AHEAD: usize = 1_024;

/// Small, so that workers competing on one queue each get a share.
const CLAIM_BATCH: usize = 128;

/// How soon a deadline that another process has put is noticed, at the latest.
const POLL: Duration = Duration::from_millis(250);

/// The pause when what is ready cannot be taken: another worker has it locked, or the game is behind.
const BREATHER: Duration = Duration::from_millis(10);

const RECONNECT: Duration = Duration::from_millis(500);

/// A lock that is refused sooner than this, as with `NOWAIT`, holds up no other request.
const LOCK_WAIT: Duration = Duration::from_millis(100);

/// The store's clock may be stepped back by this much without a warning.
const CLOCK_SLACK: Duration = Duration::from_secs(5);

/// It is given the store, or why that cannot be used. It returns its error if it was refused a lock.
type Call = Box<dyn FnOnce(&Queue, Result<&mut Store, Error>) -> Option<String> + Send>;

pub(super) enum Request {
    Call(Call),
    Acknowledge(Delivery),
}

pub(super) struct Thread {
    store: Store,
    queue: Queue,
    outlet: Box<dyn Outlet>,
    shared: Shared,
    quarantine: Quarantine,
    unsent: VecDeque<Delivery>,
    acknowledgements: Vec<Delivery>,
    renewed_at: Instant,
    outage: Option<String>,
    /// By the store's clock.
    last_round_at: Micros,
    mailbox_closed_at: Option<Instant>,
    has_logged_closure: bool,
}

impl Thread {
    pub(super) fn new(
        store: Store,
        queue: Queue,
        outlet: Box<dyn Outlet>,
        shared: Shared,
    ) -> Thread {
        Thread {
            store,
            queue,
            outlet,
            shared,
            quarantine: Quarantine::default(),
            unsent: VecDeque::new(),
            acknowledgements: Vec::new(),
            renewed_at: Instant::now(),
            outage: None,
            last_round_at: Micros::MIN,
            mailbox_closed_at: None,
            has_logged_closure: false,
        }
    }

    pub(super) fn run(self, inbox: &Receiver<Request>) {
        let shared = self.shared.clone();
        if let Err(panic) = catch(|| self.serve(inbox)) {
            let outage = format!("the deadline worker's thread has died: {panic}");
            tracing::error!(outage);
            shared.edit(|state| (state.status.outage, state.has_died) = (Some(outage), true));
            // Dropping a request answers it.
            inbox.iter().for_each(drop);
        }
    }

    fn serve(mut self, inbox: &Receiver<Request>) {
        let mut next_round = Instant::now();
        loop {
            match inbox.recv_deadline(next_round) {
                Ok(request) => {
                    self.handle(request);
                    if self.outage.is_none() {
                        // Soon, as it may have put something that is due; not at once, so that
                        // acknowledgements gather.
                        next_round = next_round.min(Instant::now() + BREATHER);
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if Instant::now() >= next_round {
                self.handle_waiting(inbox);
                let _busy = self.shared.busy();
                let round = self.round();
                self.set_outage(round.as_ref().err().map(ToString::to_string));
                next_round = Instant::now() + round.unwrap_or(RECONNECT);
            }
        }
        if let Err(error) = self.finish() {
            tracing::warn!(%error, "the deadline worker stopped with claims unsettled; they will be delivered again");
        }
    }

    /// Takes what is waiting as one batch, but not for so long that slow requests would let leases
    /// run out, or keep an outage from being noticed.
    fn handle_waiting(&mut self, inbox: &Receiver<Request>) {
        let until = Instant::now() + POLL.min(self.queue.lease / 6);
        for request in inbox.try_iter().take(inbox.len().min(LOOK_AHEAD)) {
            self.handle(request);
            if Instant::now() >= until {
                break;
            }
        }
        if self.outage.is_some() {
            // They all fail now, rather than wait for the next try at the database.
            inbox
                .try_iter()
                .take(MOST_REQUESTS)
                .for_each(|request| self.handle(request));
        }
    }

    fn handle(&mut self, request: Request) {
        let call = match request {
            Request::Acknowledge(delivery) => return self.acknowledgements.push(delivery),
            Request::Call(call) => call,
        };
        let _busy = self.shared.busy();
        // In order, so that a put made after an acknowledgement finds its key free.
        if self.outage.is_none()
            && let Err(error) = self.settle()
        {
            self.set_outage(Some(error.to_string()));
        }
        // During an outage, fail at once rather than have each request wait for its own time-out.
        let store = self
            .outage
            .clone()
            .map_or(Ok(&mut self.store), |outage| Err(Error::database(outage)));
        let began = Instant::now();
        if let Some(lock_error) = call(&self.queue, store)
            && began.elapsed() >= LOCK_WAIT
        {
            self.set_outage(Some(lock_error));
        }
    }

    /// Returns how long there is nothing to do.
    fn round(&mut self) -> Result<Duration, Error> {
        self.review_mailbox();
        if self.outage.is_some() {
            // SQLite can be read while it is locked, so only its write lock shows that it is back.
            atomically(&mut self.store, |_| Ok(()))?;
        }
        self.settle()?;
        let renewal = self.queue.lease / 3;
        self.review_claims(renewal)?;
        let longest = POLL.min(renewal);
        if let Some(closed_at) = self.mailbox_closed_at {
            return self.give_back(closed_at, longest).map(|()| longest);
        }
        self.send();
        let idle = self.idleness(longest)?;
        let held = self.shared.edit(|state| state.claims.held());
        let room = LOOK_AHEAD.saturating_sub(held.len()).min(CLAIM_BATCH);
        if room == 0 || !self.unsent.is_empty() {
            return Ok(BREATHER);
        }
        if !idle.is_zero() {
            self.quarantine.note(&Claimed::default());
            return Ok(idle);
        }
        let Some(suspects) = self.quarantine.allows(&held) else {
            return Ok(BREATHER);
        };
        let claimed = self.queue.claim_with(&mut self.store, room, suspects)?;
        self.quarantine.note(&claimed);
        if claimed.deliveries.is_empty() {
            return Ok(if suspects == Suspects::PassOver {
                longest
            } else {
                BREATHER
            });
        }
        self.shared
            .edit(|state| state.claims.add(&claimed.deliveries));
        self.unsent.extend(claimed.deliveries);
        self.send();
        Ok(Duration::ZERO)
    }

    /// How long there is nothing to claim, up to `longest`.
    fn idleness(&mut self, longest: Duration) -> Result<Duration, Error> {
        let (now, idle) = self.queue.time_and_idleness(&mut self.store, longest)?;
        let step = time::between(now, mem::replace(&mut self.last_round_at, now));
        if step > CLOCK_SLACK {
            tracing::warn!(
                ?step,
                "the deadline store's clock has gone back; repeats that ran before that are too far ahead, until they are put again"
            );
        }
        Ok(idle)
    }

    fn review_mailbox(&mut self) {
        for delivery in self.outlet.take_returned().into_iter().rev() {
            if !delivery.is_stale() {
                self.unsent.push_front(delivery);
            }
        }
        if self.outlet.is_closed() {
            self.mailbox_closed_at.get_or_insert_with(Instant::now);
            self.shared.edit(|state| state.status.mailbox_closed = true);
        }
    }

    /// Lets other workers have what a closed mailbox cannot take. What the game has already received
    /// stays for a while, since a game that is shutting down closes its mailbox and then finishes its work.
    fn give_back(&mut self, closed_at: Instant, longest: Duration) -> Result<(), Error> {
        let claims = if closed_at.elapsed() < GRACE {
            Vec::from(self.unsent.clone())
        } else {
            self.shared.edit(|state| state.claims.held())
        };
        if !claims.is_empty() {
            self.queue.release(&mut self.store, &claims)?;
            self.shared.edit(|state| state.claims.forget(&claims));
        }
        self.unsent.clear();
        // Not logged sooner, since a mailbox also closes at every clean shutdown.
        if self.idleness(longest)?.is_zero() && !mem::replace(&mut self.has_logged_closure, true) {
            tracing::error!(
                queue = ?self.queue.name,
                "a deadline is due, but its worker's mailbox is closed; this worker will deliver no more"
            );
        }
        Ok(())
    }

    /// Renews the leases if it is time to, and forgets the claims that have ended.
    fn review_claims(&mut self, renewal: Duration) -> Result<(), Error> {
        let mut doubtful = self.shared.edit(|state| state.claims.take_doubtful());
        if self.renewed_at.elapsed() >= renewal {
            let held = self.shared.edit(|state| state.claims.held());
            if !held.is_empty() && self.queue.renew_unlocked(&mut self.store, &held)? < held.len() {
                doubtful = held;
            }
            self.renewed_at = Instant::now();
        }
        let stale = self.queue.stale_among(&mut self.store, doubtful)?;
        self.shared.edit(|state| state.claims.forget(&stale));
        Ok(())
    }

    fn send(&mut self) {
        while let Some(delivery) = self.unsent.front() {
            match catch(|| self.outlet.send(delivery.clone())) {
                Ok(Ok(())) => self.shared.edit(|state| state.status.delivered += 1),
                Ok(Err(_)) => return,
                Err(panic) => {
                    self.shared.log_panic("event", &panic);
                    let reason = format!("making its event panicked: {panic}");
                    self.shared.fail_later(Some(delivery.clone()), reason);
                }
            }
            self.unsent.pop_front();
        }
    }

    /// Writes the acknowledgements and the failures that are waiting.
    fn settle(&mut self) -> Result<(), Error> {
        if !self.acknowledgements.is_empty() {
            let done = self
                .queue
                .acknowledge_all(&mut self.store, &self.acknowledgements)?
                as u64;
            self.shared.edit(|state| {
                state.claims.forget(&self.acknowledgements);
                state.status.acknowledged += done;
                state.status.stale += self.acknowledgements.len() as u64 - done;
            });
            self.acknowledgements.clear();
        }
        let failures = self.shared.edit(|state| state.failures.clone());
        if failures.is_empty() {
            return Ok(());
        }
        self.queue.fail_all(&mut self.store, &failures)?;
        self.shared
            .edit(|state| drop(state.failures.drain(..failures.len())));
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.settle()?;
        let held = self.shared.edit(|state| state.claims.held());
        self.queue.release(&mut self.store, &held).map(drop)
    }

    fn set_outage(&mut self, outage: Option<String>) {
        match (&self.outage, &outage) {
            (None, Some(error)) => {
                tracing::error!(%error, "the deadline store cannot be used; retrying")
            }
            (Some(_), None) => tracing::info!("the deadline store is back"),
            _ => {}
        }
        self.outage = outage;
        self.shared
            .edit(|state| state.status.outage.clone_from(&self.outage));
    }
}
