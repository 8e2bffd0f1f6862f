//! The other threads' end of a mailbox.

use std::fmt;
use std::sync::Arc;

use super::ledger::Ledger;
use super::receipt::{self, Kind, Reply};
use super::request::{Arming, Move, Queued, Request};
use super::{Address, Reason, Receipt, Returned, TimerRequest, Totals};
use crate::deck::NO_TAPE;
use crate::{Event, EventId, Every, Scheduler, Tick, Ticks};

/// Sends requests to a [`Mailbox`](super::Mailbox). It is `Clone`, and `Send + Sync` if `E` is
/// `Send`.
///
/// No call blocks. Each either queues its request and returns a [`Receipt`], or hands it back at
/// once because the mailbox is full or closed. Requests are applied in the order of the calls that
/// queued them, through whichever clone, and delays count from the tick at which that happens.
pub struct Sender<E> {
    queue: crossbeam_channel::Sender<Queued<E>>,
    ledger: Arc<Ledger>,
}

impl<E: Event> Sender<E> {
    /// Asks for [`Scheduler::schedule`]. The receipt gives the timer's id.
    pub fn schedule(
        &self,
        timer: impl Into<TimerRequest>,
        event: E,
    ) -> Result<Receipt<EventId, E>, Returned<E>> {
        self.arm(timer.into(), Arming::Schedule, event)
    }

    /// Asks for [`Scheduler::set`]. The receipt gives the timer's id.
    pub fn set(
        &self,
        timer: impl Into<TimerRequest>,
        event: E,
    ) -> Result<Receipt<EventId, E>, Returned<E>> {
        self.arm(timer.into(), Arming::Set, event)
    }

    /// Asks for [`Scheduler::repeat`]. The receipt gives the timer's id.
    pub fn repeat(
        &self,
        timer: impl Into<TimerRequest>,
        every: Every,
        event: E,
    ) -> Result<Receipt<EventId, E>, Returned<E>>
    where
        E: Clone,
    {
        self.arm(
            timer.into(),
            Arming::Repeat(every, Scheduler::repeat),
            event,
        )
    }

    /// Asks for [`Scheduler::cancel`]. The receipt gives the cancelled event.
    pub fn cancel(&self, timer: impl Into<Address>) -> Result<Receipt<E>, Returned> {
        let address = timer.into();
        self.send(
            (),
            |()| "cancel",
            |(), reply| Request::Cancel(address, reply),
        )
    }

    /// Asks for [`Scheduler::reschedule_at`].
    pub fn reschedule_at(
        &self,
        timer: impl Into<Address>,
        tick: Tick,
    ) -> Result<Receipt<()>, Returned> {
        self.shift(timer.into(), Move::At(tick))
    }

    /// Asks for [`Scheduler::reschedule_after`].
    pub fn reschedule_after(
        &self,
        timer: impl Into<Address>,
        delay: Ticks,
    ) -> Result<Receipt<()>, Returned> {
        self.shift(timer.into(), Move::After(delay))
    }

    /// Asks for [`Scheduler::hasten_by`].
    pub fn hasten_by(
        &self,
        timer: impl Into<Address>,
        ticks: Ticks,
    ) -> Result<Receipt<()>, Returned> {
        self.shift(timer.into(), Move::Hasten(ticks))
    }

    /// Asks for [`Scheduler::delay_by`].
    pub fn delay_by(
        &self,
        timer: impl Into<Address>,
        ticks: Ticks,
    ) -> Result<Receipt<()>, Returned> {
        self.shift(timer.into(), Move::Delay(ticks))
    }

    /// Asks for [`Scheduler::set_every`].
    pub fn set_every(
        &self,
        timer: impl Into<Address>,
        every: Every,
    ) -> Result<Receipt<()>, Returned> {
        self.shift(timer.into(), Move::Every(every))
    }

    fn arm(
        &self,
        timer: TimerRequest,
        how: Arming<E>,
        event: E,
    ) -> Result<Receipt<EventId, E>, Returned<E>> {
        self.send(event, E::kind, |event, reply| Request::Arm {
            timer,
            how,
            event,
            reply,
        })
    }

    fn shift(&self, address: Address, how: Move) -> Result<Receipt<()>, Returned> {
        self.send(
            (),
            |()| "move",
            |(), reply| Request::Move(address, how, reply),
        )
    }

    pub(super) fn send<T, P>(
        &self,
        event: P,
        kind: Kind<P>,
        request: impl FnOnce(P, Reply<T, P>) -> Request<E>,
    ) -> Result<Receipt<T, P>, Returned<P>> {
        let tape = self.ledger.callers_tape();
        let reserved = match tape {
            // A replay takes other threads' requests from its tape.
            NO_TAPE if self.ledger.is_replaying() => {
                let (reply, receipt) = receipt::pair(kind);
                request(event, reply).abandon(Reason::Closed, &self.ledger);
                return Ok(receipt);
            }
            NO_TAPE => self.ledger.reserve(),
            _ => self.ledger.reserve_on_tape(),
        };
        if let Err(reason) = reserved {
            return Err(Returned { reason, event });
        }
        let (reply, receipt) = receipt::pair(kind);
        self.queue
            .send((request(event, reply), tape))
            .expect("a mailbox outlives every place taken in it");
        Ok(receipt)
    }
}

impl<E> Sender<E> {
    pub(super) fn new(queue: crossbeam_channel::Sender<Queued<E>>, ledger: Arc<Ledger>) -> Self {
        Sender { queue, ledger }
    }

    /// Whether the mailbox has been closed or dropped, so that a worker can stop.
    pub fn is_closed(&self) -> bool {
        self.ledger.is_closed()
    }

    /// The totals of the whole mailbox. They can still be read after it is dropped.
    pub fn totals(&self) -> Totals {
        self.ledger.totals()
    }
}

impl<E> Clone for Sender<E> {
    fn clone(&self) -> Self {
        Sender::new(self.queue.clone(), Arc::clone(&self.ledger))
    }
}

impl<E> fmt::Debug for Sender<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender")
            .field("closed", &self.is_closed())
            .finish_non_exhaustive()
    }
}
