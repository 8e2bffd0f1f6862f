//! Acting on an owner, and on all of its timers.

use foldhash::HashSet;
use pulsewheel::{Cancelled, Error, Owner, Scheduler, Ticks};

use super::state::State;
use super::work::Work;
use crate::abi::{Outcome, pw_owner};

impl State {
    pub(crate) fn on_owner<T>(
        &self,
        owner: pw_owner,
        work: impl FnOnce(&mut Scheduler<Work>, Owner) -> Result<T, Error>,
    ) -> Outcome<T> {
        let owner = owner.get()?;
        Ok(self.timers(|timers| work(timers, owner))?)
    }

    /// The owner, if it is live, or else why not.
    pub(crate) fn live(&self, owner: pw_owner) -> Outcome<Owner> {
        self.on_owner(owner, |timers, owner| {
            timers.delay_owner(owner, Ticks(0)).map(|()| owner)
        })
    }

    /// For where a zeroed one means none.
    pub(crate) fn live_or_none(&self, owner: pw_owner) -> Outcome<Option<Owner>> {
        owner.optional()?.map(|_| self.live(owner)).transpose()
    }

    pub(crate) fn is_live(&self, owner: Owner) -> bool {
        self.timers(|timers| timers.owner_key(owner).is_some())
    }

    pub(crate) fn cancel_all(
        &self,
        owner: pw_owner,
        cancel: impl FnOnce(&mut Scheduler<Work>, Owner) -> Result<Vec<Cancelled<Work>>, Error>,
    ) -> Outcome {
        let root = owner.get()?;
        let below = self.timers(|timers| all_below(timers, root));
        let cancelled = self.on_owner(owner, cancel)?;
        self.dying.borrow_mut().extend(cancelled);
        // A destructor may remove and free another entity. Those of its timers that an outer call has
        // cancelled, and has not yet come to, must go first too.
        let is_linked = |timer: &Cancelled<Work>| {
            let mut parties = [timer.info.owner, timer.info.target, timer.info.tie]
                .into_iter()
                .flatten();
            parties.any(|party| party == root || below.contains(&party))
        };
        let next = || {
            let mut dying = self.dying.borrow_mut();
            let place = dying.iter().position(is_linked)?;
            dying.remove(place)
        };
        while let Some(timer) = next() {
            self.cancelled(timer.id, timer.event);
        }
        Ok(())
    }
}

fn all_below(timers: &Scheduler<Work>, root: Owner) -> HashSet<Owner> {
    let (mut below, mut unseen) = (HashSet::default(), Vec::from_iter(timers.children(root)));
    while let Some(owner) = unseen.pop() {
        below.insert(owner);
        unseen.extend(timers.children(owner));
    }
    below
}
