//! What waits in the queue, and the scheduler call that each request becomes.

use std::sync::Arc;

use super::ledger::{Fate, Ledger};
use super::owners::Change;
use super::receipt::Reply;
use super::{OwnerPath, Reason, Returned, TimerRequest};
use crate::deck::TapeId;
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
    /// The same, for an owner that is known by its path.
    Path(OwnerPath, u64),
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
            Address::Path(owner, key) => scheduler.find(Some(owner.find(scheduler)?), key),
        }
        .ok_or(Reason::NoSuchKey)
    }
}

/// [`Scheduler::repeat`], captured where `E: Clone` is known, so that nothing else needs the bound.
type Repeat<E> = fn(&mut Scheduler<E>, Timer, Every, E) -> Result<EventId, Refused<E>>;

pub(super) enum Arming<E> {
    Schedule,
    Set,
    Repeat(Every, Repeat<E>),
}

/// With the tape that its sender was on, if that is the mailbox's own.
pub(super) type Queued<E> = (Request<E>, TapeId);

pub(super) enum Request<E> {
    Arm {
        timer: TimerRequest,
        how: Arming<E>,
        event: E,
        reply: Reply<EventId, E>,
    },
    Cancel(Address, Reply<E, ()>),
    Move(Address, Move, Reply<(), ()>),
    Change(OwnerPath, Change, Reply<(), ()>),
}

#[derive(Clone, Copy)]
pub(super) enum Move {
    At(Tick),
    After(Ticks),
    Hasten(Ticks),
    Delay(Ticks),
    Every(Every),
}

impl<E: Event> Arming<E> {
    fn apply(
        self,
        scheduler: &mut Scheduler<E>,
        timer: Timer,
        event: E,
    ) -> Result<EventId, Returned<E>> {
        let armed = match self {
            Arming::Schedule => scheduler.schedule(timer, event),
            Arming::Set => scheduler.set(timer, event),
            Arming::Repeat(every, repeat) => repeat(scheduler, timer, every, event),
        };
        armed.map_err(|refused| Returned {
            reason: refused.reason.into(),
            event: refused.event,
        })
    }
}

impl<E> Request<E> {
    pub(super) fn apply(self, scheduler: &mut Scheduler<E>, ledger: &Arc<Ledger>) -> Fate
    where
        E: Event,
    {
        match self {
            Request::Arm {
                timer,
                how,
                event,
                reply,
            } => {
                let outcome = match timer.find(scheduler) {
                    Ok(timer) => how.apply(scheduler, timer, event),
                    Err(reason) => Err(Returned { reason, event }),
                };
                reply.answer(outcome, ledger)
            }
            Request::Change(owner, change, reply) => {
                let outcome = change.apply(&owner, scheduler);
                reply.answer(outcome.map_err(Returned::bare), ledger)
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
                        Move::Every(every) => scheduler.set_every(id, every),
                    }
                    .map_err(Reason::from)
                });
                reply.answer(outcome.map_err(Returned::bare), ledger)
            }
        }
    }

    /// Answers a request that will never be applied.
    pub(super) fn abandon(self, reason: Reason, ledger: &Arc<Ledger>) {
        match self {
            Request::Arm { event, reply, .. } => {
                reply.answer(Err(Returned { reason, event }), ledger)
            }
            Request::Cancel(_, reply) => reply.answer(Err(Returned::bare(reason)), ledger),
            Request::Move(.., reply) | Request::Change(.., reply) => {
                reply.answer(Err(Returned::bare(reason)), ledger)
            }
        };
    }
}
