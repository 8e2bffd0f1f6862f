//! The game thread's handle on the thread that talks to the database.

mod pending;
mod thread;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use crossbeam_channel::Sender;
use pulsewheel::mailbox;

pub use pending::Pending;

use crate::{Deadline, Delivery, Error, IfExists, Queue, Store};
use thread::{Request, Thread};

/// Requests that can wait for the database before more are refused.
const MOST_REQUESTS: usize = 16_384;

/// A thread that claims due deadlines and sends them to a scheduler's mailbox, and that writes on
/// the game's behalf. No call here waits for the database.
///
/// It holds at most 1,024 deliveries, and renews their leases for as long as the game holds them.
/// While the database is away, requests fail and acknowledgements wait, and it keeps reconnecting.
///
/// Dropping it finishes the requests that are waiting and gives back the claims that are not settled.
/// That does wait for the database.
pub struct Worker {
    requests: Option<Sender<Request>>,
    status: SharedStatus,
    thread: Option<JoinHandle<()>>,
}

/// How a [`Worker`] is getting on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Why the database cannot be used, while it cannot.
    pub outage: Option<String>,
    /// Deliveries sent to the mailbox.
    pub delivered: u64,
    /// Acknowledgements that are durable.
    pub acknowledged: u64,
    /// Acknowledgements that were [stale](Error::Stale).
    pub stale: u64,
    /// Requests that ended in an error.
    pub failed_requests: u64,
}

#[derive(Clone, Default)]
struct SharedStatus(Arc<Mutex<Status>>);

impl SharedStatus {
    fn edit<T>(&self, change: impl FnOnce(&mut Status) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Worker {
    /// Starts delivering `queue`. Each due deadline is made into an event by `event`, and is due on
    /// the tick that applies it.
    pub fn spawn<E: pulsewheel::Event + Send + 'static>(
        store: Store,
        queue: Queue,
        mailbox: mailbox::Sender<E>,
        event: impl Fn(Delivery) -> E + Send + 'static,
    ) -> std::io::Result<Worker> {
        let (requests, inbox) = crossbeam_channel::bounded(MOST_REQUESTS);
        let status = SharedStatus::default();
        let send = move |delivery| {
            mailbox
                .schedule(pulsewheel::Ticks(0), event(delivery))
                .map(drop)
                .map_err(|returned| returned.reason)
        };
        let thread = Thread::new(store, queue, Box::new(send), status.clone());
        let thread = std::thread::Builder::new()
            .name("pulsewheel-durable".into())
            .spawn(move || thread.run(&inbox))?;
        Ok(Worker {
            requests: Some(requests),
            status,
            thread: Some(thread),
        })
    }

    /// [`Queue::put`]. Tell the player that it is done only once the answer has come.
    pub fn put(&self, deadline: Deadline, if_exists: IfExists) -> Pending<bool> {
        self.run(move |queue, store| queue.put(store, &deadline, if_exists))
    }

    /// [`Queue::cancel`].
    pub fn cancel(&self, key: impl Into<String>) -> Pending<bool> {
        let key = key.into();
        self.run(move |queue, store| queue.cancel(store, &key))
    }

    /// [`Queue::fail`].
    pub fn fail(&self, delivery: Delivery, reason: impl Into<String>) -> Pending<()> {
        let reason = reason.into();
        self.run(move |queue, store| queue.fail(store, &delivery, &reason))
    }

    /// [`Queue::acknowledge`], batched with others, and kept through an outage. For exactly-once
    /// effects, acknowledge in a transaction inside [`run`](Self::run) instead.
    ///
    /// If it is refused as [busy](Error::Busy), the deadline is delivered again.
    pub fn acknowledge(&self, delivery: Delivery) -> Result<(), Error> {
        self.send(Request::Acknowledge(delivery))
    }

    /// Runs `work` on the worker's thread, after the requests made before it: a listing, or a
    /// transaction that holds both game state and a deadline.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Queue, &mut Store) -> Result<T, Error> + Send + 'static,
    ) -> Pending<T> {
        let (answer, pending) = pending::channel(self.status.clone());
        let call = move |queue: &Queue, store: Result<&mut Store, Error>| {
            answer.give(store.and_then(|store| work(queue, store)))
        };
        match self.send(Request::Call(Box::new(call))) {
            Ok(()) => pending,
            Err(error) => {
                let (answer, refused) = pending::channel(self.status.clone());
                answer.give(Err(error));
                refused
            }
        }
    }

    /// Its counts, and whether the database is reachable.
    pub fn status(&self) -> Status {
        self.status.edit(|status| status.clone())
    }

    fn send(&self, request: Request) -> Result<(), Error> {
        match self
            .requests
            .as_ref()
            .map(|requests| requests.try_send(request))
        {
            Some(Ok(())) => Ok(()),
            Some(Err(error)) if error.is_full() => Err(Error::Busy),
            _ => Err(Error::Panicked),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.requests = None;
        if let Some(Err(_)) = self.thread.take().map(JoinHandle::join) {
            tracing::error!("the deadline worker had panicked");
        }
    }
}

impl fmt::Debug for Worker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Worker").field(&self.status()).finish()
    }
}
