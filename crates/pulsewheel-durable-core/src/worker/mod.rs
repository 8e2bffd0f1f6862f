//! The game thread's handle on the thread that talks to the database.

mod claims;
mod outlet;
mod quarantine;
mod receipt;
mod shared;
mod thread;

use std::fmt;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use pulsewheel::__panics::catch;
use pulsewheel::mailbox;

pub use receipt::{Receipt, ReceiptFuture};
pub use shared::Status;

use crate::{Deadline, Delivery, Error, IfExists, Put, Queue, Store};
use claims::Target;
use outlet::ToMailbox;
use shared::Shared;
use thread::{Request, Thread};

/// How long dropping a worker waits for its thread, and how long a game that has closed its mailbox
/// has to settle what it holds.
const GRACE: Duration = Duration::from_secs(5);

/// Requests that can wait for the database before more are refused.
const MOST_REQUESTS: usize = 16_384;

/// A thread that claims due deadlines and sends them to a scheduler's mailbox, and that writes on
/// the game's behalf. No call here waits for the database.
///
/// It holds at most 1,024 deliveries, and renews their leases for as long as the game holds them.
/// While the database is away, requests fail and acknowledgements wait, and it keeps reconnecting.
///
/// Dropping it finishes the requests that are waiting and gives back the claims that are not settled.
/// That waits for the database, for at most 5 s; the thread then goes on alone while the process lives.
pub struct Worker {
    requests: Option<Sender<Request>>,
    shared: Shared,
    /// It is disconnected when the thread ends.
    running: Receiver<()>,
}

impl Worker {
    /// Starts delivering `queue`. Each due deadline is made into an event by `event`, and is due on
    /// the tick that applies it. If `event` panics, that delivery [fails](Queue::fail).
    ///
    /// A delivery that is [cleared](mailbox::Mailbox::clear) from the mailbox is sent again, as the
    /// same attempt. If the mailbox closes, see [`Status::mailbox_closed`].
    pub fn spawn<E: pulsewheel::Event + Send + 'static>(
        store: Store,
        queue: Queue,
        mailbox: mailbox::Sender<E>,
        event: impl Fn(Delivery) -> E + Send + 'static,
    ) -> std::io::Result<Worker> {
        let (requests, inbox) = crossbeam_channel::bounded(MOST_REQUESTS);
        let (is_running, running) = crossbeam_channel::bounded(0);
        let shared = Shared::default();
        let outlet = Box::new(ToMailbox::new(mailbox, event));
        let thread = Thread::new(store, queue, outlet, shared.clone());
        std::thread::Builder::new()
            .name("pulsewheel-durable".into())
            .spawn(move || {
                thread.run(&inbox);
                drop(is_running);
            })?;
        Ok(Worker {
            requests: Some(requests),
            shared,
            running,
        })
    }

    /// [`Queue::put`]. Tell the player that it is done only once the answer has come.
    ///
    /// With [`IfExists::Replace`], a delivery of this key is [stale](Delivery::is_stale) at once; with
    /// the others, once the deadline has been stored.
    pub fn put(&self, deadline: Deadline, if_exists: IfExists) -> Receipt<Put> {
        let overruling = (if_exists == IfExists::Replace)
            .then(|| self.shared.overrule(Target::Deadline(deadline.key.clone())));
        let shared = self.shared.clone();
        self.run(move |queue, store| {
            let _overruling = overruling;
            let put = queue.put(store, &deadline, if_exists)?;
            if put != Put::Kept {
                shared.edit(|state| state.claims.forget_key(&deadline.key));
            }
            Ok(put)
        })
    }

    /// [`Queue::cancel`]. A delivery of this key is [stale](Delivery::is_stale) at once.
    pub fn cancel(&self, key: impl Into<String>) -> Receipt<bool> {
        let key = key.into();
        let overruling = [Target::Deadline, Target::RunsOf]
            .map(|target| self.shared.overrule(target(key.clone())));
        self.run(move |queue, store| {
            let _overruling = overruling;
            queue.cancel(store, &key)
        })
    }

    /// [`Queue::fail`].
    pub fn fail(&self, delivery: Delivery, reason: impl Into<String>) -> Receipt<()> {
        let reason = reason.into();
        self.run(move |queue, store| queue.fail(store, &delivery, &reason))
    }

    /// [`Queue::acknowledge`], batched with others, and kept through an outage. For exactly-once
    /// effects, acknowledge in a transaction inside [`settle`](Self::settle) instead.
    ///
    /// If it is refused as [full](Error::Full), the deadline is delivered again.
    pub fn acknowledge(&self, delivery: Delivery) -> Result<(), Error> {
        self.send(Request::Acknowledge(delivery))
    }

    /// Runs `work` on the worker's thread, after the requests made before it: a listing, or a
    /// transaction that holds both game state and a deadline.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Queue, &mut Store) -> Result<T, Error> + Send + 'static,
    ) -> Receipt<T> {
        self.request(None, work)
    }

    /// [`run`](Self::run), for work that acknowledges `delivery` in the transaction that holds its
    /// effects. If the work gives an error, panics or cannot be started, the delivery
    /// [fails](Queue::fail) with that as its reason. Like an acknowledgement, this is kept through an outage.
    pub fn settle<T: Send + 'static>(
        &self,
        delivery: Delivery,
        work: impl FnOnce(&Queue, &mut Store, &Delivery) -> Result<T, Error> + Send + 'static,
    ) -> Receipt<T> {
        self.request(Some(delivery.clone()), move |queue, store| {
            work(queue, store, &delivery)
        })
    }

    /// Its counts, and whether the database can be used.
    pub fn status(&self) -> Status {
        self.shared.status()
    }

    /// An error fails `settling` too.
    fn request<T: Send + 'static>(
        &self,
        settling: Option<Delivery>,
        work: impl FnOnce(&Queue, &mut Store) -> Result<T, Error> + Send + 'static,
    ) -> Receipt<T> {
        let (answer, receipt) = receipt::channel(self.shared.clone());
        let (shared, delivery) = (self.shared.clone(), settling.clone());
        let call = move |queue: &Queue, store: Result<&mut Store, Error>| {
            let result = match catch(|| work(queue, store?)) {
                Ok(result) => result.inspect_err(|error| shared.fail_later(delivery, error)),
                Err(panic) => {
                    shared.log_panic("request", &panic);
                    shared.fail_later(delivery, format!("its work panicked: {panic}"));
                    Err(Error::Panicked)
                }
            };
            let lock_error = result.as_ref().err().filter(|error| error.is_locked_out());
            let lock_error = lock_error.map(ToString::to_string);
            answer.give(result);
            lock_error
        };
        // Refused here, since during an outage the thread may be waiting for the database.
        let sent = match self.shared.edit(|state| state.store_outage()) {
            Some(outage) => Err(Error::database(outage)),
            None => self.send(Request::Call(Box::new(call))),
        };
        let Err(error) = sent else { return receipt };
        self.shared.fail_later(settling, &error);
        let (answer, refused) = receipt::channel(self.shared.clone());
        answer.give(Err(error));
        refused
    }

    fn send(&self, request: Request) -> Result<(), Error> {
        let is_alive = !self.shared.edit(|state| state.has_died);
        let requests = self.requests.as_ref().filter(|_| is_alive);
        match requests.map(|requests| requests.try_send(request)) {
            Some(Ok(())) => Ok(()),
            Some(Err(error)) if error.is_full() => Err(Error::Full),
            _ => Err(Error::Panicked),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.requests = None;
        if self.running.recv_timeout(GRACE) == Err(RecvTimeoutError::Timeout) {
            tracing::warn!("the deadline worker has not finished; its claims may have to run out");
        }
    }
}

impl fmt::Debug for Worker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Worker").field(&self.status()).finish()
    }
}
