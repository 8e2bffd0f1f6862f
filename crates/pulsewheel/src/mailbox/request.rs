//! What waits in the queue, and the scheduler call that each request becomes.

use std::sync::Arc;

use super::ledger::{Fate, Ledger};
use super::receipt::Reply;
use super::{Reason, Returned};
use crate::{Event, EventId, Every, Owner, Refused, Scheduler, Tick, Ticks, Timer};

/// Which timer to cancel or move. An [`EventId`] converts to one.
///
/// A [key](Timer::key) is looked up when the request is applied, so a sender can arm a keyed timer
/// and cancel or move it straight away, without waiting for its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Address {
    /// The timer with this id.
    Id(EventId),
    /// The timer with this key and no owner.
    Key(u64),
    /// This owner's timer with this key.
    Owned(Owner, u64),
}

impl From<EventId> for Address {
    fn from(id: EventId) -> Address {
        Address::Id(id)
    }
}

impl Address {
    fn find<E: Event>(self, scheduler: &Scheduler<E>) -> Result<EventId, Reason> {
        match self {
            Address::Id(id) => Some(id),
            Address::Key(key) => scheduler.find(None, key),
            Address::Owned(owner, key) => scheduler.find(Some(owner), key),
        }
        .ok_or(Reason::NoSuchKey)
    }
}

/// [`Scheduler::repeat`], captured where `E: Clone` is known, so that nothing else needs the bound.
pub(super) type Repeat<E> = fn(&mut Scheduler<E>, Timer, Every, E) -> Result<EventId, Refused<E>>;

pub(super) enum Request<E> {
    Arm {
        timer: Timer,
        repeat: Option<(Every, Repeat<E>)>,
        event: E,
        reply: Reply<EventId, E>,
    },
    Cancel(Address, Reply<E, ()>),
    Move(Address, Move, Reply<(), ()>),
}

#[derive(Clone, Copy)]
pub(super) enum Move {
    At(Tick),
    After(Ticks),
    Hasten(Ticks),
    Delay(Ticks),
}

impl<E> Request<E> {
    pub(super) fn apply(self, scheduler: &mut Scheduler<E>, ledger: &Arc<Ledger>) -> Fate
    where
        E: Event,
    {
        match self {
            Request::Arm {
                timer,
                repeat,
                event,
                reply,
            } => {
                let armed = match repeat {
                    Some((every, repeat)) => repeat(scheduler, timer, every, event),
                    None => scheduler.schedule(timer, event),
                };
                let outcome = armed.map_err(|refused| Returned {
                    reason: refused.reason.into(),
                    event: refused.event,
                });
                reply.answer(outcome, ledger)
            }
            Request::Cancel(address, reply) => {
                let outcome = address
                    .find(scheduler)
                    .and_then(|id| Ok(scheduler.cancel(id)?));
                reply.answer(outcome.map_err(Returned::bare), ledger)
            }
            Request::Move(address, how, reply) => {
                let outcome = address.find(scheduler).and_then(|id| {
                    match how {
                        Move::At(tick) => scheduler.reschedule_at(id, tick),
                        Move::After(delay) => scheduler.reschedule_after(id, delay),
                        Move::Hasten(ticks) => scheduler.hasten_by(id, ticks),
                        Move::Delay(ticks) => scheduler.delay_by(id, ticks),
                    }
                    .map_err(Reason::from)
                });
                reply.answer(outcome.map_err(Returned::bare), ledger)
            }
        }
    }

    /// Answers a request that will never be applied.
    pub(super) fn abandon(self, ledger: &Arc<Ledger>) {
        let reason = Reason::Closed;
        match self {
            Request::Arm { event, reply, .. } => {
                reply.answer(Err(Returned { reason, event }), ledger)
            }
            Request::Cancel(_, reply) => reply.answer(Err(Returned::bare(reason)), ledger),
            Request::Move(.., reply) => reply.answer(Err(Returned::bare(reason)), ledger),
        };
    }
}
