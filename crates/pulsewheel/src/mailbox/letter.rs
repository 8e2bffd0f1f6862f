//! A request as a tape holds it. These shapes are stored, so they are only ever added to.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::names::{Names, Start};
use super::owners::Change;
use super::receipt::Reply;
use super::request::{Arming, Move, Request};
use super::taping::{Clerk, Duty};
use super::{Address, OwnerPath, TimerRequest};
use crate::panics::catch;
use crate::scheduler::{Links, Restraint, When};
use crate::{Event, EventId, Every, Owner, Scheduler, Tick, Ticks, TimeScale, Timer};

/// The event follows it, if it has one.
#[derive(Serialize, Deserialize)]
enum Letter {
    Schedule(SavedTimer),
    Set(SavedTimer),
    Repeat(SavedTimer, SavedEvery),
    Cancel(SavedAddress),
    MoveTo(SavedAddress, Tick),
    MoveAfter(SavedAddress, Ticks),
    Hasten(SavedAddress, Ticks),
    Delay(SavedAddress, Ticks),
    SetEvery(SavedAddress, SavedEvery),
    Change(SavedName, SavedChange),
}

type SavedEvery = (Ticks, Ticks, u32, u32);

#[derive(Serialize, Deserialize)]
struct SavedName(Start, Vec<u64>);

/// Its owner's path, its target's, and its tie's.
type SavedNames = (
    Option<SavedName>,
    Option<SavedName>,
    Option<(SavedName, Option<Restraint>)>,
);

#[derive(Serialize, Deserialize)]
struct SavedTimer(When, Links, bool, Option<SavedNames>);

#[derive(Serialize, Deserialize)]
enum SavedAddress {
    Id(EventId),
    Key(u64),
    Owned(Owner, u64),
    Named(SavedName, u64),
}

#[derive(Serialize, Deserialize)]
enum SavedChange {
    Pause,
    Resume,
    Hold,
    Release,
    Scale(TimeScale),
    Delay(Ticks),
    Elapse(Ticks),
    Parent(Option<SavedName>),
}

impl<E: Event + 'static> Clerk<E> {
    /// `write` appends an event, or what stands in for it.
    pub(crate) fn writing(
        write: impl Fn(&E, &mut Vec<u8>) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        Clerk(Duty::Write(Arc::new(move |request| {
            let mut bytes = rmp_serde::to_vec(&Letter::of(request)).map_err(|it| it.to_string())?;
            if let Request::Arm { event, .. } = request {
                // The game must get its event, whatever the host's code does here.
                let written = catch(|| write(event, &mut bytes)).map_err(|it| it.to_string());
                (written.flatten()).map_err(|why| format!("{:?}: {why}", event.kind()))?;
            }
            Ok(bytes)
        })))
    }

    pub(crate) fn reading(read: impl Fn(&[u8]) -> Result<E, String> + Send + Sync + 'static) -> Self
    where
        E: Clone,
    {
        Clerk(Duty::Read(Arc::new(move |mut bytes| {
            let letter: Letter = rmp_serde::from_read(&mut bytes).map_err(|it| it.to_string())?;
            letter.into_request(|| read(bytes))
        })))
    }
}

impl Letter {
    fn of<E>(request: &Request<E>) -> Letter {
        match request {
            Request::Arm { timer, how, .. } => match how {
                Arming::Schedule => Letter::Schedule(timer.into()),
                Arming::Set => Letter::Set(timer.into()),
                Arming::Repeat(every, _) => Letter::Repeat(timer.into(), every.to_parts()),
            },
            Request::Cancel(address, _) => Letter::Cancel(address.into()),
            Request::Move(address, how, _) => match *how {
                Move::At(tick) => Letter::MoveTo(address.into(), tick),
                Move::After(delay) => Letter::MoveAfter(address.into(), delay),
                Move::Hasten(ticks) => Letter::Hasten(address.into(), ticks),
                Move::Delay(ticks) => Letter::Delay(address.into(), ticks),
                Move::Every(every) => Letter::SetEvery(address.into(), every.to_parts()),
            },
            Request::Change(owner, change, _) => Letter::Change(owner.into(), change.into()),
        }
    }

    fn into_request<E: Event + Clone>(
        self,
        event: impl FnOnce() -> Result<E, String>,
    ) -> Result<Request<E>, String> {
        let every = |parts| Every::from_parts(parts).ok_or("an interval is out of range");
        let arm = |timer: SavedTimer, how| {
            Ok(Request::Arm {
                timer: timer.into_named(),
                how,
                event: event()?,
                reply: Reply::to_nobody(),
            })
        };
        let shift = |at: SavedAddress, how| Ok(Request::Move(at.into(), how, Reply::to_nobody()));
        match self {
            Letter::Schedule(timer) => arm(timer, Arming::Schedule),
            Letter::Set(timer) => arm(timer, Arming::Set),
            Letter::Repeat(timer, it) => arm(timer, Arming::Repeat(every(it)?, Scheduler::repeat)),
            Letter::Cancel(address) => Ok(Request::Cancel(address.into(), Reply::to_nobody())),
            Letter::MoveTo(address, tick) => shift(address, Move::At(tick)),
            Letter::MoveAfter(address, delay) => shift(address, Move::After(delay)),
            Letter::Hasten(address, ticks) => shift(address, Move::Hasten(ticks)),
            Letter::Delay(address, ticks) => shift(address, Move::Delay(ticks)),
            Letter::SetEvery(address, it) => shift(address, Move::Every(every(it)?)),
            Letter::Change(owner, change) => {
                let reply = Reply::to_nobody();
                Ok(Request::Change(owner.into(), change.into(), reply))
            }
        }
    }
}

impl From<&OwnerPath> for SavedName {
    fn from(name: &OwnerPath) -> SavedName {
        SavedName(name.start, name.names().collect())
    }
}

impl From<SavedName> for OwnerPath {
    fn from(SavedName(start, path): SavedName) -> OwnerPath {
        (path.into_iter()).fold(OwnerPath::from_start(start), OwnerPath::child)
    }
}

impl From<&TimerRequest> for SavedTimer {
    fn from(TimerRequest { timer, names }: &TimerRequest) -> SavedTimer {
        let names = names.as_deref().map(|Names { owner, target, tie }| {
            let tie = tie
                .as_ref()
                .map(|(tie, restraint)| (tie.into(), *restraint));
            let [owner, target] = [owner, target].map(|it| it.as_ref().map(SavedName::from));
            (owner, target, tie)
        });
        SavedTimer(timer.when, timer.links, timer.urgent, names)
    }
}

impl SavedTimer {
    fn into_named(self) -> TimerRequest {
        let SavedTimer(when, mut links, urgent, names) = self;
        links.restraint = links.restraint.filter(|_| links.tie.is_some());
        let names = names.map(|(owner, target, tie)| Names {
            owner: owner.map(OwnerPath::from),
            target: target.map(OwnerPath::from),
            tie: tie.map(|(tie, restraint)| (tie.into(), restraint)),
        });
        TimerRequest {
            timer: Timer {
                when,
                links,
                urgent,
            },
            names: names.map(Box::new),
        }
    }
}

impl From<&Address> for SavedAddress {
    fn from(address: &Address) -> SavedAddress {
        match *address {
            Address::Id(id) => SavedAddress::Id(id),
            Address::Key(key) => SavedAddress::Key(key),
            Address::Owned(owner, key) => SavedAddress::Owned(owner, key),
            Address::Path(ref owner, key) => SavedAddress::Named(owner.into(), key),
        }
    }
}

impl From<SavedAddress> for Address {
    fn from(address: SavedAddress) -> Address {
        match address {
            SavedAddress::Id(id) => Address::Id(id),
            SavedAddress::Key(key) => Address::Key(key),
            SavedAddress::Owned(owner, key) => Address::Owned(owner, key),
            SavedAddress::Named(owner, key) => Address::Path(owner.into(), key),
        }
    }
}

impl From<&Change> for SavedChange {
    fn from(change: &Change) -> SavedChange {
        match *change {
            Change::Pause => SavedChange::Pause,
            Change::Resume => SavedChange::Resume,
            Change::Hold => SavedChange::Hold,
            Change::Release => SavedChange::Release,
            Change::Scale(scale) => SavedChange::Scale(scale),
            Change::Delay(ticks) => SavedChange::Delay(ticks),
            Change::Elapse(ticks) => SavedChange::Elapse(ticks),
            Change::Parent(ref parent) => SavedChange::Parent(parent.as_deref().map(Into::into)),
        }
    }
}

impl From<SavedChange> for Change {
    fn from(change: SavedChange) -> Change {
        match change {
            SavedChange::Pause => Change::Pause,
            SavedChange::Resume => Change::Resume,
            SavedChange::Hold => Change::Hold,
            SavedChange::Release => Change::Release,
            SavedChange::Scale(scale) => Change::Scale(scale),
            SavedChange::Delay(ticks) => Change::Delay(ticks),
            SavedChange::Elapse(ticks) => Change::Elapse(ticks),
            SavedChange::Parent(parent) => Change::Parent(parent.map(|it| Box::new(it.into()))),
        }
    }
}
