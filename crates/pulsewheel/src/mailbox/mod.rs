//! Lets other threads and async tasks schedule, cancel and move timers, and change owners' time.
//!
//! The game thread keeps the [`Mailbox`] and applies it once a tick. Everyone else gets a
//! [`Sender`], whose calls never block. Each returns a [`Receipt`], to wait for or to drop.
//!
//! ```
//! use pulsewheel::mailbox::Mailbox;
//! use pulsewheel::{Scheduler, Ticks};
//!
//! let mut scheduler = Scheduler::new();
//! let mut mailbox = Mailbox::new();
//!
//! let sender = mailbox.sender();
//! let worker = std::thread::spawn(move || sender.schedule(Ticks(0), "path found"));
//! let receipt = worker.join().unwrap()?;
//!
//! mailbox.apply(&mut scheduler);
//! let id = receipt.wait()?;
//! assert_eq!(scheduler.get(id), Some(&"path found"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod ledger;
#[cfg(feature = "serde")]
mod letter;
mod limits;
mod names;
mod owners;
mod receipt;
mod report;
mod request;
mod sender;
mod taping;

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

pub use error::{Reason, Returned};
pub use limits::Limits;
pub use names::{OwnerPath, TimerRequest};
pub use receipt::{Receipt, ReceiptFuture};
pub use report::{Report, Totals};
pub use request::Address;
pub use sender::Sender;

pub(crate) use taping::Clerk;

use crate::deck::{self, NO_TAPE, Question};
use crate::{ConfigError, Event, Scheduler};
use ledger::Ledger;
use request::Queued;

/// Each stretch of this many calls to `apply` may log one warning.
const CALLS_PER_WARNING: u64 = 256;

/// The game thread's end of a bounded queue of requests.
///
/// Dropping it answers every request still queued with [`Reason::Closed`] and its event.
pub struct Mailbox<E> {
    queue: crossbeam_channel::Receiver<Queued<E>>,
    sender: Sender<E>,
    ledger: Arc<Ledger>,
    batch: usize,
    calls: u64,
    /// While its loop has a tape.
    clerk: Option<AssertUnwindSafe<Clerk<E>>>,
}

impl<E> Mailbox<E> {
    /// A mailbox with the default [`Limits`].
    pub fn new() -> Self {
        Self::open(Limits::default())
    }

    /// A mailbox with other limits. Its memory follows what is queued, not its capacity.
    pub fn with_limits(limits: Limits) -> Result<Self, ConfigError> {
        limits.validate().map(Self::open)
    }

    fn open(limits: Limits) -> Self {
        // The ledger keeps the bound: a bounded channel would allocate all its capacity at once.
        let (inlet, queue) = crossbeam_channel::unbounded();
        let ledger = Arc::new(Ledger::new(limits.capacity));
        Mailbox {
            queue,
            sender: Sender::new(inlet, Arc::clone(&ledger)),
            ledger,
            batch: limits.batch,
            calls: 0,
            clerk: None,
        }
    }

    /// A handle for another thread or task.
    pub fn sender(&self) -> Sender<E> {
        self.sender.clone()
    }

    /// Turns new requests away for good. Those already accepted can still be applied: to shut down
    /// without leaving one behind, close, then apply until [`is_empty`](Self::is_empty).
    pub fn close(&mut self) {
        self.ledger.close();
    }

    /// Answers every queued request with [`Reason::Cleared`] and its event, and says how many there
    /// were. Senders go on working.
    ///
    /// Call it when you roll the scheduler back or swap it for a restored one, since those requests
    /// may hold ids from a later tick. A request that another thread sends meanwhile may stay.
    pub fn clear(&mut self) -> usize {
        let mut cleared = 0;
        for (request, _) in self.queue.try_iter().take(self.len()) {
            self.ledger.release();
            request.abandon(Reason::Cleared, &self.ledger);
            cleared += 1;
        }
        match self.ledger.callers_tape() {
            NO_TAPE => cleared,
            _ => deck::count(Question::MailboxCleared, || cleared as u64) as usize,
        }
    }

    /// How many requests are queued.
    pub fn len(&self) -> usize {
        self.ledger.queued()
    }

    /// Whether no request is queued.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What has become of every request so far.
    pub fn totals(&self) -> Totals {
        self.ledger.totals()
    }
}

impl<E: Event> Mailbox<E> {
    /// Carries out at most one [batch](Limits::batch) of requests, in each sender's order, without
    /// waiting for any to arrive. Call it once a tick before the pass. If you change to another
    /// scheduler, [`clear`](Self::clear) it first.
    ///
    /// Delays count from the scheduler's `now` at this call, not from when they were sent. Before
    /// the pass, a delay of 0 is due in this tick; once the pass has opened, in the next.
    pub fn apply(&mut self, scheduler: &mut Scheduler<E>) -> Report {
        self.calls += 1;
        if self.calls.is_multiple_of(CALLS_PER_WARNING) {
            self.ledger.allow_warning();
        }
        let mut report = Report::default();
        if self.ledger.callers_tape() == NO_TAPE {
            for (request, _) in self.batch() {
                report.count(request.apply(scheduler, &self.ledger));
            }
        } else {
            self.apply_on_tape(scheduler, &mut report);
        }
        report.waiting = self.len() as u64;
        report
    }

    fn batch(&self) -> impl Iterator<Item = Queued<E>> {
        let batch = self.queue.try_iter().take(self.batch.min(self.len()));
        // Before the answer, so that a sender woken by it finds room.
        batch.inspect(|_| self.ledger.release())
    }
}

impl<E> Default for Mailbox<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E> Drop for Mailbox<E> {
    fn drop(&mut self) {
        self.close();
        self.ledger.allow_warning();
        // This waits only for a sender caught between taking its place and filling it.
        for (request, _) in self.queue.iter().take(self.len()) {
            self.ledger.release();
            request.abandon(Reason::Closed, &self.ledger);
        }
    }
}

impl<E> fmt::Debug for Mailbox<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mailbox")
            .field("batch", &self.batch)
            .field("totals", &self.totals())
            .finish_non_exhaustive()
    }
}
