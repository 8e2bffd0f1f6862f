//! The worker's loop: do what the game asks, keep its claims alive, and claim more as they come due.
//!
//! Deadlines stay in the store until they are due, so memory does not depend on how many there are,
//! and a cancel from any process is heeded until the last moment.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use pulsewheel::mailbox::Reason;

use super::SharedStatus;
use crate::delivery::Claim;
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

/// It is given the store, or why that cannot be used.
type Call = Box<dyn FnOnce(&Queue, Result<&mut Store, Error>) + Send>;
type Deliver = Box<dyn Fn(Delivery) -> Result<(), Reason> + Send>;

pub(super) enum Request {
    Call(Call),
    Acknowledge(Delivery),
}

pub(super) struct Thread {
    store: Store,
    queue: Queue,
    deliver: Deliver,
    status: SharedStatus,
    /// Every claim that is held here or by the game. One that the game drops unsettled is left to
    /// run out, and so is delivered again.
    claims: Vec<Weak<Claim>>,
    unsent: VecDeque<Delivery>,
    acknowledgements: Vec<Delivery>,
    renewed_at: Instant,
    outage: Option<String>,
    mailbox_is_closed: bool,
}

impl Thread {
    pub(super) fn new(
        store: Store,
        queue: Queue,
        deliver: Deliver,
        status: SharedStatus,
    ) -> Thread {
        Thread {
            store,
            queue,
            deliver,
            status,
            claims: Vec::new(),
            unsent: VecDeque::new(),
            acknowledgements: Vec::new(),
            renewed_at: Instant::now(),
            outage: None,
            mailbox_is_closed: false,
        }
    }

    pub(super) fn run(mut self, inbox: &Receiver<Request>) {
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
                let round = self.round();
                self.set_outage(round.as_ref().err());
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
    }

    fn handle(&mut self, request: Request) {
        let call = match request {
            Request::Acknowledge(delivery) => return self.acknowledgements.push(delivery),
            Request::Call(call) => call,
        };
        // In order, so that a put made after an acknowledgement finds its key free.
        if self.outage.is_none()
            && let Err(error) = self.acknowledge()
        {
            self.set_outage(Some(&error));
        }
        // During an outage, fail at once rather than have each request wait for its own time-out.
        let store = self
            .outage
            .clone()
            .map_or(Ok(&mut self.store), |outage| Err(Error::database(outage)));
        if catch_unwind(AssertUnwindSafe(|| call(&self.queue, store))).is_err() {
            self.status.edit(|status| status.failed_requests += 1);
        }
    }

    /// Returns how long there is nothing to do.
    fn round(&mut self) -> Result<Duration, Error> {
        self.acknowledge()?;
        self.claims.retain(|claim| claim.strong_count() > 0);
        let renewal = self.queue.lease / 3;
        if self.renewed_at.elapsed() >= renewal {
            let held = self.held();
            if !held.is_empty() {
                self.queue.renew(&mut self.store, &held)?;
            }
            self.renewed_at = Instant::now();
        }

        self.send();
        let idle = self
            .queue
            .time_until_ready(&mut self.store)?
            .unwrap_or(POLL)
            .min(POLL)
            .min(renewal);
        let room = LOOK_AHEAD
            .saturating_sub(self.claims.len())
            .min(CLAIM_BATCH);
        if self.mailbox_is_closed {
            return Ok(POLL.min(renewal));
        }
        if room == 0 || !self.unsent.is_empty() {
            return Ok(BREATHER);
        }
        if !idle.is_zero() {
            return Ok(idle);
        }
        let claimed = self.queue.claim(&mut self.store, room)?;
        let pause = if claimed.is_empty() {
            BREATHER
        } else {
            Duration::ZERO
        };
        self.claims
            .extend(claimed.iter().map(|delivery| Arc::downgrade(&delivery.0)));
        self.unsent.extend(claimed);
        self.send();
        Ok(pause)
    }

    fn send(&mut self) {
        while let Some(delivery) = self.unsent.front() {
            if let Err(reason) = (self.deliver)(delivery.clone()) {
                self.mailbox_is_closed = reason == Reason::Closed;
                return;
            }
            self.unsent.pop_front();
            self.status.edit(|status| status.delivered += 1);
        }
    }

    fn acknowledge(&mut self) -> Result<(), Error> {
        if self.acknowledgements.is_empty() {
            return Ok(());
        }
        let done = self
            .queue
            .acknowledge_all(&mut self.store, &self.acknowledgements)? as u64;
        let stale = self.acknowledgements.len() as u64 - done;
        self.acknowledgements.clear();
        self.status.edit(|status| {
            status.acknowledged += done;
            status.stale += stale;
        });
        Ok(())
    }

    fn held(&self) -> Vec<Delivery> {
        self.claims
            .iter()
            .filter_map(Weak::upgrade)
            .map(Delivery)
            .collect()
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.acknowledge()?;
        let held = self.held();
        self.queue.release(&mut self.store, &held).map(drop)
    }

    fn set_outage(&mut self, error: Option<&Error>) {
        match (&self.outage, error) {
            (None, Some(error)) => {
                tracing::error!(%error, "the deadline store cannot be used; retrying")
            }
            (Some(_), None) => tracing::info!("the deadline store is back"),
            _ => {}
        }
        self.outage = error.map(ToString::to_string);
        self.status
            .edit(|status| status.outage.clone_from(&self.outage));
    }
}
