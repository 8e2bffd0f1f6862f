//! Finding pending timers, and reading them.

use super::standing::Standing;
use super::{Error, Event, EventId, Owner, Scheduler, TimerInfo};
use crate::storage::{Handle, Missing};
use crate::time::{Tick, Ticks};

impl<E: Event> Scheduler<E> {
    /// The event of a pending timer.
    #[inline]
    pub fn get(&self, id: EventId) -> Option<&E> {
        Some(self.timers.live(self.slot(id).ok()?).2)
    }

    /// The event of a pending timer, to change. Later runs of a repeat see the change.
    #[inline]
    pub fn get_mut(&mut self, id: EventId) -> Option<&mut E> {
        let index = self.slot(id).ok()?;
        Some(self.timers.live_mut(index).1)
    }

    /// The state of a pending timer.
    pub fn info(&self, id: EventId) -> Option<TimerInfo> {
        let index = self.slot(id).ok()?;
        Some(self.info_of(index, &self.timers[index]))
    }

    /// Ticks of its owner's time until a pending timer may run, rounded up; zero when it is due or
    /// late. Haste does not change it, but makes it fall faster. For a cast bar, use
    /// [`runs_at`](Self::runs_at). A [waiting](TimerInfo::waiting) routine has `Ticks(u64::MAX)`.
    pub fn remaining(&self, id: EventId) -> Option<Ticks> {
        let index = self.slot(id).ok()?;
        let record = &self.timers[index];
        Some(self.time_left(record, &self.countdown(index, record)))
    }

    /// The tick on which a pending timer falls due at its owner's present speed, or
    /// [`now`](Self::now) if it has. It is `None` while the timer is paused or
    /// [waiting](TimerInfo::waiting). One that is held runs then only if it has been released.
    pub fn runs_at(&self, id: EventId) -> Option<Tick> {
        let record = &self.timers[self.slot(id).ok()?];
        let is_counting = record.standing() != Standing::Frozen && !record.is_waiting();
        is_counting.then(|| self.agenda.timing(record).0.runs_at)
    }

    /// The pending timer with this owner and [key](crate::Timer::key). Each owner has keys of its
    /// own, so those below it are not searched.
    pub fn find(&self, owner: Option<Owner>, key: u64) -> Option<EventId> {
        if let Some(owner) = owner {
            self.relations.live(owner).ok()?;
        }
        self.relations
            .keyed(owner, key)
            .map(|index| self.id_at(index))
    }

    /// Every pending timer. The order is not that of firing, but equal calls give an equal one.
    pub fn pending(&self) -> impl Iterator<Item = (EventId, &E)> {
        self.timers
            .iter()
            .map(|(handle, _, event)| (self.id(handle), event))
    }

    /// The slot of a pending timer.
    #[inline(always)]
    pub(super) fn slot(&self, id: EventId) -> Result<u32, Error> {
        if id.tag != self.relations.tag {
            return Err(Error::Invalid);
        }
        match self.timers.find(id.handle) {
            Ok(_) => Ok(id.handle.index),
            Err(Missing::Removed) => Err(Error::Inactive),
            Err(Missing::Reused) => Err(Error::Stale),
            Err(Missing::NeverIssued) => Err(Error::Invalid),
        }
    }

    #[inline(always)]
    pub(super) fn id(&self, handle: Handle) -> EventId {
        EventId {
            handle,
            tag: self.relations.tag,
        }
    }

    #[inline]
    pub(super) fn id_at(&self, index: u32) -> EventId {
        self.id(self.timers.live(index).0)
    }
}
