//! Requests that concern an owner, and not one timer.

use super::request::Request;
use super::{OwnerPath, Reason, Receipt, Returned, Sender};
use crate::{Event, Scheduler, Ticks, TimeScale};

pub(super) enum Change {
    Pause,
    Resume,
    Hold,
    Release,
    Scale(TimeScale),
    Delay(Ticks),
    Elapse(Ticks),
    Parent(Option<Box<OwnerPath>>),
}

impl Change {
    pub(super) fn apply<E: Event>(
        self,
        owner: &OwnerPath,
        scheduler: &mut Scheduler<E>,
    ) -> Result<(), Reason> {
        let owner = owner.find(scheduler)?;
        Ok(match self {
            Change::Pause => scheduler.pause_owner(owner),
            Change::Resume => scheduler.resume_owner(owner),
            Change::Hold => scheduler.hold_owner(owner),
            Change::Release => scheduler.release_owner(owner),
            Change::Scale(scale) => scheduler.set_time_scale(owner, scale),
            Change::Delay(ticks) => scheduler.delay_owner(owner, ticks),
            Change::Elapse(ticks) => scheduler.elapse(owner, ticks),
            Change::Parent(parent) => {
                let parent = parent.map(|it| it.find(scheduler)).transpose()?;
                scheduler.set_parent(owner, parent)
            }
        }?)
    }
}

impl<E: Event> Sender<E> {
    /// Asks for [`Scheduler::pause_owner`].
    pub fn pause_owner(&self, owner: impl Into<OwnerPath>) -> Result<Receipt<()>, Returned> {
        self.change(owner.into(), Change::Pause)
    }

    /// Asks for [`Scheduler::resume_owner`].
    pub fn resume_owner(&self, owner: impl Into<OwnerPath>) -> Result<Receipt<()>, Returned> {
        self.change(owner.into(), Change::Resume)
    }

    /// Asks for [`Scheduler::hold_owner`].
    pub fn hold_owner(&self, owner: impl Into<OwnerPath>) -> Result<Receipt<()>, Returned> {
        self.change(owner.into(), Change::Hold)
    }

    /// Asks for [`Scheduler::release_owner`].
    pub fn release_owner(&self, owner: impl Into<OwnerPath>) -> Result<Receipt<()>, Returned> {
        self.change(owner.into(), Change::Release)
    }

    /// Asks for [`Scheduler::set_time_scale`].
    pub fn set_time_scale(
        &self,
        owner: impl Into<OwnerPath>,
        scale: TimeScale,
    ) -> Result<Receipt<()>, Returned> {
        self.change(owner.into(), Change::Scale(scale))
    }

    /// Asks for [`Scheduler::delay_owner`].
    pub fn delay_owner(
        &self,
        owner: impl Into<OwnerPath>,
        ticks: Ticks,
    ) -> Result<Receipt<()>, Returned> {
        self.change(owner.into(), Change::Delay(ticks))
    }

    /// Asks for [`Scheduler::elapse`].
    pub fn elapse(
        &self,
        owner: impl Into<OwnerPath>,
        ticks: Ticks,
    ) -> Result<Receipt<()>, Returned> {
        self.change(owner.into(), Change::Elapse(ticks))
    }

    /// Asks for [`Scheduler::set_parent`].
    pub fn set_parent(
        &self,
        owner: impl Into<OwnerPath>,
        parent: Option<OwnerPath>,
    ) -> Result<Receipt<()>, Returned> {
        self.change(owner.into(), Change::Parent(parent.map(Box::new)))
    }

    fn change(&self, owner: OwnerPath, change: Change) -> Result<Receipt<()>, Returned> {
        self.send(
            (),
            |()| "change of an owner",
            |(), reply| Request::Change(owner, change, reply),
        )
    }
}
