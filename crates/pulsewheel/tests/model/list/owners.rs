//! Calls that act on an owner and on all below it.

use pulsewheel::{Error, Owner};

use super::{Entry, List, Node};
use crate::spec::LONGEST_ELAPSE;

/// How a timer is linked to an owner.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    Owned,
    Aimed,
    Either,
}

impl List {
    fn is_linked(&self, entry: &Entry, role: Role, top: Owner) -> bool {
        let within = |link| self.tree.is_within(link, top);
        let owned = || within(entry.spec.owner);
        let aimed = || within(entry.spec.target) || within(entry.spec.tie);
        match role {
            Role::Owned => owned(),
            Role::Aimed => aimed(),
            Role::Either => owned() || aimed(),
        }
    }

    /// The timers linked to `top` or to one below it, in sequence.
    pub(crate) fn linked(&self, top: Owner, role: Role) -> Vec<&Entry> {
        let mut found = Vec::from_iter(&self.entries);
        found.retain(|entry| self.is_linked(entry, role, top));
        found.sort_by_key(|entry| entry.sequence);
        found
    }

    /// Changes an owner's own pauses, holds or scale.
    pub(crate) fn change(
        &mut self,
        owner: Owner,
        change: impl FnOnce(&mut Node),
    ) -> Result<(), Error> {
        change(self.tree.node_mut(owner)?);
        self.settle();
        Ok(())
    }

    pub(crate) fn set_parent(&mut self, owner: Owner, parent: Option<Owner>) -> Result<(), Error> {
        let moved = self.tree.with_parent(owner, parent)?;
        if (self.entries.iter()).any(|entry| moved.stops_itself(&entry.spec)) {
            return Err(Error::StopsItself);
        }
        self.tree = moved;
        self.settle();
        Ok(())
    }

    /// What `ticks` of `top`'s time are to an entry below it.
    fn work_below(&self, top: Owner, index: usize, ticks: u64) -> i128 {
        i128::from(ticks) * self.tree.scale(self.entries[index].spec.owner, Some(top))
    }

    pub(crate) fn delay_owner(&mut self, top: Owner, ticks: u64) -> Result<(), Error> {
        self.tree.node(top)?;
        for index in self.ranked(|entry| self.is_linked(entry, Role::Owned, top)) {
            self.add_work(index, self.work_below(top, index, ticks));
        }
        Ok(())
    }

    pub(crate) fn elapse(&mut self, top: Owner, ticks: u64) -> Result<(), Error> {
        self.tree.node(top)?;
        if ticks > LONGEST_ELAPSE {
            return Err(Error::TooFar);
        }
        let reached = |e: &Entry| !e.standing.paused && self.is_linked(e, Role::Owned, top);
        for index in self.ranked(reached) {
            let old = self.entries[index].work;
            let new = old - self.work_below(top, index, ticks);
            if old > 0 {
                self.rearm(index, new);
            } else {
                self.entries[index].work = new;
            }
        }
        Ok(())
    }

    /// Returns the cancelled entries as they were before the call.
    pub(crate) fn cancel_linked(
        &mut self,
        top: Owner,
        role: Role,
        doomed: impl Fn(u64) -> bool,
    ) -> Result<Vec<Entry>, Error> {
        self.tree.node(top)?;
        let entries = std::mem::take(&mut self.entries).into_iter();
        let mut cancelled: Vec<_>;
        (cancelled, self.entries) =
            entries.partition(|entry| self.is_linked(entry, role, top) && doomed(entry.event));
        cancelled.sort_by_key(|entry| entry.sequence);
        self.settle();
        Ok(cancelled)
    }

    pub(crate) fn remove_owner(&mut self, top: Owner) -> Result<Vec<Entry>, Error> {
        let cancelled = self.cancel_linked(top, Role::Either, |_| true)?;
        self.tree.remove(top);
        Ok(cancelled)
    }
}
